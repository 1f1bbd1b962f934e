/* A pass's render state as written, where any value may come from a property. */
#pragma once

#include "renderer/scene/shader.h"

struct lab_value {
    bool is_set;
    float number;         /* as in Unity's enums, which is what a property holds */
    const char *property; /* or NULL */
};

enum lab_state_slot {
    LAB_CULL,
    LAB_ZWRITE,
    LAB_ZTEST,
    LAB_OFFSET_FACTOR,
    LAB_OFFSET_UNITS,
    LAB_SOURCE,
    LAB_DESTINATION,
    LAB_ALPHA_SOURCE,
    LAB_ALPHA_DESTINATION,
    LAB_BLEND_OP,
    LAB_ALPHA_BLEND_OP,
    LAB_COLOR_MASK,
    LAB_ALPHA_TO_MASK,
    LAB_STENCIL_REFERENCE,
    LAB_STENCIL_READ_MASK,
    LAB_STENCIL_WRITE_MASK,
    /* Each is Comp, Pass, Fail and ZFail. */
    LAB_STENCIL_BOTH,
    LAB_STENCIL_FRONT = LAB_STENCIL_BOTH + 4,
    LAB_STENCIL_BACK = LAB_STENCIL_FRONT + 4,
    LAB_STATE_SLOTS = LAB_STENCIL_BACK + 4,
};

/* In the four factors, for Blend Off. */
enum { LAB_BLEND_OFF = -1 };
/* Unity's ColorWriteMask. */
enum { LAB_WRITE_A = 1, LAB_WRITE_B = 2, LAB_WRITE_G = 4, LAB_WRITE_R = 8 };

struct lab_state {
    struct lab_value values[LAB_STATE_SLOTS];
};

/* Gives a property's or a global's number, or false if there is none: that state then keeps its default. */
typedef bool lab_number_finder(void *context, const char *name, float *number);

struct render_state lab_state_resolve(const struct lab_state *state, lab_number_finder *find, void *context);

void lab_state_set(struct lab_state *state, enum lab_state_slot slot, float number);
/* Sets the same factors for colour and alpha. */
void lab_state_set_blend(struct lab_state *state, enum blend_factor source, enum blend_factor destination);
/* Fills in what is not set. */
void lab_state_inherit(struct lab_state *state, const struct lab_state *outer);
