#include "renderer/interpreter/bytecode.h"
#include "renderer/simd/lanes.h"
#include "renderer/ssa/evaluate.h"

enum { VECTOR_BYTES = 4 * LANES, STEPS_BETWEEN_POLLS = 1 << 12 };

struct machine {
    const struct execution *execution;
    struct stretch_memory memory;
    int lanes; /* in a vector: LANES, or a runner's */
    int64_t steps_taken, steps_at_poll;
};

KERNEL char *address(const struct machine *machine, place where)
{
    return machine->memory.planes[where % PLACE_KINDS] + (where - where % PLACE_KINDS);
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
#define OPERATIONS(X)                             \
    X(STEP_COPY, a)                               \
    X(SSA_CONSTANT, immediate - (vuint){0})       \
    X(SSA_UNIFORM, words[immediate] - (vuint){0}) \
    X(SSA_ADD, x + y)                             \
    X(SSA_SUB, x - y)                             \
    X(SSA_MUL, (x * y))                           \
    X(SSA_DIV, x / y)                             \
    X(SSA_MAD, vfloat_mad(x, y, z))               \
    X(SSA_MIN, flushed(vfloat_min(x, y)))         \
    X(SSA_MAX, flushed(vfloat_max(x, y)))         \
    X(SSA_SQRT, vsqrt(x))                         \
    X(SSA_FLOOR, with_sign_of(vfloor(x), a))      \
    X(SSA_ROUND, nearest_whole(x))                \
    X(SSA_LESS, x < y)                            \
    X(SSA_LESS_EQUAL, x <= y)                     \
    X(SSA_EQUAL, x == y)                          \
    X(SSA_NOT_EQUAL, x != y)                      \
    X(SSA_INT_ADD, u + v)                         \
    X(SSA_INT_SUB, u - v)                         \
    X(SSA_INT_MUL, (u * v))                       \
    X(SSA_INT_DIV, signed_quotient(a, b))         \
    X(SSA_UINT_DIV, unsigned_quotient(u, v))      \
    X(SSA_INT_MIN, vint_min(a, b))                \
    X(SSA_INT_MAX, vint_max(a, b))                \
    X(SSA_INT_LESS, a < b)                        \
    X(SSA_INT_EQUAL, a == b)                      \
    X(SSA_BIT_AND, (a & b))                       \
    X(SSA_BIT_OR, a | b)                          \
    X(SSA_BIT_XOR, a ^ b)                         \
    X(SSA_SHIFT_LEFT, u << (v & 31))              \
    X(SSA_INT_SHIFT_RIGHT, a >> (b & 31))         \
    X(SSA_UINT_SHIFT_RIGHT, u >> (v & 31))        \
    X(SSA_INT_TO_FLOAT, to_float(a))              \
    X(SSA_FLOAT_TO_INT, saturated_int(x))         \
    X(SSA_AND, (a & b))                           \
    X(SSA_OR, a | b)                              \
    X(SSA_NOT, ~a)                                \
    X(SSA_SELECT, choose(a, b, c))                \
    X(SSA_MERGE, choose(a, b, c))                 \
    X(SSA_ELEMENT, gather((const float *)words + immediate, int_min(int_max(a, 0), (int32_t)step->extent)))

/* On the planes' bytes from `at` up to `end`. */
typedef void operation(const struct machine *machine, const struct step *step, size_t at, size_t end);

/* What an operation does not use is compiled away. */
#define MAYBE_UNUSED __attribute__((unused))
#define DEFINE_OPERATION(name, expression)                                                                  \
    static void operate_##name(const struct machine *machine, const struct step *step, size_t at,           \
                               size_t end)                                                                  \
    {                                                                                                       \
        MAYBE_UNUSED const uint32_t *words = machine->memory.words, immediate = step->immediate;            \
        const char *first = address(machine, step->operands[0]),                                            \
                   *second = address(machine, step->operands[1]);                                           \
        const char *third = address(machine, step->operands[2]);                                            \
        char *result = address(machine, step->result);                                                      \
        _Pragma("GCC unroll 4") do                                                                          \
        {                                                                                                   \
            MAYBE_UNUSED const vfloat x = vload(first + at), y = vload(second + at), z = vload(third + at); \
            MAYBE_UNUSED const vint a = (vint)x, b = (vint)y, c = (vint)z;                                  \
            MAYBE_UNUSED const vuint u = (vuint)x, v = (vuint)y;                                            \
            vstore(result + at, (vfloat)(expression));                                                      \
        }                                                                                                   \
        while ((at += VECTOR_BYTES) != end)                                                                 \
            ;                                                                                               \
    }
