/* The plainest way to run SSA code: one item, instruction by instruction. */
#pragma once

#include "renderer/ssa/execution.h"
#include "renderer/ssa/link.h"

/* The item, and its neighbours to the right and above. */
enum { PIXELS = 3, REFERENCE_INPUTS = 64 };

struct reference_value {
    uint32_t bits;
    bool
        wild; /* it came from a number that is not finite or is denormal, which linking may treat otherwise */
};

struct reference {
    const uint32_t *words;
    struct reference_value inputs[PIXELS][REFERENCE_INPUTS];
    int pixels;  /* 1, with derivatives of 0, or PIXELS */
    float limit; /* the least size that is wild */
};

/* Each value for the item itself. The caller frees the array. */
struct reference_value *reference_run(const struct reference *reference, struct ssa_code code);

/* A made-up texture of small whole numbers, many of them 0, as an execution's `read`. */
void reference_read(void *context, const struct texture_read *read);

/* Equal bits, or both NaN. */
bool same_word(uint32_t a, uint32_t b);
