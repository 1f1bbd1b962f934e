#pragma once

#include "tests/unit/compiler/bench.h"

/* A fragment stage's body, in which `v` is (0.5, 2, -3, 7), and the colour that it returns. */
struct value_case {
    const char *before, *body;
    float expected[4];
};

/* Runs each with `v` as a varying, as a uniform and as a constant. */
void check_values(const struct value_case *cases, size_t count);
#define CHECK_VALUES(...)                            \
    const struct value_case cases[] = {__VA_ARGS__}; \
    check_values(cases, sizeof cases / sizeof *cases)
