#pragma once

#include <pthread.h>
#include <stdbool.h>

enum { THREAD_STACK_MIB = 8 };

/* Starts a joinable thread, with a name for top and debuggers and a stack that does not depend on ulimit. */
static inline bool thread_start(pthread_t *thread, const char *name, void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)THREAD_STACK_MIB << 20);
    bool started = pthread_create(thread, &attributes, body, argument) == 0;
    pthread_attr_destroy(&attributes);
    if (started)
        pthread_setname_np(*thread, name);
    return started;
}
