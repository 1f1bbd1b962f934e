#pragma once

#include "renderer/base/arena.h"
#include "renderer/base/runner.h"
#include "renderer/simd/level.h"

/* What a render works with: its memory, its threads and its instruction set. */
struct workspace {
    struct arena *arena;
    struct runner *runner;
    enum simd_level simd;
};

static inline bool workspace_run(const struct workspace *work, size_t count, runner_task *task, void *context)
{
    return work->runner->run(work->runner, count, task, context);
}

static inline bool workspace_stopped(const struct workspace *work)
{
    return work->runner->stopped(work->runner);
}
