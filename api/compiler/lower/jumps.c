/* break, continue, return and discard. */
#include "api/compiler/lower/lowering.h"

static bool outlives(const struct write *write, const struct effects *effects)
{
    return write->variable->storage != STORAGE_LOCAL || write->variable->index < effects->first_inner;
}

void add_cells(struct cell_list *list, struct cell *cells, int count)
{
    for (struct cell *cell = cells; cell < cells + count; cell++) {
        if (cell->gathered != list->number)
            list->cells[list->count++] = cell;
        cell->gathered = list->number;
    }
}

struct cell_list list_cells(struct lowering *lowering, const struct effects *effects, int spare)
{
    int64_t room = spare;
    for (const struct write *write = effects->writes; write != effects->writes_end; write = write->earlier) {
        room += outlives(write, effects) ? write->count : 0;
        spend(lowering, 1);
    }
    struct cell_list list = {SCRATCH(lowering, struct cell *, room), 0, ++lowering->list_count};
    for (const struct write *write = effects->writes; write != effects->writes_end; write = write->earlier)
        if (outlives(write, effects) && lowering->cells[write->variable->index])
            add_cells(&list, lowering->cells[write->variable->index] + write->first, write->count);
    return list;
}

void open_target(struct lowering *lowering, struct target *target, struct cell_list needed)
{
    *target = (struct target){.needed = needed,
                              .saved = SCRATCH(lowering, struct cell, needed.count),
                              .arrived = {ssa_truth(lowering->builder, false), lowering->region,
                                          .scalar = SCALAR_BOOL, .is_saved = true},
                              .entry_active = lowering->active,
                              .outer_jumps = lowering->open_jumps};
    for (int i = 0; i < needed.count; i++)
        target->saved[i] =
            (struct cell){SSA_NONE, lowering->region, .scalar = needed.cells[i]->scalar, .is_saved = true};
}

void save_for_target(struct lowering *lowering, struct target *target, ssa_value mask)
{
    spend(lowering, target->needed.count);
    for (int i = 0; i < target->needed.count; i++) {
        struct cell *saved = &target->saved[i];
        ssa_value value = target->needed.cells[i]->value;
        write_cell(lowering, saved,
                   saved->value == SSA_NONE ? value
                                            : ssa_select(lowering->builder, mask, value, saved->value));
    }
}

void jump_to(struct lowering *lowering, struct target *target)
{
    save_for_target(lowering, target, lowering->active);
    write_cell(lowering, &target->arrived, either(lowering, target->arrived.value, lowering->active));
    lowering->active = ssa_truth(lowering->builder, false);
    target->jump_count++;
    lowering->open_jumps++;
}

void reach_target(struct lowering *lowering, struct target *target)
{
    if (!target->jump_count)
        return;
    if (!never_holds(lowering, lowering->active))
        save_for_target(lowering, target, lowering->active);
    for (int i = 0; i < target->needed.count; i++)
        if (target->saved[i].value != SSA_NONE)
            write_cell(lowering, target->needed.cells[i], target->saved[i].value);
    lowering->open_jumps -= target->jump_count;
    lowering->active = lowering->open_jumps == target->outer_jumps
                           ? target->entry_active
                           : either(lowering, lowering->active, target->arrived.value);
}

/* As on a GPU, the lanes run on, so that their neighbours' derivatives stay right. Only loops drop them. */
void discard_lanes(struct lowering *lowering, ssa_value mask)
{
    if (!lowering->is_fragment)
        fail_at(lowering->compilation, lowering->site,
                "only the fragment stage can discard, but the vertex stage runs this");
    write_cell(lowering, &lowering->kept,
               without(lowering, lowering->kept.value, both(lowering, lowering->active, mask)));
}
