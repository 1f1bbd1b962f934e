#include "api/scene/resources/textures.h"

#include "api/model/asset/maps.h"
#include "api/scene/resources/buffers.h"
#include "api/scene/resources/patterns.h"
#include "api/scene/settings/cameras.h"

#include <nettle/sha2.h>
#include <string.h>

struct texture_keys {
    struct node source, pixels, checker, gradient, noise, faces, panorama, camera;
    int width, height, samples;
    float normal_map;
    vec4 background;
    enum filter filter;
    enum wrap wrap;
    bool srgb;
};

static const struct key texture_keys[] = {
    {KEY(texture_keys, source, NODE), .form = "file",
     .summary = "A PNG, JPEG, WebP, TGA, BMP, TIFF, GIF, DDS, PSD or Radiance image."},
    {KEY(texture_keys, pixels, NODE), .form = "color[]",
     .summary = "`width` × `height` colours, in rows from the top."},
    {KEY(texture_keys, checker, NODE), .form = "checker|true", .summary = "Generates a chequerboard."},
    {KEY(texture_keys, gradient, NODE), .form = "gradient|true", .summary = "Generates a gradient."},
    {KEY(texture_keys, noise, NODE), .form = "noise|true", .summary = "Generates noise that tiles."},
    {KEY(texture_keys, faces, NODE), .form = "texture_reference[]",
     .summary = "A cubemap's six faces, as Unity and published sets have them: right, left, up, down, front "
                "and back, seen along -Z."},
    {KEY(texture_keys, panorama, NODE), .form = "texture_reference",
     .summary = "An equirectangular picture, made into a cubemap."},
    {KEY(texture_keys, camera, NODE), .form = "camera", .summary = "Renders the scene into this texture."},
    {KEY(texture_keys, width, INTEGER), RANGE(1, TEXTURE_MAX_SIDE),
     .summary = "In texels. `pixels` needs it; a generator has 256, and a camera the output's."},
    {KEY(texture_keys, height, INTEGER), RANGE(1, TEXTURE_MAX_SIDE), .summary = "As `width`."},
    {KEY(texture_keys, samples, INTEGER), SAMPLE_COUNTS,
     .summary = "A camera's samples per pixel; the output's if left out."},
    {KEY(texture_keys, background, COLOR), .summary = "A camera's background; the output's if left out."},
    {KEY(texture_keys, normal_map, NUMBER), RANGE(0, 100), DEFAULT(0),
     .summary = "Above 0, makes a normal map of the `source`'s grey, this steep: at 1, white stands a tenth "
                "of the picture's width above black."},
    {KEY(texture_keys, filter, CHOICE), CHOICES("trilinear", "bilinear", "point"), DEFAULT(FILTER_TRILINEAR),
     .summary = "Only `trilinear` uses mipmaps."},
    {KEY(texture_keys, wrap, CHOICE), CHOICES("repeat", "clamp", "mirror"), DEFAULT(WRAP_REPEAT),
     .summary = "What lies outside 0 to 1. A camera's picture clamps unless this is given."},
    {KEY(texture_keys, srgb, FLAG),
     .summary =
         "Whether it is colour, which a linear scene decodes. Left out, the property that reads it decides."},
};

const struct key_table texture_table = {
    "texture",
    "An image. It has one of `source`, `pixels`, `checker`, `gradient`, `noise`, `faces`, "
    "`panorama` and `camera`.",
    KEYS(texture_keys)};

enum { ORIGIN_COUNT = 8, GENERATED_SIDE = 256, CUBE_FACES = 6 };

#define UNIT_RELIEF 0.1f

static const struct {
    const char *name;
    vec4 color;
} constants[] = {
    {"white", {1, 1, 1, 1}},         {"black", {0, 0, 0, 1}}, {"gray", {0.5f, 0.5f, 0.5f, 1}},
    {"grey", {0.5f, 0.5f, 0.5f, 1}}, {"red", {1, 0, 0, 1}},   {"bump", {0.5f, 0.5f, 1, 0.5f}},
};

const char *texture_constant_name(vec4 color)
{
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (vectors_equal(color, constants[i].color))
            return constants[i].name;
    return NULL;
}

int texture_color_use(const struct scene_reading *reading)
{
    return reading->scene.linear ? TEXTURE_DECODED : 0;
}

static void destroy_texture(void *texture)
{
    texture_destroy(texture);
}

