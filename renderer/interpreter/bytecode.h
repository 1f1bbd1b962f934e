/* A routine with its values given places. */
#pragma once

#include "renderer/interpreter/interpreter.h"

enum { PLANE_BYTES = 4 * EXECUTOR_GROUP };

/* Beside the SSA form's own. A READ is followed by two MORE: its other operands, and then its results. */
enum { STEP_COPY = SSA_OP_COUNT, STEP_MORE, STEP_STRETCH, STEP_END };

/* A mask is a word of all ones or 0. A WHILE, REPEAT or IF jumps to the step after `immediate`. The `result`
 * of a step of control flow is where its loop or branch saves which vectors were running. */
struct step {
    uint8_t op, channels;
    uint32_t immediate, extent;
    place result, operands[3];
};

struct bytecode {
    size_t size_bytes, scratch_bytes;
    struct step steps[];
};
