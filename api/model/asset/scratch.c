#include "api/model/asset/scratch.h"

#include <stdlib.h>

struct scratch_block {
    struct scratch_block *older;
    size_t size_bytes;
    max_align_t data[];
};

void *scratch_take(struct scratch *scratch, size_t count, size_t item_bytes)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_bytes, &size))
        size = SIZE_MAX / 2;
    if (!load_reserve(scratch->load, size))
        return NULL;
    struct scratch_block *block = calloc(1, sizeof *block + size);
    if (!block) {
        load_failed(scratch->load);
        return NULL;
    }
    block->older = scratch->newest;
    block->size_bytes = size;
    scratch->newest = block;
    return block->data;
}

void scratch_release(struct scratch *scratch)
{
    while (scratch->newest) {
        struct scratch_block *block = scratch->newest;
        scratch->newest = block->older;
        load_refund(scratch->load, block->size_bytes);
        free(block);
    }
}
