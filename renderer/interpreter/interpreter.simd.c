#include "renderer/interpreter/bytecode.h"
#include "renderer/simd/lanes.h"
#include "renderer/ssa/evaluate.h"

enum {
    VECTOR_BYTES = 4 * LANES,
    BLOCK_VECTORS = LANES == 16 ? 2 : 4,
    BLOCK_ITEMS = BLOCK_VECTORS * LANES,
    STEPS_BETWEEN_POLLS = 1 << 12,
};

struct machine {
    const struct execution *execution;
    struct stretch_memory memory;
    int block_items; /* BLOCK_ITEMS, or a runner's lanes */
    int64_t steps_taken, steps_at_poll;
};

KERNEL char *address(const struct machine *machine, place where)
{
    return machine->memory.planes[where % PLACE_KINDS] + (where - where % PLACE_KINDS);
}

/* From one block of a value to the next. */
KERNEL size_t stride(place where)
{
    return where % PLACE_KINDS == REPEATED_IN_SCRATCH ? 0 : 4 * BLOCK_ITEMS;
}

KERNEL vint choose(vint mask, vint a, vint b)
{
    return (mask & a) | (~mask & b);
}

/* x86 flushes the operands of its minimum and maximum, and elsewhere those are only a choice. */
KERNEL vfloat flushed(vfloat x)
{
#ifdef __x86_64__
    return x;
#else
    return (vfloat)((vint)x & ((x != 0) | INT32_MIN));
#endif
}

KERNEL vint with_sign_of(vfloat x, vint source)
{
    return (vint)x | (source & INT32_MIN);
}

KERNEL vint nearest_whole(vfloat x)
{
    vfloat size = vabs(x);
    return with_sign_of(pick(less(size, 0x1p23f), (size + 0x1p23f) - 0x1p23f, size), (vint)x);
}

KERNEL vint saturated_int(vfloat x)
{
    vint fits = vabs(x) < 0x1p31f;
    return to_int((vfloat)((vint)x & fits)) | ((x >= 0x1p31f) & INT32_MAX) | ((x <= -0x1p31f) & INT32_MIN);
}

typedef double vdouble __attribute__((vector_size(8 * LANES)));

/* In doubles, the quotient of two words never rounds up to the next whole number. */
KERNEL vint unsigned_quotient(vuint a, vuint b)
{
    vuint by_zero = (vuint)(b == 0);
    vdouble quotient =
        __builtin_convertvector(a & ~by_zero, vdouble) / __builtin_convertvector(b - by_zero, vdouble);
    /* Only a quotient by 1 may not fit the signed conversion, which is the one that processors have. */
    vuint by_one = (vuint)(b == 1);
    vdouble fitting = quotient * __builtin_convertvector((vint)by_one + 1, vdouble);
    return __builtin_convertvector(fitting, vint) | (vint)(a & by_one);
}

KERNEL vint signed_quotient(vint a, vint b)
{
    vuint a_sign = (vuint)(a >> 31), b_sign = (vuint)(b >> 31), sign = a_sign ^ b_sign;
    vuint size = (vuint)unsigned_quotient(((vuint)a ^ a_sign) - a_sign, ((vuint)b ^ b_sign) - b_sign);
    return (vint)((size ^ sign) - sign);
}

/* The operations on words: a, b and c are the operands, x, y and z the same as floats, and u and v unsigned.
 */
