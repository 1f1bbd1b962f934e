/* Members, swizzles and elements. An index is clamped; one that is not a constant reads a uniform or a table
 * of constants in place, and anything else through a chain of selects. */
#include "api/compiler/lower/lowering.h"

enum { LEAST_TABLE_CHOICES = 3 };

/* One index that is not a constant. */
struct stride {
    int length, words;
    const struct stride *outer;
};

/* Where a reference may lie, and in which lanes it does. */
struct choices {
    int *offsets;
    ssa_value *masks;
    int count;
};

static int word_at(const struct reference *reference, int word)
{
    return reference->words ? reference->words[word] : word;
}

static void pick(struct lowering *lowering, struct reference *reference, const uint8_t *words, int count)
{
    uint8_t *picked = SCRATCH(lowering, uint8_t, count);
    for (int i = 0; i < count; i++)
        picked[i] = (uint8_t)word_at(reference, words[i]);
    reference->words = picked;
}

static ssa_value clamp_index(struct lowering *lowering, const struct expression *expression, int last)
{
    struct ssa_builder *builder = lowering->builder;
    ssa_value index = *lower_expression(lowering, expression), zero = ssa_word(builder, 0),
              end = ssa_word(builder, (uint32_t)last);
    if (expression->type->scalar == SCALAR_UINT)
        index = ssa_select(builder, ssa_binary(builder, SSA_INT_LESS, index, zero), end, index);
    return ssa_binary(builder, SSA_INT_MIN, ssa_binary(builder, SSA_INT_MAX, index, zero), end);
}

static void apply_index(struct lowering *lowering, struct reference *reference,
                        const struct expression *expression)
{
    struct ssa_builder *builder = lowering->builder;
    int words = expression->type->size, length = reference->type->size / words;
    ssa_value index = clamp_index(lowering, expression->operands[1], length - 1);
    uint32_t known = 0;
    check_builder(lowering);
    if (ssa_is_constant(builder, index, &known) || length == 1) {
        if (reference->words)
            pick(lowering, reference, &(uint8_t){(uint8_t)known}, 1);
        else
            reference->offset += (int)known * words;
        return;
    }
    ssa_value offset = ssa_binary(builder, SSA_INT_MUL, index, ssa_word(builder, (uint32_t)words));
    if (reference->words) {
        /* The index picks among the swizzle's words, which may be any of those before its last. */
        int last = 0;
        for (int i = 0; i < length; i++) {
            ssa_value word = ssa_word(builder, reference->words[i]);
            offset = i ? ssa_select(builder,
                                    ssa_binary(builder, SSA_INT_EQUAL, index, ssa_word(builder, (uint32_t)i)),
                                    word, offset)
                       : word;
            last = reference->words[i] > last ? reference->words[i] : last;
        }
        length = last + 1;
        reference->words = NULL;
    }
    struct stride *stride = SCRATCH(lowering, struct stride, 1);
    *stride = (struct stride){length, words, reference->strides};
    reference->strides = stride;
    reference->last += (length - 1) * words;
    reference->index =
        reference->index == SSA_NONE ? offset : ssa_binary(builder, SSA_INT_ADD, reference->index, offset);
}

struct reference lower_reference(struct lowering *lowering, const struct expression *expression)
{
    struct reference reference = {.index = SSA_NONE};
    compilation_check_stack(lowering->compilation, lowering->site);
    spend(lowering, 1);
    if (expression->kind == EXPRESSION_VARIABLE) {
        reference.cells = lowering->cells[expression->variable->index];
        if (!reference.cells && expression->variable->storage == STORAGE_UNIFORM)
            reference.offset = lowering->bindings->first_words[expression->variable->index];
        else if (!reference.cells)
            fail_at(lowering->compilation, expression->token->site,
                    "'%s' is used before it has its initial value", expression->token->name->text);
    } else if (expression->kind == EXPRESSION_MEMBER) {
        reference = lower_reference(lowering, expression->operands[0]);
        reference.offset += expression->offset;
    } else if (expression->kind == EXPRESSION_SWIZZLE) {
        reference = lower_reference(lowering, expression->operands[0]);
        pick(lowering, &reference, expression->words, expression->type->size);
    } else if (expression->kind == EXPRESSION_INDEX) {
        reference = lower_reference(lowering, expression->operands[0]);
        apply_index(lowering, &reference, expression);
    } else {
        reference.values = lower_expression(lowering, expression);
    }
    reference.type = expression->type;
    return reference;
}

