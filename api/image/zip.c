/* minizip writes the archive around data that is deflated here, in strips that end on a full flush and so
 * can be made in parallel and joined. */
#include "api/image/zip.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <minizip/zip.h>
#include <string.h>

enum {
    STRIP_BYTES = 256 << 10,
    STRIP_ROOM = STRIP_BYTES + STRIP_BYTES / 8,
    FAST_LEAST_BYTES = 8 << 10, /* on less, ISA-L's output can depend on the address of its state */
    MEMBER_ROOM = 256,          /* a member's two headers, with their ZIP64 fields */
    END_ROOM = 128,
    ZLIB_MEMORY_LEVEL = 8,
};

struct zip_piece {
    struct bytes content, packed;
    uint32_t crc;
    struct zip_piece *next;
};

/* One thread's. */
struct strip_scratch {
    struct isal_zstream stream;
    uint8_t level_memory[ISAL_DEF_LVL1_LARGE], packed[STRIP_ROOM];
};

struct zip_packer {
    enum compression compression;
    const struct workspace *work;
    struct strip_scratch *scratch;
    struct zip_piece *pieces; /* of the current run */
};

struct zip_packer *zip_packer_create(enum compression compression, const struct workspace *work)
{
    struct zip_packer *packer = ARENA_NEW(work->arena, struct zip_packer, 1);
    struct strip_scratch *scratch = arena_take_raw(work->arena, (size_t)work->runner->slots, sizeof *scratch);
    if (!packer || !scratch)
        return NULL;
    *packer = (struct zip_packer){compression, work, scratch, NULL};
    return packer;
}

/* The two compressors return the size of their output, or 0 on failure. */

static size_t deflate_fast(struct bytes content, struct strip_scratch *scratch)
{
    struct isal_zstream *stream = &scratch->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = scratch->level_memory;
    stream->level_buf_size = sizeof scratch->level_memory;
    stream->flush = FULL_FLUSH;
    stream->next_in = (uint8_t *)content.data;
    stream->avail_in = (uint32_t)content.size;
    stream->next_out = scratch->packed;
    stream->avail_out = sizeof scratch->packed;
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}

static size_t deflate_small(struct bytes content, struct strip_scratch *scratch)
{
    z_stream stream = {.next_in = (uint8_t *)content.data,
                       .avail_in = (uInt)content.size,
                       .next_out = scratch->packed,
                       .avail_out = sizeof scratch->packed};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, ZLIB_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return 0;
    size_t size = deflate(&stream, Z_FULL_FLUSH) == Z_OK && stream.avail_out ? stream.total_out : 0;
    deflateEnd(&stream);
    return size;
}

static void deflate_piece(void *context, size_t index, int slot)
{
    const struct zip_packer *packer = context;
    struct zip_piece *piece = &packer->pieces[index];
    struct strip_scratch *scratch = &packer->scratch[slot];
    bool fast = packer->compression == COMPRESSION_FAST && piece->content.size >= FAST_LEAST_BYTES;
    size_t size = (fast ? deflate_fast : deflate_small)(piece->content, scratch);
    uint8_t *packed = size ? arena_take_raw(packer->work->arena, size, 1) : NULL;
    piece->crc = crc32_gzip_refl(0, piece->content.data, piece->content.size);
    if (packed)
        piece->packed = (struct bytes){memcpy(packed, scratch->packed, size), size};
}

static size_t strip_count(struct bytes content)
{
    return (content.size + STRIP_BYTES - 1) / STRIP_BYTES;
}

/* Links a piece for each strip, and gives the next that is free. */
static struct zip_piece *add_strips(struct zip_member *member, struct bytes content, struct zip_piece *piece)
{
    for (size_t at = 0; at < content.size; at += STRIP_BYTES, piece++) {
        size_t left = content.size - at;
        piece->content = (struct bytes){content.data + at, left < STRIP_BYTES ? left : STRIP_BYTES};
        *(member->last ? &member->last->next : &member->first) = piece;
        member->last = piece;
    }
    return piece;
}

bool zip_deflate(struct zip_packer *packer, const struct zip_addition *additions, size_t count)
{
    size_t strips = 0;
    for (size_t i = 0; i < count; i++)
        strips += strip_count(additions[i].content);
    struct zip_piece *next = packer->pieces = ARENA_NEW(packer->work->arena, struct zip_piece, strips);
    for (size_t i = 0; next && i < count; i++) {
        additions[i].member->deflated = true;
        next = add_strips(additions[i].member, additions[i].content, next);
    }
    bool packed = next && workspace_run(packer->work, strips, deflate_piece, packer);
    for (size_t i = 0; packed && i < strips; i++)
        packed = packer->pieces[i].packed.size > 0;
    return packed;
}

