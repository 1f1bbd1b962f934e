#include "renderer/ssa/link.h"

#include "renderer/ssa/assemble.h"
#include "renderer/ssa/evaluate.h"

#include <stdlib.h>

/* One round may leave a PHI or an IF that only the next finds idle. */
static void clean(struct ssa_body *body)
{
    ssa_remove_dead_code(body);
    ssa_remove_dead_code(body);
}

/* Turns SSA_OUT_KEPT from a mask into a word, or drops it if it always holds. */
static void store_kept(struct ssa_body *fragment)
{
    ssa_value *kept = &fragment->outputs[SSA_OUT_KEPT];
    uint32_t holds;
    if (*fragment->status || *kept == SSA_NONE)
        return;
    struct ssa_builder *builder = fragment->owner;
    bool always = ssa_is_constant(builder, *kept, &holds) && holds;
    *kept = always ? SSA_NONE : ssa_select(builder, *kept, ssa_word(builder, SSA_ALL_BITS), 0);
    fragment->code = ssa_builder_code(builder);
    *fragment->status = ssa_builder_status(builder);
}

/* The part of a stage that writes the slots from `first` up to `end`. */
static struct ssa_body cut(const struct ssa_body *stage, int first, int end)
{
    struct ssa_body routine = *stage;
    routine.owner = NULL;
    routine.output_count = end;
    for (int slot = 0; slot < first; slot++)
        routine.outputs[slot] = SSA_NONE;
    ssa_remove_dead_code(&routine);
    return routine;
}

static void note_reads(struct ssa_parts *parts, const struct ssa_body *routine, enum ssa_stages stage)
{
    /* For each word, where the longest run of read words that begins there ends. */
    int word_count = parts->program->word_count, *ends = ssa_body_allocate(routine, word_count, sizeof *ends);
    if (!ends)
        return;
    for (ssa_value value = 0; value < routine->code.count; value++) {
        const struct ssa_instruction *instruction = &routine->code.instructions[value];
        int first = (int)instruction->immediate;
        if (instruction->op == SSA_READ)
            parts->texture_stages[first] |= stage;
        else if ((instruction->op == SSA_UNIFORM || instruction->op == SSA_ELEMENT) &&
                 ends[first] <= first + (int)instruction->extent)
            ends[first] = first + (int)instruction->extent + 1;
    }
    for (int word = 0, end = 0; word < word_count; word++) {
        end = ends[word] > end ? ends[word] : end;
        parts->word_stages[word] |= word < end ? stage : 0;
    }
    free(ends);
}

static void finish_routines(struct ssa_parts *parts)
{
    for (enum ssa_routine_kind kind = 0; kind < SSA_ROUTINES; kind++) {
        struct ssa_body *routine = &parts->routines[kind];
        note_reads(parts, routine, kind < SSA_COVERAGE ? SSA_VERTEX_STAGE : SSA_FRAGMENT_STAGE);
        ssa_lift_uniform(routine, parts->prologue, parts->program->word_count);
        ssa_hoist_invariant(routine);
        ssa_remove_dead_code(routine);
        if (kind == SSA_COLOR && parts->facts.target_count == 1)
            ssa_select_on_factor(routine);
        ssa_guard_selects(routine);
        ssa_rotate_loops(routine);
        ssa_remove_dead_code(routine);
    }
}

static void link_stages(struct ssa_parts *parts, struct ssa_body *vertex, struct ssa_body *fragment)
{
    const struct ssa_program *program = parts->program;
    const bool no_varyings[1] = {false}, *flat = program->flat ? program->flat : no_varyings;
    ssa_expand_derivatives(vertex, NULL);
    clean(vertex);
    ssa_forward_varyings(vertex, fragment, flat);
    clean(fragment);
    ssa_expand_derivatives(fragment, flat);
    store_kept(fragment);
    clean(fragment);

    struct ssa_module *facts = &parts->facts;
    facts->smooth_count = ssa_pack_varyings(vertex, fragment, flat);
    facts->varying_count = vertex->output_count - SSA_OUT_VARYING;
    facts->plain_position = program->plain_position;
    facts->discards = fragment->outputs[SSA_OUT_KEPT] != SSA_NONE;
    facts->writes_depth = fragment->outputs[SSA_OUT_DEPTH] != SSA_NONE;
    for (int slot = 0; slot < SSA_OUT_DEPTH; slot++)
        if (fragment->outputs[slot] != SSA_NONE)
            facts->target_count = slot / 4 + 1;

    parts->routines[SSA_POSITION] = cut(vertex, 0, SSA_OUT_VARYING);
    parts->routines[SSA_VARYINGS] =
        cut(vertex, program->plain_position ? SSA_OUT_VARYING : 0, vertex->output_count);
    parts->routines[SSA_COVERAGE] = cut(fragment, SSA_OUT_DEPTH, SSA_FRAGMENT_OUTPUTS);
    parts->routines[SSA_COLOR] = cut(fragment, 0, SSA_FRAGMENT_OUTPUTS);
    finish_routines(parts);
}

struct ssa_module *ssa_link(const struct ssa_program *program, int max_instructions,
                            enum ssa_build_status *status)
{
    struct ssa_body vertex = {.code = program->vertex,
                              .output_count = SSA_OUT_VARYING + program->varying_count,
                              .max_instructions = max_instructions,
                              .status = status};
    struct ssa_body fragment = vertex;
    fragment.code = program->fragment;
    fragment.output_count = SSA_FRAGMENT_OUTPUTS;
    memcpy(vertex.outputs, program->vertex_outputs, vertex.output_count * sizeof(ssa_value));
    memcpy(fragment.outputs, program->fragment_outputs, sizeof program->fragment_outputs);

    struct ssa_parts parts = {.program = program, .prologue = ssa_builder_create(max_instructions)};
    *status = parts.prologue ? SSA_BUILD_OK : SSA_BUILD_OUT_OF_MEMORY;
    parts.word_stages = ssa_body_allocate(&vertex, program->word_count, 1);
    parts.texture_stages = ssa_body_allocate(&vertex, program->texture_count, 1);
    if (!*status)
        link_stages(&parts, &vertex, &fragment);
    struct ssa_module *module = *status ? NULL : ssa_assemble(&parts);
    if (!*status && !module)
        *status = SSA_BUILD_OUT_OF_MEMORY;

    for (int kind = 0; kind < SSA_ROUTINES; kind++)
        ssa_builder_destroy(parts.routines[kind].owner);
    ssa_builder_destroy(vertex.owner);
    ssa_builder_destroy(fragment.owner);
    ssa_builder_destroy(parts.prologue);
    free(parts.word_stages);
    free(parts.texture_stages);
    return module;
}
