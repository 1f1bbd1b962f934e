/* The scalar SSA form of a shader: what one vertex or fragment computes, as a list of instructions on 32-bit
 * words. Vectors, structs and calls are gone, and each instruction's value is named by its index.
 *
 * Many items run side by side, so there are no jumps. Every operation is total and pure, and lanes that a
 * branch does not concern compute values that a later SELECT or MERGE passes over. A loop goes round while
 * any lane wants it to, so whatever outlives it is saved, by a SELECT into a PHI, as each lane leaves. No
 * lane's result therefore depends on its neighbours, or on how many run together. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int32_t ssa_value;

enum { SSA_NONE = -1, SSA_MAX_OPERANDS = 6, SSA_READ_RESULTS = 4 };

/* Each row: the name, how many operands it takes, and whether it gives a mask. A mask is a truth value, which
 * a back end may keep in any form; all else is a word, so a float's bits need no conversion.
 *
 * Floats follow IEEE 754 with denormals flushed. MIN and MAX give their second operand if either is NaN, and
 * only NOT_EQUAL holds for NaN. Integers wrap, shifts take their count modulo 32, and dividing by 0 gives 0.
 * Conversions to integers truncate and saturate, with 0 for NaN. Which NaN an operation gives differs between
 * back ends, so a float's bits are read as an integer only through ssa_float_bits. */
#define SSA_OPS(X)                                                                                     \
    X(CONSTANT, 0, false) /* the word `immediate` */                                                   \
    X(TRUTH, 0, true)     /* whether `immediate` is not 0 */                                           \
    X(UNIFORM, 0, false)  /* word `immediate` of the uniform block */                                  \
    X(ELEMENT, 1, false)  /* the same, as many words further on as the operand, clamped to `extent` */ \
    X(INPUT, 0, false)    /* the stage's input `immediate`, or its change along the axis `extent` */   \
    X(ADD, 2, false)                                                                                   \
    X(SUB, 2, false)                                                                                   \
    X(MUL, 2, false)                                                                                   \
    X(DIV, 2, false)                                                                                   \
    X(MAD, 3, false) /* rounded once */                                                                \
    X(MIN, 2, false)                                                                                   \
    X(MAX, 2, false)                                                                                   \
    X(SQRT, 1, false)                                                                                  \
    X(FLOOR, 1, false)                                                                                 \
    X(ROUND, 1, false) /* ties to even */                                                              \
    X(LESS, 2, true)                                                                                   \
    X(LESS_EQUAL, 2, true)                                                                             \
    X(EQUAL, 2, true)                                                                                  \
    X(NOT_EQUAL, 2, true)                                                                              \
    X(INT_ADD, 2, false)                                                                               \
    X(INT_SUB, 2, false)                                                                               \
    X(INT_MUL, 2, false)                                                                               \
    X(INT_DIV, 2, false)                                                                               \
    X(UINT_DIV, 2, false)                                                                              \
    X(INT_MIN, 2, false)                                                                               \
    X(INT_MAX, 2, false)                                                                               \
    X(INT_LESS, 2, true)                                                                               \
    X(INT_EQUAL, 2, true)                                                                              \
    X(BIT_AND, 2, false)                                                                               \
    X(BIT_OR, 2, false)                                                                                \
    X(BIT_XOR, 2, false)                                                                               \
    X(SHIFT_LEFT, 2, false)                                                                            \
    X(INT_SHIFT_RIGHT, 2, false)                                                                       \
    X(UINT_SHIFT_RIGHT, 2, false)                                                                      \
    X(INT_TO_FLOAT, 1, false)                                                                          \
    X(FLOAT_TO_INT, 1, false)                                                                          \
    X(AND, 2, true)                                                                                    \
    X(OR, 2, true)                                                                                     \
    X(NOT, 1, true)                                                                                    \
    X(SELECT, 3, false)     /* a mask, the word if it holds, and the word if not */                    \
    X(DERIVATIVE, 1, false) /* along the axis `extent`; linking replaces it */                         \
    X(READ, 6, false)       /* of texture `immediate`, in the ssa_read_form `extent` */                \
    X(RESULT, 1, false)     /* channel `immediate` of a READ */                                        \
    X(LOOP, 0, false)       /* its PHIs follow at once */                                              \
    X(PHI, 2, false)        /* the first operand on entry, then the second of the round before */      \
    X(WHILE, 1, false)      /* leaves the loop unless the mask holds in some lane */                   \
    X(REPEAT, 0, false)     /* only what came before the loop's one WHILE is used after this */        \
    X(IF, 1, false)         /* up to END_IF may be skipped, if the mask holds in no lane */            \
    X(END_IF, 0, false)                                                                                \
    X(MERGE, 3, false) /* a SELECT on the mask of the IF just ended: the only use of its values */

#define SSA_OP_CONSTANT(name, operands, is_mask) SSA_##name,
enum ssa_op { SSA_OPS(SSA_OP_CONSTANT) SSA_OP_COUNT };

/* Over one pixel: to the right, and upwards. */
enum ssa_axis { SSA_AXIS_NONE, SSA_AXIS_X, SSA_AXIS_Y };

enum ssa_read_form {
    SSA_READ_GRADIENT,       /* u, v, du/dx, dv/dx, du/dy, dv/dy */
    SSA_READ_LEVEL,          /* u, v, level */
    SSA_READ_TEXEL,          /* u, v, level: the nearest texel, whatever the filter */
    SSA_READ_CUBE_FOOTPRINT, /* x, y, z, and the pixel's size as a share of a face's side */
    SSA_READ_CUBE_LEVEL,     /* x, y, z, level */
};

/* The builder ties the marks of control flow together. LOOP and REPEAT have each other's index as
 * `immediate`, and so have IF and END_IF. A PHI and a WHILE have their LOOP's, and a LOOP's `extent` is its
 * WHILE's. */
struct ssa_instruction {
    uint8_t op;
    bool is_mask; /* as the table says; a PHI or a MERGE is what its values are */
    uint32_t immediate, extent;
    ssa_value operands[SSA_MAX_OPERANDS]; /* SSA_NONE where unused */
};

struct ssa_code {
    const struct ssa_instruction *instructions;
    int count;
};

/* These have no operands, and are in scope everywhere. */
static inline bool ssa_is_leaf(enum ssa_op op)
{
    return op == SSA_CONSTANT || op == SSA_TRUTH || op == SSA_UNIFORM || op == SSA_INPUT;
}

/* A function of its operands alone. */
static inline bool ssa_is_arithmetic(enum ssa_op op)
{
    return (op >= SSA_ADD && op <= SSA_SELECT) || op == SSA_MERGE;
}

static inline bool ssa_is_control(enum ssa_op op)
{
    return op >= SSA_LOOP && op <= SSA_END_IF;
}

/* Those that are used come first. */
static inline int ssa_operand_count(const struct ssa_instruction *instruction)
{
    int count = 0;
    while (count < SSA_MAX_OPERANDS && instruction->operands[count] != SSA_NONE)
        count++;
    return count;
}
