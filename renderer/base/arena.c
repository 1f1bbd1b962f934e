/* An arena is a stack of mapped blocks that lie end to end in one range of offsets, of which `used` is the
 * next free one. Most have a single block. */
#include "renderer/base/arena.h"

#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { GRANT_STEP = 1 << 20, SMALL_PAGE_BYTES = 1 << 20 };

#ifdef __SANITIZE_ADDRESS__
enum { RED_ZONE = 16 };
#else
enum { RED_ZONE = 0 };
#endif

struct block {
    struct block *below;
    char *base;
    size_t start, end; /* offsets */
};

struct arena {
    struct block first;
    _Atomic(struct block *) top;
    pthread_mutex_t growing;
    size_t capacity;
    size_t kept; /* resident from earlier renders */
    arena_guard *guard;
    void *guard_context;
    atomic_size_t used, granted, charged;
    atomic_bool exhausted, starved;
};

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) & ~(step - 1);
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool map_block(struct block *block)
{
    size_t size = block->end - block->start, small = block->start ? 0 : SMALL_PAGE_BYTES;
    block->base =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block->base == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return false;
    /* Pictures and shadow maps are written tile by tile, which in small pages misses the TLB on every row. A
     * small render stays in small pages, and a refusal costs only speed. */
    if (size > small)
        madvise(block->base + small, size - small, MADV_HUGEPAGE);
    return true;
}

struct arena *arena_create_in_blocks(size_t capacity_bytes, size_t block_bytes)
{
    struct arena *arena = malloc(sizeof *arena);
    if (!arena)
        return NULL;
    *arena = (struct arena){.first.end = round_up(smaller(block_bytes, capacity_bytes), GRANT_STEP),
                            .top = &arena->first,
                            .growing = PTHREAD_MUTEX_INITIALIZER,
                            .capacity = round_up(capacity_bytes, GRANT_STEP)};
    if (map_block(&arena->first))
        return arena;
    free(arena);
    return NULL;
}

struct arena *arena_create(size_t capacity_bytes)
{
    return arena_create_in_blocks(capacity_bytes, capacity_bytes);
}

void arena_destroy(struct arena *arena)
{
    if (!arena)
        return;
    arena_rewind(arena, 0);
    ASAN_UNPOISON_MEMORY_REGION(arena->first.base, smaller(arena_resident(arena), arena->first.end));
    munmap(arena->first.base, arena->first.end);
    pthread_mutex_destroy(&arena->growing);
    free(arena);
}

static bool allowed(const struct arena *arena, size_t own_bytes)
{
    return !arena->guard || arena->guard(arena->guard_context, own_bytes + atomic_load(&arena->charged));
}

static bool grant(struct arena *arena, size_t end)
{
    size_t granted = atomic_load(&arena->granted), wanted = round_up(end, GRANT_STEP);
    if (end <= granted)
        return true;
    if (end > arena->capacity || !allowed(arena, wanted))
        return false;
    while (granted < wanted && !atomic_compare_exchange_weak(&arena->granted, &granted, wanted))
        ;
    return true;
}

static void *hand_out(const struct block *block, size_t start, size_t size)
{
    char *memory = block->base + (start - block->start);
    ASAN_POISON_MEMORY_REGION(memory, size + RED_ZONE);
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
#ifdef RASTERD_CHECKS
    /* Fresh pages are zeros, which would hide a read of what was never written. */
    memset(memory, 0xcd, smaller(size, GRANT_STEP));
#endif
    return memory;
}

/* Takes the start of a new block before other threads can see it. Called with the lock. */
static void *take_from_new_block(struct arena *arena, struct block *top, size_t size)
{
    size_t taken_end = top->end + size + RED_ZONE;
    size_t end =
        smaller(round_up(larger(taken_end, top->end + arena->first.end), GRANT_STEP), arena->capacity);
    if (!grant(arena, taken_end))
        return NULL;
    struct block mapped = {top, NULL, top->end, end}, *block = malloc(sizeof *block);
    if (!block || !map_block(&mapped)) {
        free(block);
        atomic_store(&arena->starved, true);
        return NULL;
    }
    *block = mapped;
    atomic_store(&arena->used, taken_end);
    atomic_store(&arena->top, block);
    return hand_out(block, block->start, size);
}

