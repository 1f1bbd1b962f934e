#pragma once

#include <stdbool.h>
#include <stdint.h>

/* From here on the process can only compute, manage its own memory within the limit, talk on IMPORT_CHANNEL
 * and exit. Any other system call fails with EPERM. False if the system would not have it so. */
bool confine(uint64_t memory_bytes, uint64_t seconds);
