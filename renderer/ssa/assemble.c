#include "renderer/ssa/assemble.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT_SLOTS = SSA_IN_VARYING + SSA_MAX_VARYINGS, INPUT_AXES = SSA_AXIS_Y + 1 };

/* The module is laid out twice: first with no memory, to learn its size. */
struct layout {
    const struct ssa_parts *parts;
    int *words; /* the new number of each word and each value of the prologue, or -1 */
    char *memory;
    size_t size_bytes;
};

/* Room for `bytes`, filled from `source` if there is one. NULL while measuring. */
static void *place(struct layout *layout, const void *source, size_t bytes)
{
    size_t start = (layout->size_bytes + alignof(void *) - 1) & ~(alignof(void *) - 1);
    layout->size_bytes = start + bytes;
    if (layout->memory && source && bytes)
        memcpy(layout->memory + start, source, bytes);
    return layout->memory ? layout->memory + start : NULL;
}

static const char *place_name(struct layout *layout, const char *name)
{
    return name ? place(layout, name, strlen(name) + 1) : NULL;
}

static int word_count_of(const struct ssa_variable *variable)
{
    return variable->rows * variable->columns * (variable->length ? variable->length : 1);
}

static unsigned stages_of(const struct ssa_parts *parts, const struct ssa_variable *variable)
{
    unsigned stages = 0;
    for (int k = 0; variable->offset >= 0 && k < word_count_of(variable); k++)
        stages |= parts->word_stages[variable->offset + k];
    return stages;
}

/* A variable of which any word is read is kept whole. */
static void number_words(const struct layout *layout, struct ssa_module *module)
{
    const struct ssa_parts *parts = layout->parts;
    const struct ssa_program *program = parts->program;
    int *words = layout->words, declared = program->word_count, count = 0;
    for (int word = 0; word < declared; word++)
        words[word] = parts->word_stages[word];
    for (int k = 0; k < program->variable_count; k++) {
        const struct ssa_variable *variable = &program->variables[k];
        for (int word = stages_of(parts, variable) ? word_count_of(variable) : 0; word-- > 0;)
            words[variable->offset + word] = 1;
    }
    for (int kind = 0; kind < SSA_ROUTINES; kind++) {
        struct ssa_code code = parts->routines[kind].code;
        for (ssa_value value = 0; value < code.count; value++)
            if (code.instructions[value].op == SSA_UNIFORM)
                words[code.instructions[value].immediate] = 1;
    }
    /* Each value that the prologue needs has a word too, so that it runs with no memory of its own. */
    struct ssa_code prologue = ssa_builder_code(parts->prologue);
    for (ssa_value value = prologue.count - 1; value >= 0; value--)
        for (int k = words[declared + value] ? ssa_operand_count(&prologue.instructions[value]) : 0; k-- > 0;)
            words[declared + prologue.instructions[value].operands[k]] = 1;
    for (int word = 0; word < declared + prologue.count; word++) {
        if (word == declared)
            module->derived_offset = count;
        words[word] = words[word] ? count++ : -1;
    }
    module->word_count = count;
}

static void renumber_word(const struct layout *layout, struct ssa_instruction *instruction)
{
    if (instruction->op == SSA_UNIFORM || instruction->op == SSA_ELEMENT)
        instruction->immediate = layout->words[instruction->immediate];
}

static void place_prologue(struct layout *layout, struct ssa_module *module)
{
    struct ssa_code code = ssa_builder_code(layout->parts->prologue);
    const int *derived = layout->words + layout->parts->program->word_count;
    int first = module->derived_offset, count = module->word_count - first;
    struct ssa_instruction *instructions = place(layout, NULL, count * sizeof *instructions);
    for (ssa_value value = 0; instructions && value < code.count; value++) {
        if (derived[value] < 0)
            continue;
        struct ssa_instruction *copy = &instructions[derived[value] - first];
        *copy = code.instructions[value];
        for (int k = ssa_operand_count(copy); k-- > 0;)
            copy->operands[k] = derived[copy->operands[k]] - first;
        renumber_word(layout, copy);
    }
    module->prologue = (struct ssa_code){instructions, count};
}