/* Gives the texture the key's identity, and its texels if the cache has them. They count towards the limit
 * once, however often the scene repeats them. */
static bool recall_texture(struct load *load, const struct cache_key *key, double texels,
                           struct found_texture *found)
{
    memcpy(found->identity, key->identity, sizeof found->identity);
    if ((found->sampler.texture = load_held(load, key)))
        return true;
    found->sampler.texture = load_cached(load, key);
    return load_count_texels(load, texels);
}

static bool cache_texture(struct load *load, const struct cache_key *key, struct texture *texture,
                          struct found_texture *found)
{
    found->sampler.texture =
        load_cache(load, key, texture, texture ? texture->size_bytes : 0, destroy_texture);
    return found->sampler.texture != NULL;
}

static bool make_from_pattern(struct scene_reading *reading, struct pattern *pattern, int use,
                              struct found_texture *found)
{
    struct load *load = reading->load;
    struct cache_key key = {.variant = "pattern"};
    pattern->decoded = use & TEXTURE_DECODED;
    pattern->alpha_is_coverage = use & TEXTURE_COVERAGE;
    pattern_identify(pattern, key.identity);
    return recall_texture(load, &key, (double)pattern->width * pattern->height, found) &&
           (found->sampler.texture ||
            cache_texture(load, &key, pattern_create_texture(pattern, load->work), found));
}

static bool make_from_file(struct scene_reading *reading, const struct node *node, const struct node *others,
                           int use, struct found_texture *found)
{
    const struct file *file = reading_file(reading, node, others);
    if (!file)
        return false;
    struct texture_options options = {.decode_srgb = use & TEXTURE_DECODED,
                                      .alpha_is_coverage = use & TEXTURE_COVERAGE};
    memcpy(found->identity, file->identity, sizeof found->identity);
    found->identity[0] ^= use & (TEXTURE_DECODED | TEXTURE_COVERAGE);
    found->sampler.texture = image_load_texture(reading->load, file, options);
    return found->sampler.texture || node_blame(node);
}

/* Heights are data, so they are read undecoded. The wrap decides the slopes along the edges. */
static bool make_from_heights(struct scene_reading *reading, const struct texture_keys *keys,
                              struct found_texture *found)
{
    if (!make_from_file(reading, &keys->source, NULL, 0, found))
        return false;
    struct load *load = reading->load;
    struct number_map heights = {.role = ROLE_BUMP, .sampler = found->sampler};
    struct cache_key key = {.variant = "slopes"};
    struct sha256_ctx hash;
    const float settings[] = {keys->normal_map, (float)keys->wrap};
    sha256_init(&hash);
    sha256_update(&hash, sizeof found->identity, found->identity);
    sha256_update(&hash, sizeof settings, (const uint8_t *)settings);
    sha256_digest(&hash, sizeof key.identity, key.identity);
    const struct texture *source = heights.sampler.texture;
    return recall_texture(load, &key, (double)source->width * source->height, found) &&
           (found->sampler.texture ||
            cache_texture(load, &key, map_slopes(load, &heights, UNIT_RELIEF * keys->normal_map), found));
}

/* From six faces or one panorama. `cube` may be one of the sources. */
static bool make_cube(struct scene_reading *reading, const struct found_texture *const *sources, int count,
                      struct found_texture *cube)
{
    struct cache_key key = {.variant = "cube"};
    const struct texture *flat[CUBE_FACES] = {0};
    struct sha256_ctx hash;
    int side = 0;
    sha256_init(&hash);
    for (int i = 0; i < count; i++) {
        flat[i] = sources[i]->sampler.texture;
        side = max_int(side, count == 1 ? max_int(flat[i]->width / 4, flat[i]->height / 2)
                                        : max_int(flat[i]->width, flat[i]->height));
        sha256_update(&hash, sizeof sources[i]->identity, sources[i]->identity);
    }
    sha256_digest(&hash, sizeof key.identity, key.identity);
    struct load *load = reading->load;
    if (!recall_texture(load, &key, (double)CUBE_FACES * side * side, cube))
        return false;
    return cube->sampler.texture ||
           cache_texture(load, &key,
                         count == 1 ? texture_create_cube_from_panorama(flat[0], load->work)
                                    : texture_create_cube(flat, load->work),
                         cube);
}

