#include "api/model/asset/maps.h"

#include "api/model/asset/scratch.h"

#include <string.h>

/* Opacities this near to 0 or 1 count as those. */
#define NEARLY 0.06f

enum { ROWS_PER_TASK = 16, SURVEYED_SIDE = 256, BAKED_SIDE = 4096 };

static int wrapped(int index, int size, enum wrap wrap)
{
    if (index >= 0 && index < size)
        return index;
    if (wrap == WRAP_CLAMP)
        return index < 0 ? 0 : size - 1;
    index = (index % (2 * size) + 2 * size) % (2 * size);
    return index < size ? index : wrap == WRAP_MIRROR ? 2 * size - 1 - index : index - size;
}

static void read_texel(const struct sampler *sampler, int x, int y, float rgba[4])
{
    const struct texture *texture = sampler->texture;
    size_t at = (size_t)texture->level_start[0] + (size_t)wrapped(x, texture->width, sampler->wrap_u) +
                (size_t)wrapped(y, texture->height, sampler->wrap_v) * ((size_t)texture->width + 1);
    for (size_t i = 0; i < 4; i++)
        rgba[i] = texture->format == TEXELS_FLOAT
                      ? ((const float *)texture->texels)[4 * at + i]
                      : (float)((const int16_t *)texture->texels)[4 * at + i] / TEXEL_ONE;
}

/* Bilinear. */
static void read_at(const struct sampler *sampler, float u, float v, float rgba[4])
{
    const float(*rows)[3] = sampler->transform;
    float x = clamp_float(
        (rows[0][0] * u + rows[0][1] * v + rows[0][2]) * (float)sampler->texture->width - 0.5f, -1e8f, 1e8f);
    float y = clamp_float(
        (rows[1][0] * u + rows[1][1] * v + rows[1][2]) * (float)sampler->texture->height - 0.5f, -1e8f, 1e8f);
    float left = floorf(x), top = floorf(y);
    memset(rgba, 0, 4 * sizeof *rgba);
    for (int corner = 0; corner < 4; corner++) {
        float weight = (corner & 1 ? x - left : 1 + left - x) * (corner & 2 ? y - top : 1 + top - y),
              texel[4];
        if (weight == 0)
            continue;
        read_texel(sampler, (int)left + (corner & 1), (int)top + (corner >> 1), texel);
        for (int i = 0; i < 4; i++)
            rgba[i] += weight * texel[i];
    }
}

static float number_in(const struct number_map *map, const float rgba[4])
{
    float number = map->channel >= IMAGE_RED && map->channel <= IMAGE_ALPHA
                       ? rgba[map->channel - IMAGE_RED]
                       : 0.2126f * rgba[0] + 0.7152f * rgba[1] + 0.0722f * rgba[2];
    return map->inverted ? 1 - number : number;
}

static float number_at(const struct number_map *map, int x, int y)
{
    float rgba[4];
    read_texel(&map->sampler, x, y, rgba);
    return number_in(map, rgba);
}

struct baking {
    struct bitmap bitmap;
    void (*shade)(const struct baking *baking, int x, int y, float rgba[4]);
    struct sampler base;
    struct number_map map;
    int channel;
    float relief;
};

static void bake_rows(void *context, size_t task, int slot)
{
    (void)slot;
    const struct baking *baking = context;
    const struct bitmap *bitmap = &baking->bitmap;
    for (int y = (int)task * ROWS_PER_TASK, end = min_int(y + ROWS_PER_TASK, bitmap->height); y < end; y++) {
        uint16_t *row = (uint16_t *)bitmap->pixels + 4 * (size_t)y * (size_t)bitmap->width;
        for (int x = 0; x < bitmap->width; x++) {
            float rgba[4] = {1, 1, 1, 1};
            baking->shade(baking, x, y, rgba);
            for (int i = 0; i < 4; i++)
                row[4 * x + i] = (uint16_t)(clamp_float(rgba[i], 0, 1) * UINT16_MAX + 0.5f);
        }
    }
}

static struct texture *bake(struct load *load, struct baking *baking, int width, int height)
{
    struct scratch scratch = {.load = load};
    baking->bitmap = (struct bitmap){PIXELS_U16, width, height,
                                     SCRATCH_NEW(&scratch, uint16_t, 4 * (size_t)width * (size_t)height)};
    struct texture *texture = NULL;
    if (baking->bitmap.pixels &&
        workspace_run(load->work, (size_t)(height + ROWS_PER_TASK - 1) / ROWS_PER_TASK, bake_rows, baking))
        texture = texture_create(
            &baking->bitmap, (struct texture_options){.alpha_is_coverage = baking->map.role == ROLE_OPACITY},
            load->work);
    scratch_release(&scratch);
    if (!texture)
        load_failed(load);
    return texture;
}

static void shade_merged(const struct baking *baking, int x, int y, float rgba[4])
{
    float u = ((float)x + 0.5f) / (float)baking->bitmap.width,
          v = ((float)y + 0.5f) / (float)baking->bitmap.height;
    float own[4];
    if (baking->base.texture)
        read_at(&baking->base, u, v, rgba);
    read_at(&baking->map.sampler, u, v, own);
    rgba[baking->channel] = number_in(&baking->map, own);
}

