#include "renderer/interpreter/bytecode.h"

#include "renderer/ssa/evaluate.h"
#include "renderer/ssa/liveness.h"

#include <stdlib.h>

struct note {
    bool owns_plane;
    bool interpreted;                  /* of a leaf: whether a step reads it */
    ssa_value first_dying, next_dying; /* the values whose last use this is; 0 ends the list */
    ssa_value results[SSA_READ_RESULTS];
    uint32_t step;
    place saved; /* a PHI's next value, while the other PHIs change */
};

struct translation {
    const struct ssa_routine *routine;
    struct ssa_code code;
    const struct stretch_compiler *compiler;
    ssa_value *last_uses;
    struct note *notes;
    place *places, *free_planes;
    struct stretch_store *stores;
    struct bytecode *bytecode;
    uint32_t step_count, free_count;
    int store_count;
    bool failed;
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

static place take_plane(struct translation *t)
{
    if (t->free_count)
        return t->free_planes[--t->free_count];
    t->bytecode->scratch_bytes += PLANE_BYTES;
    return (place)(t->bytecode->scratch_bytes - PLANE_BYTES);
}

static place give_place(struct translation *t, ssa_value value)
{
    t->notes[value].owns_plane = true;
    return t->places[value] = take_plane(t);
}

static void release_dying(struct translation *t, ssa_value at)
{
    for (ssa_value value = t->notes[at].first_dying; value; value = t->notes[value].next_dying)
        if (t->notes[value].owns_plane)
            t->free_planes[t->free_count++] = t->places[value];
}

static void translate_leaf(struct translation *t, ssa_value value)
{
    const struct ssa_instruction *leaf = &t->code.instructions[value];
    if (leaf->op == SSA_INPUT) {
        t->places[value] = leaf->immediate * PLANE_BYTES + IN_INPUTS;
        return;
    }
    if (t->compiler && !t->notes[value].interpreted)
        return;
    t->places[value] = take_plane(t);
    add_step(t, leaf->op == SSA_UNIFORM ? SSA_UNIFORM : SSA_CONSTANT, t->places[value])->immediate =
        leaf->op == SSA_TRUTH && leaf->immediate ? SSA_ALL_BITS : leaf->immediate;
}

static void translate_read(struct translation *t, ssa_value value)
{
    const struct ssa_instruction *read = &t->code.instructions[value];
    place operands[SSA_MAX_OPERANDS] = {0}, results[SSA_READ_RESULTS] = {0};
    int count = ssa_operand_count(read), channels = 0;
    for (int k = 0; k < count; k++)
        operands[k] = t->places[read->operands[k]];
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
}

static void add_store(struct translation *t, place to, ssa_value value, ssa_value replaced)
{
    t->stores[t->store_count++] = (struct stretch_store){to, value, replaced};
}

/* What must be stored before the instruction `at`, which may be the routine's end. */
static void list_stores(struct translation *t, ssa_value at)
{
    const struct ssa_instruction *code = t->code.instructions;
    t->store_count = 0;
    if (at == t->code.count) {
        for (int slot = 0; slot < t->routine->output_count; slot++)
            if (t->routine->outputs[slot] != SSA_NONE)
                add_store(t, slot * PLANE_BYTES + IN_OUTPUTS, t->routine->outputs[slot], SSA_NONE);
    } else if (code[at].op == SSA_LOOP) {
        FOR_EACH_PHI(phi, t->code, at)
            add_store(t, give_place(t, phi), code[phi].operands[0], SSA_NONE);
    } else if (code[at].op == SSA_REPEAT) {
        /* All PHIs change at once, so one that takes another's value goes by way of a spare plane. */
        FOR_EACH_PHI(phi, t->code, (ssa_value)code[at].immediate)
            if (code[code[phi].operands[1]].op == SSA_PHI)
                add_store(t, t->notes[phi].saved = take_plane(t), code[phi].operands[1], SSA_NONE);
        FOR_EACH_PHI(phi, t->code, (ssa_value)code[at].immediate)
            if (code[code[phi].operands[1]].op != SSA_PHI)
                add_store(t, t->places[phi], code[phi].operands[1], phi);
    }
}

static void translate_repeat(struct translation *t, ssa_value value, ssa_value loop)
{
    const struct ssa_instruction *code = t->code.instructions;
    FOR_EACH_PHI(phi, t->code, loop)
        if (code[code[phi].operands[1]].op == SSA_PHI) {
            add_copy(t, t->places[phi], t->notes[phi].saved);
            t->free_planes[t->free_count++] = t->notes[phi].saved;
        }
    t->bytecode->steps[t->notes[code[loop].extent].step].immediate = t->step_count;
    struct step *step = add_step(t, SSA_REPEAT, 0);
    step->immediate = t->notes[loop].step;
    step->extent = value - loop;
}

static void translate_control(struct translation *t, ssa_value value)
{
    const struct ssa_instruction *instruction = &t->code.instructions[value];
    ssa_value opener = (ssa_value)instruction->immediate;
    t->notes[value].step = t->step_count;
    if (instruction->op == SSA_REPEAT) {
        translate_repeat(t, value, opener);
        return;
    }
    bool opens = instruction->op == SSA_LOOP || instruction->op == SSA_IF;
    struct step *step = add_step(t, instruction->op, opens ? give_place(t, value) : t->places[opener]);
    if (instruction->operands[0] != SSA_NONE)
        step->operands[0] = t->places[instruction->operands[0]];
    if (instruction->op == SSA_END_IF)
        t->bytecode->steps[t->notes[opener].step].immediate = t->notes[value].step;
}

static void translate(struct translation *t, ssa_value value)
{
    const struct ssa_instruction *instruction = &t->code.instructions[value];
    if (instruction->op == SSA_READ) {
        translate_read(t, value);
    } else if (ssa_is_arithmetic(instruction->op) || instruction->op == SSA_ELEMENT) {
        struct step *step = add_step(t, instruction->op, give_place(t, value));
        step->immediate = instruction->immediate;
        step->extent = instruction->extent;
        for (int k = 0; k < 3 && instruction->operands[k] != SSA_NONE; k++)
            step->operands[k] = t->places[instruction->operands[k]];
    } else if (ssa_is_control(instruction->op) && instruction->op != SSA_PHI) {
        translate_control(t, value);
    }
    release_dying(t, value);
}

static bool ends_stretch(enum ssa_op op)
{
    return !stretch_may_hold(op) && !ssa_is_leaf(op) && op != SSA_RESULT && op != SSA_PHI;
}

static void interpret_stretch(struct translation *t, ssa_value first, ssa_value end)
{
    for (ssa_value value = first; value < end; value++)
        translate(t, value);
    list_stores(t, end);
    for (int k = 0; k < t->store_count; k++)
        add_copy(t, t->stores[k].to, t->places[t->stores[k].value]);
}

/* The PHI that a loop's WHILE tests, if nothing is computed before that; else SSA_NONE. */
static ssa_value tested_phi(const struct translation *t, ssa_value loop)
{
    const struct ssa_instruction *code = t->code.instructions;
    ssa_value value = loop + 1;
    while (code[value].op == SSA_PHI || ssa_is_leaf(code[value].op))
        value++;
    ssa_value mask = code[value].operands[0];
    return code[value].op == SSA_WHILE && mask > loop && code[mask].op == SSA_PHI ? mask : SSA_NONE;
}

/* The mask to test before the instruction `at`. A PHI is tested by the stretches that set it. */
static ssa_value test_before(const struct translation *t, ssa_value at)
{
    const struct ssa_instruction *code = t->code.instructions;
    enum ssa_op op = at < t->code.count ? code[at].op : SSA_OP_COUNT;
    if (op == SSA_IF)
        return code[at].operands[0];
    if (op != SSA_LOOP && op != SSA_WHILE && op != SSA_REPEAT)
        return SSA_NONE;
    ssa_value phi = tested_phi(t, op == SSA_LOOP ? at : (ssa_value)code[at].immediate);
    if (op == SSA_WHILE)
        return phi == SSA_NONE ? code[at].operands[0] : SSA_NONE;
    return phi == SSA_NONE ? SSA_NONE : code[phi].operands[op == SSA_REPEAT];
}

/* No plane is released before the end, so the compiler may order loads and stores as it likes. */
static void compile_stretch(struct translation *t, ssa_value first, ssa_value end)
{
    const struct ssa_instruction *code = t->code.instructions;
    bool at_end = end == t->code.count, has_work = false;
    /* What only the stores and the test need has no plane of its own. */
    ssa_value needed_from = at_end || ssa_is_control(code[end].op) ? end + 1 : end;
    for (ssa_value value = first; value < end; value++)
        if (stretch_may_hold(code[value].op)) {
            t->places[value] = t->last_uses[value] >= needed_from ? give_place(t, value) : NO_PLACE;
            has_work = true;
        }
    list_stores(t, end);
    ssa_value test = test_before(t, end);
    if (has_work || test != SSA_NONE || t->store_count) {
        struct stretch stretch = {t->code, first, end, t->places, t->stores, t->store_count, test};
        int number = t->compiler->compile(t->compiler->context, &stretch);
        add_step(t, STEP_STRETCH, 0)->immediate = number;
        t->failed |= number < 0;
    }
    for (ssa_value value = first; value < end; value++)
        release_dying(t, value);
}

static void take_notes(struct translation *t)
{
    for (ssa_value value = 0; value < t->code.count; value++) {
        const struct ssa_instruction *instruction = &t->code.instructions[value];
        bool opens = instruction->op == SSA_LOOP || instruction->op == SSA_IF;
        struct note *end = &t->notes[opens ? (ssa_value)instruction->immediate : t->last_uses[value]];
        if (ssa_is_leaf(instruction->op))
            continue;
        t->notes[value].next_dying = end->first_dying;
        end->first_dying = value;
        if (instruction->op == SSA_RESULT)
            t->notes[instruction->operands[0]].results[instruction->immediate] = value;
        if (ends_stretch(instruction->op) && !ssa_is_control(instruction->op))
            for (int k = 0, count = ssa_operand_count(instruction); k < count; k++)
                t->notes[instruction->operands[k]].interpreted = true;
    }
}

static void translate_routine(struct translation *t)
{
    take_notes(t);
    for (ssa_value value = 0; value < t->code.count; value++)
        if (ssa_is_leaf(t->code.instructions[value].op))
            translate_leaf(t, value);
    for (ssa_value first = 0, end = 0; first <= t->code.count && !t->failed; first = ++end) {
        while (end < t->code.count && !ends_stretch(t->code.instructions[end].op))
            end++;
        (t->compiler ? compile_stretch : interpret_stretch)(t, first, end);
        if (end < t->code.count)
            translate(t, end);
    }
    add_step(t, STEP_END, 0);
    t->failed |= t->bytecode->scratch_bytes > INT32_MAX; /* which a place cannot hold */
}

struct bytecode *bytecode_create(const struct ssa_routine *routine, const struct stretch_compiler *compiler)
{
    struct translation t = {.routine = routine, .code = routine->code, .compiler = compiler};
    size_t values = t.code.count + 1, most_steps = routine->output_count + 2;
    for (ssa_value value = 0; value < t.code.count; value++) {
        enum ssa_op op = t.code.instructions[value].op;
        most_steps += op == SSA_READ ? 4 : op == SSA_PHI || ends_stretch(op) ? 3 : 1;
    }
    t.last_uses = ssa_last_uses(routine);
    t.notes = calloc(values, sizeof *t.notes);
    t.places = calloc(values, sizeof *t.places);
    t.stores = calloc(values + routine->output_count, sizeof *t.stores);
    t.free_planes = calloc(most_steps, sizeof *t.free_planes);
    t.bytecode = calloc(1, sizeof *t.bytecode + most_steps * sizeof(struct step));
    struct bytecode *bytecode = NULL;
    if (t.last_uses && t.notes && t.places && t.stores && t.free_planes && t.bytecode) {
        translate_routine(&t);
        t.bytecode->size_bytes = sizeof *t.bytecode + t.step_count * sizeof(struct step);
        bytecode = t.failed ? NULL : realloc(t.bytecode, t.bytecode->size_bytes);
    }
    if (!bytecode)
        free(t.bytecode);
    free(t.last_uses);
    free(t.notes);
    free(t.places);
    free(t.stores);
    free(t.free_planes);
    return bytecode;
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
