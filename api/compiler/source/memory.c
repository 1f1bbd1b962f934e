#include "api/compiler/source/compilation.h"
#include "renderer/base/block.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdio.h>

enum { BLOCK_BYTES = 64 << 10, ALIGNMENT = 8 };

#ifdef __SANITIZE_ADDRESS__
enum { RED_ZONE = 16 };
#else
enum { RED_ZONE = 0 };
#endif

struct memory_block {
    struct memory_block *next;
    size_t size;
    char bytes[];
};

static void release_blocks(struct memory_block *block, const struct workspace *work)
{
    for (struct memory_block *next; block; block = next) {
        next = block->next;
        ASAN_UNPOISON_MEMORY_REGION(block->bytes, block->size);
        block_refund(block, sizeof *block + block->size, work);
    }
}

void compilation_release(struct compilation *compilation)
{
    release_blocks(compilation->lasting.first, compilation->request->work);
    release_blocks(compilation->scratch.first, compilation->request->work);
}

void compilation_charge(struct compilation *compilation, size_t bytes)
{
    struct arena *arena = compilation->request->work->arena;
    if (arena && !arena_charge(arena, bytes))
        fail_for_resources(compilation);
    compilation->charged_bytes += bytes;
}

void compilation_refund(struct compilation *compilation)
{
    if (compilation->request->work->arena)
        arena_refund(compilation->request->work->arena, compilation->charged_bytes);
    compilation->charged_bytes = 0;
}

/* Blocks past the current one are free. One that is too small is replaced, so that they do not pile up. */
static void next_block(struct compilation *compilation, struct memory_stack *memory, size_t size)
{
    struct memory_block **link = memory->current ? &memory->current->next : &memory->first;
    if (!*link || (*link)->size < size) {
        size = size > BLOCK_BYTES ? size : BLOCK_BYTES;
        struct memory_block *block = block_create(sizeof *block + size, compilation->request->work);
        if (!block)
            fail_for_resources(compilation);
        *block = (struct memory_block){*link ? (*link)->next : NULL, size};
        ASAN_POISON_MEMORY_REGION(block->bytes, size);
        if (*link) {
            (*link)->next = NULL;
            release_blocks(*link, compilation->request->work);
        }
        *link = block;
    }
    memory->current = *link;
    memory->used = 0;
}

static void *take(struct compilation *compilation, struct memory_stack *memory, size_t count,
                  size_t item_bytes)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_bytes, &size) || size > SIZE_MAX / 2)
        fail_for_resources(compilation);
    size_t padded = (size + RED_ZONE + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!memory->current || padded > memory->current->size - memory->used)
        next_block(compilation, memory, padded);
    char *start = memory->current->bytes + memory->used;
    memory->used += padded;
    ASAN_POISON_MEMORY_REGION(start, padded);
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    return start;
}

void *compilation_take(struct compilation *compilation, size_t count, size_t item_bytes)
{
    void *memory = take(compilation, &compilation->lasting, count, item_bytes);
    return memset(memory, 0, count * item_bytes);
}

void *compilation_scratch(struct compilation *compilation, size_t count, size_t item_bytes)
{
    return take(compilation, &compilation->scratch, count, item_bytes);
}

void *compilation_grow(struct compilation *compilation, void *items, int *capacity, size_t item_bytes)
{
    if (*capacity > INT32_MAX / 2)
        fail_for_resources(compilation);
    int larger = *capacity ? 2 * *capacity : 16;
    void *moved = take(compilation, &compilation->lasting, (size_t)larger, item_bytes);
    if (items)
        memcpy(moved, items, (size_t)*capacity * item_bytes);
    *capacity = larger;
    return moved;
}

const char *compilation_format(struct compilation *compilation, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    size_t size = strlen(text) + 1;
    return memcpy(compilation_take(compilation, size, 1), text, size);
}
