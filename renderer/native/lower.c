/* Chooses the instructions for a stretch. */
#include "renderer/native/operations.h"
#include "renderer/ssa/evaluate.h"

#include <stdlib.h>

enum { MAX_OPERATIONS_PER_VALUE = 6, MAX_TERMS_PER_VALUE = 8 };

enum helper { ZERO, ALL_BITS, LARGEST_INT, TWO_TO_THE_31, SHIFT_BITS, HELPERS };

struct lowering {
    struct x86_program *program;
    const struct stretch *stretch;
    struct lowered_value *values;
    struct operations *operations;
    int helpers[HELPERS];
};

static int add_term(struct lowering *l, struct x86_operand home, bool is_mask)
{
    l->operations->terms[l->operations->term_count] = (struct term){home, is_mask};
    return l->operations->term_count++;
}

static struct x86_operand plane(place where)
{
    return (struct x86_operand){X86_SCRATCH + where % PLACE_KINDS, 0, where - where % PLACE_KINDS};
}

static int helper(struct lowering *l, enum helper which)
{
    static const uint32_t words[HELPERS] = {0, SSA_ALL_BITS, INT32_MAX, 0x4f000000, 31};
    if (l->helpers[which] == NO_TERM) {
        struct x86_operand home = {X86_CONSTANTS, 0, x86_add_constant(l->program, words[which])};
        l->helpers[which] = add_term(l, home, which == ALL_BITS);
    }
    return l->helpers[which];
}

static void set_term(struct lowering *l, ssa_value value, int term)
{
    l->values[value].function = l->program->function_count + 1;
    l->values[value].term = term;
}

static bool has_term(const struct lowering *l, ssa_value value)
{
    return l->values[value].function == l->program->function_count + 1;
}

static int term_of(struct lowering *l, ssa_value value)
{
    if (has_term(l, value))
        return l->values[value].term;
    const struct ssa_instruction *made = &l->stretch->code.instructions[value];
    struct x86_operand home = plane(l->stretch->places[value]);
    if (made->op == SSA_UNIFORM) {
        home = (struct x86_operand){X86_WORDS, 0, made->immediate * sizeof(uint32_t)};
    } else if (made->op == SSA_CONSTANT || made->op == SSA_TRUTH) {
        uint32_t word = made->is_mask && made->immediate ? SSA_ALL_BITS : made->immediate;
        if (!l->values[value].constant)
            l->values[value].constant = x86_add_constant(l->program, word) + 1;
        home = (struct x86_operand){X86_CONSTANTS, 0, l->values[value].constant - 1};
    }
    set_term(l, value, add_term(l, home, made->is_mask));
    return l->values[value].term;
}

static struct operation *add_operation(struct lowering *l, enum x86_op op, int immediate, int a, int b, int c)
{
    struct operation *operation = &l->operations->list[l->operations->count++];
    *operation =
        (struct operation){.op = op, .immediate = immediate, .result = NO_TERM, .sources = {a, b, c}};
    return operation;
}

static int compute(struct lowering *l, enum x86_op op, int immediate, int a, int b, int c)
{
    bool is_mask = op == X86_COMPARE || op == X86_INT_GREATER || op == X86_INT_EQUAL ||
                   (op >= X86_AND && op <= X86_XOR && l->operations->terms[b].is_mask);
    return add_operation(l, op, immediate, a, b, c)->result = add_term(l, (struct x86_operand){0}, is_mask);
}

static int binary(struct lowering *l, enum x86_op op, int a, int b)
{
    return compute(l, op, 0, a, b, NO_TERM);
}

static bool is_word(const struct lowering *l, ssa_value value, uint32_t word)
{
    const struct ssa_instruction *made = &l->stretch->code.instructions[value];
    return made->op == SSA_CONSTANT && made->immediate == word;
}

/* Whether this stretch makes the value by negating another, which then takes its place. */
static bool strip_negation(const struct lowering *l, ssa_value *value)
{
    const struct ssa_instruction *made = &l->stretch->code.instructions[*value];
    bool negates =
        made->op == SSA_NOT || (made->op == SSA_BIT_XOR && is_word(l, made->operands[1], SSA_SIGN_BIT));
    if (!negates || *value < l->stretch->first)
        return false;
    *value = made->operands[0];
    return true;
}

static int lower_mad(struct lowering *l, ssa_value a, ssa_value b, ssa_value c)
{
    int negation = strip_negation(l, &a) != strip_negation(l, &b) ? X86_NEGATE_PRODUCT : 0;
    negation |= strip_negation(l, &c) ? X86_NEGATE_ADDEND : 0;
    return compute(l, X86_MAD_231, negation, term_of(l, a), term_of(l, b), term_of(l, c));
}

static int lower_and(struct lowering *l, ssa_value a, ssa_value b)
{
    if (strip_negation(l, &a))
        return binary(l, X86_AND_NOT, term_of(l, a), term_of(l, b));
    if (strip_negation(l, &b))
        return binary(l, X86_AND_NOT, term_of(l, b), term_of(l, a));
    return binary(l, X86_AND, term_of(l, a), term_of(l, b));
}

