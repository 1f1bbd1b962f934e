/* The instructions that stretches compile to, as plain data, for AVX2 and AVX-512 alike. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most vectors that run side by side, as a bundle. */
enum { X86_MAX_BUNDLE = 4 };

/* Each row: the name, whether its two sources commute, and about how many cycles its result takes. Only the
 * second source may be in memory, and an operation on one source has only the second. */
#define X86_OPS(X)                                                                           \
    X(ENTER, false, 0) /* begins a function; see x86_function */                             \
    X(LEAVE, false, 0)                                                                       \
    X(BUNDLE, false, 0) /* up to NEXT_BUNDLE repeats while `immediate` vectors are left */   \
    X(NEXT_BUNDLE, false, 0)                                                                 \
    X(MOVE, false, 0) /* loads, stores and broadcasts too */                                 \
    X(TEST, false, 0) /* notes whether a mask holds in the bundle's `immediate`-th vector */ \
    X(ADD, true, 3)                                                                          \
    X(SUB, false, 3)                                                                         \
    X(MUL, true, 3)                                                                          \
    X(DIV, false, 11)                                                                        \
    X(MIN, false, 2)                                                                         \
    X(MAX, false, 2)                                                                         \
    X(SQRT, false, 14)                                                                       \
    X(ROUND, false, 4)   /* in the mode `immediate` */                                       \
    X(COMPARE, false, 3) /* by the predicate `immediate` */                                  \
    X(INT_ADD, true, 1)                                                                      \
    X(INT_SUB, false, 1)                                                                     \
    X(INT_MUL, true, 4)                                                                      \
    X(INT_MIN, true, 1)                                                                      \
    X(INT_MAX, true, 1)                                                                      \
    X(INT_GREATER, false, 1)                                                                 \
    X(INT_EQUAL, true, 1)                                                                    \
    X(AND, true, 1)                                                                          \
    X(AND_NOT, false, 1) /* the second without the first */                                  \
    X(OR, true, 1)                                                                           \
    X(XOR, true, 1)                                                                          \
    X(SHIFT_LEFT, false, 1) /* shifts without a second source go by `immediate` */           \
    X(INT_SHIFT_RIGHT, false, 1)                                                             \
    X(UINT_SHIFT_RIGHT, false, 1)                                                            \
    X(INT_TO_FLOAT, false, 3)                                                                \
    X(FLOAT_TO_INT, false, 3)                                                                \
    X(BLEND, false, 2)   /* the second where the third holds, else the first */              \
    X(MAD_132, false, 4) /* to * second + first, with the x86_negation `immediate` */        \
    X(MAD_213, false, 4) /* to * first + second */                                           \
    X(MAD_231, false, 4) /* first * second + to */

#define X86_OP_CONSTANT(name, commutes, latency) X86_##name,
enum x86_op { X86_OPS(X86_OP_CONSTANT) X86_OP_COUNT };

enum x86_negation { X86_NEGATE_PRODUCT = 1, X86_NEGATE_ADDEND = 2 };
enum x86_rounding { X86_TO_NEAREST = 8, X86_DOWN = 9 };
enum x86_predicate {
    X86_EQUAL = 0,
    X86_LESS = 1,
    X86_LESS_EQUAL = 2,
    X86_NOT_EQUAL = 4,
    X86_GREATER_EQUAL = 13,
    X86_GREATER = 14
};

enum x86_space {
    X86_NOWHERE,
    X86_VECTOR,  /* a register */
    X86_MASK,    /* one of AVX-512's mask registers */
    X86_SCRATCH, /* these three hold planes, in the order of place_kind */
    X86_INPUTS,
    X86_OUTPUTS,
    X86_SPILLS,
    X86_WORDS,     /* single words, which AVX2 can only move */
    X86_CONSTANTS, /* whole vectors for AVX2, and single words for AVX-512 */
};

struct x86_operand {
    uint8_t space;
    uint8_t vector; /* of the bundle, in a plane */
    uint32_t at;    /* a register's number, or a byte offset */
};

struct x86_instruction {
    uint8_t op, immediate;
    struct x86_operand to, from[3];
};

struct x86_program {
    bool avx512;
    struct x86_instruction *instructions;
    size_t count, capacity;
    uint32_t *constants; /* data, so that no word of a user's choosing lies in executable memory */
    size_t constant_words, constant_capacity;
    int function_count;
    size_t spill_bytes;
    bool failed; /* memory ran out */
};

struct stretch_memory;
/* As a stretch_runner's function. */
typedef unsigned x86_function(const struct stretch_memory *memory, unsigned vectors,
                              const uint32_t *constants);

static inline bool x86_is_register(struct x86_operand operand)
{
    return operand.space == X86_VECTOR || operand.space == X86_MASK;
}

static inline int x86_lanes(const struct x86_program *program)
{
    return program->avx512 ? 16 : 8;
}

#ifdef __cplusplus
extern "C" {
#endif

void x86_append(struct x86_program *program, struct x86_instruction instruction);
/* Gives its offset in X86_CONSTANTS. */
uint32_t x86_add_constant(struct x86_program *program, uint32_t word);
void x86_program_release(struct x86_program *program);

/* Position-independent code in a heap block, or NULL. Sets where each function begins. */
uint8_t *x86_encode(const struct x86_program *program, size_t *size_bytes, size_t *entries);

#ifdef __cplusplus
}
#endif
