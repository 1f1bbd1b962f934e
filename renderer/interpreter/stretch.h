/* A stretch is a routine's arithmetic between two READs or marks of control flow. The interpreter can hand
 * each to a compiler, and then run it as one step. Loops, branches, reads and limits thus have one
 * implementation, and compiled code has neither calls nor loops of its own. */
#pragma once

#include "renderer/ssa/execution.h"

/* A byte offset, which is a multiple of PLACE_KINDS, plus its kind. */
typedef uint32_t place;
enum place_kind { IN_SCRATCH, IN_INPUTS, IN_OUTPUTS, PLACE_KINDS = 4 };
#define NO_PLACE UINT32_MAX

/* A value to store in a plane: an output, or a PHI's first or next value. */
struct stretch_store {
    place to;
    ssa_value value;
    ssa_value replaced; /* the PHI whose plane it is, which the stretch may still read; else SSA_NONE */
};

struct stretch {
    struct ssa_code code;
    ssa_value first, end; /* leaves and RESULTs between these are not its work */
    /* For each value: where to find an input or an earlier value, and where to put one that is needed later.
     * A mask may take any form in its plane. */
    const place *places;
    const struct stretch_store *stores;
    int store_count;
    ssa_value test; /* the mask of the IF or WHILE that runs next, or SSA_NONE */
};

/* Gathering and dividing integers are as quick in the interpreter. */
static inline bool stretch_may_hold(enum ssa_op op)
{
    return ssa_is_arithmetic(op) && op != SSA_INT_DIV && op != SSA_UINT_DIV;
}

struct stretch_compiler {
    void *context;
    /* Gives a number for the runner, or -1 if memory ran out. */
    int (*compile)(void *context, const struct stretch *stretch);
};

struct stretch_memory {
    char *planes[PLACE_KINDS];
    char *spare; /* the rest of the scratch memory */
    const uint32_t *words;
};

struct stretch_runner {
    const void *context;
    int lanes; /* in a vector */
    /* Runs the vectors whose bits are set, and gives those in which the test holds for some item. */
    unsigned (*run)(const struct stretch_memory *memory, unsigned vectors, const void *context, int number);
};
