#include "renderer/base/arena.h"

#include <criterion/criterion.h>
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
