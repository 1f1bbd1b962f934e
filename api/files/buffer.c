#include "api/files/buffer.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { MAPPED_FROM_BYTES = 256 << 10 };

static void *allocate(size_t size_bytes)
{
    if (size_bytes < MAPPED_FROM_BYTES)
        return malloc(size_bytes ? size_bytes : 1);
    void *buffer = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return NULL;
    madvise(buffer, size_bytes, MADV_HUGEPAGE); /* it is about to be filled, so fewer faults cost nothing */
    return buffer;
}

void *buffer_create(size_t size_bytes, const struct workspace *work)
{
    if (!arena_charge(work->arena, size_bytes))
        return NULL;
    void *buffer = allocate(size_bytes);
    if (!buffer)
        arena_refund(work->arena, size_bytes);
    return buffer;
}

void buffer_destroy(void *buffer, size_t size_bytes, const struct workspace *work)
{
    if (!buffer)
        return;
    if (size_bytes < MAPPED_FROM_BYTES)
        free(buffer);
    else
        munmap(buffer, size_bytes);
    arena_refund(work->arena, size_bytes);
}