bool zip_store(struct zip_member *member, struct bytes content, struct arena *arena)
{
    struct zip_piece *piece = ARENA_NEW(arena, struct zip_piece, strip_count(content));
    if (!piece)
        return false;
    for (const struct zip_piece *end = add_strips(member, content, piece); piece < end; piece++) {
        piece->packed = piece->content;
        piece->crc = crc32_gzip_refl(0, piece->content.data, piece->content.size);
    }
    return true;
}

/* minizip's file. It seeks only from the start, to complete a member's header. */
struct zip_file {
    uint8_t *bytes;
    size_t position, size, capacity;
};

static voidpf open_file(voidpf file, const void *name, int mode)
{
    (void)name, (void)mode;
    return file;
}

static uLong write_file(voidpf context, voidpf stream, const void *bytes, uLong size)
{
    (void)stream;
    struct zip_file *file = context;
    if (file->position + size > file->capacity)
        return 0;
    memcpy(file->bytes + file->position, bytes, size);
    file->position += size;
    file->size = file->position > file->size ? file->position : file->size;
    return size;
}

static ZPOS64_T tell_file(voidpf file, voidpf stream)
{
    (void)stream;
    return ((struct zip_file *)file)->position;
}

static long seek_file(voidpf file, voidpf stream, ZPOS64_T offset, int origin)
{
    (void)stream;
    ((struct zip_file *)file)->position = offset;
    return origin == ZLIB_FILEFUNC_SEEK_SET ? 0 : -1;
}

static int succeed(voidpf file, voidpf stream)
{
    (void)file, (void)stream;
    return 0;
}

static bool write_member(zipFile archive, const struct zip_member *member, const struct workspace *work)
{
    static const uint8_t last_block[] = {3, 0}; /* an empty one */
    /* The earliest date, so that equal requests give equal bytes. */
    static const zip_fileinfo info = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    size_t size = 0;
    uLong crc = 0;
    for (const struct zip_piece *piece = member->first; piece; piece = piece->next) {
        crc = crc32_combine(crc, piece->crc, (z_off_t)piece->content.size);
        size += piece->content.size;
    }
    bool written = zipOpenNewFileInZip2_64(archive, member->name, &info, NULL, 0, NULL, 0, NULL,
                                           member->deflated ? Z_DEFLATED : 0, Z_DEFAULT_COMPRESSION, true,
                                           size > INT32_MAX) == ZIP_OK;
    for (const struct zip_piece *piece = member->first; written && piece; piece = piece->next)
        written = !workspace_stopped(work) &&
                  zipWriteInFileInZip(archive, piece->packed.data, (unsigned)piece->packed.size) == ZIP_OK;
    return written &&
           (!member->deflated || zipWriteInFileInZip(archive, last_block, sizeof last_block) == ZIP_OK) &&
           zipCloseFileInZipRaw64(archive, size, crc) == ZIP_OK;
}

bool zip_write(const struct zip_member *members, size_t count, const struct workspace *work,
               struct bytes *zip)
{
    struct zip_file file = {.capacity = END_ROOM + count * MEMBER_ROOM};
    for (size_t i = 0; i < count; i++)
        for (const struct zip_piece *piece = members[i].first; piece; piece = piece->next)
            file.capacity += piece->packed.size;
    file.bytes = arena_take_raw(work->arena, file.capacity, 1);
    zlib_filefunc64_def functions = {.zopen64_file = open_file,
                                     .zwrite_file = write_file,
                                     .ztell64_file = tell_file,
                                     .zseek64_file = seek_file,
                                     .zclose_file = succeed,
                                     .zerror_file = succeed,
                                     .opaque = &file};
    zipFile archive = file.bytes ? zipOpen2_64("", APPEND_STATUS_CREATE, NULL, &functions) : NULL;
    if (!archive)
        return false;
    bool written = true;
    for (size_t i = 0; written && i < count; i++)
        written = write_member(archive, &members[i], work);
    written &= zipClose(archive, NULL) == ZIP_OK;
    *zip = (struct bytes){file.bytes, file.size};
    return written;
}
