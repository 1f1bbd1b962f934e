#include "renderer/base/arena.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

enum { MIB = 1 << 20 };

Test(arena, memory_is_aligned_and_zeroed_when_reused)
{
    struct arena *arena = arena_create(MIB);
    cr_assert(arena_take(arena, 3, 1));
    size_t mark = arena_used(arena);
    char *first = arena_take_raw(arena, 100, 1);
    cr_assert_eq((uintptr_t)first % 64, 0);
    memset(first, 7, 100);
    arena_rewind(arena, mark);
    char *again = arena_take(arena, 100, 1);
    cr_assert_eq(again, first);
    cr_assert_arr_eq(again, (char[100]){0}, 100);
    arena_destroy(arena);
}

Test(arena, too_much_fails_until_the_next_reset)
{
    struct arena *arena = arena_create(MIB);
    cr_assert_null(arena_take(arena, SIZE_MAX / 2 + 2, 2));
    cr_assert(arena_exhausted(arena));
    arena_reset(arena, 0);
    cr_assert_not(arena_exhausted(arena));
    cr_assert(arena_take(arena, MIB / 2, 1));
    cr_assert_null(arena_take(arena, MIB / 2 + 1, 1));
    arena_destroy(arena);
}

static bool within_three_mib(void *largest, size_t total_bytes)
{
    *(size_t *)largest = total_bytes;
    return total_bytes <= 3 * MIB;
}

Test(arena, the_guard_sees_takes_and_charges_together)
{
    struct arena *arena = arena_create(64 * MIB);
    size_t asked = 0;
    arena_set_guard(arena, within_three_mib, &asked);
    cr_assert(arena_take(arena, MIB + 1, 1));
    cr_assert_eq(asked, 2 * MIB);
    cr_assert(arena_charge(arena, MIB));
    cr_assert_not(arena_charge(arena, 1));
    cr_assert_null(arena_take(arena, MIB, 1));
    arena_refund(arena, MIB);
    cr_assert(arena_take(arena, MIB, 1));
    arena_reset(arena, MIB);
    cr_assert_eq(arena_resident(arena), MIB);
    arena_destroy(arena);
}

enum { TAKERS = 4, TAKES = 200 };

struct taker {
    struct arena *arena;
    uint8_t mark, *pieces[TAKES];
};

static size_t piece_bytes(int index)
{
    return index % 50 == 7 ? 3 * MIB / 2 : 1 + (size_t)index * 7919 % 40000;
}

static void *take_and_mark(void *context)
{
    struct taker *taker = context;
    for (int i = 0; i < TAKES; i++)
        taker->pieces[i] =
            memset(arena_take_raw(taker->arena, piece_bytes(i), 1), taker->mark, piece_bytes(i));
    return NULL;
}

Test(arena, threads_get_separate_memory_across_blocks)
{
    struct arena *arena = arena_create_in_blocks(256 * MIB, MIB);
    struct taker takers[TAKERS];
    pthread_t threads[TAKERS];
    for (int t = 0; t < TAKERS; t++) {
        takers[t] = (struct taker){.arena = arena, .mark = (uint8_t)(t + 1)};
        cr_assert_eq(pthread_create(&threads[t], NULL, take_and_mark, &takers[t]), 0);
    }
    for (int t = 0; t < TAKERS; t++)
        pthread_join(threads[t], NULL);
    for (int t = 0; t < TAKERS; t++) {
        for (int i = 0; i < TAKES; i++) {
            const uint8_t *piece = takers[t].pieces[i];
            cr_assert(piece[0] == t + 1 && memcmp(piece, piece + 1, piece_bytes(i) - 1) == 0);
        }
    }
    arena_destroy(arena);
}

Test(arena, a_rewind_frees_later_blocks_and_keeps_earlier_ones)
{
    struct arena *arena = arena_create_in_blocks(16 * MIB, MIB);
    char *kept = memset(arena_take_raw(arena, 3 * MIB, 1), 7, 3 * MIB);
    size_t mark = arena_used(arena);
    for (size_t mib = 1; mib <= 10; mib++) {
        cr_assert(arena_take(arena, mib * MIB, 1));
        arena_rewind(arena, mark);
    }
    cr_assert_eq(kept[3 * MIB - 1], 7);
    cr_assert_null(arena_take(arena, 13 * MIB, 1));
    cr_assert_not(arena_starved(arena));
    arena_reset(arena, 8 * MIB);
    cr_assert_eq(arena_resident(arena), MIB);
    arena_destroy(arena);
}