OPERATIONS(DEFINE_OPERATION)

/* Takes the lowest run of neighbouring vectors out of a set, and gives its first item and its end. */
KERNEL void take_run(const struct machine *machine, unsigned *vectors, int *first, int *end)
{
    unsigned carried = *vectors + (*vectors & -*vectors);
    *first = __builtin_ctz(*vectors) * machine->lanes;
    *end = __builtin_ctzll(carried | (uint64_t)1 << 32) * machine->lanes;
    *vectors &= carried;
}

KERNEL void operate(const struct machine *machine, const struct step *step, unsigned running)
{
#define OPERATION_ROW(name, expression) [name] = operate_##name,
    static operation *const operations[STEP_COPY + 1] = {OPERATIONS(OPERATION_ROW)};
    for (int first, end; running;) {
        take_run(machine, &running, &first, &end);
        operations[step->op](machine, step, first * sizeof(float), end * sizeof(float));
    }
}

/* Those of the running vectors in which the mask holds for some item. */
static unsigned vectors_holding(const struct machine *machine, place mask, unsigned running)
{
    const char *words = address(machine, mask);
    unsigned holding = 0;
    FOR_EACH_BIT(vector, running)
        holding |= (unsigned)any(int_less((vint)vload(words + (size_t)vector * VECTOR_BYTES), 0)) << vector;
    return holding;
}

static void read_texture(const struct machine *machine, const struct step *step, unsigned running)
{
    for (int first, end; running;) {
        take_run(machine, &running, &first, &end);
        struct texture_read read = {(int)step->immediate, step->extent, step->channels, first,
                                    .count = end - first};
        for (unsigned k = 0; k < step->result; k++)
            read.operands[k] = (const float *)address(machine, step[k / 3].operands[k % 3]) + first;
        FOR_EACH_BIT(k, step->channels)
            read.results[k] = (float *)address(machine, k < 3 ? step[2].operands[k] : step[2].result) + first;
        machine->execution->read(machine->execution->context, &read);
    }
}

/* A round counts if any item of the group takes it, which is the same for every width of vector. */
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

enum execution_result SIMD_NAME(interpret)(const struct bytecode *bytecode, const struct execution *execution,
                                           const struct stretch_runner *runner)
{
    char *scratch = execution->scratch;
    struct machine machine = {
        .execution = execution,
        .memory = {.planes = {scratch, (char *)execution->inputs, (char *)execution->outputs},
                   .spare = scratch ? scratch + bytecode->scratch_bytes : NULL,
                   .words = execution->words},
        .lanes = runner ? runner->lanes : LANES};
    unsigned running = (unsigned)(((uint64_t)1 << execution->count / machine.lanes) - 1), holding = 0;
    for (const struct step *step = bytecode->steps;; step++) {
        switch (step->op) {
        case STEP_STRETCH:
            holding =
                runner ? runner->run(&machine.memory, running, runner->context, (int)step->immediate) : 0;
            break;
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
            running = runner ? holding : vectors_holding(&machine, step->operands[0], running);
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
        case STEP_END:
            return EXECUTION_DONE;
        default:
            operate(&machine, step, running);
        }
    }
}
