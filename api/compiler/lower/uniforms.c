/* The uniform block and the textures, which the two stages share. */
#include "api/compiler/lower/lowering.h"

static int add_words(struct lowering *lowering, const uint32_t *words, int count)
{
    struct bindings *bindings = lowering->bindings;
    check_type_size(lowering->compilation, lowering->site, (int64_t)bindings->words.count + count, 0);
    for (int i = 0; i < count; i++)
        LIST_ADD(lowering->compilation, &bindings->words, words ? words[i] : 0);
    return bindings->words.count - count;
}

/* An object's word in the block holds its number, for start_global alone. */
static void bind_object(struct lowering *lowering, const char *name, const struct type *type, int word)
{
    struct bindings *bindings = lowering->bindings;

    LIST_ADD(lowering->compilation, &bindings->objects,
             (struct object){name, is_texture(type) ? bindings->textures.count : -1});
    bindings->words.items[word] = (uint32_t)bindings->objects.count;
    if (is_texture(type))
        LIST_ADD(lowering->compilation, &bindings->textures,
                 (struct ssa_texture){.name = name, .is_cube = type->is_cube});
}

static void bind_part(struct lowering *lowering, const char *name, const struct type *type, int first)
{
    static const enum ssa_scalar scalars[] = {SSA_BOOL, SSA_INT, SSA_UINT, SSA_FLOAT, SSA_FLOAT};
    struct compilation *compilation = lowering->compilation;
    const struct type *item = innermost_type(type);
    compilation_check_stack(compilation, lowering->site);
    spend(lowering, 16);
    if (is_numeric(item)) {
        LIST_ADD(compilation, &lowering->bindings->variables,
                 (struct ssa_variable){.name = name,
                                       .scalar = scalars[item->scalar],
                                       .rows = item->rows,
                                       .columns = item->columns,
                                       .length = item == type ? 0 : type->size / item->size,
                                       .offset = first});
    } else if (type->kind == TYPE_ARRAY) {
        for (int i = 0; i < type->length; i++)
            bind_part(lowering, compilation_format(compilation, "%s[%d]", name, i), type->element,
                      first + i * type->element->size);
    } else if (type->kind == TYPE_STRUCT) {
        for (const struct member *member = type->members;
             member && member < type->members + type->member_count; member++)
            bind_part(lowering, compilation_format(compilation, "%s.%s", name, member->name->name->text),
                      member->type, first + member->offset);
    } else {
        bind_object(lowering, name, type, first);
    }
}

void bind_uniform(struct lowering *lowering, const struct variable *variable)
{
    lowering->site = variable->name->site;
    int first = lowering->bindings->first_words[variable->index] =
        add_words(lowering, NULL, variable->type->size);
    bind_part(lowering, variable->name->name->text, variable->type, first);
}

ssa_value from_uniform_word(struct lowering *lowering, ssa_value word, enum scalar scalar)
{
    return scalar == SCALAR_BOOL ? convert_word(lowering, word, SCALAR_INT, SCALAR_BOOL) : word;
}

/* False if the value is only known as the shader runs. */
static bool set_initial_words(struct lowering *lowering, const struct variable *variable,
                              const ssa_value *value)
{
    int size = variable->type->size;
    uint32_t *words = SCRATCH(lowering, uint32_t, size);
    for (int i = 0; i < size; i++)
        if (!ssa_is_constant(lowering->builder, value[i], &words[i]))
            return false;
    for (int i = 0; i < size; i++)
        lowering->bindings->words.items[lowering->bindings->first_words[variable->index] + i] = words[i];
    return true;
}

void start_global(struct lowering *lowering, const struct variable *variable,
                  const struct expression *initializer, bool needs_cells)
{
    const struct type *type = variable->type;
    lowering->site = variable->name->site;
    const ssa_value *given = initializer ? lower_expression(lowering, initializer) : NULL;
    check_builder(lowering);
    if (variable->storage == STORAGE_STATIC ||
        (given && (type->has_objects || !set_initial_words(lowering, variable, given)))) {
        declare_cells(lowering, variable, given);
        return;
    }
    if (!needs_cells && is_numeric(innermost_type(type)))
        return;
    int first = lowering->bindings->first_words[variable->index];
    const uint8_t *scalars = scalars_of(lowering, type);
    ssa_value *value = SCRATCH(lowering, ssa_value, type->size);
    for (int i = 0; i < type->size; i++)
        value[i] = scalars[i] == SCALAR_OBJECT
                       ? ssa_word(lowering->builder, lowering->bindings->words.items[first + i])
                       : from_uniform_word(lowering, ssa_uniform(lowering->builder, first + i), scalars[i]);
    declare_cells(lowering, variable, value);
}

int bind_table(struct lowering *lowering, const uint32_t *words, int count)
{
    struct bindings *bindings = lowering->bindings;
    for (int k = 0; k < bindings->tables.count; k++) {
        struct table table = bindings->tables.items[k];
        spend(lowering, 1 + (table.count == count ? count / 16 : 0));
        if (table.count == count &&
            memcmp(bindings->words.items + table.first, words, (size_t)count * sizeof *words) == 0)
            return table.first;
    }
    int first = add_words(lowering, words, count);
    LIST_ADD(lowering->compilation, &bindings->tables, (struct table){first, count});
    return first;
}

static struct object *find_object(struct lowering *lowering, ssa_value value)
{
    uint32_t number;
    if (!ssa_is_constant(lowering->builder, value, &number))
        fail_at(lowering->compilation, lowering->site,
                "which texture or sampler this reads must be known before the shader runs; read each, and "
                "choose among the colours");
    if (number == 0)
        fail_at(lowering->compilation, lowering->site,
                "this reads a texture or sampler variable that was never given one");
    return &lowering->bindings->objects.items[number - 1];
}

/* A texture has an entry for each sampler state that it is read with. */
int bind_texture(struct lowering *lowering, ssa_value texture, ssa_value state, bool is_cube)
{
    struct bindings *bindings = lowering->bindings;
    struct object *object = find_object(lowering, texture);
    struct ssa_texture wanted = {object->name, state == SSA_NONE ? NULL : find_object(lowering, state)->name,
                                 is_cube, 0};
    int index = object->texture;
    object->texture = -1;
    if (index >= 0) {
        bindings->textures.items[index] = wanted;
        return index;
    }
    spend(lowering, bindings->textures.count / 4);
    for (index = 0; index < bindings->textures.count; index++) {
        const struct ssa_texture *entry = &bindings->textures.items[index];
        if (entry->name == wanted.name && entry->sampler_name == wanted.sampler_name &&
            entry->is_cube == is_cube)
            return index;
    }
    LIST_ADD(lowering->compilation, &bindings->textures, wanted);
    return index;
}

int bind_texel_size(struct lowering *lowering, int texture)
{
    struct bindings *bindings = lowering->bindings;
    const char *name =
        compilation_format(lowering->compilation, "%s_TexelSize", bindings->textures.items[texture].name);
    spend(lowering, 16 + bindings->variables.count / 4);
    for (int i = 0; i < bindings->variables.count; i++) {
        const struct ssa_variable *variable = &bindings->variables.items[i];
        if (variable->scalar == SSA_FLOAT && variable->columns == 4 && variable->rows == 1 &&
            strcmp(variable->name, name) == 0)
            return variable->offset;
    }
    int first = add_words(lowering, NULL, 4);
    bind_part(lowering, name, vector_type(SCALAR_FLOAT, 4), first);
    return first;
}
