#include "renderer/interpreter/bytecode.h"

#include "renderer/ssa/evaluate.h"
#include "renderer/ssa/liveness.h"

#include <stdlib.h>

struct note {
    place place;
    bool placed;
    ssa_value first_dying, next_dying; /* the values whose last use this is; 0 ends the list */
    ssa_value results[SSA_READ_RESULTS];
    uint32_t step;
    place saved; /* a PHI's next value, while the other PHIs change */
};

struct translation {
    struct ssa_code code;
    struct note *notes;
    struct bytecode *bytecode;
    place *free_planes;
    uint32_t step_count, free_count;
};

static struct step *add_step(struct translation *t, int op, place result)
{
    struct step *step = &t->bytecode->steps[t->step_count++];
    *step = (struct step){.op = op, .result = result};
    return step;
}

static void add_copy(struct translation *t, place to, place from)
{
    if (to != from)
        add_step(t, STEP_COPY, to)->operands[0] = from;
}

static place take_bytes(struct translation *t, size_t bytes)
{
    t->bytecode->scratch_bytes += bytes;
    return (place)(t->bytecode->scratch_bytes - bytes);
}

static place take_plane(struct translation *t)
{
    return t->free_count ? t->free_planes[--t->free_count] : take_bytes(t, PLANE_BYTES);
}

static place give_place(struct translation *t, ssa_value value)
{
    t->notes[value].placed = true;
    return t->notes[value].place = take_plane(t);
}

static void release_dying(struct translation *t, ssa_value at)
{
    for (ssa_value value = t->notes[at].first_dying; value; value = t->notes[value].next_dying)
        if (t->notes[value].placed)
            t->free_planes[t->free_count++] = t->notes[value].place;
}

static void translate_leaf(struct translation *t, ssa_value value)
{
    const struct ssa_instruction *leaf = &t->code.instructions[value];
    if (leaf->op == SSA_INPUT) {
        t->notes[value].place = leaf->immediate * PLANE_BYTES + IN_INPUTS;
        return;
    }
    t->notes[value].place = take_bytes(t, BLOCK_BYTES) + REPEATED_IN_SCRATCH;
    add_step(t, leaf->op == SSA_UNIFORM ? SSA_UNIFORM : SSA_CONSTANT, t->notes[value].place)->immediate =
        leaf->op == SSA_TRUTH && leaf->immediate ? SSA_ALL_BITS : leaf->immediate;
}

static void translate_read(struct translation *t, ssa_value value)
{
    const struct ssa_instruction *read = &t->code.instructions[value];
    place operands[SSA_MAX_OPERANDS] = {0}, results[SSA_READ_RESULTS] = {0}, borrowed[SSA_MAX_OPERANDS];
    int count = ssa_operand_count(read), borrowed_count = 0, channels = 0;
    for (int k = 0; k < count; k++) {
        operands[k] = t->notes[read->operands[k]].place;
        if (operands[k] % PLACE_KINDS == REPEATED_IN_SCRATCH) {
            place plane = borrowed[borrowed_count++] = take_plane(t);
            add_copy(t, plane, operands[k]);
            operands[k] = plane;
        }
    }
    for (int channel = 0; channel < SSA_READ_RESULTS; channel++)
        if (t->notes[value].results[channel]) {
            results[channel] = give_place(t, t->notes[value].results[channel]);
            channels |= 1 << channel;
        }
    struct step *step = add_step(t, SSA_READ, count);
    step->channels = channels;
    step->immediate = read->immediate;
    step->extent = read->extent;
    memcpy(step->operands, operands, sizeof step->operands);
    memcpy(add_step(t, STEP_MORE, 0)->operands, operands + 3, sizeof step->operands);
    memcpy(add_step(t, STEP_MORE, results[3])->operands, results, sizeof step->operands);
    while (borrowed_count)
        t->free_planes[t->free_count++] = borrowed[--borrowed_count];
}

static void translate_repeat(struct translation *t, ssa_value value, ssa_value loop)
{
    const struct ssa_instruction *code = t->code.instructions;
    struct note *notes = t->notes;
    /* All PHIs change at once. */
    FOR_EACH_PHI(phi, t->code, loop) {
        ssa_value next = code[phi].operands[1];
        notes[phi].saved = code[next].op == SSA_PHI ? take_plane(t) : notes[next].place;
        add_copy(t, notes[phi].saved, notes[next].place);
    }
    FOR_EACH_PHI(phi, t->code, loop) {
        add_copy(t, notes[phi].place, notes[phi].saved);
        if (code[code[phi].operands[1]].op == SSA_PHI)
            t->free_planes[t->free_count++] = notes[phi].saved;
    }
    t->bytecode->steps[notes[code[loop].extent].step].immediate = t->step_count;
    struct step *step = add_step(t, SSA_REPEAT, 0);
    step->immediate = notes[loop].step;
    step->extent = value - loop;
}

