/* Variables' current values, and how branches merge them. A journal holds what each region overwrote, so a
 * branch costs what it changes, however many variables there are. */
#include "api/compiler/lower/lowering.h"

const uint8_t *scalars_of(struct lowering *lowering, const struct type *type)
{
    uint8_t *scalars = SCRATCH(lowering, uint8_t, type->size);
    spend(lowering, type->depth * (int64_t)type->size / 4 + innermost_type(type)->member_count);
    list_scalars(type, scalars);
    return scalars;
}

ssa_value zero_of(struct lowering *lowering, enum scalar scalar)
{
    return scalar == SCALAR_BOOL ? ssa_truth(lowering->builder, false) : ssa_word(lowering->builder, 0);
}

void fill_cells(struct lowering *lowering, struct cell *cells, const struct type *type,
                const ssa_value *values)
{
    const uint8_t *scalars = scalars_of(lowering, type);
    for (int i = 0; i < type->size; i++)
        cells[i] = (struct cell){values ? values[i] : zero_of(lowering, scalars[i]), lowering->region,
                                 .scalar = scalars[i]};
}

/* With no recursion, a variable needs only one set of cells. */
void declare_cells(struct lowering *lowering, const struct variable *variable, const ssa_value *values)
{
    struct cell **cells = &lowering->cells[variable->index];
    if (!*cells)
        *cells = NEW_ARRAY(lowering->compilation, struct cell, variable->type->size);
    fill_cells(lowering, *cells, variable->type, values);
}

ssa_value *read_cells(struct lowering *lowering, const struct cell *cells, int count)
{
    ssa_value *values = SCRATCH(lowering, ssa_value, count);
    for (int i = 0; i < count; i++)
        values[i] = cells[i].value;
    return values;
}

void write_cell(struct lowering *lowering, struct cell *cell, ssa_value value)
{
    if (cell->value == value)
        return;
    if (cell->region != lowering->region)
        LIST_ADD(lowering->compilation, &lowering->journal, (struct change){cell, cell->value, cell->region});
    cell->value = value;
    cell->region = lowering->region;
}

struct region begin_region(struct lowering *lowering)
{
    struct region region = {lowering->region, lowering->journal.count};
    lowering->region = ++lowering->region_count;
    return region;
}

void undo_region(struct lowering *lowering, struct region region)
{
    while (lowering->journal.count > region.first_change) {
        const struct change *change = &lowering->journal.items[--lowering->journal.count];
        change->cell->value = change->value;
        change->cell->region = change->region;
    }
    lowering->region = region.outer;
}

void begin_branch(struct lowering *lowering, struct branch *branch, ssa_value mask)
{
    *branch = (struct branch){begin_region(lowering), mask,
                              .first_value = ssa_builder_code(lowering->builder).count};
    ssa_if_begin(lowering->builder, mask);
    lowering->active = mask;
    lowering->branch_depth++;
}

/* A jump has often selected on the very mask that is now merged on. */
static ssa_value past_select(const struct lowering *lowering, ssa_value mask, ssa_value inside,
                             ssa_value otherwise)
{
    const struct ssa_instruction *code = ssa_builder_code(lowering->builder).instructions;
    const ssa_value *operands = code[inside].operands;
    if (code[inside].op != SSA_SELECT)
        return inside;
    if (operands[0] == mask && operands[2] == otherwise)
        return operands[1];
    bool is_opposite = code[mask].op == SSA_NOT && code[mask].operands[0] == operands[0];
    return is_opposite && operands[1] == otherwise ? operands[2] : inside;
}

static ssa_value merge(struct lowering *lowering, const struct branch *branch, const struct cell *cell,
                       ssa_value inside, bool is_alone)
{
    bool is_known_outside = inside < branch->first_value || ssa_is_constant(lowering->builder, inside, NULL);
    if (inside == cell->value || (is_known_outside && (is_alone || cell->is_saved)))
        return inside;
    ssa_value otherwise = cell->value == SSA_NONE ? zero_of(lowering, cell->scalar) : cell->value;
    return ssa_merge(lowering->builder, branch->mask, past_select(lowering, branch->mask, inside, otherwise),
                     otherwise);
}

void end_branch(struct lowering *lowering, struct branch *branch, const struct branch *earlier, bool is_alone)
{
    ssa_if_end(lowering->builder);
    lowering->branch_depth--;
    int count = lowering->journal.count - branch->region.first_change;
    struct change *changes = branch->results = SCRATCH(lowering, struct change, count);
    for (int i = 0; i < count; i++) {
        changes[i].cell = lowering->journal.items[branch->region.first_change + i].cell;
        changes[i].value = changes[i].cell->value;
    }
    undo_region(lowering, branch->region);
    if (earlier)
        commit_branch(lowering, earlier);

    bool has_left = never_holds(lowering, lowering->active);
    for (int i = 0; i < count; i++) {
        struct cell *cell = changes[i].cell;
        if (has_left && !cell->is_saved)
            continue;
        ssa_value merged = merge(lowering, branch, cell, changes[i].value, is_alone);
        if (cell->is_saved)
            write_cell(lowering, cell, merged);
        else
            changes[branch->result_count++] = (struct change){.cell = cell, .value = merged};
    }
    branch->still_active = has_left || lowering->active == branch->mask
                               ? lowering->active
                               : ssa_merge(lowering->builder, branch->mask, lowering->active,
                                           ssa_truth(lowering->builder, false));
}

void commit_branch(struct lowering *lowering, const struct branch *branch)
{
    for (int i = 0; i < branch->result_count; i++)
        write_cell(lowering, branch->results[i].cell, branch->results[i].value);
}