/* The texels that a sampler's picture takes along one axis of the uv square. */
static int texels_along(const struct sampler *sampler, int axis, int most)
{
    if (!sampler->texture)
        return 1;
    float texels = fabsf(sampler->transform[0][axis]) * (float)sampler->texture->width +
                   fabsf(sampler->transform[1][axis]) * (float)sampler->texture->height;
    return (int)clamp_float(ceilf(texels), 1, (float)most);
}

static bool placed_alike(const struct sampler *a, const struct sampler *b)
{
    for (int i = 0; i < 6; i++)
        if (a->transform[i / 3][i % 3] != b->transform[i / 3][i % 3])
            return false;
    return true;
}

/* Maps that are placed alike are merged texel by texel. Others are first laid on the uv square. */
struct texture *map_merge(struct load *load, const struct sampler *base, const struct number_map *map,
                          int channel, int max_side, struct sampler *sampler)
{
    struct baking baking = {.shade = shade_merged, .base = *base, .map = *map, .channel = channel};
    struct sampler plain = sampler_of(NULL, base->constant), result = base->texture ? *base : map->sampler;
    bool alike = !base->texture || placed_alike(base, &map->sampler);
    struct sampler *moved[] = {alike ? &baking.base : &result, alike ? &baking.map.sampler : &result};
    for (size_t i = 0; i < COUNT_OF(moved); i++)
        memcpy(moved[i]->transform, plain.transform, sizeof plain.transform);
    int most = alike ? TEXTURE_MAX_SIDE : max_side ? max_side : BAKED_SIDE, sides[2];
    for (int axis = 0; axis < 2; axis++)
        sides[axis] =
            max_int(texels_along(&baking.base, axis, most), texels_along(&baking.map.sampler, axis, most));
    struct texture *texture =
        load_count_texels(load, (double)sides[0] * sides[1]) ? bake(load, &baking, sides[0], sides[1]) : NULL;
    *sampler = result;
    sampler->texture = texture;
    return texture;
}

static void shade_slopes(const struct baking *baking, int x, int y, float rgba[4])
{
    const struct number_map *map = &baking->map;
    float across = (number_at(map, x - 1, y) - number_at(map, x + 1, y)) * (float)baking->bitmap.width;
    float upwards = (number_at(map, x, y + 1) - number_at(map, x, y - 1)) * (float)baking->bitmap.height;
    vec3 normal = vec3_normalize((vec3){across * baking->relief / 2, upwards * baking->relief / 2, 1});
    rgba[0] = 0.5f + 0.5f * normal.x;
    rgba[1] = 0.5f + 0.5f * normal.y;
    rgba[2] = 0.5f + 0.5f * normal.z;
}

struct texture *map_slopes(struct load *load, const struct number_map *heights, float relief)
{
    const struct texture *texture = heights->sampler.texture;
    return bake(load, &(struct baking){.shade = shade_slopes, .map = *heights, .relief = relief},
                texture->width, texture->height);
}

/* Most of a normal map's texels are unit vectors that face outwards. An atlas may leave the rest black. */
bool map_holds_normals(const struct texture *texture)
{
    struct sampler sampler = sampler_of(texture, (vec4){0});
    int balance = 0;
    for (int y = 0; y < texture->height; y += 1 + texture->height / SURVEYED_SIDE) {
        for (int x = 0; x < texture->width; x += 1 + texture->width / SURVEYED_SIDE) {
            float rgba[4];
            read_texel(&sampler, x, y, rgba);
            vec3 normal = {2 * rgba[0] - 1, 2 * rgba[1] - 1, 2 * rgba[2] - 1};
            bool grey = fabsf(normal.z - normal.x) + fabsf(normal.z - normal.y) < 0.1f;
            if (rgba[0] + rgba[1] + rgba[2] > 0.1f)
                balance += !grey && normal.z > 0.3f && fabsf(vec3_length(normal) - 1) < 0.25f ? 1 : -1;
        }
    }
    return balance > 0;
}

/* A leaf is half clear only along its edges, and a cutout sorts itself. A pane is so over whole areas. */
enum mode map_mode(const struct number_map *opacity)
{
    const struct texture *texture = opacity->sampler.texture;
    size_t clear = 0, solid = 0, partial = 0, level = 0;
    for (int y = 0; y < texture->height; y += 1 + texture->height / (4 * SURVEYED_SIDE)) {
        for (int x = 0; x < texture->width; x += 1 + texture->width / (4 * SURVEYED_SIDE)) {
            float own = number_at(opacity, x, y), steepest = 0;
            clear += own <= NEARLY;
            solid += own >= 1 - NEARLY;
            if (own <= NEARLY || own >= 1 - NEARLY)
                continue;
            for (int i = 0; i < 4; i++)
                steepest = max_float(
                    steepest,
                    fabsf(number_at(opacity, x + (i == 0) - (i == 1), y + (i == 2) - (i == 3)) - own));
            partial++;
            level += steepest < NEARLY / 2;
        }
    }
    if (partial > solid || 200 * level > solid)
        return MODE_TRANSPARENT;
    return clear || partial ? MODE_CUTOUT : MODE_OPAQUE;
}
