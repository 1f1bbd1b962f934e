#include "api/base/buffer.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { MAPPED_FROM_BYTES = 256 << 10 };

void *buffer_create(size_t size_bytes)
{
    if (size_bytes < MAPPED_FROM_BYTES)
        return malloc(size_bytes ? size_bytes : 1);
    void *buffer = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return NULL;
    madvise(buffer, size_bytes, MADV_HUGEPAGE); /* it is about to be filled, so fewer faults cost nothing */
    return buffer;
}

void buffer_destroy(void *buffer, size_t size_bytes)
{
    if (size_bytes < MAPPED_FROM_BYTES)
        free(buffer);
    else if (buffer)
        munmap(buffer, size_bytes);
}
