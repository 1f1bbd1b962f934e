#include "api/archive/zip_memory.h"

#include <string.h>
#include <sys/param.h>

/* A directory entry's layout, from section 4.3.12 of PKWARE's APPNOTE. */
enum {
    PACKED_SIZE_AT = 20,
    SIZE_AT = 24,
    NAME_SIZE_AT = 28,
    FIELDS_SIZE_AT = 30,
    OFFSET_AT = 42,
    NAME_AT = 46
};
enum { FIELD_HEAD_BYTES = 4, FIELD_ZIP64 = 1, FIELD_UNKNOWN = 0xffff };

uint64_t zip_number(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}

const uint8_t *zip_field(const uint8_t *fields, size_t *size, unsigned tag)
{
    for (size_t left = *size; left >= FIELD_HEAD_BYTES; left -= FIELD_HEAD_BYTES + *size) {
        *size = MIN(zip_number(fields + 2, 2), left - FIELD_HEAD_BYTES);
        if (zip_number(fields, 2) == tag)
            return fields + FIELD_HEAD_BYTES;
        fields += FIELD_HEAD_BYTES + *size;
    }
    return NULL;
}

/* Where a long has 64 bits, minizip 1.1 never takes an entry's sizes or offset from its ZIP64 field. Many
 * writers put them there however small they are, so it is shown them in their plain places. */
static void narrow_entry(struct zip_memory *memory)
{
    static const size_t places[] = {SIZE_AT, PACKED_SIZE_AT, OFFSET_AT};
    size_t at = memory->position;
    memory->patch_count = 0;
    if (at < memory->directory_at || memory->size - at < NAME_AT)
        return;
    const uint8_t *entry = memory->data + at;
    size_t fields_at = MIN(at + NAME_AT + zip_number(entry + NAME_SIZE_AT, 2), memory->size);
    size_t left = MIN(zip_number(entry + FIELDS_SIZE_AT, 2), memory->size - fields_at);
    const uint8_t *wide = zip_field(memory->data + fields_at, &left, FIELD_ZIP64);
    if (!wide)
        return;
    memory->patches[memory->patch_count++] =
        (struct zip_patch){(size_t)(wide - memory->data) - FIELD_HEAD_BYTES, 2, FIELD_UNKNOWN};
    for (size_t i = 0; i < sizeof places / sizeof *places && left >= 8; i++) {
        if (zip_number(entry + places[i], 4) != UINT32_MAX)
            continue;
        memory->patches[memory->patch_count++] =
            (struct zip_patch){at + places[i], 4, (uint32_t)MIN(zip_number(wide, 8), UINT32_MAX)};
        wide += 8;
        left -= 8;
    }
}

static voidpf open_stream(voidpf memory, const void *name, int mode)
{
    (void)name, (void)mode;
    return memory;
}

static uLong read_stream(voidpf context, voidpf stream, void *bytes, uLong size)
{
    (void)stream;
    struct zip_memory *memory = context;
    size_t left = memory->size - memory->position, count = size < left ? size : left;
    memcpy(bytes, memory->data + memory->position, count);
    for (const struct zip_patch *patch = memory->patches; patch < memory->patches + memory->patch_count;
         patch++)
        for (size_t at = MAX(patch->at, memory->position);
             at < MIN(patch->at + patch->size, memory->position + count); at++)
            ((uint8_t *)bytes)[at - memory->position] = (uint8_t)(patch->number >> 8 * (at - patch->at));
    memory->position += count;
    return count;
}

static ZPOS64_T tell_stream(voidpf memory, voidpf stream)
{
    (void)stream;
    return ((struct zip_memory *)memory)->position;
}

static long seek_stream(voidpf context, voidpf stream, ZPOS64_T offset, int origin)
{
    (void)stream;
    struct zip_memory *memory = context;
    uint64_t position = offset + (origin == ZLIB_FILEFUNC_SEEK_CUR   ? memory->position
                                  : origin == ZLIB_FILEFUNC_SEEK_END ? memory->size
                                                                     : 0);
    if (position > memory->size)
        return -1;
    memory->position = position;
    if (origin == ZLIB_FILEFUNC_SEEK_SET) /* as it does to each entry */
        narrow_entry(memory);
    return 0;
}

static int succeed(voidpf memory, voidpf stream)
{
    (void)memory, (void)stream;
    return 0;
}

unzFile zip_memory_open(struct zip_memory *memory)
{
    memory->directory_at = SIZE_MAX;
    unzFile archive = unzOpen2_64("", &(zlib_filefunc64_def){.zopen64_file = open_stream,
                                                             .zread_file = read_stream,
                                                             .ztell64_file = tell_stream,
                                                             .zseek64_file = seek_stream,
                                                             .zclose_file = succeed,
                                                             .zerror_file = succeed,
                                                             .opaque = memory});
    if (archive)
        memory->directory_at = unzGetOffset64(archive);
    return archive;
}
