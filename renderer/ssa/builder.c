#include "renderer/ssa/builder.h"

#include "renderer/ssa/evaluate.h"
#include "renderer/ssa/simplify.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 256, MAX_RULE_DEPTH = 16 };

/* A scope is named by the LOOP or IF that opens it. The outermost is 0, which is the constant 0. */
struct place {
    ssa_value scope;
    bool closed;       /* of a LOOP or an IF */
    int omitted_depth; /* of a scope: the open IFs directly inside it that always hold, and were left out */
};

struct ssa_builder {
    struct ssa_instruction *instructions;
    struct place *places;
    ssa_value *table; /* open addressing, twice the capacity */
    int count, capacity, max_instructions, rule_depth;
    ssa_value scope;
    enum ssa_build_status status;
};

static struct ssa_instruction instruction_of(enum ssa_op op, ssa_value a, ssa_value b, ssa_value c)
{
#define GIVES_MASK(name, operands, is_mask) is_mask,
    static const bool gives_mask[SSA_OP_COUNT] = {SSA_OPS(GIVES_MASK)};
    return (struct ssa_instruction){op, gives_mask[op], 0, 0, {a, b, c, SSA_NONE, SSA_NONE, SSA_NONE}};
}

static bool same_instruction(const struct ssa_instruction *a, const struct ssa_instruction *b)
{
    return a->op == b->op && a->immediate == b->immediate && a->extent == b->extent &&
           !memcmp(a->operands, b->operands, sizeof a->operands);
}

/* The table's entry for this instruction, or the empty one where it would go. The builder's address seeds the
 * hash, so that no source can be written to collide. */
static ssa_value *find_entry(const struct ssa_builder *builder, const struct ssa_instruction *instruction)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = ((uintptr_t)builder + instruction->op + ((uint64_t)instruction->immediate << 8)) * odd;
    hash += instruction->extent;
    for (int k = 0; k < SSA_MAX_OPERANDS && instruction->operands[k] != SSA_NONE; k++)
        hash = ((hash ^ hash >> 29) + (uint32_t)instruction->operands[k]) * odd;
    size_t last = 2 * (size_t)builder->capacity - 1, at = ((hash ^ hash >> 29) * odd >> 32) & last;
    while (builder->table[at] != SSA_NONE &&
           !same_instruction(&builder->instructions[builder->table[at]], instruction))
        at = (at + 1) & last;
    return &builder->table[at];
}

static bool grow(struct ssa_builder *builder)
{
    size_t capacity = builder->capacity ? 2 * (size_t)builder->capacity : FIRST_CAPACITY;
    struct ssa_instruction *instructions = realloc(builder->instructions, capacity * sizeof *instructions);
    if (instructions)
        builder->instructions = instructions;
    struct place *places = realloc(builder->places, capacity * sizeof *places);
    if (places)
        builder->places = places;
    ssa_value *table = instructions && places ? malloc(2 * capacity * sizeof *table) : NULL;
    if (!table)
        return false;
    memset(table, 0xff, 2 * capacity * sizeof *table);
    free(builder->table);
    builder->table = table;
    builder->capacity = (int)capacity;
    for (ssa_value value = 0; value < builder->count; value++)
        if (!ssa_is_control(instructions[value].op))
            *find_entry(builder, &instructions[value]) = value;
    return true;
}

/* 0 once the builder has failed. */
static ssa_value append(struct ssa_builder *builder, const struct ssa_instruction *instruction)
{
    if (!builder->status && builder->count >= builder->max_instructions)
        builder->status = SSA_BUILD_TOO_LARGE;
    if (builder->status)
        return 0;
    ssa_value value = builder->count++;
    builder->instructions[value] = *instruction;
    builder->places[value] = (struct place){.scope = ssa_is_leaf(instruction->op) ? 0 : builder->scope};
    if (builder->count == builder->capacity && !grow(builder))
        builder->status = SSA_BUILD_OUT_OF_MEMORY;
    return value;
}

