#include "renderer/texture/texels.h"
#include "tests/unit/mesh/fixture.h"

#include <stdlib.h>

static const float unit = 1.0f / TEXEL_ONE;

static texel texel_at(const struct texture *texture, int level, int face_index, int x, int y)
{
    struct face face = texture_face(texture, level, face_index);
    return face_load(&face, x, y);
}

static struct texture *create(enum pixel_type type, int width, int height, void *pixels,
                              struct texture_options options)
{
    return texture_create(&(struct bitmap){type, width, height, pixels}, options, test_workspace(false));
}

static uint8_t *random_pixels(int count, bool opaque)
{
    uint8_t *pixels = calloc(count, 4);
    uint32_t seed = 7;
    for (int i = 0; i < 4 * count; i++)
        pixels[i] = opaque && i % 4 == 3 ? 255 : (uint8_t)(256 * random_share(&seed));
    return pixels;
}

static double decoded(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

Test(texture, colour_is_decoded_and_alpha_is_not)
{
    uint8_t bytes[256][4];
    uint16_t words[256][4];
    for (int i = 0; i < 4 * 256; i++) {
        bytes[i / 4][i % 4] = (uint8_t)(i / 4);
        words[i / 4][i % 4] = (uint16_t)(i / 4 * 257);
    }
    for (int variant = 0; variant < 4; variant++) {
        struct texture_options options = {.decode_srgb = variant & 1};
        struct texture *texture = variant & 2 ? create(PIXELS_U16, 256, 1, words, options)
                                              : create(PIXELS_U8, 256, 1, bytes, options);
        cr_assert(!texture->opaque && texture->levels == 9);
        for (int i = 0; i < 256; i++) {
            texel value = texel_at(texture, 0, 0, i, 0);
            cr_assert_float_eq(value[1], options.decode_srgb ? decoded(i / 255.0) : i / 255.0, 0.6f * unit);
            cr_assert_float_eq(value[3], i / 255.0, 0.6f * unit);
        }
        texture_destroy(texture);
    }
}

Test(texture, the_last_level_is_the_mean_in_linear_light_at_any_size)
{
    static const int sizes[][2] = {{16, 16}, {7, 5}, {1, 13}, {37, 2}, {300, 211}};
    for (size_t k = 0; k < 4 * COUNT_OF(sizes); k++) {
        int width = sizes[k / 4][0], height = sizes[k / 4][1];
        bool weighted = k & 2;
        uint8_t *pixels = random_pixels(width * height, k % 2);
        struct texture *texture =
            create(PIXELS_U8, width, height, pixels,
                   (struct texture_options){.decode_srgb = true, .alpha_is_coverage = weighted});
        double red = 0, alpha = 0;
        for (int i = 0; i < width * height; i++) {
            red += decoded(pixels[4 * i] / 255.0) * (weighted ? pixels[4 * i + 3] : 1);
            alpha += pixels[4 * i + 3];
        }
        texel mean = texel_at(texture, texture->levels - 1, 0, 0, 0);
        cr_assert_eq(texture->opaque, k % 2);
        cr_assert_float_eq(mean[0], red / (weighted ? alpha : width * height), 4 * unit, "%d × %d", width,
                           height);
        cr_assert_float_eq(mean[3], alpha / 255 / width / height, 4 * unit);
        for (int level = 0; level < texture->levels; level++) {
            struct face face = texture_face(texture, level, 0);
            for (int y = 0; y < face.height; y++)
                cr_assert_arr_eq(face_at(&face, face.width, y), face_at(&face, 0, y), sizeof(texel_shorts));
        }
        texture_destroy(texture);
        free(pixels);
    }
}

Test(texture, an_odd_side_shares_its_middle_texel)
{
    float pixels[5][4] = {{0, 0, 0, 1}, {0, 0, 0, 1}, {10, 0, 0, 1}, {0, 0, 0, 1}, {5, NAN, -1, 1}};
    struct texture *texture = create(PIXELS_FLOAT, 5, 1, pixels, (struct texture_options){0});
    texel left = texel_at(texture, 1, 0, 0, 0), right = texel_at(texture, 1, 0, 1, 0);
    cr_assert_float_eq(left[0], 2, 1e-5f);
    assert_near((vec3){right[0], right[1], right[2]}, (vec3){4, 0, 0}, 1e-5f);
    texture_destroy(texture);
}

Test(texture, a_size_limit_keeps_the_smaller_levels)
{
    uint8_t *pixels = random_pixels(64 * 32, false);
    struct texture *whole = create(PIXELS_U8, 64, 32, pixels, (struct texture_options){.decode_srgb = true});
    struct texture *limited =
        create(PIXELS_U8, 64, 32, pixels, (struct texture_options){.decode_srgb = true, .max_side = 31});
    cr_assert(limited->width == 16 && limited->height == 8 && limited->levels == 5);
    for (int i = 0; i < 16 * 8 * 4; i++)
        cr_assert_float_eq(texel_at(limited, 0, 0, i / 4 % 16, i / 64)[i % 4],
                           texel_at(whole, 2, 0, i / 4 % 16, i / 64)[i % 4], 3 * unit);
    texture_destroy(whole);
    texture_destroy(limited);
    free(pixels);
}

Test(texture, task_order_changes_nothing)
{
    uint8_t *pixels = random_pixels(500 * 301, false);
    struct bitmap bitmap = {PIXELS_U8, 500, 301, pixels};
    struct texture *a = texture_create(&bitmap, (struct texture_options){0}, test_workspace(false));
    struct texture *b = texture_create(&bitmap, (struct texture_options){0}, test_workspace(true));
    cr_assert_arr_eq(a->texels, b->texels, a->size_bytes - ((char *)a->texels - (char *)a));
    texture_destroy(a);
    texture_destroy(b);
    free(pixels);
}

Test(texture, a_job_without_the_memory_gets_none)
{
    struct workspace work = *test_workspace(false);
    work.arena = arena_create(1 << 20);
    cr_assert_null(
        texture_create(&(struct bitmap){PIXELS_U8, 4096, 4096, NULL}, (struct texture_options){0}, &work));
    cr_assert(arena_exhausted(work.arena));
    arena_destroy(work.arena);
}

Test(texture, a_cube_takes_the_largest_size_and_widest_format)
{
    uint8_t *pixels = random_pixels(16, true);
    struct texture *large = create(PIXELS_U8, 4, 4, pixels, (struct texture_options){0});
    struct texture *bright = create(PIXELS_FLOAT, 1, 1, (float[]){8, 0, 0, 1}, (struct texture_options){0});
    const struct texture *faces[6] = {large, large, bright, large, large, large};
    struct texture *cube = texture_create_cube(faces, test_workspace(false));
    cr_assert(cube->width == 4 && cube->faces == 6 && cube->format == TEXELS_FLOAT && cube->opaque);
    for (int i = 0; i < 16; i++) {
        cr_assert_float_eq(texel_at(cube, 0, 2, i % 4, i / 4)[0], 8, 1e-5f);
        cr_assert_float_eq(texel_at(cube, 0, 5, 3 - i % 4, i / 4)[0], pixels[4 * i] / 255.0f, unit);
    }
    cr_assert_float_eq(texel_at(cube, 2, 2, 0, 0)[0], 8, 1e-5f);
    texture_destroy(cube);
    texture_destroy(large);
    texture_destroy(bright);
    free(pixels);
}

Test(texture, a_panorama_of_directions_gives_each_cube_texel_its_own)
{
    enum { WIDTH = 256, HEIGHT = 128 };
    vec4 *pixels = calloc(WIDTH * HEIGHT, sizeof *pixels);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            float around = 2 * PI_F * (((float)x + 0.5f) / WIDTH - 0.5f),
                  down = PI_F * ((float)y + 0.5f) / HEIGHT;
            pixels[y * WIDTH + x] =
                (vec4){1 + sinf(down) * cosf(around), 1 + cosf(down), 1 + sinf(down) * sinf(around), 1};
        }
    struct texture *panorama = create(PIXELS_FLOAT, WIDTH, HEIGHT, pixels, (struct texture_options){0});
    struct texture *cube = texture_create_cube_from_panorama(panorama, test_workspace(false));
    for (int y = 0; y < cube->height; y += 3)
        for (int x = 0; x < cube->width; x += 3) {
            float s = (2 * (float)x + 1) / (float)cube->width - 1,
                  t = (2 * (float)y + 1) / (float)cube->width - 1;
            vec3 directions[6] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}};
            for (int face = 0; face < 6; face++) {
                texel value = texel_at(cube, 0, face, x, y) - 1;
                assert_near((vec3){value[0], value[1], value[2]}, vec3_normalize(directions[face]), 1e-3f);
            }
        }
    texture_destroy(cube);
    texture_destroy(panorama);
    free(pixels);
}
