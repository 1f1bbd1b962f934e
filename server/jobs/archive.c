/* Archives are read, not mapped: on a network volume, touching the mapping of a file that another machine has
 * removed would kill the daemon. */
#include "server/jobs/archive.h"

#include "server/disk/disk.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "rasterd"

struct entry_head {
    uint8_t kind;
    uint64_t size;
} __attribute__((packed));

struct trailer {
    uint64_t body_size;
    char magic[sizeof MAGIC - 1];
    uint8_t format;
};

enum { PIECES_PER_ENTRY = 4 };

static struct bytes span(const void *data, size_t size)
{
    return (struct bytes){data, size};
}

struct archive_entry archive_text_entry(enum entry_kind kind, const char *name, const char *text)
{
    return (struct archive_entry){kind, name, span(text, text ? strlen(text) : 0)};
}

static size_t entry_size(const char *name, size_t content_size)
{
    return sizeof(struct entry_head) + strlen(name) + 1 + content_size + 1;
}

bool archive_write(const char *folder, const char *name, struct bytes body,
                   const struct archive_entry *entries, size_t entry_count)
{
    struct entry_head *heads = calloc(entry_count + 1, sizeof *heads);
    struct bytes *pieces = calloc(PIECES_PER_ENTRY * entry_count + 2, sizeof *pieces);
    struct trailer trailer = {htole64(body.size), MAGIC, JOB_STORE_FORMAT};
    struct job_id temporary;
    bool written = heads && pieces && job_id_generate(&temporary);
    if (written) {
        size_t count = 0;
        pieces[count++] = body;
        for (size_t i = 0; i < entry_count; i++) {
            heads[i] = (struct entry_head){entries[i].kind, htole64(entries[i].content.size)};
            pieces[count++] = span(&heads[i], sizeof heads[i]);
            pieces[count++] = span(entries[i].name, strlen(entries[i].name) + 1);
            pieces[count++] = entries[i].content;
            pieces[count++] = span("", 1);
        }
        pieces[count++] = span(&trailer, sizeof trailer);
        written = disk_write(path_join(folder, temporary.text).text, folder, name, pieces, count);
    }
    free(heads);
    free(pieces);
    return written;
}

size_t archive_size(struct bytes body, const struct archive_entry *entries, size_t entry_count)
{
    size_t size = body.size + sizeof(struct trailer);
    for (size_t i = 0; i < entry_count; i++)
        size += entry_size(entries[i].name, entries[i].content.size);
    return size;
}

static bool damaged(void)
{
    errno = EBADMSG;
    return false;
}

bool archive_open(struct archive *archive, const char *path)
{
    *archive = (struct archive){.file = open(path, O_RDONLY | O_CLOEXEC)};
    struct stat status;
    struct trailer trailer;
    if (archive->file < 0 || fstat(archive->file, &status) != 0)
        return false;
    if ((size_t)status.st_size < sizeof trailer)
        return damaged();
    archive->size = status.st_size - sizeof trailer;
    if (!disk_read(archive->file, archive->size, &trailer, sizeof trailer))
        return false;
    archive->body_size = le64toh(trailer.body_size);
    return (memcmp(trailer.magic, MAGIC, sizeof trailer.magic) == 0 && trailer.format <= JOB_STORE_FORMAT &&
            archive->body_size <= archive->size) ||
           damaged();
}

/* Takes one entry from the front of `rest`. */
static bool take_entry(struct bytes *rest, struct archive_entry *entry)
{
    struct entry_head head;
    if (rest->size < sizeof head)
        return false;
    memcpy(&head, rest->data, sizeof head);
    const uint8_t *name = rest->data + sizeof head, *end = rest->data + rest->size;
    const uint8_t *name_end = memchr(name, 0, end - name);
    uint64_t size = le64toh(head.size);
    if (!name_end || size >= (size_t)(end - name_end - 1) || name_end[size + 1] != 0)
        return false;
    *entry = (struct archive_entry){head.kind, (const char *)name, span(name_end + 1, size)};
    const uint8_t *next = name_end + size + 2;
    *rest = span(next, end - next);
    return true;
}

bool archive_load(struct archive *archive, bool with_body)
{
    size_t start = with_body ? 0 : archive->body_size;
    archive->memory = malloc(archive->size - start + 1);
    if (!archive->memory || !disk_read(archive->file, start, archive->memory, archive->size - start))
        return false;
    archive->body = span(archive->memory, archive->body_size - start);
    struct bytes all = span(archive->memory + archive->body.size, archive->size - archive->body_size);
    struct bytes rest = all;
    size_t count = 0;
    for (struct archive_entry entry; take_entry(&rest, &entry);)
        count++;
    if (rest.size)
        return damaged();
    archive->entries = calloc(count + 1, sizeof *archive->entries);
    while (archive->entries && take_entry(&all, &archive->entries[archive->entry_count]))
        archive->entry_count++;
    return archive->entries != NULL;
}

bool archive_read_last(const struct archive *archive, enum entry_kind kind, const char *name, void *content,
                       size_t size)
{
    size_t tail_size = entry_size(name, size);
    if (tail_size > archive->size - archive->body_size) {
        errno = ENODATA;
        return false;
    }
    uint8_t *tail = malloc(tail_size);
    bool found = tail && disk_read(archive->file, archive->size - tail_size, tail, tail_size);
    if (found) {
        struct bytes rest = span(tail, tail_size);
        struct archive_entry entry;
        found =
            take_entry(&rest, &entry) && !rest.size && entry.kind == kind && strcmp(entry.name, name) == 0;
        if (found)
            memcpy(content, entry.content.data, size);
        errno = ENODATA;
    }
    free(tail);
    return found;
}

bool archive_overwrite_last(const char *path, const struct archive_entry *entry)
{
    size_t size = entry->content.size;
    struct archive archive;
    void *old = archive_open(&archive, path) ? malloc(size) : NULL;
    int file = old && archive_read_last(&archive, entry->kind, entry->name, old, size)
                   ? open(path, O_WRONLY | O_CLOEXEC)
                   : -1;
    bool written =
        file >= 0 &&
        pwrite(file, entry->content.data, size, (off_t)(archive.size - size - 1)) == (ssize_t)size &&
        fsync(file) == 0;
    if (file >= 0)
        close(file);
    free(old);
    archive_close(&archive);
    return written;
}

void archive_close(struct archive *archive)
{
    if (archive->file >= 0)
        close(archive->file);
    free(archive->memory);
    free(archive->entries);
    *archive = (struct archive){.file = -1};
}
