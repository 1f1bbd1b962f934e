#include "server/disk/disk.h"
#include "server/jobs/archive.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/rasterd-archive-XXXXXX";

static void make_folder(void)
{
    cr_assert(mkdtemp(folder));
}

static void remove_folder(void)
{
    disk_clear_folder(folder, NULL);
}

TestSuite(archive, .init = make_folder, .fini = remove_folder);

/* Format 1, spelt out: later releases must go on reading it. */
static const uint8_t format_one[] = "{}"
                                    "p\3\0\0\0\0\0\0\0a.png\0x\0y\0"
                                    "\2\0\0\0\0\0\0\0rasterd\1";
enum { FORMAT_ONE_SIZE = sizeof format_one - 1 };

static bool load(const uint8_t *data, size_t size, struct archive *archive)
{
    struct path path = path_join(folder, "given");
    int file = open(path.text, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    cr_assert_eq(write(file, data, size), (ssize_t)size);
    close(file);
    return archive_open(archive, path.text) && archive_load(archive, true);
}

Test(archive, writes_format_one)
{
    struct archive_entry part = {ENTRY_PART, "a.png", {(const uint8_t *)"x\0y", 3}};
    cr_assert(archive_write(folder, "made", (struct bytes){(const uint8_t *)"{}", 2}, &part, 1));
    uint8_t written[FORMAT_ONE_SIZE + 1];
    int file = open(path_join(folder, "made").text, O_RDONLY);
    cr_assert_eq(read(file, written, sizeof written), FORMAT_ONE_SIZE);
    close(file);
    cr_assert_arr_eq(written, format_one, FORMAT_ONE_SIZE);
}

Test(archive, reads_format_one)
{
    struct archive archive;
    cr_assert(load(format_one, FORMAT_ONE_SIZE, &archive));
    cr_assert(archive.body.size == 2 && archive.entry_count == 1 && archive.entries[0].content.size == 3);
    cr_assert_arr_eq(archive.body.data, "{}", 2);
    cr_assert_str_eq(archive.entries[0].name, "a.png");
    cr_assert_arr_eq(archive.entries[0].content.data, "x\0y", 4);
    archive_close(&archive);
}

Test(archive, refuses_every_truncation)
{
    for (size_t size = 0; size < FORMAT_ONE_SIZE; size++) {
        struct archive archive;
        cr_assert_not(load(format_one, size, &archive), "%zu bytes", size);
        archive_close(&archive);
    }
}

Test(archive, refuses_wrong_sizes_and_a_newer_format)
{
    static const size_t places[] = {3, 10, FORMAT_ONE_SIZE - 16, FORMAT_ONE_SIZE - 9, FORMAT_ONE_SIZE - 1};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        uint8_t changed[FORMAT_ONE_SIZE];
        memcpy(changed, format_one, sizeof changed);
        changed[places[i]]++;
        struct archive archive;
        cr_assert_not(load(changed, sizeof changed, &archive), "byte %zu", places[i]);
        archive_close(&archive);
    }
}

Test(job_rank, a_low_job_is_passed_only_for_a_while)
{
    struct job_record low = {.priority = PRIORITY_LOW, .created_ms = 0};
    cr_assert_lt(job_rank(&(struct job_record){.priority = PRIORITY_HIGH, .created_ms = 119000}),
                 job_rank(&low));
    cr_assert_gt(job_rank(&(struct job_record){.priority = PRIORITY_HIGH, .created_ms = 121000}),
                 job_rank(&low));
}