static ssa_value read_word(struct lowering *lowering, const struct reference *reference, int word)
{
    if (!reference->cells)
        return reference->values[reference->offset + word];
    const struct cell *cell = &reference->cells[reference->offset + word];
    lowering->read_watched |= cell->watchers != 0;
    return cell->value;
}

static int count_choices(const struct reference *reference)
{
    int count = 1;
    for (const struct stride *stride = reference->strides; stride; stride = stride->outer)
        count *= stride->length;
    return count;
}

static struct choices list_choices(struct lowering *lowering, const struct reference *reference)
{
    int count = count_choices(reference);
    struct choices choices = {SCRATCH(lowering, int, count), SCRATCH(lowering, ssa_value, count), count};
    spend(lowering, (int64_t)count * reference->type->size);
    for (int k = 0; k < count; k++) {
        int offset = 0, rest = k;
        for (const struct stride *stride = reference->strides; stride; stride = stride->outer) {
            offset += rest % stride->length * stride->words;
            rest /= stride->length;
        }
        choices.offsets[k] = offset;
        choices.masks[k] = ssa_binary(lowering->builder, SSA_INT_EQUAL, reference->index,
                                      ssa_word(lowering->builder, (uint32_t)offset));
    }
    return choices;
}

/* Where the words that it may reach lie in the uniform block, if they are all constants; else -1. */
static int find_table(struct lowering *lowering, const struct reference *reference)
{
    if (reference->type->has_objects || count_choices(reference) < LEAST_TABLE_CHOICES)
        return -1;
    int span = 0;
    for (int i = 0; i < reference->type->size; i++)
        span = word_at(reference, i) < span ? span : word_at(reference, i) + 1;
    int count = reference->last + span;
    uint32_t *words = SCRATCH(lowering, uint32_t, count);
    for (int i = 0; i < count; i++)
        if (!ssa_is_constant(lowering->builder, read_word(lowering, reference, i), &words[i]))
            return -1;
    return bind_table(lowering, words, count);
}

static void load_uniform(struct lowering *lowering, const struct reference *reference, int first,
                         ssa_value *value)
{
    const uint8_t *scalars = scalars_of(lowering, reference->type);
    for (int i = 0; i < reference->type->size; i++) {
        int word = first + word_at(reference, i);
        value[i] =
            from_uniform_word(lowering,
                              reference->index == SSA_NONE
                                  ? ssa_uniform(lowering->builder, word)
                                  : ssa_element(lowering->builder, word, reference->last, reference->index),
                              scalars[i]);
    }
}

const ssa_value *load(struct lowering *lowering, const struct reference *reference)
{
    int size = reference->type->size;
    ssa_value *value = SCRATCH(lowering, ssa_value, size);
    bool is_uniform = !reference->cells && !reference->values;
    int first = is_uniform                     ? reference->offset
                : reference->index == SSA_NONE ? -1
                                               : find_table(lowering, reference);
    if (is_uniform || first >= 0) {
        load_uniform(lowering, reference, first, value);
        return value;
    }
    for (int i = 0; i < size; i++)
        value[i] = read_word(lowering, reference, word_at(reference, i));
    if (reference->index == SSA_NONE)
        return value;
    struct choices choices = list_choices(lowering, reference);
    for (int k = 1; k < choices.count; k++)
        for (int i = 0; i < size; i++)
            value[i] = ssa_select(lowering->builder, choices.masks[k],
                                  read_word(lowering, reference, choices.offsets[k] + word_at(reference, i)),
                                  value[i]);
    return value;
}

void store(struct lowering *lowering, const struct reference *reference, const ssa_value *value)
{
    if (!reference->cells)
        fail_at(lowering->compilation, lowering->site,
                "this writes a uniform before it has its initial value");
    struct cell *cells = reference->cells + reference->offset;
    if (reference->index == SSA_NONE) {
        for (int i = 0; i < reference->type->size; i++)
            write_cell(lowering, &cells[word_at(reference, i)], value[i]);
        return;
    }
    struct choices choices = list_choices(lowering, reference);
    for (int k = 0; k < choices.count; k++) {
        for (int i = 0; i < reference->type->size; i++) {
            struct cell *cell = &cells[choices.offsets[k] + word_at(reference, i)];
            write_cell(lowering, cell,
                       ssa_select(lowering->builder, choices.masks[k], value[i], cell->value));
        }
    }
}
