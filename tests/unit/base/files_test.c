#include "tests/unit/base/load_bench.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(files, .init = load_bench_open, .fini = load_bench_close);

/* SHA-256 of "abc", from FIPS 180. */
#define ABC_HEX "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

static struct file find(const char *name)
{
    struct file file = {0};
    cr_assert_eq(load_find(load_bench.load, name, NULL, &file), FILE_FOUND, "%s: %s", name,
                 load_bench.problem.detail);
    return file;
}

/* The file's text, "(missing)" or "(failed)". */
static const char *text_of(const char *name, const struct file *beside)
{
    static char text[64];
    struct file file;
    struct bytes content;
    enum file_result result = load_find(load_bench.load, name, beside, &file);
    if (result == FILE_MISSING)
        return load_bench.problem.fault ? "(missing, with a problem)" : "(missing)";
    if (result == FILE_FAILED || !load_read(load_bench.load, &file, &content))
        return "(failed)";
    snprintf(text, sizeof text, "%.*s", (int)content.size, (const char *)content.data);
    load_forget(load_bench.load, &file);
    return text;
}

static void expect_text(const char *name, const struct file *beside, const char *expected)
{
    const char *text = text_of(name, beside);
    cr_expect_str_eq(text, expected, "%s gave %s, not %s. %s", name, text, expected,
                     load_bench.problem.detail);
}

static void expect_refusal(const char *name, const char *words)
{
    expect_text(name, NULL, "(failed)");
    expect_problem(FAULT_BAD_FILE, words);
}

static void link_to(const char *target, const char *name)
{
    cr_assert_eq(symlink(target, load_bench_path(name)), 0);
}

static void send_parts(const struct api_part *parts, size_t count)
{
    load_bench.request.parts = parts;
    load_bench.request.part_count = count;
}

Test(files, data_uris_of_every_spelling)
{
    expect_text("data:image/png;base64,YWJj", NULL, "abc");
    expect_text("DATA:;BASE64,YW\r\nJjZA==", NULL, "abcd");
    expect_text("data:;base64,YWJjZA", NULL, "abcd");
    expect_text("data:;base64,YWJjZA%3D%3d", NULL, "abcd");
    expect_text("data:;base64,Pz8_Pj4-", NULL, "?\?\?>>>");
    expect_text("data:;base64,Pz8/Pj4+", NULL, "?\?\?>>>");
    expect_text("data:text/plain,a%20b+%zz%4", NULL, "a b+%zz%4");
    expect_text("data:,100%", NULL, "100%");
    expect_text("data:,", NULL, "");
    expect_refusal("data:;base64,YW*j", "base64");
    expect_refusal("data:image/png", "comma");
}

Test(files, an_asset_is_its_content)
{
    expect_text("sha256:" ABC_HEX, NULL, "(missing)");
    load_bench_write("assets/" ABC_HEX, "abc");
    expect_text("SHA256:BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD", NULL, "abc");
    struct file asset = find("sha256:" ABC_HEX), upload;
    cr_assert(load_wrap(load_bench.load, "upload", TEXT_BYTES("abc"), &upload));
    cr_expect_arr_eq(asset.identity, upload.identity, sizeof asset.identity);
    expect_refusal("sha256:abc", "64 hexadecimal digits");
    expect_refusal("sha256:" ABC_HEX "..", "64 hexadecimal digits");
    expect_refusal("sha256:" ABC_HEX "/..", "outside its archive");
}

Test(files, a_pinned_asset_outlives_the_store)
{
    load_bench_write("pinned/" ABC_HEX, "abc");
    load_bench.request.pinned_dir = load_bench_path("pinned");
    expect_text("sha256:" ABC_HEX, NULL, "abc");
}