void *arena_take_raw(struct arena *arena, size_t count, size_t item_bytes)
{
    size_t size;
    bool fits = !__builtin_mul_overflow(count, item_bytes, &size) && size <= arena->capacity;
    while (fits) {
        struct block *top = atomic_load(&arena->top); /* read first, so that `used` is not below its start */
        size_t used = atomic_load(&arena->used);
        size_t start = round_up(used, size >= 64 ? 64 : 16), end = start + size + RED_ZONE;
        if (end <= top->end) {
            fits = grant(arena, end);
            if (fits && atomic_compare_exchange_weak(&arena->used, &used, end))
                return hand_out(top, start, size);
            continue;
        }
        pthread_mutex_lock(&arena->growing);
        fits = atomic_load(&arena->top) != top; /* another thread's new block may have room */
        void *memory = fits ? NULL : take_from_new_block(arena, top, size);
        pthread_mutex_unlock(&arena->growing);
        if (memory)
            return memory;
    }
    atomic_store(&arena->exhausted, true);
    return NULL;
}

void *arena_take(struct arena *arena, size_t count, size_t item_bytes)
{
    void *memory = arena_take_raw(arena, count, item_bytes);
    return memory ? memset(memory, 0, count * item_bytes) : NULL;
}

char *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    char *copy = arena_take_raw(arena, size + 1, 1);
    if (!copy)
        return NULL;
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

size_t arena_used(const struct arena *arena)
{
    return atomic_load(&arena->used);
}

void arena_rewind(struct arena *arena, size_t mark)
{
    struct block *top = atomic_load(&arena->top);
    while (top != &arena->first && top->start >= mark) {
        struct block *below = top->below;
        ASAN_UNPOISON_MEMORY_REGION(top->base, top->end - top->start);
        munmap(top->base, top->end - top->start);
        free(top);
        top = below;
    }
    ASAN_POISON_MEMORY_REGION(top->base + (mark - top->start), smaller(arena_used(arena), top->end) - mark);
    atomic_store(&arena->top, top);
    atomic_store(&arena->used, mark);
}

void arena_set_guard(struct arena *arena, arena_guard *guard, void *context)
{
    arena->guard = guard;
    arena->guard_context = context;
}

bool arena_charge(struct arena *arena, size_t bytes)
{
    if (bytes <= arena->capacity) {
        atomic_fetch_add(&arena->charged, bytes);
        if (allowed(arena, atomic_load(&arena->granted)))
            return true;
        arena_refund(arena, bytes);
    }
    atomic_store(&arena->exhausted, true);
    return false;
}

void arena_refund(struct arena *arena, size_t bytes)
{
    atomic_fetch_sub(&arena->charged, bytes);
}

bool arena_exhausted(const struct arena *arena)
{
    return atomic_load(&arena->exhausted);
}

bool arena_starved(const struct arena *arena)
{
    return atomic_load(&arena->starved);
}

size_t arena_resident(const struct arena *arena)
{
    return larger(atomic_load(&arena->granted), arena->kept);
}

void arena_reset(struct arena *arena, size_t keep_bytes)
{
    size_t resident = smaller(arena_resident(arena), arena->first.end);
    arena_rewind(arena, 0);
    arena->kept = keep_bytes < resident ? round_up(keep_bytes, GRANT_STEP) : resident;
    if (resident > arena->kept) {
        ASAN_UNPOISON_MEMORY_REGION(arena->first.base + arena->kept, resident - arena->kept);
        madvise(arena->first.base + arena->kept, resident - arena->kept, MADV_DONTNEED);
    }
    atomic_store(&arena->granted, 0);
    atomic_store(&arena->charged, 0);
    atomic_store(&arena->exhausted, false);
    atomic_store(&arena->starved, false);
}
