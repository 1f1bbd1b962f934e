/* The importer as a process. A call that waits gives up when the job is stopped or the import's time is up.
 * A call that fails has recorded why. */
#pragma once

#include "api/files/load.h"

#include <sys/types.h>

struct child {
    struct load *load;
    const char *format_name;
    pid_t pid; /* 0 once it has been waited for */
    int channel;
    double deadline_seconds;
};

/* Whatever this returns, call child_end afterwards. */
bool child_start(struct child *child, struct load *load, const char *format_name);
bool child_send(struct child *child, const void *bytes, size_t size);
bool child_receive(struct child *child, void *bytes, size_t size);
/* Kills the process and waits for it. */
void child_end(struct child *child);