static void translate_control(struct translation *t, ssa_value value)
{
    const struct ssa_instruction *code = t->code.instructions, *instruction = &code[value];
    struct note *notes = t->notes;
    ssa_value opener = (ssa_value)instruction->immediate;
    if (instruction->op == SSA_LOOP)
        FOR_EACH_PHI(phi, t->code, value)
            add_copy(t, give_place(t, phi), notes[code[phi].operands[0]].place);
    notes[value].step = t->step_count;
    if (instruction->op == SSA_REPEAT) {
        translate_repeat(t, value, opener);
    } else if (instruction->op != SSA_PHI) {
        bool opens = instruction->op == SSA_LOOP || instruction->op == SSA_IF;
        struct step *step = add_step(t, instruction->op, opens ? give_place(t, value) : notes[opener].place);
        if (instruction->operands[0] != SSA_NONE)
            step->operands[0] = notes[instruction->operands[0]].place;
        if (instruction->op == SSA_END_IF)
            t->bytecode->steps[notes[opener].step].immediate = notes[value].step;
    }
}

static void translate(struct translation *t, ssa_value value)
{
    const struct ssa_instruction *instruction = &t->code.instructions[value];
    if (ssa_is_control(instruction->op)) {
        translate_control(t, value);
    } else if (instruction->op == SSA_READ) {
        translate_read(t, value);
    } else if (instruction->op != SSA_RESULT && !ssa_is_leaf(instruction->op)) {
        struct step *step = add_step(t, instruction->op, give_place(t, value));
        step->immediate = instruction->immediate;
        step->extent = instruction->extent;
        for (int k = 0; k < 3 && instruction->operands[k] != SSA_NONE; k++)
            step->operands[k] = t->notes[instruction->operands[k]].place;
    }
    release_dying(t, value);
}

static void translate_routine(struct translation *t, const struct ssa_routine *routine, const ssa_value *last)
{
    for (ssa_value value = 0; value < t->code.count; value++) {
        const struct ssa_instruction *instruction = &t->code.instructions[value];
        bool opens = instruction->op == SSA_LOOP || instruction->op == SSA_IF;
        struct note *end = &t->notes[opens ? (ssa_value)instruction->immediate : last[value]];
        if (ssa_is_leaf(instruction->op)) {
            translate_leaf(t, value);
            continue;
        }
        t->notes[value].next_dying = end->first_dying;
        end->first_dying = value;
        if (instruction->op == SSA_RESULT)
            t->notes[instruction->operands[0]].results[instruction->immediate] = value;
    }
    for (ssa_value value = 0; value < t->code.count; value++)
        translate(t, value);
    for (int slot = 0; slot < routine->output_count; slot++)
        if (routine->outputs[slot] != SSA_NONE)
            add_copy(t, slot * PLANE_BYTES + IN_OUTPUTS, t->notes[routine->outputs[slot]].place);
    add_step(t, STEP_END, 0);
}

struct bytecode *bytecode_create(const struct ssa_routine *routine)
{
    struct translation t = {.code = routine->code};
    size_t most_steps = routine->output_count + 1;
    for (ssa_value value = 0; value < t.code.count; value++) {
        enum ssa_op op = t.code.instructions[value].op;
        most_steps += op == SSA_READ ? 3 + SSA_MAX_OPERANDS : op == SSA_PHI ? 3 : 1;
    }
    ssa_value *last = ssa_last_uses(routine);
    t.notes = calloc(t.code.count + 1, sizeof *t.notes);
    t.free_planes = calloc(most_steps, sizeof *t.free_planes);
    t.bytecode = calloc(1, sizeof *t.bytecode + most_steps * sizeof(struct step));
    if (last && t.notes && t.free_planes && t.bytecode) {
        t.bytecode->size_bytes = sizeof *t.bytecode + most_steps * sizeof(struct step);
        translate_routine(&t, routine, last);
    }
    /* Places are 32 bits wide. */
    if (t.bytecode && (!t.bytecode->size_bytes || t.bytecode->scratch_bytes > INT32_MAX)) {
        free(t.bytecode);
        t.bytecode = NULL;
    }
    free(last);
    free(t.notes);
    free(t.free_planes);
    return t.bytecode;
}

void bytecode_destroy(struct bytecode *bytecode)
{
    free(bytecode);
}

size_t bytecode_size(const struct bytecode *bytecode)
{
    return bytecode->size_bytes;
}

size_t bytecode_scratch_bytes(const struct bytecode *bytecode)
{
    return bytecode->scratch_bytes;
}