static int lower_select(struct lowering *l, const struct ssa_instruction *select)
{
    ssa_value mask = select->operands[0], a = select->operands[1], b = select->operands[2];
    if (strip_negation(l, &mask)) {
        a = select->operands[2];
        b = select->operands[1];
    }
    if (select->is_mask) {
        int if_so = binary(l, X86_AND, term_of(l, mask), term_of(l, a));
        return binary(l, X86_OR, if_so, binary(l, X86_AND_NOT, term_of(l, mask), term_of(l, b)));
    }
    if (!l->program->avx512 && is_word(l, a, 0))
        return binary(l, X86_AND_NOT, term_of(l, mask), term_of(l, b));
    if (!l->program->avx512 && is_word(l, b, 0))
        return binary(l, X86_AND, term_of(l, mask), term_of(l, a));
    return compute(l, X86_BLEND, 0, term_of(l, b), term_of(l, a), term_of(l, mask));
}

/* The instruction gives the least integer for whatever does not fit. */
static int lower_float_to_int(struct lowering *l, int x)
{
    int truncated = binary(l, X86_FLOAT_TO_INT, NO_TERM, x);
    int too_large = compute(l, X86_COMPARE, X86_GREATER_EQUAL, x, helper(l, TWO_TO_THE_31), NO_TERM);
    int saturated = l->program->avx512
                        ? compute(l, X86_BLEND, 0, truncated, helper(l, LARGEST_INT), too_large)
                        : binary(l, X86_XOR, too_large, truncated);
    int is_nan = compute(l, X86_COMPARE, X86_NOT_EQUAL, x, x, NO_TERM);
    return l->program->avx512 ? compute(l, X86_BLEND, 0, saturated, helper(l, ZERO), is_nan)
                              : binary(l, X86_AND_NOT, is_nan, saturated);
}

static int lower_shift(struct lowering *l, enum x86_op op, ssa_value a, ssa_value count)
{
    const struct ssa_instruction *made = &l->stretch->code.instructions[count];
    if (made->op == SSA_CONSTANT)
        return compute(l, op, (int)(made->immediate & 31), term_of(l, a), NO_TERM, NO_TERM);
    return binary(l, op, term_of(l, a), binary(l, X86_AND, term_of(l, count), helper(l, SHIFT_BITS)));
}

static int lower_value(struct lowering *l, const struct ssa_instruction *instruction)
{
    static const struct {
        uint8_t op, immediate;
    } direct[SSA_OP_COUNT] = {
        [SSA_ADD] = {X86_ADD, 0},
        [SSA_SUB] = {X86_SUB, 0},
        [SSA_MUL] = {X86_MUL, 0},
        [SSA_DIV] = {X86_DIV, 0},
        [SSA_MIN] = {X86_MIN, 0},
        [SSA_MAX] = {X86_MAX, 0},
        [SSA_SQRT] = {X86_SQRT, 0},
        [SSA_FLOOR] = {X86_ROUND, X86_DOWN},
        [SSA_ROUND] = {X86_ROUND, X86_TO_NEAREST},
        [SSA_LESS] = {X86_COMPARE, X86_LESS},
        [SSA_LESS_EQUAL] = {X86_COMPARE, X86_LESS_EQUAL},
        [SSA_EQUAL] = {X86_COMPARE, X86_EQUAL},
        [SSA_NOT_EQUAL] = {X86_COMPARE, X86_NOT_EQUAL},
        [SSA_INT_ADD] = {X86_INT_ADD, 0},
        [SSA_INT_SUB] = {X86_INT_SUB, 0},
        [SSA_INT_MUL] = {X86_INT_MUL, 0},
        [SSA_INT_MIN] = {X86_INT_MIN, 0},
        [SSA_INT_MAX] = {X86_INT_MAX, 0},
        [SSA_INT_EQUAL] = {X86_INT_EQUAL, 0},
        [SSA_BIT_AND] = {X86_AND, 0},
        [SSA_BIT_OR] = {X86_OR, 0},
        [SSA_BIT_XOR] = {X86_XOR, 0},
        [SSA_SHIFT_LEFT] = {X86_SHIFT_LEFT, 0},
        [SSA_INT_SHIFT_RIGHT] = {X86_INT_SHIFT_RIGHT, 0},
        [SSA_UINT_SHIFT_RIGHT] = {X86_UINT_SHIFT_RIGHT, 0},
        [SSA_INT_TO_FLOAT] = {X86_INT_TO_FLOAT, 0},
        [SSA_OR] = {X86_OR, 0},
    };
    ssa_value a = instruction->operands[0], b = instruction->operands[1];
    enum x86_op op = direct[instruction->op].op;
    switch (instruction->op) {
    case SSA_MAD:
        return lower_mad(l, a, b, instruction->operands[2]);
    case SSA_INT_LESS:
        return binary(l, X86_INT_GREATER, term_of(l, b), term_of(l, a));
    case SSA_SHIFT_LEFT:
    case SSA_INT_SHIFT_RIGHT:
    case SSA_UINT_SHIFT_RIGHT:
        return lower_shift(l, op, a, b);
    case SSA_FLOAT_TO_INT:
        return lower_float_to_int(l, term_of(l, a));
    case SSA_AND:
        return lower_and(l, a, b);
    case SSA_NOT:
        return binary(l, X86_XOR, term_of(l, a), helper(l, ALL_BITS));
    case SSA_SELECT:
    case SSA_MERGE:
        return lower_select(l, instruction);
    default:
        return compute(l, op, direct[instruction->op].immediate, b == SSA_NONE ? NO_TERM : term_of(l, a),
                       term_of(l, b == SSA_NONE ? a : b), NO_TERM);
    }
}

