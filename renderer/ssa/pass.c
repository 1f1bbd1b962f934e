#include "renderer/ssa/pass.h"

#include <stdlib.h>
#include <string.h>

void *ssa_body_allocate(const struct ssa_body *body, size_t count, size_t item_bytes)
{
    if (*body->status)
        return NULL;
    void *memory = calloc(count + 1, item_bytes ? item_bytes : 1);
    if (!memory)
        *body->status = SSA_BUILD_OUT_OF_MEMORY;
    return memory;
}

bool ssa_pass_begin(struct ssa_pass *pass, struct ssa_body *body, size_t note_bytes)
{
    int count = body->code.count;
    *pass = (struct ssa_pass){.body = body, .from = body->code.instructions, .count = count};
    pass->copies = ssa_body_allocate(body, count, sizeof(ssa_value));
    pass->notes = ssa_body_allocate(body, count, note_bytes);
    if (pass->copies && pass->notes) {
        memset(pass->copies, 0xff, count * sizeof(ssa_value));
        pass->to = ssa_builder_create(body->max_instructions);
        if (pass->to)
            return true;
        *body->status = SSA_BUILD_OUT_OF_MEMORY;
    }
    free(pass->copies);
    free(pass->notes);
    return false;
}

ssa_value ssa_pass_value(struct ssa_pass *pass, ssa_value value)
{
    if (value == SSA_NONE)
        return SSA_NONE;
    if (pass->copies[value] == SSA_NONE && ssa_is_leaf(pass->from[value].op))
        pass->copies[value] = ssa_add(pass->to, &pass->from[value]);
    return pass->copies[value];
}

/* A PHI that is always its initial value. */
static bool is_settled(const struct ssa_instruction *code, ssa_value phi)
{
    const ssa_value *operands = code[phi].operands;
    return operands[1] == phi || operands[1] == operands[0];
}

void ssa_pass_copy(struct ssa_pass *pass, ssa_value value)
{
    struct ssa_instruction copy = pass->from[value];
    int count = copy.op == SSA_PHI ? 1 : ssa_operand_count(&copy);
    for (int k = 0; k < count; k++)
        copy.operands[k] = ssa_pass_value(pass, copy.operands[k]);
    bool settled = copy.op == SSA_PHI && is_settled(pass->from, value);
    pass->copies[value] = settled ? copy.operands[0] : ssa_add(pass->to, &copy);
}

void ssa_pass_end(struct ssa_pass *pass)
{
    struct ssa_body *body = pass->body;
    for (ssa_value value = 0; value < pass->count; value++)
        if (pass->from[value].op == SSA_PHI && pass->copies[value] != SSA_NONE &&
            !is_settled(pass->from, value))
            ssa_phi_next(pass->to, pass->copies[value], ssa_pass_value(pass, pass->from[value].operands[1]));
    for (int slot = 0; slot < body->output_count; slot++)
        body->outputs[slot] = ssa_pass_value(pass, body->outputs[slot]);
    if (!*body->status)
        *body->status = ssa_builder_status(pass->to);
    ssa_builder_destroy(body->owner);
    body->owner = pass->to;
    body->code = ssa_builder_code(pass->to);
    free(pass->copies);
    free(pass->notes);
}

bool ssa_has_op(struct ssa_code code, enum ssa_op op)
{
    for (ssa_value value = 0; value < code.count; value++)
        if (code.instructions[value].op == op)
            return true;
    return false;
}

int ssa_cost(enum ssa_op op)
{
    switch (op) {
    case SSA_LOOP:
        return 100;
    case SSA_READ:
        return 60;
    case SSA_INT_DIV:
    case SSA_UINT_DIV:
    case SSA_ELEMENT:
        return 16;
    case SSA_DIV:
    case SSA_SQRT:
    case SSA_FLOAT_TO_INT:
        return 5;
    default:
        return ssa_is_arithmetic(op);
    }
}

void ssa_find_uniform(struct ssa_code code, bool *uniform)
{
    for (ssa_value value = 0; value < code.count; value++) {
        const struct ssa_instruction *instruction = &code.instructions[value];
        uniform[value] = instruction->op <= SSA_ELEMENT || ssa_is_arithmetic(instruction->op);
        for (int k = 0, count = ssa_operand_count(instruction); k < count && uniform[value]; k++)
            uniform[value] = uniform[instruction->operands[k]];
    }
}
