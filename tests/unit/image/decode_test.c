/* Formats that other programs can write are tested through the daemon, on files from Pillow. */
#include "api/image/image.h"
#include "tests/unit/base/load_bench.h"

TestSuite(image_decode, .init = load_bench_open, .fini = load_bench_close);

#define RADIANCE "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"
/* Pixels whose red is 1, 2, 4 and 8. */
#define FOUR_REDS "\x80\0\0\x81\x80\0\0\x82\x80\0\0\x83\x80\0\0\x84"

static const struct texture *load_bytes(struct bytes content)
{
    struct file file;
    cr_assert(load_wrap(load_bench.load, "picture", content, &file));
    return image_load_texture(load_bench.load, &file, (struct texture_options){0});
}

static void expect_reds(struct bytes content, int width, int height, const float *reds)
{
    const struct texture *texture = load_bytes(content);
    cr_assert(texture, "%s", load_bench.problem.detail);
    cr_assert(texture->format == TEXELS_FLOAT && texture->width == width && texture->height == height);
    const float(*texels)[4] = texture->texels;
    for (int i = 0; i < width * height; i++)
        cr_expect_eq(texels[i + i / width][0], reds[i], "pixel %d is %g", i, texels[i + i / width][0]);
}

Test(image_decode, radiance_in_any_orientation)
{
    expect_reds(TEXT_BYTES(RADIANCE "-Y 2 +X 2\n" FOUR_REDS), 2, 2, (float[]){1, 2, 4, 8});
    expect_reds(TEXT_BYTES(RADIANCE "+Y 2 +X 2\n" FOUR_REDS), 2, 2, (float[]){4, 8, 1, 2});
    expect_reds(TEXT_BYTES(RADIANCE "-Y 2 -X 2\n" FOUR_REDS), 2, 2, (float[]){2, 1, 8, 4});
    expect_reds(TEXT_BYTES(RADIANCE "+X 2 -Y 2\n" FOUR_REDS), 2, 2, (float[]){1, 4, 2, 8});
    expect_reds(TEXT_BYTES("#?RGBE\r\n# made on Windows\r\n\r\n-Y 1 +X 4\r\n" FOUR_REDS), 4, 1,
                (float[]){1, 2, 4, 8});
}

Test(image_decode, radiance_in_both_run_length_codes)
{
    const float reds[] = {1, 1, 1, 1, 1, 1, 0.5f, 0.25f};
    expect_reds(TEXT_BYTES(RADIANCE "-Y 1 +X 8\n\2\2\0\x08\x86\x80\2\x40\x20\x88\0\x88\0\x88\x81"), 8, 1,
                reds);
    expect_reds(TEXT_BYTES(RADIANCE "-Y 1 +X 8\n\x80\0\0\x81\1\1\1\5\x80\0\0\x80\x80\0\0\x7f"), 8, 1, reds);
}

Test(image_decode, damage_is_named)
{
    const struct {
        struct bytes content;
        const char *words;
    } cases[] = {
        {TEXT_BYTES(""), "empty"},
        {TEXT_BYTES("\xabKTX 20"), "KTX"},
        {TEXT_BYTES("version https://git-lfs.github.com/spec/v1"), "Git LFS"},
        {TEXT_BYTES("\x89PNG\r\n\x1a\n"), "cut short"},
        {TEXT_BYTES("\xff\xd8\xff"), "JPEG"},
        {TEXT_BYTES("RIFF\x20\0\0\0WEBP"), "WebP"},
        {TEXT_BYTES("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n"), "FORMAT"},
        {TEXT_BYTES(RADIANCE "-Y 0 +X 2\n"), "size"},
        {TEXT_BYTES(RADIANCE "-Y 2 +Y 2\n"), "size"},
        {TEXT_BYTES(RADIANCE "-Y 3 +X 2\n" FOUR_REDS), "cut short"},
        {TEXT_BYTES(RADIANCE "-Y 1 +X 8\n\2\2\0\x08\x89\x80"), "damaged"},
        {TEXT_BYTES(RADIANCE "-Y 1 +X 2\n\x80\0\0\x81\1\1\1\2"), "damaged"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        cr_expect_null(load_bytes(cases[i].content));
        expect_problem(FAULT_BAD_FILE, cases[i].words);
    }
}

Test(image_decode, a_claimed_size_is_refused_before_any_allocation)
{
    struct limits limits = limits_default();
    limits.max_texture_pixels = 1000000;
    load_bench_configure(limits, 0);
    cr_expect_null(load_bytes(TEXT_BYTES(RADIANCE "-Y 16000 +X 16000\n")));
    expect_problem(FAULT_OVER_LIMIT, "max_texture_pixels");
    cr_expect_null(load_bytes(TEXT_BYTES(RADIANCE "-Y 1 +X 16385\n")));
    expect_problem(FAULT_OVER_LIMIT, "16384");
    cr_expect_leq(load_bench.peak_bytes, 1 << 20);
}

Test(image_decode, each_texture_counts_once_whether_cached_or_not)
{
    struct limits limits = limits_default();
    limits.max_texture_pixels = 7;
    load_bench_configure(limits, 1 << 20);
    const struct bytes square = TEXT_BYTES(RADIANCE "-Y 2 +X 2\n" FOUR_REDS),
                       row = TEXT_BYTES(RADIANCE "-Y 1 +X 4\n" FOUR_REDS);
    const struct texture *first = load_bytes(square);
    for (int turn = 0; turn < 2; turn++) {
        cr_expect(first && load_bytes(square) == first && load_bytes(square) == first);
        cr_expect_null(load_bytes(row));
        expect_problem(FAULT_OVER_LIMIT, "max_texture_pixels");
        load_bench_next();
    }
}

Test(image_decode, one_bad_image_leaves_no_texture)
{
    struct image_order orders[] = {
        {.name = "good", .content = TEXT_BYTES(RADIANCE "-Y 2 +X 2\n" FOUR_REDS)},
        {.name = "wide", .content = TEXT_BYTES(RADIANCE "-Y 1 +X 04\n" FOUR_REDS)},
        {.name = "short", .content = TEXT_BYTES(RADIANCE "-Y 9 +X 2\n" FOUR_REDS)}};
    cr_assert(image_decode_textures(load_bench.load, orders, 2));
    cr_expect(orders[0].texture->width == 2 && orders[1].texture->width == 4);
    texture_destroy(orders[0].texture);
    texture_destroy(orders[1].texture);
    cr_expect_not(image_decode_textures(load_bench.load, orders, 3));
    cr_expect(!orders[0].texture && !orders[1].texture && !orders[2].texture);
    expect_problem(FAULT_BAD_FILE, "short: ");
}

Test(image_decode, a_stop_at_any_point_is_a_cancellation)
{
    static uint8_t pixels[4 * 16 * 16];
    struct picture picture = {16, 16, pixels, .opaque = false};
    struct bytes png;
    cr_assert(png_encode(&(struct png_order){.picture = &picture}, &load_bench.work, &png));
    struct image_order orders[] = {{.name = "a", .content = png}, {.name = "b", .content = png}};
    long polls = 1;
    for (; load_bench.polls_left = polls, !image_decode_textures(load_bench.load, orders, 2); polls++)
        expect_problem(FAULT_CANCELLED, "stopped");
    cr_expect_gt(polls, 2 * 16, "there is a look for each row");
    texture_destroy(orders[0].texture);
    texture_destroy(orders[1].texture);
}
