/* Averages a tile's samples and writes them out. */
#include "renderer/output/resolve.h"

#include "renderer/output/encode.h"

enum { LINE_PIXELS = 16, ROWS_AHEAD = 8 };

/* A block's place in the picture, and how much of it is inside. */
struct patch {
    int block, x, y, width, height;
};

KERNEL struct patch patch_at(const struct tile *tile, int x, int y)
{
    return (struct patch){block_at(tile, x, y), tile->left + x, tile->top + y,
                          min_int(BLOCK_WIDTH, tile->width - x), min_int(BLOCK_HEIGHT, tile->height - y)};
}

/* Into an image of four-byte pixels. */
KERNEL void store_patch(void *image, size_t stride, struct patch patch, vfloat values)
{
    char *first = (char *)image + 4 * (patch.y * stride + patch.x);
    const char *lanes = (const char *)&values;
    if (patch.width * patch.height == LANES) {
#pragma GCC unroll 4
        for (size_t row = 0; row < BLOCK_HEIGHT; row++)
            memcpy(first + 4 * row * stride, lanes + 4 * row * BLOCK_WIDTH, sizeof(float[BLOCK_WIDTH]));
        return;
    }
    for (int lane = 0; lane < LANES; lane++)
        if (lane % BLOCK_WIDTH < patch.width && lane / BLOCK_WIDTH < patch.height)
            memcpy(first + 4 * (lane / BLOCK_WIDTH * stride + lane % BLOCK_WIDTH), &(float){values[lane]}, 4);
}

KERNEL vcolor sum_of(vcolor a, vcolor b)
{
    return (vcolor){add3(a.rgb, b.rgb), a.a + b.a};
}

/* How samples are made displayable before they are averaged, so that very bright edges stay smooth. */
struct display {
    const struct tone *tone; /* NULL leaves them as they are */
    bool sides;
};

KERNEL vcolor displayed(struct display display, vcolor color, const vfloat *unmapped)
{
    const struct tone *tone = display.tone;
    return tone ? displayable(tone, (vcolor){color.rgb, true_alpha(tone, color.a)}, color.a, unmapped)
                : color;
}

KERNEL vcolor sample_of(const struct tile *tile, struct display display, ptrdiff_t at)
{
    return displayed(display, tile->colors[at], display.sides ? &tile->sides[at].unmapped : NULL);
}

KERNEL vcolor sum_of_four(const struct tile *tile, struct display display, ptrdiff_t first)
{
    ptrdiff_t plane = tile->block_count;
    return sum_of(
        sum_of(sample_of(tile, display, first), sample_of(tile, display, first + plane)),
        sum_of(sample_of(tile, display, first + 2 * plane), sample_of(tile, display, first + 3 * plane)));
}

/* Sums go in pairs, so equal samples average to exactly their value and it does not matter which blocks are
 * split. */
KERNEL vcolor block_color(const struct tile *tile, int block, struct display display)
{
    if (tile->states[block] == BLOCK_CLEAR)
        return displayed(display, clear_color(tile), NULL);
    if (tile->states[block] == BLOCK_UNIFORM)
        return sample_of(tile, display, block);
    vcolor sum = sum_of_four(tile, display, block);
    if (tile->samples == 8)
        sum = sum_of(sum, sum_of_four(tile, display, block + 4 * tile->block_count));
    float share = 1.0f / (float)tile->samples;
    return (vcolor){scale3(sum.rgb, share), sum.a * share};
}

static vcolor block_mean(const struct tile *tile, int block)
{
    return block_color(tile, block, (struct display){0});
}

/* `alpha` is the block's mean. */
static struct sides block_sides(const struct tile *tile, int block, vfloat alpha)
{
    if (!tile->target->keeps_sides)
        return (struct sides){tile->target->alpha_is_data ? alpha : true_alpha(&tile->target->tone, alpha),
                              vf(0.0f)};
    if (tile->states[block] == BLOCK_CLEAR)
        return clear_sides(tile);
    struct sides sums[MAX_SAMPLES] = {tile->sides[block]};
    int count = tile->states[block] == BLOCK_SPLIT ? tile->samples : 1;
    for (int s = 1; s < count; s++)
        sums[s] = tile->sides[block + s * tile->block_count];
    for (; count > 1; count /= 2)
        for (int s = 0; s < count / 2; s++)
            sums[s] = (struct sides){0.5f * (sums[2 * s].written_alpha + sums[2 * s + 1].written_alpha),
                                     0.5f * (sums[2 * s].unmapped + sums[2 * s + 1].unmapped)};
    return sums[0];
}

#define FOR_EACH_PATCH(tile, x, y)                              \
    for (int(y) = 0; (y) < (tile)->height; (y) += BLOCK_HEIGHT) \
        for (int(x) = 0; (x) < (tile)->width; (x) += BLOCK_WIDTH)

