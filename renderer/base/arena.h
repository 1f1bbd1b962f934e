/* A render's memory: reserved addresses, handed out by bumping a pointer and given back all at once.
 * An arena is reused between renders, so a warm render causes no page faults. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct arena;

/* Reserves addresses for `capacity_bytes`; memory is used only as it is taken. NULL on failure. */
struct arena *arena_create(size_t capacity_bytes);
/* For where addresses are limited too, as under ulimit -v: reserves them as they are needed, `block_bytes` or
 * more at a time. Only the first block outlasts a rewind past it. */
struct arena *arena_create_in_blocks(size_t capacity_bytes, size_t block_bytes);
void arena_destroy(struct arena *arena);

/* Returns room for `count` items, 64-byte aligned if it is 64 bytes or more (else 16), or NULL if the size
 * overflows or passes the limit. arena_take zeroes it; arena_take_raw does not. Both are thread-safe. */
void *arena_take(struct arena *arena, size_t count, size_t item_bytes);
void *arena_take_raw(struct arena *arena, size_t count, size_t item_bytes);
#define ARENA_NEW(arena, type, count) ((type *)arena_take((arena), (count), sizeof(type)))

/* A copy of `size` bytes with a NUL after it, or NULL. */
char *arena_copy(struct arena *arena, const void *bytes, size_t size);

/* The bytes in use, which serve as a mark: arena_rewind frees all that was taken since. */
size_t arena_used(const struct arena *arena);
void arena_rewind(struct arena *arena, size_t mark);

/* Called, possibly from several threads at once, before the render's memory grows to `total_bytes` (the
 * arena's part in steps of 1 MiB since the last reset). Returning false makes the take fail. */
typedef bool arena_guard(void *context, size_t total_bytes);
void arena_set_guard(struct arena *arena, arena_guard *guard, void *context);

/* Counts heap memory that the render is about to use in the total that the guard sees. Thread-safe. */
bool arena_charge(struct arena *arena, size_t bytes);
/* Takes back a charge whose memory is free again; the guard's next total is lower by it. */
void arena_refund(struct arena *arena, size_t bytes);

/* Whether a take or a charge has failed since the last reset. */
bool arena_exhausted(const struct arena *arena);
/* Whether that was the system's refusal, and not the guard's or the capacity's. */
bool arena_starved(const struct arena *arena);

/* The most bytes that the arena may be holding in memory. */
size_t arena_resident(const struct arena *arena);

/* Frees everything, and returns all but the first `keep_bytes` to the system. */
void arena_reset(struct arena *arena, size_t keep_bytes);