Test(files, an_upload_cannot_pose_as_a_data_uri)
{
    struct file uri = find("data:,a"), upload;
    cr_assert(load_wrap(load_bench.load, "upload", TEXT_BYTES("data:,a"), &upload));
    cr_expect_arr_neq(uri.identity, upload.identity, sizeof uri.identity);
}

Test(files, a_part_hides_the_library)
{
    load_bench_write("library/a.txt", "stored a");
    load_bench_write("library/deep/b.txt", "stored b");
    const struct api_part parts[] = {{"a.txt", TEXT_BYTES("sent a")}, {"b.txt", TEXT_BYTES("sent b")}};
    send_parts(parts, 2);
    expect_text("./deep/../a.txt", NULL, "sent a");
    expect_text("deep\\b.txt", NULL, "stored b");
    expect_text("c.txt", NULL, "(missing)");
    cr_expect_eq(load_bench.warnings.count, 0);
    expect_text("elsewhere/b.txt", NULL, "sent b");
    cr_expect_eq(load_bench.warnings.count, 1);
}

Test(files, different_parts_of_one_name_are_ambiguous)
{
    const struct api_part parts[] = {
        {"a", TEXT_BYTES("1")}, {"b", TEXT_BYTES("1")}, {"a", TEXT_BYTES("2")}, {"b", TEXT_BYTES("1")}};
    send_parts(parts, 4);
    expect_text("b", NULL, "1");
    expect_refusal("a", "two different parts");
}

Test(files, no_name_leaves_the_library)
{
    load_bench_write("secret", "secret");
    load_bench_write("library-two/secret", "secret");
    load_bench_write("library/deep/model", "");
    link_to("../secret", "library/out");
    link_to("..", "library/up");
    link_to("../library-two/secret", "library/neighbour");
    expect_refusal("../secret", "outside");
    expect_refusal("deep/../../secret", "outside");
    expect_refusal("..\\secret", "outside");
    expect_refusal("out", "outside");
    expect_refusal("up/secret", "outside");
    expect_refusal("neighbour", "outside");
    expect_refusal(load_bench_path("secret"), "absolute");
    expect_refusal("C:\\secret", "absolute");
    expect_refusal("https://example.invalid/a.png", "URL");
    expect_refusal("", "not a file's name");

    struct file model = find("deep/model");
    expect_text("../../secret", &model, "(missing)");
    expect_text(load_bench_path("secret"), &model, "(missing)");
    expect_text("../UP/SECRET", &model, "(missing)");
    expect_text("../OUT", &model, "(failed)");
}

Test(files, links_within_the_library_are_followed)
{
    load_bench_write("library/v2/a", "a");
    link_to("v2", "library/current");
    char absolute[512];
    snprintf(absolute, sizeof absolute, "%s", load_bench_path("library/v2/a"));
    link_to(absolute, "library/b");
    expect_text("current/a", NULL, "a");
    expect_text("b", NULL, "a");
}

Test(files, a_link_swapped_in_after_the_check_is_not_followed)
{
    load_bench_write("outside/a", "secret");
    load_bench_write("library/deep/a", "a");
    struct file file = find("deep/a");
    cr_assert(unlink(load_bench_path("library/deep/a")) == 0 && rmdir(load_bench_path("library/deep")) == 0);
    link_to("../outside", "library/deep");
    cr_expect_not(load_read(load_bench.load, &file, &(struct bytes){0}));
    expect_problem(FAULT_BAD_FILE, "cannot be read");
}

Test(files, only_regular_files_are_opened)
{
    load_bench_write("library/deep/a", "");
    cr_assert_eq(mkfifo(load_bench_path("library/pipe"), 0600), 0);
    link_to("loop", "library/loop");
    expect_refusal("pipe", "not a regular file");
    expect_refusal("deep", "folder");
    expect_refusal("loop", "cannot be read");
    expect_text("deep/a", NULL, "");
    expect_text("deep/a/b", NULL, "(missing)");
}

