/* Completes a variant's uniforms and textures for one draw. */
#include "renderer/compiled/variant.h"

#include <string.h>

static const struct named_image *image_named(const struct uniforms *uniforms, const char *name, size_t length)
{
    const struct named_image *image = uniforms->images;
    while (image && (strncmp(image->name, name, length) != 0 || image->name[length]))
        image = image->next;
    return image;
}

static struct texture_link light_texture(const struct bound_light *bound, enum texture_origin origin,
                                         bool is_cube)
{
    struct texture_link link = {TEXTURE_OWN, sampler_of(NULL, (vec4){1, 1, 1, 1}), false};
    if (!bound)
        return link;
    const struct light *light = bound->light;
    bool point = light->type == LIGHT_POINT;
    if (origin == TEXTURE_LIGHT && light->cookie.texture && point == is_cube) {
        link = (struct texture_link){TEXTURE_COOKIE, light->cookie, false};
        if (light->type == LIGHT_SPOT)
            link.sampler.wrap_u = link.sampler.wrap_v = WRAP_CLAMP;
    } else if (light->type != LIGHT_DIRECTIONAL && !is_cube) {
        link.origin = origin == TEXTURE_LIGHT && !point ? TEXTURE_CONE : TEXTURE_ATTENUATION;
    }
    return link;
}

static struct texture_link image_texture(const struct named_image *image)
{
    bool exact = image->kind == IMAGE_DEPTH || image->kind == IMAGE_GEOMETRY;
    struct texture_link link = {image->kind == IMAGE_DEPTH      ? TEXTURE_DEPTH
                                : image->kind == IMAGE_GEOMETRY ? TEXTURE_GEOMETRY
                                                                : TEXTURE_PICTURE,
                                sampler_of(image->texture, (vec4){0, 0, 0, 0}), false};
    link.sampler.filter = exact ? FILTER_POINT : FILTER_BILINEAR;
    link.sampler.wrap_u = link.sampler.wrap_v = WRAP_CLAMP;
    return link;
}

static struct texture_link bind_texture(const struct uniforms *uniforms, const struct ssa_texture *declared,
                                        struct texture_link link)
{
    const struct named_image *image = image_named(uniforms, declared->name, strlen(declared->name));
    if (image && (!link.given || image->kind == IMAGE_BLIT_SOURCE))
        return image_texture(image);
    if (link.origin == TEXTURE_LIGHT || link.origin == TEXTURE_ATTENUATION)
        return light_texture(pass_light(uniforms), link.origin, declared->is_cube);
    if (link.origin == TEXTURE_LIGHTMAP)
        return (struct texture_link){
            TEXTURE_OWN,
            uniforms->lightmap ? uniforms->lightmap->sampler : sampler_of(NULL, (vec4){0, 0, 0, 1}), false};
    return link;
}

/* A SamplerState is another texture's, if it is named after it, or else what its own name spells. */
static void apply_sampler_state(const struct ssa_module *module, struct texture_link *links, int index)
{
    const char *name = module->textures[index].sampler_name;
    struct sampler *sampler = &links[index].sampler;
    if (!name || strncmp(name, "sampler", strlen("sampler")) != 0)
        return;
    for (int i = 0; i < module->texture_count; i++)
        if (strcmp(module->textures[i].name, name + strlen("sampler")) == 0) {
            sampler->filter = links[i].sampler.filter;
            sampler->wrap_u = links[i].sampler.wrap_u;
            sampler->wrap_v = links[i].sampler.wrap_v;
            return;
        }
    if (strcasestr(name, "point") || strcasestr(name, "linear"))
        sampler->filter = strcasestr(name, "point") ? FILTER_POINT : FILTER_TRILINEAR;
    static const char *const wraps[][3] = {[WRAP_REPEAT] = {"repeat", "repeatu", "repeatv"},
                                           [WRAP_CLAMP] = {"clamp", "clampu", "clampv"},
                                           [WRAP_MIRROR] = {"mirror", "mirroru", "mirrorv"}};
    for (enum wrap wrap = WRAP_REPEAT; wrap <= WRAP_MIRROR; wrap++) {
        bool only_u = strcasestr(name, wraps[wrap][1]), only_v = strcasestr(name, wraps[wrap][2]);
        bool both = strcasestr(name, wraps[wrap][0]) && !only_u && !only_v;
        sampler->wrap_u = both || only_u ? wrap : sampler->wrap_u;
        sampler->wrap_v = both || only_v ? wrap : sampler->wrap_v;
    }
}

