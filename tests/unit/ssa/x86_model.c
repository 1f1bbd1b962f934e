#include "tests/unit/ssa/x86_model.h"

#include "renderer/ssa/evaluate.h"

#include <assert.h>
#include <math.h>

struct model {
    const struct x86_program *program;
    const struct stretch_memory *memory;
    int lanes, vectors[X86_MAX_BUNDLE];
    uint32_t registers[32][16], masks[8][16];
};

static uint32_t *word_at(struct model *m, struct x86_operand operand, int lane)
{
    const struct stretch_memory *memory = m->memory;
    switch (operand.space) {
    case X86_NOWHERE:
    case X86_VECTOR:
        return &m->registers[operand.at][lane];
    case X86_MASK:
        return &m->masks[operand.at][lane];
    case X86_SPILLS:
        return (uint32_t *)(memory->spare + operand.at) + lane;
    case X86_WORDS:
        return (uint32_t *)memory->words + operand.at / 4;
    case X86_CONSTANTS:
        return m->program->constants + operand.at / 4 + (m->program->avx512 ? 0 : lane);
    default:
        return (uint32_t *)(memory->planes[operand.space - X86_SCRATCH] + operand.at) +
               m->vectors[operand.vector] * m->lanes + lane;
    }
}

static uint32_t compare(int predicate, uint32_t a, uint32_t b)
{
    enum ssa_op op = predicate == X86_EQUAL                              ? SSA_EQUAL
                     : predicate == X86_NOT_EQUAL                        ? SSA_NOT_EQUAL
                     : predicate == X86_LESS || predicate == X86_GREATER ? SSA_LESS
                                                                         : SSA_LESS_EQUAL;
    return predicate >= X86_GREATER_EQUAL ? ssa_evaluate(op, b, a, 0) : ssa_evaluate(op, a, b, 0);
}

static uint32_t multiply_add(int negation, uint32_t a, uint32_t b, uint32_t c)
{
    return ssa_evaluate(SSA_MAD, a ^ (negation & X86_NEGATE_PRODUCT ? SSA_SIGN_BIT : 0), b,
                        c ^ (negation & X86_NEGATE_ADDEND ? SSA_SIGN_BIT : 0));
}

static uint32_t compute(const struct x86_instruction *instruction, uint32_t old, uint32_t a, uint32_t b,
                        uint32_t c)
{
    static const uint8_t same_as[X86_OP_COUNT] = {[X86_ADD] = SSA_ADD,
                                                  [X86_SUB] = SSA_SUB,
                                                  [X86_MUL] = SSA_MUL,
                                                  [X86_DIV] = SSA_DIV,
                                                  [X86_MIN] = SSA_MIN,
                                                  [X86_MAX] = SSA_MAX,
                                                  [X86_INT_ADD] = SSA_INT_ADD,
                                                  [X86_INT_SUB] = SSA_INT_SUB,
                                                  [X86_INT_MUL] = SSA_INT_MUL,
                                                  [X86_INT_MIN] = SSA_INT_MIN,
                                                  [X86_INT_MAX] = SSA_INT_MAX,
                                                  [X86_INT_EQUAL] = SSA_INT_EQUAL,
                                                  [X86_AND] = SSA_BIT_AND,
                                                  [X86_OR] = SSA_BIT_OR,
                                                  [X86_XOR] = SSA_BIT_XOR,
                                                  [X86_SHIFT_LEFT] = SSA_SHIFT_LEFT,
                                                  [X86_INT_SHIFT_RIGHT] = SSA_INT_SHIFT_RIGHT,
                                                  [X86_UINT_SHIFT_RIGHT] = SSA_UINT_SHIFT_RIGHT};
    int immediate = instruction->immediate;
    switch (instruction->op) {
    case X86_MOVE:
        return b;
    case X86_SQRT:
        return ssa_evaluate(SSA_SQRT, b, 0, 0);
    case X86_ROUND:
        return ssa_evaluate(immediate == X86_DOWN ? SSA_FLOOR : SSA_ROUND, b, 0, 0);
    case X86_COMPARE:
        return compare(immediate, a, b);
    case X86_INT_GREATER:
        return ssa_evaluate(SSA_INT_LESS, b, a, 0);
    case X86_AND_NOT:
        return ~a & b;
    case X86_INT_TO_FLOAT:
        return ssa_evaluate(SSA_INT_TO_FLOAT, b, 0, 0);
    case X86_FLOAT_TO_INT:
        return fabsf(ssa_as_float(b)) < 0x1p31f ? ssa_evaluate(SSA_FLOAT_TO_INT, b, 0, 0) : SSA_SIGN_BIT;
    case X86_BLEND:
        return c & SSA_SIGN_BIT ? b : a;
    case X86_MAD_132:
        return multiply_add(immediate, old, b, a);
    case X86_MAD_213:
        return multiply_add(immediate, old, a, b);
    case X86_MAD_231:
        return multiply_add(immediate, a, b, old);
    default:
        return ssa_evaluate(same_as[instruction->op], a, instruction->from[1].space ? b : (uint32_t)immediate,
                            0);
    }
}

