#include "api/scene/resources/patterns.h"

#include <nettle/sha2.h>
#include <string.h>

enum { MAX_COLORS = 256, TEXELS_PER_TASK = 8192 };

struct generator {
    struct pattern pattern;
    struct node colors, stops;
};

#define SETTING(field, kind) KEY_AT(generator, #field, pattern.field, kind)
#define BLEND_KEYS                                                                                         \
    {KEY(generator, colors, NODE), .form = "color[]",                                                      \
     .summary = "Two or more, blended as written, in sRGB. Black and white if left out."},                 \
        {KEY(generator, stops, NODE), .form = "number[]",                                                  \
         .summary = "Where each colour lies, rising from 0 to 1. Evenly spaced if left out."},             \
    {                                                                                                      \
        SETTING(stepped, FLAG), DEFAULT(false), .summary = "Holds each colour up to the next: flat bands." \
    }

static const struct key checker_keys[] = {
    {KEY(generator, colors, NODE), .form = "color[]",
     .summary = "Two or more, taken in turn from the top left. White and grey if left out."},
    {SETTING(cells, INTEGER), RANGE(1, TEXTURE_MAX_SIDE), DEFAULT(8), .summary = "Squares along each side."},
};

static const struct key gradient_keys[] = {
    BLEND_KEYS,
    {SETTING(direction, CHOICE), CHOICES("horizontal", "vertical", "radial"), DEFAULT(GRADIENT_HORIZONTAL),
     .summary = "From the left, the top or the centre."},
};

static const struct key noise_keys[] = {
    BLEND_KEYS,
    {SETTING(cells, INTEGER), RANGE(1, 4096), DEFAULT(8),
     .summary = "The coarsest features along each side."},
    {SETTING(octaves, INTEGER), RANGE(1, 10), DEFAULT(4),
     .summary = "Layers, each twice as fine and half as strong as the last."},
    {SETTING(seed, INTEGER), RANGE(0, INT32_MAX), DEFAULT(0), .summary = "Chooses another pattern."},
    {SETTING(normal_map, NUMBER), RANGE(0, 100), DEFAULT(0),
     .summary = "Above 0, makes a normal map of the noise, with bumps this steep, in place of colours."},
};

const struct key_table checker_table = {"checker", "A chequerboard.", KEYS(checker_keys)};
const struct key_table gradient_table = {"gradient", "A run of colours.", KEYS(gradient_keys)};
const struct key_table noise_table = {"noise", "Fractal gradient noise that tiles, through a run of colours.",
                                      KEYS(noise_keys)};

static bool read_colors(struct load *load, const struct node *node, struct pattern *pattern)
{
    pattern->color_count = json_array_size(node->json);
    vec4 *colors = LOAD_NEW(load, vec4, pattern->color_count);
    for (size_t i = 0; colors && i < pattern->color_count; i++) {
        struct node item = node_item(node, i);
        if (!node_encoded_color(&item, &colors[i]))
            return false;
    }
    pattern->colors = colors;
    return colors != NULL;
}

static bool read_stops(struct load *load, const struct node *node, struct pattern *pattern)
{
    size_t count = pattern->color_count;
    float *stops = LOAD_NEW(load, float, count);
    if (!stops || (node->json && !node_numbers(node, count, 0, 1, stops)))
        return false;
    for (size_t i = 1; i < count; i++) {
        if (!node->json)
            stops[i] = (float)i / (float)(pattern->stepped ? count : count - 1);
        else if (stops[i] < stops[i - 1])
            return node_fail(node, "must not fall");
    }
    pattern->stops = stops;
    return true;
}