Test(files, side_files_in_the_library_are_found_as_exporters_name_them)
{
    load_bench_write("library/car/car.obj", "");
    load_bench_write("library/car/Maps/Body Paint.PNG", "paint");
    load_bench_write("library/car/wheel.png", "wheel");
    load_bench_write("library/car/Textures/glass.png", "glass");
    load_bench_write("library/common/road.png", "road");
    struct file model = find("car/car.obj");
    expect_text("Maps/Body Paint.PNG", &model, "paint");
    expect_text(".\\maps\\\\body paint.png", &model, "paint");
    expect_text("C:\\Users\\me\\work\\car\\Maps\\Body Paint.PNG", &model, "paint");
    expect_text("/home/me/wheel.png", &model, "wheel");
    expect_text("../../../old/WHEEL.png", &model, "wheel");
    expect_text("file:///D:/wheel.png", &model, "wheel");
    expect_text("glass.png", &model, "glass");
    expect_text("../common/road.png", &model, "road");
    expect_text("road.png", &model, "(missing)");
    expect_text("Maps/", &model, "(missing)");
}

Test(files, side_files_among_parts_prefer_the_closest_name)
{
    const struct api_part parts[] = {{"car/car.obj", TEXT_BYTES("")},
                                     {"car/new/paint.png", TEXT_BYTES("new")},
                                     {"car/old/paint.png", TEXT_BYTES("old")},
                                     {"Wheel.PNG", TEXT_BYTES("wheel")}};
    send_parts(parts, 4);
    struct file model = find("car/car.obj");
    expect_text("old\\paint.png", &model, "old");
    expect_text("NEW/Paint.png", &model, "new");
    expect_text("D:\\work\\old\\paint.png", &model, "old");
    expect_text("maps/wheel.png", &model, "wheel");
    expect_text("paint.png", &model, "(failed)");
}

Test(files, a_rewrite_of_equal_size_has_a_new_identity)
{
    struct file before = {0};
    for (int turn = 0; turn < 20; turn++) {
        load_bench_write("library/a", turn % 2 ? "1" : "2");
        load_bench_next();
        struct file after = find("a");
        cr_expect_arr_neq(before.identity, after.identity, sizeof after.identity);
        before = after;
    }
    load_bench_next();
    struct file again = find("a");
    cr_expect_arr_eq(before.identity, again.identity, sizeof again.identity);
}

Test(files, reading_is_charged_limited_and_stoppable)
{
    struct limits limits = limits_default();
    limits.max_file_mib = 8;
    load_bench_configure(limits, 0);
    load_bench_write("library/big", "");
    cr_assert_eq(truncate(load_bench_path("library/big"), 8 << 20), 0);
    find("big");
    cr_expect_eq(load_bench.peak_bytes, 0, "finding a file must not read it");

    load_bench.budget_bytes = 8 << 20;
    for (int turn = 0; turn < 2; turn++)
        expect_text("big", NULL, "");
    load_bench.budget_bytes--;
    expect_text("big", NULL, "(failed)");
    expect_problem(FAULT_OVER_LIMIT, "memory");

    load_bench.budget_bytes = SIZE_MAX;
    load_bench.polls_left = 3;
    expect_text("big", NULL, "(failed)");
    expect_problem(FAULT_CANCELLED, "stopped");

    load_bench_next();
    cr_assert_eq(truncate(load_bench_path("library/big"), (8 << 20) + 1), 0);
    expect_text("big", NULL, "(failed)");
    expect_problem(FAULT_OVER_LIMIT, "max_file_mib");
}

Test(files, content_lasts_until_every_reader_forgets_it)
{
    load_bench_write("library/a", "abc");
    struct file one = find("a"), two = find("a");
    struct bytes content;
    cr_assert(load_read(load_bench.load, &one, &content) && load_read(load_bench.load, &two, &content));
    load_forget(load_bench.load, &one);
    cr_expect_arr_eq(content.data, "abc", 3);
}
