/* The importer as a process. A call that waits gives up when the render is stopped or the import's time is
 * up. Its resident memory counts in the render's budget. A call that fails has recorded why. */
#pragma once

#include "api/files/load.h"

#include <sys/types.h>

struct child {
    const struct limits *limits;
    const struct workspace *work;
    struct problem *problem;
    const char *format_name;
    size_t reserved_bytes; /* what the caller has cleared with the budget for it already */
    pid_t pid;             /* 0 once it has been waited for */
    int channel;
    int memory_file;      /* its statm in /proc */
    size_t charged_bytes; /* beyond those reserved */
    double deadline_seconds, measured_seconds, asked_seconds;
};

/* Takes a child with its first five fields set, starts it and sends it a file. Whatever this returns, call
 * child_end afterwards. */
bool child_start(struct child *child, uint32_t format, const char *name, struct bytes content);
bool child_send(struct child *child, const void *bytes, size_t size);
bool child_receive(struct child *child, void *bytes, size_t size);
/* Records that the process has reached max_import_mib. Returns false. */
bool child_lacks_memory(struct child *child);
/* Kills the process and waits for it. */
void child_end(struct child *child);