static void add_store(struct lowering *l, ssa_value value, place to)
{
    add_operation(l, X86_MOVE, 0, term_of(l, value), NO_TERM, NO_TERM)->stored = plane(to);
}

/* Moves each of the stores that begin at `first` up to where its value is made, or where the PHI that it
 * replaces is last read, so that the value does not wait in a register. */
static bool advance_stores(struct lowering *l, int first)
{
    struct operations *operations = l->operations;
    int count = operations->count,
        *times = calloc(operations->term_count + 2 * (size_t)count + 2, sizeof(int));
    struct operation *sorted = malloc((count + 1) * sizeof *sorted);
    if (!times || !sorted) {
        free(times);
        free(sorted);
        return false;
    }
    /* A term's time is 1 more than the operation that makes it, or if it lies in a plane, that last reads it.
     */
    int *keys = times + operations->term_count, *starts = keys + count;
    for (int k = 0; k < count; k++) {
        const struct operation *operation = &operations->list[k];
        ssa_value phi = k >= first ? l->stretch->stores[k - first].replaced : SSA_NONE;
        keys[k] = k < first ? k + 1 : times[operation->sources[0]];
        if (phi != SSA_NONE && has_term(l, phi) && keys[k] < times[l->values[phi].term])
            keys[k] = times[l->values[phi].term];
        for (int s = 0; s < 3; s++)
            if (operation->sources[s] != NO_TERM && operations->terms[operation->sources[s]].home.space)
                times[operation->sources[s]] = keys[k];
        if (operation->result != NO_TERM)
            times[operation->result] = keys[k];
        starts[keys[k] + 1]++;
    }
    for (int key = 0; key < count; key++)
        starts[key + 1] += starts[key];
    for (int k = 0; k < count; k++)
        sorted[starts[keys[k]]++] = operations->list[k];
    free(operations->list);
    operations->list = sorted;
    free(times);
    return true;
}

/* Also drops the negations that their users have absorbed. */
static bool find_next_uses(struct operations *operations)
{
    int *next = malloc((operations->term_count + 1) * sizeof *next), kept = operations->count;
    if (!next)
        return false;
    for (int term = 0; term < operations->term_count; term++)
        next[term] = NEVER;
    for (int k = operations->count; k-- > 0;) {
        struct operation operation = operations->list[k];
        operation.first_use = operation.result == NO_TERM ? 0 : next[operation.result];
        if (operation.first_use == NEVER)
            continue;
        kept--;
        for (int s = 0; s < 3; s++)
            operation.next_uses[s] = operation.sources[s] == NO_TERM ? NEVER : next[operation.sources[s]];
        for (int s = 0; s < 3; s++)
            if (operation.sources[s] != NO_TERM)
                next[operation.sources[s]] = kept;
        operations->list[kept] = operation;
    }
    operations->first = kept;
    free(next);
    return true;
}

bool lower_stretch(struct x86_program *program, const struct stretch *stretch, struct lowered_value *values,
                   struct operations *operations)
{
    size_t length = stretch->end - stretch->first + stretch->store_count + 1;
    *operations =
        (struct operations){.list = malloc(length * MAX_OPERATIONS_PER_VALUE * sizeof(struct operation)),
                            .terms = malloc(length * MAX_TERMS_PER_VALUE * sizeof(struct term))};
    if (!operations->list || !operations->terms)
        return false;
    struct lowering l = {program, stretch, values, operations, {NO_TERM, NO_TERM, NO_TERM, NO_TERM, NO_TERM}};
    for (ssa_value value = stretch->first; value < stretch->end; value++) {
        if (!stretch_may_hold(stretch->code.instructions[value].op))
            continue;
        set_term(&l, value, lower_value(&l, &stretch->code.instructions[value]));
        if (stretch->places[value] != NO_PLACE)
            add_store(&l, value, stretch->places[value]);
    }
    if (stretch->test != SSA_NONE)
        add_operation(&l, X86_TEST, 0, term_of(&l, stretch->test), NO_TERM, NO_TERM);
    int first_store = operations->count;
    for (int k = 0; k < stretch->store_count; k++)
        add_store(&l, stretch->stores[k].value, stretch->stores[k].to);
    return advance_stores(&l, first_store) && find_next_uses(operations);
}