static bool make_from_sides(struct scene_reading *reading, const struct texture_keys *keys, int use,
                            struct found_texture *found)
{
    const struct found_texture *sources[CUBE_FACES];
    int count = keys->faces.json ? CUBE_FACES : 1;
    if (keys->faces.json && json_array_size(keys->faces.json) != CUBE_FACES)
        return node_fail(&keys->faces,
                         "must be an array of six textures: right, left, up, down, front and back");
    for (int i = 0; i < count; i++) {
        struct node side = keys->faces.json ? node_item(&keys->faces, (size_t)i) : keys->panorama;
        sources[i] = texture_find(reading, &side, (use & TEXTURE_DECODED) | TEXTURE_STORED);
        if (!sources[i])
            return false;
    }
    return make_cube(reading, sources, count, found);
}

static bool make_from_camera(struct scene_reading *reading, const struct node *node,
                             const struct texture_keys *keys, struct found_texture *found)
{
    struct scene *scene = &reading->scene;
    int width = keys->width ? keys->width : scene->output.width;
    int height = keys->height ? keys->height : scene->output.height;
    reading->pixel_count += (double)width * height;
    if (!READING_LIMIT(reading, max_render_textures, scene->render_texture_count + 1, node) ||
        !READING_LIMIT(reading, max_pixels, reading->pixel_count, node))
        return false;
    if (!reading->render_textures)
        scene->render_textures = reading->render_textures = LOAD_NEW(
            reading->load, struct render_texture, (size_t)reading->load->limits->max_render_textures);
    if (!reading->render_textures)
        return false;
    struct render_texture *texture = &reading->render_textures[scene->render_texture_count++];
    *texture = (struct render_texture){
        .name =
            node->parent->json == reading->sections.textures.json ? node->key : reading_name(reading, node),
        .width = width,
        .height = height,
        .samples = keys->samples,
        .background = keys->background,
        .target = LOAD_NEW(reading->load, struct texture, 1),
    };
    found->sampler.texture = texture->target;
    return texture->name && texture->target &&
           camera_read(reading, &keys->camera, width, height, &texture->camera);
}

/* The one key that says where the texels come from, once the other keys are found to suit it. */
static const struct node *find_origin(const struct node *node, const struct texture_keys *keys)
{
    const struct node *origin = NULL;
    for (int i = 0; i < ORIGIN_COUNT; i++) {
        const struct node *key = (const void *)((const char *)keys + texture_keys[i].offset);
        if (key->json && origin && !keys_exclude(node, origin->key, key->key))
            return NULL;
        origin = key->json ? key : origin;
    }
    if (!origin) {
        node_fail(node, "needs one of source, pixels, checker, gradient, noise, faces, panorama and camera");
        return NULL;
    }
    if (origin != &keys->source && node_has(node, "normal_map")) {
        struct node key = node_member(node, "normal_map");
        node_fail(&key, "needs \"source\"; \"noise\" has a \"normal_map\" of its own");
        return NULL;
    }
    bool has_own_size = origin == &keys->source || origin == &keys->faces || origin == &keys->panorama;
    if (has_own_size &&
        !(keys_exclude(node, origin->key, "width") && keys_exclude(node, origin->key, "height")))
        return NULL;
    return origin == &keys->camera || (keys_exclude(node, origin->key, "samples") &&
                                       keys_exclude(node, origin->key, "background"))
               ? origin
               : NULL;
}

static bool make_defined(struct scene_reading *reading, const struct node *node, int use,
                         struct found_texture *found)
{
    const struct output *output = &reading->scene.output;
    struct texture_keys keys = {.samples = output->samples, .background = output->background};
    const struct node *origin = keys_read(&texture_table, node, &keys) ? find_origin(node, &keys) : NULL;
    struct memo *read = reading_memo(reading, (struct memo){.kind = MEMO_TEXTURE_READ, .source = node->json});
    if (!origin || !read)
        return false;
    read->value = found;
    if (node_has(node, "srgb"))
        use = (use & ~TEXTURE_DECODED) | (keys.srgb ? texture_color_use(reading) : 0);
    found->sampler.filter = keys.filter;
    found->sampler.wrap_u = found->sampler.wrap_v =
        origin == &keys.camera && !node_has(node, "wrap") ? WRAP_CLAMP : keys.wrap;
    if (origin == &keys.source)
        return keys.normal_map > 0 ? make_from_heights(reading, &keys, found)
                                   : make_from_file(reading, origin, NULL, use, found);
    if (origin == &keys.faces || origin == &keys.panorama)
        return make_from_sides(reading, &keys, use, found);
    if (origin == &keys.camera)
        return make_from_camera(reading, node, &keys, found);
    if (origin == &keys.pixels && !(keys.width && keys.height))
        return node_fail(node, "needs \"width\" and \"height\" for its pixels");
    struct pattern pattern = {.width = keys.width ? keys.width : GENERATED_SIDE,
                              .height = keys.height ? keys.height : GENERATED_SIDE};
    return pattern_read(reading->load, origin, &pattern) && make_from_pattern(reading, &pattern, use, found);
}

