/* What the machine, or the container, gives this process. `root` is "" but in tests, where it is a folder
 * that stands in for /proc and /sys. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The CPUs in the affinity mask, capped by the cgroups' quotas rounded up. */
int machine_cores(const char *root);
/* Physical memory, capped by the cgroups' limits. */
int64_t machine_memory_bytes(const char *root);
/* How much more the process may map under ulimit -v and -d; INT64_MAX if neither is set. */
int64_t machine_address_bytes(const char *root);
/* Whether the kernel lets addresses be reserved beyond the memory that there is. */
bool machine_overcommits(const char *root);
