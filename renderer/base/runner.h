/* How a render borrows threads. The renderer and the codecs cut their work into tasks whose size never
 * depends on the thread count; whoever owns the threads implements this interface. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* `slot` is below the runner's `slots`, and no two tasks of one run hold the same slot at once, so it can
 * index scratch memory. A task does not start a run of its own. */
typedef void runner_task(void *context, size_t index, int slot);

struct runner {
    int slots;
    /* Runs tasks 0 to count - 1, started in order, and returns when none is running. Returns false if the
     * render was stopped, in which case some were skipped. A task may take as little as a microsecond. */
    bool (*run)(struct runner *self, size_t count, runner_task *task, void *context);
    /* Whether the render was stopped. Cheap and thread-safe; work that may take over 10 ms polls it. */
    bool (*stopped)(struct runner *self);
    /* Optional. Told, from any thread, what share of the render is done. */
    void (*progress)(struct runner *self, float share);
};

/* Runs every task on the calling thread and never stops. */
struct runner runner_serial(void);
