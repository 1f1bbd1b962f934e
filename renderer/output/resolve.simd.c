/* Averages a tile's samples and writes them out. */
#include "renderer/output/encode.h"
#include "renderer/raster/tile.h"

/* A block's place in the picture, and how much of it is inside. */
struct patch {
    int block, x, y, width, height;
};

KERNEL struct patch patch_at(const struct tile *tile, int x, int y)
{
    return (struct patch){(y >> BLOCK_Y_SHIFT << tile->row_shift) + (x >> BLOCK_X_SHIFT), tile->left + x,
                          tile->top + y, min_int(BLOCK_WIDTH, tile->width - x),
                          min_int(BLOCK_HEIGHT, tile->height - y)};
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

KERNEL vcolor sample_of(const struct tone *shown, vcolor color)
{
    return shown ? displayable(shown, (vcolor){color.rgb, true_alpha(shown, color.a)}, color.a) : color;
}

KERNEL vcolor sum_of_four(const struct tone *shown, const vcolor *first, ptrdiff_t plane)
{
    return sum_of(sum_of(sample_of(shown, first[0]), sample_of(shown, first[plane])),
                  sum_of(sample_of(shown, first[2 * plane]), sample_of(shown, first[3 * plane])));
}

/* With a tone, each sample is made displayable first, so that very bright edges stay smooth. Sums go in
 * pairs, so equal samples average to exactly their value and it does not matter which blocks are split. */
KERNEL vcolor block_color(const struct tile *tile, int block, const struct tone *shown)
{
    const vcolor *first = &tile->colors[block];
    if (tile->states[block] != BLOCK_SPLIT)
        return sample_of(shown, tile->states[block] == BLOCK_CLEAR ? clear_color(tile) : *first);
    ptrdiff_t plane = tile->block_count;
    vcolor sum = sum_of_four(shown, first, plane);
    if (tile->samples == 8)
        sum = sum_of(sum, sum_of_four(shown, first + 4 * plane, plane));
    float share = 1.0f / (float)tile->samples;
    return (vcolor){scale3(sum.rgb, share), sum.a * share};
}

#define FOR_EACH_PATCH(tile, x, y)                              \
    for (int(y) = 0; (y) < (tile)->height; (y) += BLOCK_HEIGHT) \
        for (int(x) = 0; (x) < (tile)->width; (x) += BLOCK_WIDTH)

KERNEL void resolve_colors(const struct tile *tile, struct tone tone)
{
    uint8_t *pixels = tile->job->target->pixels;
    size_t stride = (size_t)tile->grid->width;
    vint background = encode_color(&tone, sample_of(&tone, clear_color(tile)));
    FOR_EACH_PATCH(tile, x, y) {
        struct patch patch = patch_at(tile, x, y);
        bool clear = tile->states[patch.block] == BLOCK_CLEAR;
        store_patch(
            pixels, stride, patch,
            (vfloat)(clear ? background : encode_color(&tone, block_color(tile, patch.block, &tone))));
    }
}

static vfloat encode_buffer(enum buffer buffer, vcolor value)
{
    if (buffer == BUFFER_DEPTH)
        return value.a;
    if (buffer == BUFFER_ID)
        return (vfloat)(to_int(value.a) | -(1 << 24));
    vint normal =
        pack_bytes(scale3(saturate3(add3(scale3(value.rgb, 0.5f), gray3(vf(0.5f)))), 255.0f), vf(255.0f));
    return (vfloat)int_pick(equal(value.a, 0.0f), 0, normal);
}

static void resolve_canvas(const struct tile *tile, const struct target *target)
{
    const struct canvas *canvas = &target->canvas;
    FOR_EACH_PATCH(tile, x, y) {
        struct patch patch = patch_at(tile, x, y);
        vcolor color = block_color(tile, patch.block, NULL);
        store_patch(canvas->planes[0], canvas->stride, patch, color.rgb.x);
        store_patch(canvas->planes[1], canvas->stride, patch, color.rgb.y);
        store_patch(canvas->planes[2], canvas->stride, patch, color.rgb.z);
        store_patch(canvas->planes[3], canvas->stride, patch, true_alpha(&target->tone, color.a));
        if (target->coverage)
            store_patch(target->coverage, canvas->stride, patch, color.a);
    }
}

static void resolve_texels(const struct tile *tile, struct texture *texture, bool straight)
{
    FOR_EACH_PATCH(tile, x, y) {
        struct patch patch = patch_at(tile, x, y);
        vcolor color = block_color(tile, patch.block, NULL);
        color.a = true_alpha(&tile->job->target->tone, color.a);
        if (straight)
            color.rgb = scale3(color.rgb, pick(greater(color.a, 1e-6f), 1.0f / color.a, 0.0f));
        for (int row = 0; row < patch.height; row++) {
            vec4 *texels = (vec4 *)texture->texels + (size_t)(patch.y + row) * (texture->width + 1) + patch.x;
            for (int i = 0, lane = row * BLOCK_WIDTH; i < patch.width; i++, lane++)
                texels[i] = (vec4){color.rgb.x[lane], color.rgb.y[lane], color.rgb.z[lane], color.a[lane]};
        }
    }
}

void tile_snapshot(const struct tile *tile, struct texture *texture)
{
    resolve_texels(tile, texture, false);
}

void tile_resolve(const struct tile *tile)
{
    const struct target *target = tile->job->target;
    size_t stride = (size_t)target->grid.width;
    if (target->kind == TARGET_CANVAS) {
        resolve_canvas(tile, target);
    } else if (target->kind == TARGET_TEXTURE) {
        resolve_texels(tile, target->texture, true);
    } else if (target->kind == TARGET_DEPTHS) {
        float *depths = target->depths;
        FOR_EACH_PATCH(tile, x, y)
            store_patch(depths, stride, patch_at(tile, x, y), tile->depths[patch_at(tile, x, y).block]);
    } else if (target->buffer != BUFFER_COLOR) {
        FOR_EACH_PATCH(tile, x, y) {
            struct patch patch = patch_at(tile, x, y);
            store_patch(target->pixels, stride, patch,
                        encode_buffer(target->buffer, block_color(tile, patch.block, NULL)));
        }
    } else if (!target->tone.mapped && target->tone.alpha_behind == 1) {
        /* The usual case, compiled without its tests. */
        resolve_colors(tile, (struct tone){.linear = target->tone.linear, .alpha_behind = 1});
    } else {
        resolve_colors(tile, target->tone);
    }
}
