/* What the machine, or the container, gives this process. `root` is "" but in tests, where it is a folder
 * that stands in for /proc and /sys. */
#pragma once

#include <stdint.h>

/* The CPUs in the affinity mask, capped by the cgroups' quotas rounded up. */
int machine_cores(const char *root);
/* Physical memory, capped by the cgroups' limits. */
int64_t machine_memory_bytes(const char *root);
