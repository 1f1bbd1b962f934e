/* What casts shadows. */
#pragma once

#include "renderer/plan/plan.h"

/* Sets the instances' caster_bounds and the plan's casters_animated, once. False if planning has halted. */
bool casters_measure(struct camera_plan *plan);