static bool in_scope(const struct ssa_builder *builder, ssa_value value)
{
    return !builder->places[builder->places[value].scope].closed;
}

static ssa_value intern(struct ssa_builder *builder, const struct ssa_instruction *instruction)
{
    if (builder->status)
        return 0;
    ssa_value *entry = find_entry(builder, instruction);
    if (*entry != SSA_NONE && in_scope(builder, *entry))
        return *entry;
    *entry = builder->count;
    return append(builder, instruction);
}

static ssa_value intern_with(struct ssa_builder *builder, enum ssa_op op, ssa_value a, uint32_t immediate,
                             uint32_t extent)
{
    struct ssa_instruction instruction = instruction_of(op, a, SSA_NONE, SSA_NONE);
    instruction.immediate = immediate;
    instruction.extent = extent;
    return intern(builder, &instruction);
}

struct ssa_builder *ssa_builder_create(int max_instructions)
{
    struct ssa_builder *builder = calloc(1, sizeof *builder);
    if (!builder || !grow(builder)) {
        ssa_builder_destroy(builder);
        return NULL;
    }
    builder->max_instructions = max_instructions > 1 ? max_instructions : 1;
    ssa_word(builder, 0);
    return builder;
}

void ssa_builder_destroy(struct ssa_builder *builder)
{
    if (!builder)
        return;
    free(builder->instructions);
    free(builder->places);
    free(builder->table);
    free(builder);
}

enum ssa_build_status ssa_builder_status(const struct ssa_builder *builder)
{
    return builder->status;
}

struct ssa_code ssa_builder_code(const struct ssa_builder *builder)
{
    return (struct ssa_code){builder->instructions, builder->count};
}

bool ssa_is_constant(const struct ssa_builder *builder, ssa_value value, uint32_t *bits)
{
    const struct ssa_instruction *instruction = &builder->instructions[value];
    bool known = instruction->op == SSA_CONSTANT || instruction->op == SSA_TRUTH;
    if (known && bits)
        *bits = instruction->immediate;
    return known;
}

ssa_value ssa_word(struct ssa_builder *builder, uint32_t bits)
{
    return intern_with(builder, SSA_CONSTANT, SSA_NONE, bits, 0);
}

ssa_value ssa_float(struct ssa_builder *builder, float number)
{
    return ssa_word(builder, ssa_as_word(number));
}

ssa_value ssa_truth(struct ssa_builder *builder, bool holds)
{
    return intern_with(builder, SSA_TRUTH, SSA_NONE, holds, 0);
}

ssa_value ssa_uniform(struct ssa_builder *builder, int word)
{
    return intern_with(builder, SSA_UNIFORM, SSA_NONE, word, 0);
}

ssa_value ssa_element(struct ssa_builder *builder, int first, int last, ssa_value index)
{
    uint32_t bits = 0;
    if (last <= 0 || ssa_is_constant(builder, index, &bits))
        return ssa_uniform(builder, (int)ssa_element_word(first, last, bits));
    return intern_with(builder, SSA_ELEMENT, index, first, last);
}

ssa_value ssa_input(struct ssa_builder *builder, int slot)
{
    return intern_with(builder, SSA_INPUT, SSA_NONE, slot, SSA_AXIS_NONE);
}

static bool commutes(enum ssa_op op)
{
    static const bool ops[SSA_OP_COUNT] = {
        [SSA_ADD] = true,       [SSA_MUL] = true,     [SSA_MAD] = true,     [SSA_EQUAL] = true,
        [SSA_NOT_EQUAL] = true, [SSA_INT_ADD] = true, [SSA_INT_MUL] = true, [SSA_INT_MIN] = true,
        [SSA_INT_MAX] = true,   [SSA_BIT_AND] = true, [SSA_BIT_OR] = true,  [SSA_BIT_XOR] = true,
        [SSA_INT_EQUAL] = true, [SSA_AND] = true,     [SSA_OR] = true};
    return ops[op];
}

