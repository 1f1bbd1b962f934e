/* Workspaces for tests of meshes and textures. */
#pragma once

#include "renderer/base/linear.h"
#include "renderer/base/workspace.h"

#include <criterion/criterion.h>
#include <stdint.h>

/* The opposite of the usual order, which shows up any task that leans on an earlier one. */
static inline bool run_backwards(struct runner *self, size_t count, runner_task *task, void *context)
{
    (void)self;
    while (count--)
        task(context, count, 0);
    return true;
}

static inline struct workspace *test_workspace(bool backwards)
{
    static struct runner runner;
    static struct workspace work = {.runner = &runner};
    runner = runner_serial();
    if (backwards)
        runner.run = run_backwards;
    return &work;
}

/* From 0 to 1. */
static inline float random_share(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return (float)(*state >> 8) / (1 << 24);
}

static inline void assert_near(vec3 actual, vec3 expected, float tolerance)
{
    cr_assert(vec3_length(vec3_sub(actual, expected)) <= tolerance, "got (%g, %g, %g), expected (%g, %g, %g)",
              actual.x, actual.y, actual.z, expected.x, expected.y, expected.z);
}
