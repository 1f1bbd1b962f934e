/* The input is a job's stored request or result. */
#include "server/jobs/archive.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ENTRY_HEAD_BYTES = 9, TRAILER_BYTES = 16 };

/* Every byte before the trailer must be the body's or one entry's, and be read as it was stored. */
static void check_content(const struct archive *archive, const uint8_t *data, size_t size)
{
    assert(archive->body.size == 0 || archive->body.size == archive->body_size);
    assert(memcmp(archive->body.data, data, archive->body.size) == 0);
    const uint8_t *at = data + archive->body_size;
    for (size_t i = 0; i < archive->entry_count; i++) {
        const struct archive_entry *entry = &archive->entries[i];
        assert(*at == (uint8_t)entry->kind && strcmp((const char *)at + ENTRY_HEAD_BYTES, entry->name) == 0);
        at += ENTRY_HEAD_BYTES + strlen(entry->name) + 1;
        assert(memcmp(at, entry->content.data, entry->content.size + 1) == 0 && !at[entry->content.size]);
        at += entry->content.size + 1;
    }
    assert(at == data + size - TRAILER_BYTES);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[64];
    int file = memfd_create("archive", MFD_CLOEXEC);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    for (int with_body = 0; with_body < 2; with_body++) {
        struct archive archive;
        if (archive_open(&archive, path) && archive_load(&archive, with_body))
            check_content(&archive, data, size);
        else
            assert(errno == EBADMSG && !getenv("FUZZ_MUST_RENDER"));
        archive_close(&archive);
    }
    close(file);
    return 0;
}