static bool read_generator(struct load *load, const struct node *node, struct pattern *pattern)
{
    static const struct key_table *const tables[] = {[PATTERN_CHECKER] = &checker_table,
                                                     [PATTERN_GRADIENT] = &gradient_table,
                                                     [PATTERN_NOISE] = &noise_table};
    static const vec4 greys[] = {{0, 0, 0, 1}, {1, 1, 1, 1}, {0.5f, 0.5f, 0.5f, 1}};
    struct generator keys = {.pattern = *pattern};
    enum pattern_kind kind = PATTERN_CHECKER;
    while (kind < PATTERN_NOISE && strcmp(tables[kind]->name, node->key) != 0)
        kind++;
    struct node settings = *node;
    settings.json = json_is_true(node->json) ? NULL : node->json;
    if (!keys_read(tables[kind], &settings, &keys))
        return false;
    *pattern = keys.pattern;
    pattern->kind = kind;
    pattern->colors = greys + (kind == PATTERN_CHECKER);
    pattern->color_count = 2;
    size_t count = json_array_size(keys.colors.json);
    if (keys.colors.json && (count < 2 || count > MAX_COLORS))
        return node_fail(&keys.colors, "must be an array of 2 to %d colours", MAX_COLORS);
    return (!count || read_colors(load, &keys.colors, pattern)) &&
           (kind == PATTERN_CHECKER || read_stops(load, &keys.stops, pattern));
}

bool pattern_read(struct load *load, const struct node *node, struct pattern *pattern)
{
    if (strcmp(node->key, "pixels") != 0)
        return read_generator(load, node, pattern);
    size_t wanted = (size_t)pattern->width * (size_t)pattern->height;
    if (json_array_size(node->json) != wanted)
        return node_fail(node, "must be an array of %d x %d = %zu colours, not %zu", pattern->width,
                         pattern->height, wanted, json_array_size(node->json));
    return read_colors(load, node, pattern);
}

void pattern_identify(const struct pattern *pattern, uint8_t identity[32])
{
    const double settings[] = {
        pattern->kind,    pattern->width,   pattern->height,           pattern->cells,
        pattern->octaves, pattern->seed,    pattern->direction,        pattern->normal_map,
        pattern->stepped, pattern->decoded, pattern->alpha_is_coverage};
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, sizeof settings, (const uint8_t *)settings);
    sha256_update(&hash, pattern->color_count * sizeof(vec4), (const uint8_t *)pattern->colors);
    if (pattern->stops)
        sha256_update(&hash, pattern->color_count * sizeof(float), (const uint8_t *)pattern->stops);
    sha256_digest(&hash, SHA256_DIGEST_SIZE, identity);
}

static float mix(float a, float b, float share)
{
    return a + (b - a) * share;
}

static vec4 color_along(const struct pattern *pattern, float place)
{
    size_t next = 0;
    while (next < pattern->color_count && pattern->stops[next] <= place)
        next++;
    if (next == 0 || next == pattern->color_count || pattern->stepped)
        return pattern->colors[next ? next - 1 : 0];
    vec4 a = pattern->colors[next - 1], b = pattern->colors[next];
    float share = (place - pattern->stops[next - 1]) / (pattern->stops[next] - pattern->stops[next - 1]);
    return (vec4){mix(a.x, b.x, share), mix(a.y, b.y, share), mix(a.z, b.z, share), mix(a.w, b.w, share)};
}

/* The height at an offset from a lattice point, along that point's pseudo-random slope. */
static float lattice_height(uint32_t seed, int column, int row, float x, float y)
{
    uint32_t hash = seed * 0x9e3779b9u + (uint32_t)column * 0x85ebca6bu + (uint32_t)row * 0xc2b2ae35u + 1;
    hash = (hash ^ hash >> 16) * 0x7feb352du;
    hash = (hash ^ hash >> 15) * 0x846ca68bu;
    hash ^= hash >> 16;
    return ((float)(hash & 0xffff) / 32767.5f - 1) * x + ((float)(hash >> 16) / 32767.5f - 1) * y;
}

static float ease(float t)
{
    return t * t * t * (t * (6 * t - 15) + 10);
}

/* Mostly within 0 to 1, with a period of 1. u and v are above -1. */
static float noise_at(const struct pattern *pattern, double u, double v)
{
    float sum = 0, weight = 1;
    for (int octave = 0; octave < pattern->octaves; octave++, weight /= 2) {
        /* The shift keeps the octaves' lattice points, where each is zero, apart. */
        int cells = pattern->cells << octave;
        double across = (u + 1) * cells + 0.37 * octave, down = (v + 1) * cells + 0.61 * octave;
        int left = (int)across % cells, top = (int)down % cells;
        int right = (left + 1) % cells, bottom = (top + 1) % cells;
        float x = (float)(across - (int)across), y = (float)(down - (int)down);
        uint32_t seed = (uint32_t)pattern->seed * 16 + (uint32_t)octave;
        float upper =
            mix(lattice_height(seed, left, top, x, y), lattice_height(seed, right, top, x - 1, y), ease(x));
        float lower = mix(lattice_height(seed, left, bottom, x, y - 1),
                          lattice_height(seed, right, bottom, x - 1, y - 1), ease(x));
        sum += weight * mix(upper, lower, ease(y));
    }
    return 0.5f + 0.8f * sum;
}