/* False if the material's own words stand. */
static bool texel_size(const struct uniforms *uniforms, const struct compiled_binding *binding, int index,
                       vec4 *out)
{
    const char *name = binding->variant->module->variables[index].name;
    const struct named_image *image = image_named(uniforms, name, strlen(name) - strlen("_TexelSize"));
    int declared = binding->variant->variables[index].texture;
    if (declared < 0 && !image)
        return false;
    const struct texture *texture =
        declared < 0 ? image->texture : binding->textures[declared].sampler.texture;
    float width = texture ? (float)texture->width : 1, height = texture ? (float)texture->height : 1;
    *out = (vec4){1 / width, 1 / height, width, height};
    return true;
}

/* The source may declare fewer rows, columns or elements than the engine has. */
static void store_variable(const struct ssa_variable *variable, const float values[ENGINE_VALUES],
                           uint32_t *words)
{
    int rows = variable->rows, lines = rows * max_int(variable->length, 1);
    for (int line = 0; line < lines; line++) {
        int from = 4 * (rows > 1 ? line / rows * 4 + line % rows : line);
        if (from < ENGINE_VALUES)
            memcpy(words + line * variable->columns, values + from,
                   (size_t)variable->columns * sizeof(float));
    }
}

/* Also copies what the vertex stage reads to `key`. */
static void bind_variables(const struct uniforms *uniforms, const struct compiled_binding *binding,
                           uint32_t *words, uint32_t *key)
{
    const struct ssa_module *module = binding->variant->module;
    for (int i = 0; i < module->variable_count; i++) {
        const struct ssa_variable *variable = &module->variables[i];
        const struct variable_link *link = &binding->variant->variables[i];
        if (variable->offset < 0)
            continue;
        vec4 values[ENGINE_VALUES / 4] = {0};
        if (link->origin == ORIGIN_ENGINE)
            link->engine->get(uniforms, link->engine->which, values);
        if (link->origin == ORIGIN_ENGINE ||
            (link->origin == ORIGIN_TEXEL_SIZE && texel_size(uniforms, binding, i, values)))
            store_variable(variable, (const float *)values, words + variable->offset);
        if (variable->stages & SSA_VERTEX_STAGE) {
            size_t size = (size_t)variable->rows * variable->columns * max_int(variable->length, 1);
            key = mempcpy(key, words + variable->offset, size * sizeof *key);
        }
    }
    ssa_run_prologue(module, words);
}

bool compiled_bind(const struct stages *stages, struct uniforms *uniforms, struct binder *binder)
{
    const struct compiled_variant *variant = stages->code;
    const struct ssa_module *module = variant->module;
    struct compiled_binding *binding = ARENA_NEW(binder->arena, struct compiled_binding, 1);
    uint32_t *words =
        arena_take_raw(binder->arena, (size_t)module->word_count + variant->vertex_words + 1, sizeof *words);
    struct texture_link *textures =
        arena_take_raw(binder->arena, (size_t)module->texture_count, sizeof *textures);
    if (!binding || !words || !textures)
        return false;
    *binding = (struct compiled_binding){variant, words, textures};
    uniforms->binding = binding;
    binder->vertex_key = words + module->word_count;
    binder->vertex_key_bytes = (size_t)variant->vertex_words * sizeof *words;
    binder->scratch_bytes =
        compiled_plane_count(variant) * sizeof(group_plane) + executable_scratch_bytes(variant->executable);

    for (int i = 0; i < module->texture_count; i++)
        textures[i] = bind_texture(uniforms, &module->textures[i], variant->textures[i]);
    for (int i = 0; i < module->texture_count; i++) {
        unsigned read_by = module->textures[i].stages;
        if (!read_by)
            continue;
        apply_sampler_state(module, textures, i);
        binder->reads(binder, textures[i].sampler.texture, read_by & SSA_VERTEX_STAGE);
        if (read_by & SSA_VERTEX_STAGE && textures[i].origin != TEXTURE_OWN)
            binder->vertex_key = NULL;
    }
    memcpy(words, variant->words, (size_t)module->word_count * sizeof *words);
    bind_variables(uniforms, binding, words, words + module->word_count);
    return true;
}
