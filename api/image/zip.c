/* Content is summed and deflated in strips. Those end on a full flush, and so can be made in parallel and
 * joined. */
#include "api/image/zip.h"

#include <isa-l/crc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

enum { STRIP_BYTES = 256 << 10, STRIP_ROOM = STRIP_BYTES + STRIP_BYTES / 8, ZLIB_MEMORY_LEVEL = 8 };

static const uint8_t last_block[] = {3, 0}; /* an empty one */

struct zip_piece {
    struct zip_member *member;
    struct bytes content, packed;
    uint32_t crc;
    struct zip_piece *next;
};

struct packing {
    struct zip_piece *pieces;
    struct arena *arena;
};

/* Empty on failure. */
static struct bytes deflate_strip(struct bytes content, struct arena *arena)
{
    struct bytes packed = {0};
    uint8_t *room = malloc(STRIP_ROOM);
    z_stream stream = {.next_in = (uint8_t *)content.data,
                       .avail_in = (uInt)content.size,
                       .next_out = room,
                       .avail_out = STRIP_ROOM};
    if (room && deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, ZLIB_MEMORY_LEVEL,
                             Z_DEFAULT_STRATEGY) == Z_OK) {
        if (deflate(&stream, Z_FULL_FLUSH) == Z_OK && stream.avail_out)
            packed = (struct bytes){(uint8_t *)arena_copy(arena, room, stream.total_out), stream.total_out};
        deflateEnd(&stream);
    }
    free(room);
    return packed;
}

static void pack_piece(void *context, size_t index, int slot)
{
    (void)slot;
    const struct packing *packing = context;
    struct zip_piece *piece = &packing->pieces[index];
    piece->crc = crc32_gzip_refl(0, piece->content.data, piece->content.size);
    piece->packed = piece->member->deflated ? deflate_strip(piece->content, packing->arena) : piece->content;
}

static void add_piece(struct zip_piece *piece)
{
    struct zip_member *member = piece->member;
    member->crc = (uint32_t)crc32_combine(member->crc, piece->crc, (z_off_t)piece->content.size);
    if (member->place)
        return;
    member->size += piece->content.size;
    member->packed_size += piece->packed.size + (member->deflated && !member->first ? sizeof last_block : 0);
    *(member->last ? &member->last->next : &member->first) = piece;
    member->last = piece;
}

bool zip_append(const struct zip_addition *additions, size_t count, const struct workspace *work)
{
    size_t strips = 0;
    for (size_t i = 0; i < count; i++)
        strips += howmany(additions[i].content.size, STRIP_BYTES);
    struct packing packing = {ARENA_NEW(work->arena, struct zip_piece, strips), work->arena};
    struct zip_piece *piece = packing.pieces;
    if (!piece)
        return false;
    for (const struct zip_addition *next = additions; next < additions + count; next++)
        for (size_t at = 0; at < next->content.size; at += STRIP_BYTES)
            *piece++ = (struct zip_piece){
                .member = next->member,
                .content = {next->content.data + at, MIN(next->content.size - at, STRIP_BYTES)}};
    if (!workspace_run(work, strips, pack_piece, &packing))
        return false;
    for (piece = packing.pieces; piece < packing.pieces + strips; piece++) {
        if (!piece->packed.data)
            return false;
        add_piece(piece);
    }
    return true;
}

bool zip_write(struct zip_member *members, size_t count, const struct workspace *work, struct bytes *zip)
{
    if (!zip_lay_out(members, count, work->arena, zip))
        return false;
    for (const struct zip_member *member = members; member < members + count; member++) {
        uint8_t *next = member->place;
        for (const struct zip_piece *piece = member->first; piece; piece = piece->next) {
            if (workspace_stopped(work))
                return false;
            next = mempcpy(next, piece->packed.data, piece->packed.size);
        }
        if (member->deflated && member->first)
            memcpy(next, last_block, sizeof last_block);
    }
    zip_write_headers(members, count, *zip);
    return true;
}
