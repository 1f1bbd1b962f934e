/* What each arithmetic instruction means, one item at a time. A mask is all ones or 0. */
#pragma once

#include "renderer/ssa/ssa.h"

#include <string.h>

#define SSA_SIGN_BIT 0x80000000u
#define SSA_ALL_BITS 0xffffffffu
#define SSA_NAN_BITS 0x7fc00000u

static inline float ssa_as_float(uint32_t bits)
{
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static inline uint32_t ssa_as_word(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* Flushes denormals whatever the thread's mode. Spare operands are ignored. */
uint32_t ssa_evaluate(enum ssa_op op, uint32_t a, uint32_t b, uint32_t c);

/* The word that an ELEMENT reads, given its operand. */
static inline uint32_t ssa_element_word(uint32_t first, uint32_t last, uint32_t index)
{
    return first + ((int32_t)index < 0 ? 0 : index < last ? index : last);
}
