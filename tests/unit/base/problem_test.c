#include "api/problem/limits.h"
#include "api/problem/suggest.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static void expect_member(const struct problem *problem, const char *key, const char *expected_json)
{
    char *text = problem_to_json(problem);
    json_t *document = json_loads(text, 0, NULL),
           *expected = json_loads(expected_json, JSON_DECODE_ANY, NULL);
    json_t *member = json_object_get(document, key);
    cr_expect(document && (member == expected || json_equal(member, expected)), "%s of %s", key, text);
    json_decref(document);
    json_decref(expected);
    free(text);
}

Test(problem, the_first_failure_stays_and_gains_context)
{
    struct problem problem = {0};
    cr_expect_not(problem_set(&problem, FAULT_BAD_FILE, "byte %d", 7));
    problem_set(&problem, FAULT_INTERNAL, "later");
    problem_prefix(&problem, "%s", "a.png");
    problem_prefix(&problem, "in ");
    expect_member(&problem, "detail", "\"in a.png: byte 7\"");
    expect_member(&problem, "status", "422");
    expect_member(&problem, "code", "\"bad_file\"");
    expect_member(&problem, "pointer", "");
    expect_member(&problem, "line", "");
}

Test(problem, the_root_has_an_empty_pointer)
{
    expect_member(&(struct problem){.fault = FAULT_BAD_SCENE, .has_pointer = true}, "pointer", "\"\"");
}

Test(problem, any_bytes_give_valid_json)
{
    struct problem problem = {0};
    problem_set(&problem, FAULT_BAD_FILE, "\xe2\x9d\xa4 \xff \xc0\x80 \xed\xa0\x80 \"\n \xe2\x9d");
    expect_member(&problem, "detail", "\"\\u2764 ? ?? ??? \\\"\\n ??\"");
}

Test(problem, a_full_detail_survives_a_prefix)
{
    struct problem problem = {0};
    problem_set(&problem, FAULT_BAD_FILE, "%2000d", 1);
    problem_prefix(&problem, "name");
    cr_expect_eq(strlen(problem.detail), sizeof problem.detail - 1);
    cr_expect_eq(strncmp(problem.detail, "name: ", 6), 0);
}

Test(problem, warnings_are_single_ascii_lines_without_repeats)
{
    struct warnings warnings = {0};
    for (int i = 0; i < 3; i++)
        warnings_add(&warnings, "%s", "caf\xc3\xa9\r\nSet-Cookie: x");
    warnings_add(&warnings, "%900d", 1);
    cr_assert_eq(warnings.count, 2);
    cr_expect_str_eq(warnings.texts[0], "caf%C3%A9%0D%0ASet-Cookie: x");
    cr_expect_str_eq(warnings.texts[1] + strlen(warnings.texts[1]) - 3, "...");
    for (int i = 0; i < 100; i++)
        warnings_add(&warnings, "%d", i);
    cr_assert_eq(warnings.count, WARNINGS_MAX);
    cr_expect(strstr(warnings.texts[WARNINGS_MAX - 1], "more warnings"));
}

Test(problem, a_limit_is_inclusive_and_names_its_setting)
{
    struct limits limits = limits_default();
    struct problem problem = {0};
    limits.max_lights = 3;
    cr_expect(LIMIT_CHECK(&limits, max_lights, 3, &problem));
    cr_expect_not(LIMIT_CHECK(&limits, max_lights, 4, &problem));
    cr_expect_eq(problem.fault, FAULT_OVER_LIMIT);
    cr_expect_str_eq(problem.detail, "4 lights: the limit is 3 (the setting max_lights, or --max-lights)");
}

Test(problem, suggestions_are_near_or_absent)
{
    static const char *const known[] = {"width", "height", "background", "yaw"};
    static const char *const cases[][2] = {{"widht", "width"}, {"HEIGHT", "height"}, {"back", "background"},
                                           {"jaw", "yaw"},     {"colour", "none"},   {"", "none"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct suggestion suggestion = {.wrong = cases[i][0]};
        for (size_t k = 0; k < sizeof known / sizeof known[0]; k++)
            suggestion_offer(&suggestion, known[k]);
        cr_expect_str_eq(suggestion.best ? suggestion.best : "none", cases[i][1], "for %s", cases[i][0]);
    }
}
