#include "api/shaderlab/data/state.h"

#include <math.h>

static const float LARGEST_OFFSET = 1e6f;

/* Unity's CullMode and CompareFunction. The other enums have our numbers. */
static const enum cull culls[] = {CULL_OFF, CULL_FRONT, CULL_BACK};
enum { COMPARE_DISABLED = 0, FIRST_COMPARE = 1, LAST_COMPARE = 8 };

struct resolver {
    const struct lab_state *state;
    lab_number_finder *find;
    void *context;
};

static float number_or(const struct resolver *resolver, int slot, float otherwise)
{
    const struct lab_value *value = &resolver->state->values[slot];
    float number = value->number;
    if (!value->is_set || (value->property && !resolver->find(resolver->context, value->property, &number)))
        return otherwise;
    return isfinite(number) ? number : otherwise;
}

static int choice_or(const struct resolver *resolver, int slot, int last, int otherwise)
{
    float number = number_or(resolver, slot, -1);
    return number >= 0 && number < (float)last + 1 ? (int)number : otherwise;
}

static enum compare compare_or(const struct resolver *resolver, int slot, enum compare otherwise)
{
    int choice = choice_or(resolver, slot, LAST_COMPARE, (int)otherwise + FIRST_COMPARE);
    return choice == COMPARE_DISABLED ? COMPARE_ALWAYS : (enum compare)(choice - FIRST_COMPARE);
}

static int byte_or(const struct resolver *resolver, int slot, int otherwise)
{
    return (int)fminf(fmaxf(number_or(resolver, slot, (float)otherwise), 0), 255);
}

static float offset(const struct resolver *resolver, int slot)
{
    return fminf(fmaxf(number_or(resolver, slot, 0), -LARGEST_OFFSET), LARGEST_OFFSET);
}

static struct blend blend(const struct resolver *resolver, int source, int operation)
{
    struct blend result = {choice_or(resolver, source, BLEND_ONE_MINUS_SRC_ALPHA, BLEND_ONE),
                           choice_or(resolver, source + 1, BLEND_ONE_MINUS_SRC_ALPHA, BLEND_ZERO), BLEND_ADD};
    /* An operation needs blending to be on. */
    if (number_or(resolver, source, LAB_BLEND_OFF) != LAB_BLEND_OFF)
        result.op = choice_or(resolver, operation, BLEND_MAX, BLEND_ADD);
    return result;
}

/* The renderer has one stencil state for both faces, so it gets that of the face that is drawn. */
static struct stencil stencil(const struct resolver *resolver, enum cull cull)
{
    int slots[4];
    for (int i = 0; i < 4; i++)
        slots[i] = resolver->state->values[LAB_STENCIL_BOTH + i].is_set ? LAB_STENCIL_BOTH + i
                   : cull == CULL_FRONT                                 ? LAB_STENCIL_BACK + i
                                                                        : LAB_STENCIL_FRONT + i;
    return (struct stencil){.reference = byte_or(resolver, LAB_STENCIL_REFERENCE, 0),
                            .read_mask = byte_or(resolver, LAB_STENCIL_READ_MASK, 255),
                            .write_mask = byte_or(resolver, LAB_STENCIL_WRITE_MASK, 255),
                            .compare = compare_or(resolver, slots[0], COMPARE_ALWAYS),
                            .pass = choice_or(resolver, slots[1], STENCIL_DECR_WRAP, STENCIL_KEEP),
                            .fail = choice_or(resolver, slots[2], STENCIL_DECR_WRAP, STENCIL_KEEP),
                            .depth_fail = choice_or(resolver, slots[3], STENCIL_DECR_WRAP, STENCIL_KEEP)};
}

struct render_state lab_state_resolve(const struct lab_state *state, lab_number_finder *find, void *context)
{
    const struct resolver *resolver = &(struct resolver){state, find, context};
    struct render_state result = render_state_default();
    result.cull = culls[choice_or(resolver, LAB_CULL, 2, 2)];
    result.depth_write = number_or(resolver, LAB_ZWRITE, 1) != 0;
    result.depth_test = compare_or(resolver, LAB_ZTEST, COMPARE_LESS_EQUAL);
    result.offset_factor = offset(resolver, LAB_OFFSET_FACTOR);
    result.offset_units = offset(resolver, LAB_OFFSET_UNITS);
    result.color = blend(resolver, LAB_SOURCE, LAB_BLEND_OP);
    result.alpha = blend(resolver, LAB_ALPHA_SOURCE, LAB_ALPHA_BLEND_OP);
    int mask = byte_or(resolver, LAB_COLOR_MASK, 15);
    result.color_mask = (mask & LAB_WRITE_R ? MASK_R : 0) | (mask & LAB_WRITE_G ? MASK_G : 0) |
                        (mask & LAB_WRITE_B ? MASK_B : 0) | (mask & LAB_WRITE_A ? MASK_A : 0);
    result.stencil = stencil(resolver, result.cull);
    result.alpha_to_mask = number_or(resolver, LAB_ALPHA_TO_MASK, 0) != 0;
    return result;
}

void lab_state_set(struct lab_state *state, enum lab_state_slot slot, float number)
{
    state->values[slot] = (struct lab_value){true, number, NULL};
}

void lab_state_set_blend(struct lab_state *state, enum blend_factor source, enum blend_factor destination)
{
    lab_state_set(state, LAB_SOURCE, source);
    lab_state_set(state, LAB_DESTINATION, destination);
    lab_state_set(state, LAB_ALPHA_SOURCE, source);
    lab_state_set(state, LAB_ALPHA_DESTINATION, destination);
}

void lab_state_inherit(struct lab_state *state, const struct lab_state *outer)
{
    for (int slot = 0; slot < LAB_STATE_SLOTS; slot++)
        if (!state->values[slot].is_set)
            state->values[slot] = outer->values[slot];
}
