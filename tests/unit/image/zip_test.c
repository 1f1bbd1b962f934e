#include "api/archive/unzip.h"
#include "api/image/zip_layout.h"

#include <criterion/criterion.h>

struct listing {
    struct zipped_file files[2];
    int count;
};

static bool note_entry(void *context, const struct zip_entry *entry)
{
    struct listing *listing = context;
    cr_assert_str_eq(entry->name, listing->count ? "last" : "first");
    listing->files[listing->count++] = entry->member;
    return true;
}

static bool never(struct runner *runner)
{
    (void)runner;
    return false;
}

/* minizip reads it. Only the pages with headers are touched. */
Test(zip, a_member_is_found_after_one_of_any_size)
{
    static const size_t sizes[] = {0, 77, (size_t)INT32_MAX + 1};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        struct arena *arena = arena_create(sizes[i] + (1 << 20));
        struct zip_member members[] = {{.name = "first", .size = sizes[i], .packed_size = sizes[i], .crc = 7},
                                       {.name = "last", .size = 9, .packed_size = 9, .crc = 0xcbf43926}};
        struct bytes bytes;
        cr_assert(zip_lay_out(members, 2, arena, &bytes));
        cr_assert_eq((uintptr_t)members[1].place % ZIP_MEMBER_ALIGNMENT, 0);
        for (int k = 0; k < 9; k++)
            members[1].place[k] = (uint8_t)('1' + k); /* CRC-32's published check */
        zip_write_headers(members, 2, bytes);

        struct problem problem = {0};
        struct listing listing = {0};
        struct zip *zip = zip_create(bytes.data, bytes.size, &problem);
        cr_assert(zip && zip_visit(zip, note_entry, &listing, &problem), "%s", problem.detail);
        cr_assert(listing.count == 2 && listing.files[0].size == sizes[i] && listing.files[0].crc == 7);
        char text[10] = "";
        struct workspace work = {.arena = arena, .runner = &(struct runner){.stopped = never}};
        cr_assert(zip_unpack(zip, &listing.files[1], (uint8_t *)text, &work, &problem), "%s", problem.detail);
        cr_assert_str_eq(text, "123456789");
        zip_destroy(zip);
        arena_destroy(arena);
    }
}