static vec4 noise_normal(const struct pattern *pattern, double u, double v)
{
    double du = 0.5 / pattern->width, dv = 0.5 / pattern->height;
    float steepness = pattern->normal_map / (float)pattern->cells;
    float along_u = (noise_at(pattern, u + du, v) - noise_at(pattern, u - du, v)) * (float)pattern->width;
    float along_v = (noise_at(pattern, u, v + dv) - noise_at(pattern, u, v - dv)) * (float)pattern->height;
    vec3 normal = vec3_normalize((vec3){-along_u * steepness, along_v * steepness, 1}); /* green is up */
    return (vec4){0.5f * normal.x + 0.5f, 0.5f * normal.y + 0.5f, 0.5f * normal.z + 0.5f, 1};
}

static vec4 color_at(const struct pattern *pattern, int x, int y)
{
    double u = (x + 0.5) / pattern->width, v = (y + 0.5) / pattern->height;
    switch (pattern->kind) {
    case PATTERN_CHECKER:
        return pattern
            ->colors[((size_t)(u * pattern->cells) + (size_t)(v * pattern->cells)) % pattern->color_count];
    case PATTERN_GRADIENT:
        if (pattern->direction == GRADIENT_RADIAL)
            return color_along(pattern, 2 * (float)sqrt((u - 0.5) * (u - 0.5) + (v - 0.5) * (v - 0.5)));
        return color_along(pattern, (float)(pattern->direction == GRADIENT_VERTICAL ? v : u));
    case PATTERN_NOISE:
        return pattern->normal_map > 0 ? noise_normal(pattern, u, v)
                                       : color_along(pattern, noise_at(pattern, u, v));
    default:
        return pattern->colors[(size_t)y * (size_t)pattern->width + (size_t)x];
    }
}

struct filling {
    const struct pattern *pattern;
    struct bitmap bitmap;
    size_t texel_count;
};

static void fill_texels(void *context, size_t task, int slot)
{
    (void)slot;
    const struct filling *filling = context;
    size_t width = (size_t)filling->bitmap.width, first = task * TEXELS_PER_TASK;
    for (size_t i = first; i < first + TEXELS_PER_TASK && i < filling->texel_count; i++) {
        vec4 color = color_at(filling->pattern, (int)(i % width), (int)(i / width));
        if (filling->bitmap.type == PIXELS_FLOAT) {
            ((vec4 *)filling->bitmap.pixels)[i] = color_decoded(color, filling->pattern->decoded);
            continue;
        }
        const float channels[4] = {color.x, color.y, color.z, color.w};
        for (int k = 0; k < 4; k++)
            ((uint16_t *)filling->bitmap.pixels)[4 * i + k] =
                (uint16_t)lrintf(clamp_float(channels[k], 0, 1) * 65535);
    }
}

struct texture *pattern_create_texture(const struct pattern *pattern, const struct workspace *work)
{
    bool bright = false;
    for (const vec4 *color = pattern->colors; color < pattern->colors + pattern->color_count; color++)
        bright |= color->x > 1 || color->y > 1 || color->z > 1;
    size_t mark = arena_used(work->arena), count = (size_t)pattern->width * (size_t)pattern->height;
    struct filling filling = {
        pattern,
        {bright ? PIXELS_FLOAT : PIXELS_U16, pattern->width, pattern->height,
         arena_take_raw(work->arena, count, bright ? sizeof(vec4) : sizeof(uint16_t[4]))},
        count,
    };
    struct texture *texture = NULL;
    if (filling.bitmap.pixels &&
        workspace_run(work, (count + TEXELS_PER_TASK - 1) / TEXELS_PER_TASK, fill_texels, &filling))
        texture = texture_create(&filling.bitmap,
                                 (struct texture_options){.decode_srgb = pattern->decoded,
                                                          .alpha_is_coverage = pattern->alpha_is_coverage},
                                 work);
    arena_rewind(work->arena, mark);
    return texture;
}
