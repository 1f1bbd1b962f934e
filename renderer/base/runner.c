#include "renderer/base/runner.h"

static bool run_in_order(struct runner *self, size_t count, runner_task *task, void *context)
{
    for (size_t i = 0; i < count && !self->stopped(self); i++)
        task(context, i, 0);
    return !self->stopped(self);
}

static bool never_stopped(struct runner *self)
{
    (void)self;
    return false;
}

struct runner runner_serial(void)
{
    return (struct runner){.slots = 1, .run = run_in_order, .stopped = never_stopped};
}
