/* libpng reads back what the encoder writes, checking every CRC and the Adler-32, and sets the sizes to meet.
 */
#include "api/image/image.h"
#include "api/image/png_filter.h"
#include "tests/unit/base/load_bench.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

TestSuite(png_encode, .init = load_bench_open, .fini = load_bench_close);

enum content { FLAT, SHADED, NOISE, CONTENTS };

static struct picture picture_of(int width, int height, enum content content, bool opaque)
{
    struct picture picture = {width, height, arena_take(load_bench.work.arena, (size_t)width * height, 4),
                              .opaque = opaque};
    unsigned seed = 1;
    for (int i = 0; i < width * height * 4; i++) {
        int x = i / 4 % width, y = i / 4 / width, channel = i % 4;
        double shade =
            128 + 100 * sin(x * 0.011 * (channel + 1) + 3 * cos(y * 0.013)) + (x / 40 + y / 30) % 2 * 20;
        int value = content == FLAT ? 40 + channel : content == SHADED ? (int)shade : rand_r(&seed) >> 8;
        picture.pixels[i] = (uint8_t)(opaque && channel == 3 ? 255 : value);
    }
    return picture;
}

static struct bytes encode(const struct picture *picture, enum compression compression)
{
    struct bytes png = {0};
    cr_assert(png_encode(&(struct png_order){.picture = picture, .compression = compression},
                         &load_bench.work, &png));
    return png;
}

static void expect_round_trip(const struct picture *picture, enum compression compression)
{
    struct bytes png = encode(picture, compression);
    size_t size = (size_t)4 * picture->width * picture->height;
    uint8_t *pixels = arena_take(load_bench.work.arena, size, 1);
    png_image image = {.version = PNG_IMAGE_VERSION};
    cr_assert(png_image_begin_read_from_memory(&image, png.data, png.size), "%s", image.message);
    cr_assert(image.width == (unsigned)picture->width && image.height == (unsigned)picture->height);
    cr_expect_eq(image.format, picture->opaque ? PNG_FORMAT_RGB : PNG_FORMAT_RGBA);
    image.format = PNG_FORMAT_RGBA;
    cr_assert(png_image_finish_read(&image, NULL, pixels, 0, NULL) && !image.warning_or_error, "%s",
              image.message);
    cr_expect_eq(memcmp(pixels, picture->pixels, size), 0, "%d by %d", picture->width, picture->height);
}

static void count_bytes(png_structp png, png_bytep bytes, size_t size)
{
    (void)bytes;
    *(size_t *)png_get_io_ptr(png) += size;
}

static size_t libpng_size(const struct picture *picture)
{
    size_t size = 0;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &size, count_bytes, NULL);
    png_set_IHDR(png, info, picture->width, picture->height, 8,
                 picture->opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, 0, 0, 0);
    png_write_info(png, info);
    if (picture->opaque)
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (int y = 0; y < picture->height; y++)
        png_write_row(png, picture->pixels + (size_t)4 * picture->width * y);
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    return size;
}

Test(png_encode, pictures_come_back_exactly_and_small_never_loses_to_libpng)
{
    static const int sizes[][2] = {{1, 1},   {2, 1},     {1, 300},   {21, 3},
                                   {64, 64}, {333, 257}, {50001, 3}, {701, 555}};
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        for (int kind = 0; kind < 2 * CONTENTS; kind++) {
            load_bench_next();
            struct picture picture = picture_of(sizes[i][0], sizes[i][1], kind / 2, kind % 2);
            expect_round_trip(&picture, COMPRESSION_FAST);
            expect_round_trip(&picture, COMPRESSION_SMALL);
            size_t ours = encode(&picture, COMPRESSION_SMALL).size, theirs = libpng_size(&picture);
            cr_expect_leq(ours, theirs, "%d by %d, kind %d: %zu against %zu", picture.width, picture.height,
                          kind, ours, theirs);
        }
    }
}

Test(png_encode, fast_stays_near_libpng_in_size)
{
    struct picture picture = picture_of(960, 540, SHADED, true);
    unsigned seed = 1;
    for (size_t i = 0; i < (size_t)4 * picture.width * picture.height; i++)
        picture.pixels[i] += i % 4 == 3 ? 0 : rand_r(&seed) % 3; /* the grain of a texture */
    size_t ours = encode(&picture, COMPRESSION_FAST).size, theirs = libpng_size(&picture);
    cr_expect_leq((double)ours, 1.35 * (double)theirs, "%zu against %zu", ours, theirs);
}