#define OPERATIONS(X)                                                                 \
    X(STEP_COPY, a)                                                                   \
    X(SSA_ADD, x + y)                                                                 \
    X(SSA_SUB, x - y)                                                                 \
    X(SSA_MUL, (x * y))                                                               \
    X(SSA_DIV, x / y)                                                                 \
    X(SSA_MAD, vfloat_mad(x, y, z))                                                   \
    X(SSA_MIN, flushed(vfloat_min(x, y)))                                             \
    X(SSA_MAX, flushed(vfloat_max(x, y)))                                             \
    X(SSA_SQRT, vsqrt(x))                                                             \
    X(SSA_FLOOR, with_sign_of(vfloor(x), a))                                          \
    X(SSA_ROUND, nearest_whole(x))                                                    \
    X(SSA_LESS, x < y)                                                                \
    X(SSA_LESS_EQUAL, x <= y)                                                         \
    X(SSA_EQUAL, x == y)                                                              \
    X(SSA_NOT_EQUAL, x != y)                                                          \
    X(SSA_INT_ADD, u + v)                                                             \
    X(SSA_INT_SUB, u - v)                                                             \
    X(SSA_INT_MUL, (u * v))                                                           \
    X(SSA_INT_DIV, signed_quotient(a, b))                                             \
    X(SSA_UINT_DIV, unsigned_quotient(u, v))                                          \
    X(SSA_INT_MIN, vint_min(a, b))                                                    \
    X(SSA_INT_MAX, vint_max(a, b))                                                    \
    X(SSA_INT_LESS, a < b)                                                            \
    X(SSA_INT_EQUAL, a == b)                                                          \
    X(SSA_BIT_AND, (a & b))                                                           \
    X(SSA_BIT_OR, a | b)                                                              \
    X(SSA_BIT_XOR, a ^ b)                                                             \
    X(SSA_SHIFT_LEFT, u << (v & 31))                                                  \
    X(SSA_INT_SHIFT_RIGHT, a >> (b & 31))                                             \
    X(SSA_UINT_SHIFT_RIGHT, u >> (v & 31))                                            \
    X(SSA_INT_TO_FLOAT, to_float(a))                                                  \
    X(SSA_FLOAT_TO_INT, saturated_int(x))                                             \
    X(SSA_AND, (a & b))                                                               \
    X(SSA_OR, a | b)                                                                  \
    X(SSA_NOT, ~a)                                                                    \
    X(SSA_SELECT, choose(a, b, c))                                                    \
    X(SSA_MERGE, choose(a, b, c))                                                     \
    X(SSA_ELEMENT, gather((const float *)machine->execution->words + step->immediate, \
                          int_min(int_max(a, 0), (int32_t)step->extent)))

#define OPERATION_CASE(name, expression) \
    case name:                           \
        return (vint)(expression);

KERNEL vint operation(const struct machine *machine, const struct step *step, int op, vint a, vint b, vint c)
{
    vfloat x = (vfloat)a, y = (vfloat)b, z = (vfloat)c;
    vuint u = (vuint)a, v = (vuint)b;
    switch (op) {
        OPERATIONS(OPERATION_CASE) /* NOLINT(bugprone-branch-clone): masks are words here */
    default:
        return a;
    }
}

/* The loads of operands that `op` does not use are compiled away. */
KERNEL void operate(const struct machine *machine, const struct step *step, int op, unsigned running)
{
    const place *from = step->operands;
    const char *a = address(machine, from[0]), *b = address(machine, from[1]), *c = address(machine, from[2]);
    size_t a_stride = stride(from[0]), b_stride = stride(from[1]), c_stride = stride(from[2]);
    char *result = address(machine, step->result);
    FOR_EACH_BIT(block, running) {
#pragma GCC unroll 4
        for (size_t k = 0; k < BLOCK_VECTORS; k++) {
            size_t at = k * VECTOR_BYTES;
            vint value =
                operation(machine, step, op, (vint)vload(a + block * a_stride + at),
                          (vint)vload(b + block * b_stride + at), (vint)vload(c + block * c_stride + at));
            vstore(result + (size_t)block * 4 * BLOCK_ITEMS + at, (vfloat)value);
        }
    }
}

/* The few steps that a compiler leaves, on its narrower blocks. */
static void operate_between_stretches(const struct machine *machine, const struct step *step,
                                      unsigned running)
{
    const place *from = step->operands;
    const char *a = address(machine, from[0]), *b = address(machine, from[1]);
    char *result = address(machine, step->result);
    size_t a_moves = stride(from[0]) ? SIZE_MAX : 0, b_moves = stride(from[1]) ? SIZE_MAX : 0;
    size_t block_bytes = 4 * (size_t)machine->block_items;
    FOR_EACH_BIT(block, running)
        for (size_t at = block * block_bytes; at < (block + 1) * block_bytes; at += VECTOR_BYTES) {
            vint x = (vint)vload(a + (at & a_moves));
            if (step->op != STEP_COPY)
                x = operation(machine, step, step->op, x, (vint)vload(b + (at & b_moves)), x);
            vstore(result + at, (vfloat)x);
        }
}

/* Those of the running blocks in which the mask holds for some item. */
static unsigned blocks_holding(const struct machine *machine, place mask, unsigned running)
{
    unsigned holding = 0;
    FOR_EACH_BIT(block, running) {
        const char *words = address(machine, mask) + block * stride(mask);
        int items = machine->execution->count - (int)block * BLOCK_ITEMS;
        vint found = {0};
        for (int k = 0; k < BLOCK_VECTORS && k * LANES < items; k++)
            found |= (vint)vload(words + k * VECTOR_BYTES);
        holding |= (unsigned)any(int_less(found, 0)) << block;
    }
    return holding;
}

