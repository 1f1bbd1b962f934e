/* Small fragment stages, written by hand, linked and run. */
#pragma once

#include "renderer/executor/executor.h"
#include "renderer/ssa/link.h"
#include "renderer/ssa/maths.h"

#include <stdalign.h>

enum { SAMPLE_VARYINGS = 6 };

/* Varying k is the vertex's input k, and the uniforms are `first` (words 0 to 3) and `second` (4 to 7). */
struct sample {
    alignas(64) float inputs[2 * SAMPLE_VARYINGS][EXECUTOR_GROUP];
    alignas(64) float outputs[SSA_FRAGMENT_OUTPUTS][EXECUTOR_GROUP];

    struct ssa_builder *vertex, *fragment;
    ssa_value vertex_outputs[SSA_OUT_VARYING + SAMPLE_VARYINGS];
    ssa_value varyings[SAMPLE_VARYINGS]; /* in the fragment stage */
    bool flat[SAMPLE_VARYINGS];
    struct ssa_program program;
    struct ssa_module *module;

    struct execution execution;
    uint32_t words[64];
};

/* The interpreter and native code, on each instruction set that this processor has. */
#define SAMPLE_WAYS (2 * ((int)simd_detect() + 1))

struct sample *sample_create(void);
/* With one value as the red of the colour, unless it is SSA_NONE. */
const struct ssa_module *sample_link(struct sample *sample, ssa_value red);
enum execution_result sample_run(struct sample *sample, int way);
void sample_destroy(struct sample *sample);

int count_op(struct ssa_code code, enum ssa_op op);