static ssa_value arithmetic(struct ssa_builder *builder, enum ssa_op op, ssa_value a, ssa_value b,
                            ssa_value c)
{
    if (builder->status)
        return 0;
    uint32_t x = 0, y = 0, z = 0;
    bool a_known = ssa_is_constant(builder, a, &x),
         b_known = b == SSA_NONE || ssa_is_constant(builder, b, &y);
    bool swap = commutes(op) && (a_known == b_known ? a > b : a_known);
    struct ssa_instruction instruction = instruction_of(op, swap ? b : a, swap ? a : b, c);
    if (op != SSA_SELECT && a_known && b_known && (c == SSA_NONE || ssa_is_constant(builder, c, &z))) {
        uint32_t bits = ssa_evaluate(op, x, y, z);
        return instruction.is_mask ? ssa_truth(builder, bits & 1) : ssa_word(builder, bits);
    }
    /* Rules add instructions, which call on rules. A SELECT of masks must always become logic. */
    if (builder->rule_depth < MAX_RULE_DEPTH || (op == SSA_SELECT && builder->instructions[b].is_mask)) {
        builder->rule_depth++;
        ssa_value simpler = ssa_simplify(builder, op, instruction.operands[0], instruction.operands[1], c);
        builder->rule_depth--;
        if (simpler != SSA_NONE)
            return simpler;
    }
    return intern(builder, &instruction);
}

ssa_value ssa_unary(struct ssa_builder *builder, enum ssa_op op, ssa_value a)
{
    return arithmetic(builder, op, a, SSA_NONE, SSA_NONE);
}

ssa_value ssa_binary(struct ssa_builder *builder, enum ssa_op op, ssa_value a, ssa_value b)
{
    return arithmetic(builder, op, a, b, SSA_NONE);
}

ssa_value ssa_mad(struct ssa_builder *builder, ssa_value a, ssa_value b, ssa_value c)
{
    return arithmetic(builder, SSA_MAD, a, b, c);
}

ssa_value ssa_select(struct ssa_builder *builder, ssa_value mask, ssa_value a, ssa_value b)
{
    return arithmetic(builder, SSA_SELECT, mask, a, b);
}

ssa_value ssa_dot(struct ssa_builder *builder, const ssa_value *a, const ssa_value *b, int count)
{
    ssa_value sum = ssa_word(builder, 0);
    for (int k = 0; k < count; k++)
        sum = ssa_mad(builder, a[k], b[k], sum);
    return sum;
}

ssa_value ssa_derivative(struct ssa_builder *builder, ssa_value a, enum ssa_axis axis)
{
    if (ssa_is_constant(builder, a, NULL) || builder->instructions[a].op == SSA_UNIFORM)
        return ssa_word(builder, 0);
    return intern_with(builder, SSA_DERIVATIVE, a, 0, axis);
}

void ssa_read(struct ssa_builder *builder, int texture, enum ssa_read_form form, const ssa_value *operands,
              ssa_value results[SSA_READ_RESULTS])
{
    int count = form == SSA_READ_GRADIENT ? 6 : form == SSA_READ_LEVEL || form == SSA_READ_TEXEL ? 3 : 4;
    struct ssa_instruction instruction = instruction_of(SSA_READ, SSA_NONE, SSA_NONE, SSA_NONE);
    instruction.immediate = texture;
    instruction.extent = form;
    memcpy(instruction.operands, operands, count * sizeof *operands);
    ssa_value read = intern(builder, &instruction);
    for (int channel = 0; channel < SSA_READ_RESULTS; channel++)
        results[channel] = intern_with(builder, SSA_RESULT, read, channel, 0);
}

/* Adds an instruction that names the innermost scope. */
static ssa_value append_control(struct ssa_builder *builder, enum ssa_op op, ssa_value operand)
{
    struct ssa_instruction instruction = instruction_of(op, operand, SSA_NONE, SSA_NONE);
    instruction.immediate = builder->scope;
    return append(builder, &instruction);
}