/* Inputs are listed by slot, and then by axis. */
static struct ssa_routine place_routine(struct layout *layout, const struct ssa_body *body)
{
    struct ssa_code code = body->code;
    struct ssa_input inputs[INPUT_SLOTS * INPUT_AXES];
    int numbers[INPUT_SLOTS][INPUT_AXES] = {{0}}, count = 0;
    for (ssa_value value = 0; value < code.count; value++)
        if (code.instructions[value].op == SSA_INPUT)
            numbers[code.instructions[value].immediate][code.instructions[value].extent] = 1;
    for (int slot = 0; slot < INPUT_SLOTS; slot++)
        for (int axis = 0; axis < INPUT_AXES; axis++)
            if (numbers[slot][axis]) {
                inputs[count] = (struct ssa_input){slot, axis};
                numbers[slot][axis] = count++;
            }
    struct ssa_instruction *copies = place(layout, code.instructions, code.count * sizeof *copies);
    for (ssa_value value = 0; copies && value < code.count; value++) {
        renumber_word(layout, &copies[value]);
        if (copies[value].op == SSA_INPUT) {
            copies[value].immediate = numbers[copies[value].immediate][copies[value].extent];
            copies[value].extent = SSA_AXIS_NONE;
        }
    }
    struct ssa_routine routine = {
        {copies, code.count}, .input_count = count, .output_count = body->output_count};
    routine.inputs = place(layout, inputs, count * sizeof *inputs);
    routine.outputs = place(layout, body->outputs, body->output_count * sizeof(ssa_value));
    return routine;
}

static void place_declarations(struct layout *layout, struct ssa_module *module)
{
    const struct ssa_program *program = layout->parts->program;
    struct ssa_variable *variables = place(layout, NULL, program->variable_count * sizeof *variables);
    for (int k = 0; k < program->variable_count; k++) {
        struct ssa_variable variable = program->variables[k];
        variable.name = place_name(layout, variable.name);
        variable.stages = stages_of(layout->parts, &variable);
        variable.offset = variable.stages ? layout->words[variable.offset] : -1;
        if (variables)
            variables[k] = variable;
    }
    struct ssa_texture *textures = place(layout, NULL, program->texture_count * sizeof *textures);
    for (int k = 0; k < program->texture_count; k++) {
        struct ssa_texture texture = program->textures[k];
        texture.name = place_name(layout, texture.name);
        texture.sampler_name = place_name(layout, texture.sampler_name);
        texture.stages = layout->parts->texture_stages[k];
        if (textures)
            textures[k] = texture;
    }
    uint32_t *words = place(layout, NULL, module->word_count * sizeof *words);
    for (int word = 0; words && program->initial_words && word < program->word_count; word++)
        if (layout->words[word] >= 0)
            words[layout->words[word]] = program->initial_words[word];
    module->variables = variables;
    module->variable_count = program->variable_count;
    module->textures = textures;
    module->texture_count = program->texture_count;
    module->initial_words = words;
}

static void place_module(struct layout *layout, struct ssa_module *module)
{
    layout->size_bytes = sizeof *module;
    place_declarations(layout, module);
    place_prologue(layout, module);
    for (int kind = 0; kind < SSA_ROUTINES; kind++)
        module->routines[kind] = place_routine(layout, &layout->parts->routines[kind]);
    module->size_bytes = layout->size_bytes;
}

struct ssa_module *ssa_assemble(const struct ssa_parts *parts)
{
    size_t words = (size_t)parts->program->word_count + ssa_builder_code(parts->prologue).count;
    struct layout layout = {.parts = parts, .words = calloc(words, sizeof(int))};
    if (!layout.words)
        return NULL;
    struct ssa_module module = parts->facts;
    number_words(&layout, &module);
    place_module(&layout, &module);
    layout.memory = calloc(1, layout.size_bytes);
    if (layout.memory) {
        place_module(&layout, &module);
        memcpy(layout.memory, &module, sizeof module);
    }
    free(layout.words);
    return (struct ssa_module *)layout.memory;
}
