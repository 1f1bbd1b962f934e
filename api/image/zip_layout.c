/* The records of PKWARE's APPNOTE, section 4.3. ZIP libraries copy and sum each member on one thread, which
 * for a frame's arrays takes longer than drawing them in place does. */
#include "api/image/zip_layout.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

enum {
    LOCAL_HEADER = 0x04034b50,
    DIRECTORY_ENTRY = 0x02014b50,
    WIDE_END = 0x06064b50,
    WIDE_END_LOCATOR = 0x07064b50,
    END = 0x06054b50,
    WIDE_FIELD = 1,
    PADDING_FIELD = 0xd935, /* as Android's zipalign writes it */
    PLAIN_VERSION = 20,
    WIDE_VERSION = 45,
    DEFLATED = 8,
    EARLIEST_DATE = 1 << 5 | 1, /* so that equal requests give equal bytes */
};

/* With no `bytes` it only measures. */
struct writer {
    uint8_t *bytes;
    size_t at;
    bool wide; /* ZIP64: sizes and offsets are in an extra field */
};

static void put_bytes(struct writer *to, const void *bytes, size_t size)
{
    if (to->bytes)
        memcpy(to->bytes + to->at, bytes, size);
    to->at += size;
}

static void put(struct writer *to, size_t size, uint64_t number)
{
    put_bytes(to, &(uint64_t){htole64(number)}, size);
}

static void put_narrow(struct writer *to, size_t size, uint64_t number)
{
    put(to, size, to->wide ? UINT64_MAX : number);
}

static void put_version(struct writer *to)
{
    put(to, 2, to->wide ? WIDE_VERSION : PLAIN_VERSION);
}

/* What both of a member's headers have, up to the length of its name. */
static void put_description(struct writer *to, const struct zip_member *member)
{
    put_version(to);
    put(to, 2, 0); /* flags */
    put(to, 2, member->deflated ? DEFLATED : 0);
    put(to, 2, 0); /* the time */
    put(to, 2, EARLIEST_DATE);
    put(to, 4, member->crc);
    put_narrow(to, 4, member->packed_size);
    put_narrow(to, 4, member->size);
    put(to, 2, strlen(member->name));
}

static size_t wide_field_bytes(const struct writer *to, size_t count)
{
    return to->wide ? 4 + 8 * count : 0;
}

static void put_wide_field(struct writer *to, const uint64_t *numbers, size_t count)
{
    if (!to->wide)
        return;
    put(to, 2, WIDE_FIELD);
    put(to, 2, 8 * count);
    for (size_t i = 0; i < count; i++)
        put(to, 8, numbers[i]);
}

static void put_local_header(struct writer *to, const struct zip_member *member)
{
    static const uint8_t zeros[ZIP_MEMBER_ALIGNMENT];
    put(to, 4, LOCAL_HEADER);
    put_description(to, member);
    size_t fields = wide_field_bytes(to, 2) + 6, end = to->at + 2 + strlen(member->name) + fields;
    size_t padding = roundup(end, ZIP_MEMBER_ALIGNMENT) - end;
    put(to, 2, fields + padding);
    put_bytes(to, member->name, strlen(member->name));
    put_wide_field(to, (const uint64_t[]){member->size, member->packed_size}, 2);
    put(to, 2, PADDING_FIELD);
    put(to, 2, 2 + padding);
    put(to, 2, ZIP_MEMBER_ALIGNMENT);
    put_bytes(to, zeros, padding);
}

static void put_entry(struct writer *to, const struct zip_member *member, size_t header_at)
{
    put(to, 4, DIRECTORY_ENTRY);
    put_version(to);
    put_description(to, member);
    put(to, 2, wide_field_bytes(to, 3));
    put(to, 4, 0); /* the comment's length, and the disk */
    put(to, 6, 0); /* attributes */
    put_narrow(to, 4, header_at);
    put_bytes(to, member->name, strlen(member->name));
    put_wide_field(to, (const uint64_t[]){member->size, member->packed_size, header_at}, 3);
}

static void put_end(struct writer *to, size_t count, size_t directory_at)
{
    const size_t end_at = to->at;
    const uint64_t directory[] = {count, count, end_at - directory_at, directory_at};
    if (to->wide) {
        put(to, 4, WIDE_END);
        put(to, 8, 12 + sizeof directory);
        put_version(to);
        put_version(to);
        put(to, 8, 0); /* disks */
        for (size_t i = 0; i < 4; i++)
            put(to, 8, directory[i]);
        put(to, 4, WIDE_END_LOCATOR);
        put(to, 4, 0);
        put(to, 8, end_at);
        put(to, 4, 1);
    }
    put(to, 4, END);
    put(to, 4, 0); /* disks */
    for (size_t i = 0; i < 4; i++)
        put_narrow(to, i < 2 ? 2 : 4, directory[i]);
    put(to, 2, 0); /* the comment's length */
}

static size_t put_archive(struct writer to, const struct zip_member *members, size_t count)
{
    for (size_t i = 0; i < count; to.at += members[i++].packed_size)
        put_local_header(&to, &members[i]);
    size_t directory_at = to.at;
    struct writer headers = {.wide = to.wide};
    for (size_t i = 0; i < count; headers.at += members[i++].packed_size) {
        put_entry(&to, &members[i], headers.at);
        put_local_header(&headers, &members[i]);
    }
    put_end(&to, count, directory_at);
    return to.at;
}

/* Some readers take 32-bit sizes as signed. */
static bool is_wide(const struct zip_member *members, size_t count)
{
    bool wide = count >= UINT16_MAX || put_archive((struct writer){0}, members, count) > INT32_MAX;
    for (size_t i = 0; i < count; i++)
        wide |= members[i].size > INT32_MAX;
    return wide;
}

bool zip_lay_out(struct zip_member *members, size_t count, struct arena *arena, struct bytes *zip)
{
    struct writer headers = {.wide = is_wide(members, count)};
    size_t size = put_archive(headers, members, count);
    uint8_t *bytes = arena_take_raw(arena, size, 1);
    for (size_t i = 0; bytes && i < count; headers.at += members[i++].packed_size) {
        put_local_header(&headers, &members[i]);
        members[i].place = bytes + headers.at;
    }
    *zip = (struct bytes){bytes, size};
    return bytes != NULL;
}

void zip_write_headers(const struct zip_member *members, size_t count, struct bytes zip)
{
    put_archive((struct writer){(uint8_t *)zip.data, 0, is_wide(members, count)}, members, count);
}
