/* Random programs as trees, which can be printed as source or run one item at a time. Every variable holds
 * four ints, as a vector, an array or a matrix, so the results are exact. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { FUNCTIONS = 4, MOST_TERMS = 8192 };

/* A function's variables: a global, an inout parameter, a plain one, and three locals. */
enum { GLOBAL, SHARED, GIVEN, VECTOR, ARRAY, MATRIX, VARIABLES };

enum term_kind {
    TERM_NUMBER,
    TERM_COUNTER,
    TERM_UNIFORM,
    TERM_ELEMENT,
    TERM_OPERATOR,
    TERM_CHOICE,
    TERM_FLOATS,
    TERM_ASSIGN,
    TERM_SWIZZLE,
    TERM_CALL,
    TERM_IF,
    TERM_FOR,
    TERM_WHILE,
    TERM_DO,
    TERM_SWITCH,
    TERM_CASE,
    TERM_BREAK,
    TERM_CONTINUE,
    TERM_RETURN,
    TERM_DISCARD,
};

struct term {
    enum term_kind kind;
    int number, variable;
    struct term *first, *second, *third, *next;
};

struct random_program {
    struct term terms[MOST_TERMS], *bodies[FUNCTIONS]; /* each calls only earlier ones */
    int count;
    uint32_t seed;
};

extern const char *const operator_signs[];
enum { OPERATORS = 16, ASSIGNING_OPERATORS = 10, DEFAULT_CASE = 4, MOST_COUNTERS = 3, WHILE_ROUNDS = 3 };

void generate_program(struct random_program *program, uint32_t seed);
void print_program(const struct random_program *program, FILE *file);
/* False if it discards. */
bool evaluate_program(const struct random_program *program, const int32_t input[4], const int32_t uniform[4],
                      int32_t output[8]);
