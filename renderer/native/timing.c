/* A coarse model of an out-of-order core. It need only tell whether running more vectors side by side hides
 * more latency than its spills cost. */
#include "renderer/native/operations.h"

enum { WINDOW = 64, REGISTERS = 40, TRACKED_SPILLS = 64 };

/* In cycles. */
#define ISSUE_INTERVAL 0.2f
#define ARITHMETIC_INTERVAL 0.33f
#define LOAD_INTERVAL 0.5f
#define STORE_INTERVAL 1.0f
#define DIVIDER_INTERVAL 4.5f
#define RELOAD_LATENCY 10.0f

struct core {
    float registers[REGISTERS], spills[TRACKED_SPILLS]; /* when each is ready */
    float starts[WINDOW];                               /* of the latest instructions */
    float issue, loads, stores, arithmetic, divider;    /* when each unit has done its work so far */
    size_t issued;
};

static float later(float a, float b)
{
    return a > b ? a : b;
}

/* NULL for what is always ready. */
static float *ready_time(struct core *core, struct x86_operand operand, int lanes)
{
    if (operand.space == X86_SPILLS)
        return &core->spills[operand.at / (4 * lanes) % TRACKED_SPILLS];
    return x86_is_register(operand) ? &core->registers[operand.at + (operand.space == X86_MASK ? 32 : 0)]
                                    : NULL;
}

static float occupy(const struct core *core, float *unit, float interval)
{
    return *unit = later(*unit, core->issue) + interval;
}

static void simulate(struct core *core, const struct x86_instruction *instruction, int lanes)
{
#define LATENCY(name, commutes, latency) latency,
    static const uint8_t latencies[X86_OP_COUNT] = {X86_OPS(LATENCY)};
    float *slot = &core->starts[core->issued++ % WINDOW], *result = ready_time(core, instruction->to, lanes);
    float start = core->issue = later(core->issue + ISSUE_INTERVAL, *slot);
    for (int k = 0; k < 3; k++) {
        const float *ready = ready_time(core, instruction->from[k], lanes);
        start = later(start, ready ? *ready : 0);
    }
    if (instruction->op >= X86_MAD_132 && result)
        start = later(start, *result);
    if (instruction->from[1].space > X86_MASK)
        start = later(start, occupy(core, &core->loads, LOAD_INTERVAL));
    if (instruction->to.space > X86_MASK)
        start = later(start, occupy(core, &core->stores, STORE_INTERVAL));
    if (instruction->op == X86_DIV || instruction->op == X86_SQRT)
        start = later(start, occupy(core, &core->divider, DIVIDER_INTERVAL) - DIVIDER_INTERVAL);
    else if (instruction->op != X86_MOVE)
        start = later(start, occupy(core, &core->arithmetic, ARITHMETIC_INTERVAL));
    *slot = start;
    if (result)
        *result = start +
                  (instruction->to.space == X86_SPILLS ? RELOAD_LATENCY : (float)latencies[instruction->op]);
}

float estimate_cycles(const struct x86_program *program, size_t first)
{
    /* Short bundles overlap, so they are run until the window has filled several times. */
    struct core core = {0};
    int rounds = 1 + (int)(4 * WINDOW / (program->count - first + 1));
    for (int round = 0; round < rounds; round++)
        for (size_t k = first; k < program->count; k++)
            simulate(&core, &program->instructions[k], x86_lanes(program));
    float end = core.issue;
    for (int k = 0; k < WINDOW; k++)
        end = later(end, core.starts[k]);
    return end / (float)rounds;
}