static bool run_backwards(struct runner *self, size_t count, runner_task *task, void *context)
{
    while (count--)
        task(context, count, (int)count % self->slots);
    return true;
}

Test(png_encode, the_bytes_depend_on_neither_threads_nor_instruction_set)
{
    struct picture picture = picture_of(801, 500, SHADED, true);
    const struct runner serial = load_bench.runner;
    for (enum compression compression = COMPRESSION_FAST; compression <= COMPRESSION_SMALL; compression++) {
        load_bench.runner = serial;
        struct bytes expected = encode(&picture, compression);
        load_bench.runner.run = run_backwards;
        load_bench.runner.slots = 3;
        for (enum simd_level level = SIMD_BASELINE; level <= simd_detect(); level++) {
            load_bench.work.simd = level;
            struct bytes png = encode(&picture, compression);
            cr_expect(png.size == expected.size && memcmp(png.data, expected.data, png.size) == 0);
        }
    }
}

Test(png_encode, a_tiny_picture_gives_the_same_bytes_wherever_the_scratch_memory_lies)
{
    uint8_t black[6][4] = {0};
    for (size_t i = 0; i < COUNT_OF(black); i++)
        black[i][3] = 255;
    struct picture picture = picture_of(COUNT_OF(black), 1, FLAT, true);
    memcpy(picture.pixels, black, sizeof black);
    struct bytes expected = encode(&picture, COMPRESSION_FAST);
    for (int i = 0; i < 256; i++) {
        size_t mark = arena_used(load_bench.work.arena);
        cr_assert_not_null(arena_take_raw(load_bench.work.arena, (size_t)i + 1, 64 << 10));
        struct bytes png = encode(&picture, COMPRESSION_FAST);
        cr_assert(png.size == expected.size && memcmp(png.data, expected.data, png.size) == 0);
        arena_rewind(load_bench.work.arena, mark);
    }
}

static int paeth_by_the_specification(int left, int up, int corner)
{
    int guess = left + up - corner, a = abs(guess - left), b = abs(guess - up), c = abs(guess - corner);
    return a <= b && a <= c ? left : b <= c ? up : corner;
}

Test(png_encode, paeth_is_right_for_every_neighbourhood)
{
    uint8_t row[512 + 2 * ROW_MARGIN] = {0}, above[sizeof row] = {0}, line[sizeof row];
    int wrong = 0;
    for (int pair = 0; pair < 1 << 16; pair++) {
        int up = pair & 255, corner = pair >> 8;
        for (int left = 0; left < 256; left++) {
            row[ROW_MARGIN + 2 * left] = (uint8_t)left;
            above[ROW_MARGIN + 2 * left] = (uint8_t)corner;
            above[ROW_MARGIN + 2 * left + 1] = (uint8_t)up;
        }
        SIMD_PICK(load_bench.work.simd, png_filter_row)
        (line, ROW_PAETH, row + ROW_MARGIN, above + ROW_MARGIN, 512, 1);
        for (int left = 0; left < 256; left++)
            wrong += (uint8_t)-line[2 + 2 * left] != paeth_by_the_specification(left, up, corner);
    }
    cr_expect_eq(wrong, 0);
}

Test(png_encode, it_stops_inside_a_strip_and_respects_the_budget)
{
    struct picture picture = picture_of(400, 400, NOISE, false);
    struct png_order order = {.picture = &picture, .compression = COMPRESSION_SMALL};
    struct bytes png;
    load_bench.polls_left = 100; /* there is one strip, so only looks from inside it can use these up */
    cr_expect_not(png_encode(&order, &load_bench.work, &png));

    load_bench.polls_left = -1;
    load_bench.budget_bytes = load_bench.peak_bytes;
    order.compression = COMPRESSION_FAST;
    cr_expect_not(png_encode(&order, &load_bench.work, &png));
}

Test(png_encode, noise_needs_little_more_than_twice_its_size)
{
    struct picture picture = picture_of(2048, 1024, NOISE, false);
    size_t picture_bytes = arena_used(load_bench.work.arena);
    encode(&picture, COMPRESSION_FAST);
    cr_expect_leq(arena_used(load_bench.work.arena) - picture_bytes, 2 * picture_bytes + (1 << 20));
}