/* A row of blocks at a time, so that the picture is written in whole lines. */
KERNEL void resolve_colors(const struct tile *tile, struct tone tone, bool sides)
{
    struct display display = {&tone, sides};
    ptrdiff_t stride = tile->grid->width;
    uint32_t *corner = (uint32_t *)tile->target->pixels + tile->top * stride + tile->left;
    vint background = encode_color(&tone, displayed(display, clear_color(tile), NULL));
    for (int y = 0, width = tile->width; y < tile->height; y += BLOCK_HEIGHT) {
        uint32_t rows[BLOCK_HEIGHT][TILE_MAX_SIDE];
        for (int x = 0, block = block_at(tile, 0, y); x < width; x += BLOCK_WIDTH, block++) {
            vint pixels = tile->states[block] == BLOCK_CLEAR
                              ? background
                              : encode_color(&tone, block_color(tile, block, display));
#pragma GCC unroll 4
            for (int row = 0; row < BLOCK_HEIGHT; row++)
                memcpy(rows[row] + x, (uint32_t *)&pixels + row * BLOCK_WIDTH, sizeof(uint32_t[BLOCK_WIDTH]));
        }
        for (int row = 0; row < min_int(BLOCK_HEIGHT, tile->height - y); row++) {
            uint32_t *to = corner + (y + row) * stride;
            for (int x = 0; x < width && y + row + ROWS_AHEAD < tile->height; x += LINE_PIXELS)
                __builtin_prefetch(to + ROWS_AHEAD * stride + x, 1);
            memcpy(to, rows[row], (size_t)width * sizeof *to);
        }
    }
}

static void store_planes(const struct texture *image, struct patch patch, const vfloat *values, int count)
{
    for (int k = 0; k < count; k++)
        if (image->planes[k])
            store_patch(image->planes[k], (size_t)texture_stride(TEXELS_PLANAR, image->width), patch,
                        values[k]);
}

void tile_store(const struct tile *tile, const struct texture *picture)
{
    FOR_EACH_PATCH(tile, x, y) {
        struct patch patch = patch_at(tile, x, y);
        vcolor color = block_mean(tile, patch.block);
        struct sides sides = block_sides(tile, patch.block, color.a);
        const vfloat values[TEXTURE_MAX_PLANES] = {
            color.rgb.x,
            color.rgb.y,
            color.rgb.z,
            [PLANE_ALPHA] = true_alpha(&tile->target->tone, color.a),
            [PLANE_WRITTEN_ALPHA] = sides.written_alpha,
            [PLANE_COVERAGE] = color.a,
            [PLANE_UNMAPPED] = sides.unmapped,
        };
        store_planes(picture, patch, values, TEXTURE_MAX_PLANES);
    }
}

static vfloat load_patch(const struct texture *image, int plane, struct patch patch)
{
    vint x = int_min(lane_x(), patch.width - 1) + patch.x, y = int_min(lane_y(), patch.height - 1) + patch.y;
    return gather(image->planes[plane], y * texture_stride(TEXELS_PLANAR, image->width) + x);
}

void tile_load(struct tile *tile, const struct texture *picture)
{
    bool sides = tile->target->keeps_sides;
    int written = picture->planes[PLANE_WRITTEN_ALPHA] ? PLANE_WRITTEN_ALPHA : PLANE_ALPHA;
    FOR_EACH_PATCH(tile, x, y) {
        struct patch patch = patch_at(tile, x, y);
        tile->states[patch.block] = BLOCK_UNIFORM;
        tile->colors[patch.block] = (vcolor){
            {load_patch(picture, 0, patch), load_patch(picture, 1, patch), load_patch(picture, 2, patch)},
            load_patch(picture, sides ? PLANE_ALPHA : written, patch)};
        if (sides)
            tile->sides[patch.block] = (struct sides){load_patch(picture, written, patch), vf(0.0f)};
    }
}

static void resolve_straight(const struct tile *tile)
{
    FOR_EACH_PATCH(tile, x, y) {
        struct patch patch = patch_at(tile, x, y);
        vcolor color = block_mean(tile, patch.block);
        vfloat alpha = true_alpha(&tile->target->tone, color.a);
        vfloat3 rgb = scale3(color.rgb, pick(greater(alpha, 1e-6f), 1.0f / alpha, 0.0f));
        if (tile->target->alpha_is_data)
            alpha = block_sides(tile, patch.block, color.a).written_alpha;
        store_planes(tile->target->image, patch, (const vfloat[]){rgb.x, rgb.y, rgb.z, alpha}, 4);
    }
}

/* Row by row, which fills whole cache lines. A plane's rows hold whole blocks. */
static void resolve_depths(const struct tile *tile)
{
    size_t stride = (size_t)texture_stride(TEXELS_PLANAR, tile->grid->width);
    float *row = tile->target->image->planes[0] + tile->top * stride + tile->left;
    for (int y = 0, width = tile->width; y < tile->height; y++, row += stride) {
        const float *from =
            (const float *)&tile->depths[block_at(tile, 0, y)] + y % BLOCK_HEIGHT * BLOCK_WIDTH;
#pragma GCC unroll 4
        for (int x = 0; x < width; x += BLOCK_WIDTH, from += LANES)
            memcpy(row + x, from, sizeof(float[BLOCK_WIDTH]));
    }
}

void tile_resolve(const struct tile *tile)
{
    const struct target *target = tile->target;
    if (target->kind == TARGET_DATA) /* its fragments are there already */
        return;
    if (target->kind == TARGET_PICTURE) {
        tile_store(tile, target->image);
    } else if (target->kind == TARGET_TEXTURE) {
        resolve_straight(tile);
    } else if (target->kind == TARGET_DEPTHS) {
        resolve_depths(tile);
    } else if (!target->tone.mapped && target->tone.alpha_behind == 1) {
        /* The usual case, compiled without its tests. */
        resolve_colors(tile, (struct tone){.linear = target->tone.linear, .alpha_behind = 1}, false);
    } else {
        resolve_colors(tile, target->tone, target->keeps_sides && target->tone.mapped);
    }
}
