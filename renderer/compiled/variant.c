/* Links a module's names to the engine's, once for each material. */
#include "renderer/compiled/variant.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    enum texture_origin origin;
} engine_textures[] = {
    {"_LightTexture0", TEXTURE_LIGHT},        {"_LightTextureB0", TEXTURE_ATTENUATION},
    {"unity_Lightmap", TEXTURE_LIGHTMAP},     {"unity_SpecCube0", TEXTURE_ENVIRONMENT},
    {"unity_SpecCube1", TEXTURE_ENVIRONMENT}, {"_LightBuffer", TEXTURE_LIGHT_BUFFER},
};

static enum texture_origin origin_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(engine_textures); i++)
        if (strcmp(engine_textures[i].name, name) == 0)
            return engine_textures[i].origin;
    return TEXTURE_OWN;
}

bool compiled_engine_has(const char *name)
{
    return engine_variable_find(name) || origin_of(name) != TEXTURE_OWN ||
           strncmp(name, "_Camera", strlen("_Camera")) == 0;
}

/* The length of the name before the suffix, or 0 if it does not end in it. */
static size_t stem_length(const char *name, const char *suffix)
{
    size_t length = strlen(name), tail = strlen(suffix);
    return length > tail && strcmp(name + length - tail, suffix) == 0 ? length - tail : 0;
}

static void link_variable(struct compiled_variant *variant, int index)
{
    const struct ssa_module *module = variant->module;
    const struct ssa_variable *variable = &module->variables[index];
    struct variable_link *link = &variant->variables[index];
    size_t stem = stem_length(variable->name, "_TexelSize");
    int size = variable->rows * variable->columns * max_int(variable->length, 1);
    variant->vertex_words += variable->stages & SSA_VERTEX_STAGE ? size : 0;
    if (variable->scalar != SSA_FLOAT)
        return;
    if ((link->engine = engine_variable_find(variable->name))) {
        link->origin = ORIGIN_ENGINE;
    } else if (stem) {
        *link = (struct variable_link){ORIGIN_TEXEL_SIZE, .texture = -1};
        for (int i = 0; i < module->texture_count; i++)
            if (strlen(module->textures[i].name) == stem &&
                strncmp(module->textures[i].name, variable->name, stem) == 0)
                link->texture = i;
    } else if (size >= 2 && (stem_length(variable->name, "_ST") || stem_length(variable->name, "_HDR")) &&
               !variant->words[variable->offset] && !variant->words[variable->offset + 1]) {
        memcpy(&variant->words[variable->offset], (float[]){1, 1}, sizeof(float[2]));
    }
}

static void map_rows(int smooth_count, int spare, struct input_map *map)
{
    for (int k = 0; k < SSA_MAX_VARYINGS; k++)
        for (int axis = 0; axis < 3; axis++) {
            struct row_map *row = &map->rows[k / 4];
            bool read = k < smooth_count && map->varyings[k][axis] >= 0;
            row->planes[k % 4][axis] = (int16_t)(read ? map->varyings[k][axis] : spare);
            row->read |= read;
            row->sloped |= (read && axis != SSA_AXIS_NONE) << k % 4;
        }
}

static void map_inputs(const struct ssa_routine *routine, struct input_map *map)
{
    memset(map->varyings, -1, sizeof map->varyings);
    map->shadow = -1;
    for (int i = 0; i < routine->input_count; i++) {
        struct ssa_input input = routine->inputs[i];
        if (input.slot >= SSA_IN_VARYING)
            map->varyings[input.slot - SSA_IN_VARYING][input.axis] = (int16_t)i;
        else if (input.slot == SSA_IN_SHADOW)
            map->shadow = i;
        else
            map->locates = true;
    }
}

struct compiled_variant *compiled_variant_create(const struct ssa_module *module,
                                                 const struct executable *executable, size_t *size_bytes)
{
    size_t word_bytes = (size_t)module->word_count * sizeof(uint32_t);
    *size_bytes = sizeof(struct compiled_variant) +
                  (size_t)module->texture_count * sizeof(struct texture_link) +
                  (size_t)module->variable_count * sizeof(struct variable_link) + word_bytes;
    struct compiled_variant *variant = calloc(1, *size_bytes);
    if (!variant)
        return NULL;
    variant->module = module;
    variant->executable = executable;
    variant->textures = (struct texture_link *)(variant + 1);
    variant->variables = (struct variable_link *)(variant->textures + module->texture_count);
    variant->words = (uint32_t *)(variant->variables + module->variable_count);
    if (word_bytes)
        memcpy(variant->words, module->initial_words, word_bytes);
    for (int i = 0; i < module->variable_count; i++)
        if (module->variables[i].offset >= 0)
            link_variable(variant, i);
    for (int i = 0; i < module->texture_count; i++) {
        variant->textures[i] = (struct texture_link){origin_of(module->textures[i].name),
                                                     sampler_of(NULL, (vec4){0.5f, 0.5f, 0.5f, 0.5f}), false};
        variant->reads_lightmap |=
            variant->textures[i].origin == TEXTURE_LIGHTMAP && module->textures[i].stages;
    }
    for (int i = 0; i < SSA_ROUTINES; i++)
        variant->most_inputs = max_int(variant->most_inputs, module->routines[i].input_count);
    map_inputs(&module->routines[SSA_COVERAGE], &variant->coverage_inputs);
    map_inputs(&module->routines[SSA_COLOR], &variant->color_inputs);
    int spare = variant->most_inputs++;
    map_rows(module->smooth_count, spare, &variant->coverage_inputs);
    map_rows(module->smooth_count, spare, &variant->color_inputs);
    return variant;
}

uint32_t *compiled_variant_words(struct compiled_variant *variant, int index)
{
    int offset = variant->module->variables[index].offset;
    if (variant->variables[index].origin == ORIGIN_ENGINE)
        variant->variables[index].origin = ORIGIN_FIXED;
    return offset < 0 ? NULL : variant->words + offset;
}

void compiled_variant_set_texture(struct compiled_variant *variant, int index, const struct sampler *sampler,
                                  bool is_default)
{
    struct texture_link *link = &variant->textures[index];
    *link = (struct texture_link){is_default ? link->origin : TEXTURE_OWN, *sampler, !is_default};
}

typedef const struct program program_copy;
SIMD_DECLARE(program_copy, compiled_program);

const struct program *compiled_program(enum simd_level simd)
{
    return SIMD_PICK(simd, compiled_program);
}
