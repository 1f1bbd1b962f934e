/* Seeded random shaders, written as a front end would: with loops that lanes leave one by one, branches,
 * reads and derivatives. */
#pragma once

#include "renderer/ssa/link.h"

enum { RANDOM_WORDS = 24, RANDOM_VARYINGS = 8 };

enum program_kind {
    ANY_OPERATIONS,   /* every instruction and function, on any bits */
    PLAIN_ARITHMETIC, /* no result depends on the sign of a zero, which linking may change */
    WHOLE_NUMBERS,    /* with derivatives, which are then exact however they are taken */
};

struct random_shader {
    struct ssa_program program; /* points into this */
    struct ssa_builder *builders[2];
    ssa_value vertex_outputs[SSA_OUT_VARYING + RANDOM_VARYINGS];
    bool flat[RANDOM_VARYINGS];
    uint32_t words[RANDOM_WORDS];
};

uint32_t random_next(uint64_t *state);
/* A word that suits the kind of program. */
uint32_t random_word(uint64_t *state, enum program_kind kind);

void random_shader_make(struct random_shader *made, enum program_kind kind, uint64_t seed);
void random_shader_release(struct random_shader *made);
