#include "api/shader/values.h"

#include <string.h>

int program_find_key(const struct program *program, const char *key, bool *is_tiling)
{
    const struct property *property;
    for (int i = 0; (property = program_property(program, i)); i++) {
        size_t length = strlen(property->name);
        if (strncmp(key, property->name, length) != 0)
            continue;
        *is_tiling = property_is_texture(property) && strcmp(key + length, TILING_SUFFIX) == 0;
        if (*is_tiling || !key[length])
            return i;
    }
    return -1;
}

const struct property *program_find_role(const struct program *program, enum property_role role)
{
    const struct property *property;
    for (int i = 0; (property = program_property(program, i)) && property->role != role; i++)
        ;
    return property;
}

union value *values_create(const struct program *program, bool linear, struct arena *arena)
{
    int count = P_COMMON_COUNT + program->property_count;
    union value *values = ARENA_NEW(arena, union value, (size_t)count);
    for (int i = 0; values && i < count; i++)
        values[i] = property_default(program_property(program, i), linear);
    return values;
}

void values_set(const struct program *program, union value *values, const struct property *property,
                union value value)
{
    bool is_tiling;
    int index = program_find_key(program, property->name, &is_tiling);
    if (index >= 0 && !is_tiling && program_property(program, index)->type == property->type)
        values[index] = value;
}

static bool same_vector(vec4 a, vec4 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

static bool samplers_equal(const struct sampler *a, const struct sampler *b)
{
    for (int i = 0; i < 6; i++)
        if (a->transform[i / 3][i % 3] != b->transform[i / 3][i % 3])
            return false;
    return a->texture == b->texture && same_vector(a->constant, b->constant) && a->filter == b->filter &&
           a->wrap_u == b->wrap_u && a->wrap_v == b->wrap_v && a->second_uvs == b->second_uvs;
}

bool values_equal(const struct program *program, const union value *a, const union value *b)
{
    const struct property *property;
    for (int i = 0; (property = program_property(program, i)); i++)
        if (property_is_texture(property) ? !samplers_equal(&a[i].sampler, &b[i].sampler)
                                          : !same_vector(a[i].vector, b[i].vector))
            return false;
    return true;
}

union value *value_named(const struct program *program, union value *values, const char *name)
{
    bool is_tiling;
    return &values[program_find_key(program, name, &is_tiling)];
}
