/* A routine with its values given places. */
#pragma once

#include "renderer/interpreter/interpreter.h"

enum {
    PLANE_BYTES = 4 * EXECUTOR_GROUP,
    /* Loops and branches pass over items in blocks of at most this size. A constant fills one. */
    BLOCK_BYTES = 128,
};

/* A byte offset, which is a multiple of BLOCK_BYTES, plus one of these. */
enum place_kind { IN_SCRATCH, IN_INPUTS, IN_OUTPUTS, REPEATED_IN_SCRATCH, PLACE_KINDS };
typedef uint32_t place;

/* Beside the SSA form's own. A READ is followed by two MORE: its other operands, and then its results. */
enum { STEP_COPY = SSA_OP_COUNT, STEP_MORE, STEP_END };

/* A mask is a word of all ones or 0. A WHILE, REPEAT or IF jumps to the step after `immediate`. The `result`
 * of a step of control flow is where its loop or branch saves which blocks were running. */
struct step {
    uint8_t op, channels;
    uint32_t immediate, extent;
    place result, operands[3];
};

struct bytecode {
    size_t size_bytes, scratch_bytes;
    struct step steps[];
};
