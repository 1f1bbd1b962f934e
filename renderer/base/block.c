#include "renderer/base/block.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

void *block_create(size_t size_bytes, const struct workspace *work)
{
    if (work->arena && !arena_charge(work->arena, size_bytes))
        return NULL;
    bool huge = size_bytes >= HUGE_PAGE_BYTES;
    void *block;
    if (posix_memalign(&block, huge ? HUGE_PAGE_BYTES : 64, size_bytes ? size_bytes : 1) != 0) {
        if (work->arena)
            arena_refund(work->arena, size_bytes);
        return NULL;
    }
    /* Faulting in small pages takes longer than filling them. A refusal costs only speed. */
    if (huge)
        madvise(block, size_bytes & ~(size_t)(HUGE_PAGE_BYTES - 1), MADV_HUGEPAGE);
    return block;
}

void block_refund(void *block, size_t size_bytes, const struct workspace *work)
{
    if (block && work->arena)
        arena_refund(work->arena, size_bytes);
    free(block);
}