/* Whether the processor has such an instruction. */
static bool is_encodable(const struct model *m, const struct x86_instruction *instruction)
{
    const struct x86_operand *from = instruction->from;
    int op = instruction->op, to = instruction->to.space;
    if (op == X86_MOVE)
        return x86_is_register(instruction->to)
                   ? !x86_is_register(from[1]) || (to == X86_VECTOR && from[1].space == to)
                   : x86_is_register(from[1]) && to <= X86_SPILLS;
    if (from[0].space == X86_MASK)
        return op >= X86_AND && op <= X86_XOR && to == X86_MASK && from[1].space == X86_MASK;
    int mask = m->program->avx512 ? X86_MASK : X86_VECTOR;
    bool compares = op == X86_COMPARE || op == X86_INT_GREATER || op == X86_INT_EQUAL;
    return to == (compares ? mask : X86_VECTOR) && from[0].space <= X86_VECTOR && from[1].space != X86_MASK &&
           (m->program->avx512 || from[1].space != X86_WORDS) &&
           from[2].space == (op == X86_BLEND ? mask : 0);
}

/* In memory, a mask register is 16 bits. */
static void move_mask(struct model *m, struct x86_operand to, struct x86_operand from)
{
    uint16_t bits = 0;
    if (to.space == X86_MASK)
        memcpy(&bits, word_at(m, from, 0), sizeof bits);
    for (int lane = 0; lane < m->lanes; lane++)
        if (to.space == X86_MASK)
            *word_at(m, to, lane) = bits >> lane & 1 ? SSA_ALL_BITS : 0;
        else
            bits |= (*word_at(m, from, lane) & 1) << lane;
    if (to.space != X86_MASK)
        memcpy(word_at(m, to, 0), &bits, sizeof bits);
}

/* Gives the bit of the vector that a TEST finds to hold. */
static unsigned execute(struct model *m, const struct x86_instruction *instruction)
{
    const struct x86_operand *from = instruction->from;
    unsigned holding = 0;
    assert(instruction->op == X86_TEST || is_encodable(m, instruction));
    if (instruction->op == X86_MOVE && (instruction->to.space == X86_MASK || from[1].space == X86_MASK)) {
        move_mask(m, instruction->to, from[1]);
        return 0;
    }
    for (int lane = 0; lane < m->lanes; lane++) {
        uint32_t *to = word_at(m, instruction->to, lane), a = *word_at(m, from[0], lane);
        if (instruction->op == X86_TEST)
            holding |= a >> 31 << m->vectors[instruction->immediate];
        else
            *to = compute(instruction, *to, a, *word_at(m, from[1], lane), *word_at(m, from[2], lane));
    }
    return holding;
}

static unsigned run(const struct stretch_memory *memory, unsigned vectors, const void *context, int number)
{
    struct model m = {.program = context, .memory = memory, .lanes = x86_lanes(context)};
    const struct x86_instruction *at = m.program->instructions;
    while (at->op != X86_ENTER || number--)
        at++;
    unsigned holding = 0;
    for (at++; at->op != X86_LEAVE; at++) {
        const struct x86_instruction *bundle = at;
        while (at->op != X86_NEXT_BUNDLE)
            at++;
        while (__builtin_popcount(vectors) >= bundle->immediate) {
            for (int k = 0; k < bundle->immediate; k++, vectors &= vectors - 1)
                m.vectors[k] = __builtin_ctz(vectors);
            for (const struct x86_instruction *instruction = bundle + 1; instruction < at; instruction++)
                holding |= execute(&m, instruction);
        }
    }
    return holding;
}

struct stretch_runner x86_model_runner(const struct x86_program *program)
{
    return (struct stretch_runner){program, x86_lanes(program), run};
}
