/* The clock behind a reply's timings. */
#pragma once

#include <time.h>

static inline double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* The time since *mark_ms, which moves to now. */
static inline double lap_ms(double *mark_ms)
{
    double before_ms = *mark_ms;
    *mark_ms = now_ms();
    return *mark_ms - before_ms;
}
