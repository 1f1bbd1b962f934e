#include "renderer/base/arena.h"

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

struct arena {
    char *base;
    size_t capacity;
    size_t kept; /* resident from earlier jobs */
    arena_guard *guard;
    void *guard_context;
    atomic_size_t used, granted, charged;
    atomic_bool exhausted;
};

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) & ~(step - 1);
}

struct arena *arena_create(size_t capacity_bytes)
{
    struct arena *arena = calloc(1, sizeof *arena);
    if (!arena)
        return NULL;
    arena->capacity = round_up(capacity_bytes, GRANT_STEP);
    arena->base = mmap(NULL, arena->capacity, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (arena->base == MAP_FAILED) { /* NOLINT(performance-no-int-to-ptr) */
        free(arena);
        return NULL;
    }
    /* Pictures and shadow maps are written tile by tile, which in small pages misses the TLB on every row. A
     * small job stays in small pages, and a refusal costs only speed. */
    if (arena->capacity > SMALL_PAGE_BYTES)
        madvise(arena->base + SMALL_PAGE_BYTES, arena->capacity - SMALL_PAGE_BYTES, MADV_HUGEPAGE);
    return arena;
}

void arena_destroy(struct arena *arena)
{
    if (!arena)
        return;
    ASAN_UNPOISON_MEMORY_REGION(arena->base, arena_resident(arena));
    munmap(arena->base, arena->capacity);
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

void *arena_take_raw(struct arena *arena, size_t count, size_t item_bytes)
{
    size_t size, used = atomic_load(&arena->used);
    bool fits = !__builtin_mul_overflow(count, item_bytes, &size) && size <= arena->capacity;
    while (fits) {
        size_t start = round_up(used, size >= 64 ? 64 : 16), end = start + size + RED_ZONE;
        fits = grant(arena, end);
        if (fits && atomic_compare_exchange_weak(&arena->used, &used, end)) {
            ASAN_POISON_MEMORY_REGION(arena->base + start, end - start);
            ASAN_UNPOISON_MEMORY_REGION(arena->base + start, size);
            return arena->base + start;
        }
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
    ASAN_POISON_MEMORY_REGION(arena->base + mark, arena_used(arena) - mark);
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

size_t arena_resident(const struct arena *arena)
{
    size_t granted = atomic_load(&arena->granted);
    return granted > arena->kept ? granted : arena->kept;
}

void arena_reset(struct arena *arena, size_t keep_bytes)
{
    size_t resident = arena_resident(arena);
    arena_rewind(arena, 0);
    arena->kept = keep_bytes < resident ? round_up(keep_bytes, GRANT_STEP) : resident;
    if (resident > arena->kept) {
        ASAN_UNPOISON_MEMORY_REGION(arena->base + arena->kept, resident - arena->kept);
        madvise(arena->base + arena->kept, resident - arena->kept, MADV_DONTNEED);
    }
    atomic_store(&arena->granted, 0);
    atomic_store(&arena->charged, 0);
    atomic_store(&arena->exhausted, false);
}