static void close_scope(struct ssa_builder *builder, enum ssa_op op)
{
    ssa_value end = append_control(builder, op, SSA_NONE);
    if (builder->status)
        return;
    builder->instructions[builder->scope].immediate = end;
    builder->places[builder->scope].closed = true;
    builder->scope = builder->places[builder->scope].scope;
}

void ssa_loop_begin(struct ssa_builder *builder)
{
    builder->scope = append_control(builder, SSA_LOOP, SSA_NONE);
}

ssa_value ssa_phi(struct ssa_builder *builder, ssa_value initial)
{
    ssa_value phi = append_control(builder, SSA_PHI, initial);
    if (!builder->status)
        builder->instructions[phi].is_mask = builder->instructions[initial].is_mask;
    ssa_phi_next(builder, phi, phi);
    return phi;
}

void ssa_while(struct ssa_builder *builder, ssa_value mask)
{
    ssa_value test = append_control(builder, SSA_WHILE, mask);
    if (!builder->status)
        builder->instructions[builder->scope].extent = test;
}

void ssa_phi_next(struct ssa_builder *builder, ssa_value phi, ssa_value next)
{
    if (!builder->status)
        builder->instructions[phi].operands[1] = next;
}

void ssa_loop_end(struct ssa_builder *builder)
{
    close_scope(builder, SSA_REPEAT);
}

void ssa_if_begin(struct ssa_builder *builder, ssa_value mask)
{
    uint32_t holds;
    if (ssa_is_constant(builder, mask, &holds) && holds)
        builder->places[builder->scope].omitted_depth++;
    else
        builder->scope = append_control(builder, SSA_IF, mask);
}

void ssa_if_end(struct ssa_builder *builder)
{
    if (builder->places[builder->scope].omitted_depth)
        builder->places[builder->scope].omitted_depth--;
    else
        close_scope(builder, SSA_END_IF);
}

ssa_value ssa_merge(struct ssa_builder *builder, ssa_value mask, ssa_value inside, ssa_value otherwise)
{
    if (in_scope(builder, inside) || ssa_is_constant(builder, mask, NULL) || inside == otherwise)
        return ssa_select(builder, mask, inside, otherwise);
    /* No rule looks into a MERGE, since what it passes over may never have been computed. */
    struct ssa_instruction instruction = instruction_of(SSA_MERGE, mask, inside, otherwise);
    instruction.is_mask = builder->instructions[inside].is_mask;
    return intern(builder, &instruction);
}

ssa_value ssa_add(struct ssa_builder *builder, const struct ssa_instruction *instruction)
{
    const ssa_value *operands = instruction->operands;
    switch (instruction->op) {
    case SSA_ELEMENT:
        return ssa_element(builder, (int)instruction->immediate, (int)instruction->extent, operands[0]);
    case SSA_DERIVATIVE:
        return ssa_derivative(builder, operands[0], instruction->extent);
    case SSA_PHI:
        return ssa_phi(builder, operands[0]);
    case SSA_MERGE:
        return ssa_merge(builder, operands[0], operands[1], operands[2]);
    case SSA_LOOP:
        ssa_loop_begin(builder);
        return SSA_NONE;
    case SSA_WHILE:
        ssa_while(builder, operands[0]);
        return SSA_NONE;
    case SSA_REPEAT:
        ssa_loop_end(builder);
        return SSA_NONE;
    case SSA_IF:
        ssa_if_begin(builder, operands[0]);
        return SSA_NONE;
    case SSA_END_IF:
        ssa_if_end(builder);
        return SSA_NONE;
    default:
        if (ssa_is_arithmetic(instruction->op))
            return arithmetic(builder, instruction->op, operands[0], operands[1], operands[2]);
        return intern(builder, instruction);
    }
}
