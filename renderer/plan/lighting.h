/* Which lights reach an object, and how: per pixel, per vertex or as harmonics. */
#pragma once

#include "renderer/plan/camera_plan.h"

enum lighting_rule {
    LIGHTING_FORWARD,    /* pixel_light_count per pixel, four per vertex, the rest as harmonics */
    LIGHTING_MAIN_ONLY,  /* the same, for a program that takes no added lights */
    LIGHTING_PER_PIXEL,  /* all of them */
    LIGHTING_PER_VERTEX, /* the brightest eight */
};

/* Each returns false or NULL if the arena is full. */

/* Prepares the plan's lights and environment. */
bool lighting_bind(struct camera_plan *plan);
/* Fills in the instance's lighting, unless the arena is full. */
void lighting_rank(struct camera_plan *plan, struct instance *instance, enum lighting_rule rule);
/* The environment's light, plus that of the instance's harmonic lights in a base pass; NULL if there is
 * neither. For a pass in source they are linear in any scene, as Unity's are. */
const struct harmonics *lighting_harmonics(const struct camera_plan *plan, const struct instance *instance,
                                           const struct pass *pass);
/* How many of the lights' ranges end within the box. */
int lighting_count_partial(const struct bound_light *const *lights, int count, struct box box);
/* A draw's light_spheres. */
const float *lighting_spheres(const struct bound_light *const *lights, int count, struct arena *arena);
