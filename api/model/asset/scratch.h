/* Short-lived heap memory that counts against the render's budget. Unlike the arena's, it goes back to the
 * system before rendering starts, and it can be released while loading goes on. */
#pragma once

#include "api/files/load.h"

struct scratch {
    struct load *load;
    struct scratch_block *newest;
};

/* Zeroed memory, or NULL after load_failed. */
void *scratch_take(struct scratch *scratch, size_t count, size_t item_bytes);
#define SCRATCH_NEW(scratch, type, count) ((type *)scratch_take((scratch), (count), sizeof(type)))
/* Frees all that was taken. The scratch can be used again. */
void scratch_release(struct scratch *scratch);

/* For long loops: true while the render runs, else false after load_failed. */
static inline bool load_continues(struct load *load)
{
    return !workspace_stopped(load->work) || load_failed(load);
}
