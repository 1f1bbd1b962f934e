/* Render state, as a scene writes it. */
#pragma once

#include "api/json/keys.h"
#include "api/shader/state.h"

/* Their keys fill a struct render_state and a struct stencil. */
extern const struct key_table state_table, stencil_table;

/* The parts of `state` that an object's keys gave it. */
struct state_override state_as_override(const struct node *object, const struct render_state *state);
/* Reads an object that has no other keys. */
bool state_read(const struct node *node, struct state_override *override);
/* For when state_override_apply has dropped the object's `blend_op`. */
void state_warn_of_blend_op(const struct node *object);
/* An object that state_table reads as this state; NULL if memory ran out. */
json_t *state_describe(const struct render_state *state);
