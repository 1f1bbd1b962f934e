/* Render state, spelt as in ShaderLab. */
#pragma once

#include "api/scene/shape.h"
#include "renderer/shader.h"

/* Their keys fill a struct render_state and a struct stencil. */
extern const struct shape state_shape, stencil_shape;

/* To be called once the object's keys are read: settles what depends on several of them. */
void state_settle(const struct node *object, struct render_state *state);
/* Changes what the object gives, and settles the result. */
bool state_override(const struct node *node, struct render_state *state);
/* An object that state_shape reads as this state; NULL if memory ran out. */
json_t *state_describe(const struct render_state *state);
