/* Runs a random program the plain way, with C's own control flow. */
#include "tests/unit/compiler/random_program.h"

#include <string.h>

enum flow { FLOW_ON, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN, FLOW_DISCARD };

struct machine {
    const struct random_program *program;
    const int32_t *uniform;
    int32_t variables[VARIABLES][4], counters[MOST_COUNTERS], result;
};

static int32_t clamp(int32_t index, int32_t last)
{
    return index < 0 ? 0 : index > last ? last : index;
}

static int32_t operate(int sign, int64_t a, int64_t b)
{
    const int64_t results[OPERATORS] = {a + b,         a - b,         a * b,
                                        b ? a / b : 0, b ? a % b : 0, a & b,
                                        a | b,         a ^ b,         (uint32_t)a << (b & 31),
                                        a >> (b & 31), a < b,         a >= b,
                                        a == b,        a != b,        a && b,
                                        a || b};
    return (int32_t)(uint32_t)results[sign];
}

static int32_t value_of(struct machine *machine, const struct term *term);

static int32_t *element_of(struct machine *machine, const struct term *term)
{
    int32_t index = value_of(machine, term->first);
    return &machine
                ->variables[term->variable][term->variable == MATRIX ? 2 * clamp(index >> 1, 1) + (index & 1)
                                                                     : clamp(index, 3)];
}

static int32_t value_of(struct machine *machine, const struct term *term)
{
    if (term->kind == TERM_NUMBER || term->kind == TERM_COUNTER)
        return term->kind == TERM_NUMBER ? term->number : machine->counters[term->number];
    if (term->kind == TERM_ELEMENT)
        return *element_of(machine, term);
    int32_t a = value_of(machine, term->first), b = term->second ? value_of(machine, term->second) : 0;
    int32_t c = term->third ? value_of(machine, term->third) : 0;
    if (term->kind == TERM_UNIFORM)
        return machine->uniform[clamp(a, 3)];
    if (term->kind == TERM_OPERATOR)
        return operate(term->number, a, b);
    return term->kind == TERM_CHOICE ? (a ? b : c) : (a & 255) * (b & 255) + (c & 255) / 2;
}

static enum flow run_block(struct machine *machine, const struct term *term);

/* False if it discards. */
static bool call(struct machine *caller, int function, int32_t *shared, const int32_t *given, int32_t *result)
{
    struct machine callee = {caller->program, caller->uniform, .variables[ARRAY] = {3, 1, 4, 1}};
    for (int i = 0; i < 4; i++) {
        callee.variables[GLOBAL][i] = caller->variables[GLOBAL][i];
        callee.variables[SHARED][i] = shared[i];
        callee.variables[GIVEN][i] = callee.variables[VECTOR][3 - i] = given[i];
    }
    enum flow flow = run_block(&callee, caller->program->bodies[function]);
    for (int i = 0; i < 4; i++) {
        shared[i] = callee.variables[SHARED][i];
        for (int k = VECTOR; k < VARIABLES && flow == FLOW_ON; k++)
            shared[i] = operate(0, shared[i], callee.variables[k][i]);
        caller->variables[GLOBAL][i] = callee.variables[GLOBAL][i];
    }
    *result = flow == FLOW_ON ? callee.variables[GIVEN][1] : callee.result;
    return flow != FLOW_DISCARD;
}

static bool goes_on(struct machine *machine, const struct term *loop)
{
    int32_t *counter = &machine->counters[loop->number];
    if (loop->kind == TERM_FOR)
        return *counter < (value_of(machine, loop->first) & 3);
    return (*counter)++ < WHILE_ROUNDS && value_of(machine, loop->first);
}

static enum flow run_loop(struct machine *machine, const struct term *loop)
{
    machine->counters[loop->number] = 0;
    for (bool first = loop->kind == TERM_DO; first || goes_on(machine, loop); first = false) {
        enum flow flow = run_block(machine, loop->second);
        if (flow != FLOW_ON && flow != FLOW_CONTINUE)
            return flow == FLOW_BREAK ? FLOW_ON : flow;
        machine->counters[loop->number] += loop->kind == TERM_FOR;
    }
    return FLOW_ON;
}

static enum flow run_switch(struct machine *machine, const struct term *term)
{
    int32_t selector = value_of(machine, term->first) & 7;
    const struct term *start = NULL;
    for (const struct term *label = term->second; label; label = label->next)
        if (label->number == DEFAULT_CASE ? !start : label->number == selector)
            start = label;
    enum flow flow = run_block(machine, start);
    return flow == FLOW_BREAK ? FLOW_ON : flow;
}

static enum flow run_statement(struct machine *machine, const struct term *term)
{
    int32_t(*variables)[4] = machine->variables, words[4], result;
    int n = term->number;
    switch (term->kind) {
    case TERM_ASSIGN:
        result = value_of(machine, term->second);
        *element_of(machine, term) =
            n < ASSIGNING_OPERATORS ? operate(n, *element_of(machine, term), result) : result;
        return FLOW_ON;
    case TERM_SWIZZLE:
        result = value_of(machine, term->second);
        variables[VECTOR][n & 3] = operate(0, variables[SHARED][n >> 2 & 3], result);
        variables[VECTOR][(n + 1) & 3] = operate(0, variables[SHARED][n >> 4 & 3], result);
        return FLOW_ON;
    case TERM_CALL:
        for (int i = 0; i < 4; i++)
            words[i] = operate(0, variables[SHARED][i], value_of(machine, term->second));
        if (!call(machine, n, variables[VECTOR], words, &result))
            return FLOW_DISCARD;
        variables[GIVEN][1] ^= result;
        return FLOW_ON;
    case TERM_IF:
        return run_block(machine, value_of(machine, term->first) ? term->second : term->third);
    case TERM_SWITCH:
        return run_switch(machine, term);
    case TERM_CASE:
        return run_block(machine, term->first);
    case TERM_BREAK:
        return FLOW_BREAK;
    case TERM_CONTINUE:
        return FLOW_CONTINUE;
    case TERM_DISCARD:
        return FLOW_DISCARD;
    case TERM_RETURN:
        machine->result = value_of(machine, term->first);
        return FLOW_RETURN;
    default:
        return run_loop(machine, term);
    }
}

static enum flow run_block(struct machine *machine, const struct term *term)
{
    enum flow flow = FLOW_ON;
    for (; term && flow == FLOW_ON; term = term->next)
        flow = run_statement(machine, term);
    return flow;
}

bool evaluate_program(const struct random_program *program, const int32_t input[4], const int32_t uniform[4],
                      int32_t output[8])
{
    struct machine machine = {program, uniform, .variables[GLOBAL] = {1, 2, 3, 4}};
    int32_t given[4] = {3 * input[0], 3 * input[1], 3 * input[2], 3 * input[3]}, result;
    memcpy(output, input, 4 * sizeof *input);
    bool is_kept = call(&machine, FUNCTIONS - 1, output, given, &result);
    for (int i = 0; i < 4; i++) {
        output[i] &= 0xffff;
        output[4 + i] = operate(0, machine.variables[GLOBAL][i], result) & 0xffff;
    }
    return is_kept;
}
