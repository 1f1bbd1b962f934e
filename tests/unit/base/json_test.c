#include "api/json/parse.h"
#include "tests/unit/base/load_bench.h"

#include <stdlib.h>

TestSuite(json, .init = load_bench_open, .fini = load_bench_close);

static bool parses(struct bytes text)
{
    json_t *document = load_parse_json(load_bench.load, text);
    bool parsed = document != NULL;
    json_decref(document);
    return parsed;
}

Test(json, every_encoding_gives_the_same_value)
{
    const struct bytes texts[] = {
        TEXT_BYTES("{\"k\":\"\xe2\x9d\xa4\"}"),
        TEXT_BYTES("\xef\xbb\xbf{\r\n\"k\":\"\xe2\x9d\xa4\"}\r\n"),
        TEXT_BYTES("\xff\xfe{\0\"\0k\0\"\0:\0\"\0\x64\x27\"\0}\0"),
        TEXT_BYTES("{\0\"\0k\0\"\0:\0\"\0\x64\x27\"\0}\0"),
        TEXT_BYTES("\xfe\xff\0{\0\"\0k\0\"\0:\0\"\x27\x64\0\"\0}"),
    };
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        json_t *document = load_parse_json(load_bench.load, texts[i]);
        cr_assert(document, "%zu: %s", i, load_bench.problem.detail);
        cr_expect_str_eq(json_string_value(json_object_get(document, "k")), "\xe2\x9d\xa4");
        json_decref(document);
    }
}

Test(json, an_error_has_its_place)
{
    cr_expect_not(parses(TEXT_BYTES("{\n  \"a\": 1,\n  }")));
    cr_expect(load_bench.problem.line == 3 && load_bench.problem.column == 3);
    expect_problem(FAULT_NOT_JSON, "stray comma");
}

Test(json, a_missing_comma_is_named)
{
    const struct {
        struct bytes text;
        const char *words;
    } cases[] = {
        {TEXT_BYTES("{\"a\": 1\n\"a key that is too long for jansson to quote\": 2}"),
         "comma is missing before this key"},
        {TEXT_BYTES("[1 -2.5]"), "comma is missing before this value"},
        {TEXT_BYTES("[{} {}]"), "comma is missing before this value"},
        {TEXT_BYTES("[\"a\" true]"), "comma is missing before this value"},
        {TEXT_BYTES("{\"a\": [1}"), "']' expected"},
        {TEXT_BYTES("{\"a\": \"b\""), "end of file"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_expect_not(parses(cases[i].text));
        expect_problem(FAULT_NOT_JSON, cases[i].words);
    }
}

Test(json, common_mistakes_are_named)
{
    const struct {
        struct bytes text;
        const char *words;
    } cases[] = {
        {{0}, "empty"},
        {TEXT_BYTES("{ // note\n}"), "no comments"},
        {TEXT_BYTES("{'a': 1}"), "double quotes"},
        {TEXT_BYTES("{\"a\": \"caf\xe9\"}"), "UTF-8"},
        {TEXT_BYTES("\xff\xfe{\0}"), "UTF-16"},
        {TEXT_BYTES("\xef\xbb\xbf"), "line 1"},
        {TEXT_BYTES("\""), "line 1"},
        {TEXT_BYTES("]]]\"\\"), "line 1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        cr_expect_not(parses(cases[i].text));
        expect_problem(FAULT_NOT_JSON, cases[i].words);
    }
}

Test(json, a_scene_may_not_repeat_a_key)
{
    size_t heap_bytes;
    cr_expect_null(json_parse_limited(TEXT_BYTES("{\"a\": 1, \"a\": 2}"), load_bench.load->limits, NULL,
                                      &heap_bytes, &load_bench.problem));
    expect_problem(FAULT_NOT_JSON, "duplicate");
}

Test(json, a_model_may_use_all_of_the_standard)
{
    json_t *document = load_parse_json(
        load_bench.load, TEXT_BYTES("{\"a\": 1, \"a\": 18446744073709551615, \"\\u0000\": -1e999, "
                                    "\"b\": \"\\\\u0000 1e999 \\ud83d\\ude00\\udc00\\ud83d\"}"));
    cr_assert(document, "%s", load_bench.problem.detail);
    cr_expect_eq(json_number_value(json_object_get(document, "a")), 0x1p64);
    cr_expect_eq(json_number_value(json_object_get(document, "\uFFFD")), -1e308);
    cr_expect_str_eq(json_string_value(json_object_get(document, "b")),
                     "\\u0000 1e999 \U0001F600\uFFFD\uFFFD");
    json_decref(document);
}

Test(json, limits_are_exact_and_ignore_strings)
{
    struct limits limits = limits_default();
    limits.max_json_depth = 3;
    limits.max_json_values = 6;
    load_bench_configure(limits, 0);
    cr_expect(parses(TEXT_BYTES("[{\"a\": [ ], \"[[,,\\\"[[,\": \"\\\\\"}, 1, {}]")));
    cr_expect_not(parses(TEXT_BYTES("[\"\\\\\", [[[]]]]")));
    expect_problem(FAULT_OVER_LIMIT, "max_json_depth");
    cr_expect_not(parses(TEXT_BYTES("[1, 2, 3, 4, [5]]")));
    expect_problem(FAULT_OVER_LIMIT, "max_json_values");
}

Test(json, a_long_parse_needs_memory_and_can_be_stopped)
{
    static char text[3 * 20000 + 1];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = ",{}"[i % 3];
    text[0] = '[';
    text[sizeof text - 1] = ']';
    struct bytes objects = {(const uint8_t *)text, sizeof text};
    cr_expect(parses(objects));

    load_bench.polls_left = 5;
    cr_expect_not(parses(objects));
    expect_problem(FAULT_CANCELLED, "stopped");

    load_bench_next();
    load_bench.budget_bytes = 20000 * 200; /* an empty object takes 234 bytes */
    cr_expect_not(parses(objects));
    expect_problem(FAULT_OVER_LIMIT, "memory");
}