static bool make_named(struct scene_reading *reading, const struct node *node, int use,
                       struct found_texture *found)
{
    const struct post_buffer *buffer = buffer_find(reading, node);
    if (buffer) {
        found->sampler.texture = &buffer->texture;
        found->sampler.filter = FILTER_BILINEAR;
        found->sampler.wrap_u = found->sampler.wrap_v = WRAP_CLAMP;
        return buffer_check(reading, node) &&
               (!(use & (TEXTURE_CUBE | TEXTURE_STORED)) || node_fail(node, "cannot be a post buffer"));
    }
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (!node_is(node, constants[i].name))
            continue;
        found->sampler.constant = color_decoded(constants[i].color, use & TEXTURE_DECODED);
        struct pattern texel = {.width = 1, .height = 1, .colors = &constants[i].color, .color_count = 1};
        return !(use & TEXTURE_STORED) || make_from_pattern(reading, &texel, use, found);
    }
    return make_from_file(reading, node, &reading->sections.textures, use, found);
}

static bool is_cube(const struct node *definition)
{
    return node_has(definition, "faces") || node_has(definition, "panorama");
}

/* Since a cube's sides must be flat, no texture can be made of itself. */
static bool check_use(const struct node *node, const struct node *definition, int use)
{
    if (is_cube(definition) && !(use & TEXTURE_CUBE))
        return node_fail(node, "needs a flat texture, not a cubemap");
    if (node_has(definition, "camera") && (use & (TEXTURE_CUBE | TEXTURE_STORED)))
        return node_fail(node, "cannot be a camera's picture");
    return true;
}

const struct found_texture *texture_find(struct scene_reading *reading, const struct node *node, int use)
{
    const char *name = json_string_value(node->json);
    struct node definition = name ? node_member(&reading->sections.textures, name) : *node;
    if (!name && !json_is_object(node->json)) {
        node_fail(node, "must be a texture's name, a file's name or a texture");
        return NULL;
    }
    if (!check_use(node, &definition, use))
        return NULL;
    struct memo *memo = reading_memo(reading, (struct memo){
                                                  .kind = MEMO_TEXTURE,
                                                  .variant = node_has(&definition, "camera") ? 0 : use,
                                                  .source = definition.json,
                                                  .name = definition.json ? NULL : name,
                                              });
    if (!memo || memo->value)
        return memo ? memo->value : NULL;
    struct found_texture *found = LOAD_NEW(reading->load, struct found_texture, 1);
    if (!found || !reading_continues(reading))
        return NULL;
    found->sampler = sampler_of(NULL, (vec4){1, 1, 1, 1});
    bool made = definition.json ? make_defined(reading, &definition, use, found)
                                : make_named(reading, node, use, found);
    if (made && (use & TEXTURE_CUBE) && found->sampler.texture && !is_cube(&definition))
        made = make_cube(reading, (const struct found_texture *[]){found}, 1, found);
    if (made)
        return memo->value = found;
    node_blame(definition.json ? &definition : node);
    return NULL;
}

bool texture_bind(struct scene_reading *reading, const struct node *node, int use, struct sampler *sampler)
{
    const struct found_texture *found = texture_find(reading, node, use);
    if (!found)
        return false;
    struct sampler bound = found->sampler;
    memcpy(bound.transform, sampler->transform, sizeof bound.transform);
    *sampler = bound;
    return true;
}

bool textures_check_unused(struct scene_reading *reading)
{
    FOR_EACH_MEMBER(texture, &reading->sections.textures) {
        if (reading_recall(reading, (struct memo){.kind = MEMO_TEXTURE_READ, .source = texture.json}))
            continue;
        int use = texture_color_use(reading) | (is_cube(&texture) ? TEXTURE_CUBE : 0);
        if (!node_expect_object(&texture) || !texture_find(reading, &texture, use))
            return false;
    }
    return true;
}