/* One call for each run of neighbouring blocks. */
static void read_texture(const struct machine *machine, const struct step *step, unsigned running)
{
    const struct execution *execution = machine->execution;
    while (running) {
        int first = __builtin_ctz(running), end = first + __builtin_ctz(~(running >> first));
        running &= ~0u << end;
        first *= machine->block_items;
        end = end * machine->block_items < execution->count ? end * machine->block_items : execution->count;
        struct texture_read read = {(int)step->immediate, step->extent, step->channels, first,
                                    .count = end - first};
        for (unsigned k = 0; k < step->result; k++)
            read.operands[k] = (const float *)address(machine, step[k / 3].operands[k % 3]) + read.first;
        FOR_EACH_BIT(k, step->channels)
            read.results[k] =
                (float *)address(machine, k < 3 ? step[2].operands[k] : step[2].result) + read.first;
        execution->read(execution->context, &read);
    }
}

/* A round counts if any item of the group takes it, which is the same for every size of block. */
static enum execution_result count_round(struct machine *machine, const struct step *step)
{
    const struct execution *execution = machine->execution;
    machine->steps_taken += step->extent;
    if (machine->steps_taken > execution->max_steps)
        return EXECUTION_OUT_OF_STEPS;
    if (machine->steps_taken - machine->steps_at_poll < STEPS_BETWEEN_POLLS)
        return EXECUTION_DONE;
    machine->steps_at_poll = machine->steps_taken;
    return execution->stopped && execution->stopped(execution->context) ? EXECUTION_STOPPED : EXECUTION_DONE;
}

#define OPERATE_CASE(name, expression)                          \
    case name:                                                  \
        if (runner)                                             \
            operate_between_stretches(&machine, step, running); \
        else                                                    \
            operate(&machine, step, name, running);             \
        break;

enum execution_result SIMD_NAME(interpret)(const struct bytecode *bytecode, const struct execution *execution,
                                           const struct stretch_runner *runner)
{
    char *scratch = execution->scratch;
    struct machine machine = {
        .execution = execution,
        .memory = {.planes = {scratch, (char *)execution->inputs, (char *)execution->outputs, scratch},
                   .spare = scratch ? scratch + bytecode->scratch_bytes : NULL,
                   .words = execution->words},
        .block_items = runner ? runner->lanes : BLOCK_ITEMS};
    /* The last block may run past the items, but not past their planes. */
    unsigned running = (1u << (execution->count + machine.block_items - 1) / machine.block_items) - 1,
             holding = 0;
    for (const struct step *step = bytecode->steps;; step++) {
        switch (step->op) {
            OPERATIONS(OPERATE_CASE)
        case STEP_STRETCH:
            holding =
                runner ? runner->run(&machine.memory, running, runner->context, (int)step->immediate) : 0;
            break;
        case SSA_CONSTANT:
        case SSA_UNIFORM: {
            uint32_t word = step->op == SSA_UNIFORM ? execution->words[step->immediate] : step->immediate;
            for (size_t k = 0; k < BLOCK_VECTORS; k++)
                vstore(address(&machine, step->result) + k * VECTOR_BYTES, (vfloat)(word - (vuint){0}));
            break;
        }
        case SSA_READ:
            read_texture(&machine, step, running);
            step += 2;
            break;
        case SSA_LOOP:
            memcpy(address(&machine, step->result), &running, sizeof running);
            break;
        case SSA_IF:
            memcpy(address(&machine, step->result), &running, sizeof running);
            /* fall through */
        case SSA_WHILE:
            running = runner ? holding : blocks_holding(&machine, step->operands[0], running);
            if (!running) {
                memcpy(&running, address(&machine, step->result), sizeof running);
                step = &bytecode->steps[step->immediate];
            }
            break;
        case SSA_END_IF:
            memcpy(&running, address(&machine, step->result), sizeof running);
            break;
        case SSA_REPEAT: {
            enum execution_result result = count_round(&machine, step);
            if (result != EXECUTION_DONE)
                return result;
            step = &bytecode->steps[step->immediate];
            break;
        }
        default:
            return EXECUTION_DONE;
        }
    }
}
