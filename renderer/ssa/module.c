#include "renderer/ssa/module.h"

#include "renderer/ssa/evaluate.h"

#include <stdlib.h>

void ssa_module_destroy(struct ssa_module *module)
{
    free(module);
}

void ssa_run_prologue(const struct ssa_module *module, uint32_t *words)
{
    for (ssa_value value = 0; value < module->prologue.count; value++) {
        const struct ssa_instruction *instruction = &module->prologue.instructions[value];
        uint32_t *derived = words + module->derived_offset, of[3] = {0};
        for (int k = 0; k < 3 && instruction->operands[k] != SSA_NONE; k++)
            of[k] = derived[instruction->operands[k]];
        if (instruction->op == SSA_CONSTANT)
            derived[value] = instruction->immediate;
        else if (instruction->op == SSA_TRUTH)
            derived[value] = instruction->immediate ? SSA_ALL_BITS : 0;
        else if (instruction->op == SSA_UNIFORM || instruction->op == SSA_ELEMENT)
            derived[value] = words[ssa_element_word(instruction->immediate, instruction->extent, of[0])];
        else
            derived[value] = ssa_evaluate(instruction->op, of[0], of[1], of[2]);
    }
}
