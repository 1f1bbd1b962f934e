#include "api/image/png_strips.h"

#include "api/image/png_rows.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <string.h>
#include <zlib.h>

enum {
    FAST_STRIP_BYTES = 128 << 10, /* with its scratch, it stays in a core's cache */
    FAST_LEVEL = 1,               /* level 2 packs rendered pictures no smaller */
    /* ISA-L takes any match, and in filtered rows a short, distant one costs more than its literals. Looking
     * back one pixel finds the runs, and makes most rendered pictures 5 to 20% smaller than a full window
     * does. */
    FAST_WINDOW_BITS = 2,
    FAST_LEVEL_BYTES = ISAL_DEF_LVL1_LARGE,
    /* ISA-L's choice of matches can depend on the address of its state, and often does where its hash table
     * is cut down to a short input. zlib is quick on so little, and always gives the same bytes. */
    FAST_LEAST_BYTES = 8 << 10,
    SMALL_STRIP_BYTES = 1 << 20,
    SMALL_LEVEL = 7,
    SMALL_FEED_BYTES = 4 << 10, /* zlib takes a few milliseconds for this at worst */
    /* Below this much output a strip, the joints may cost more than SMALL_LEVEL gains. */
    SMALL_SAFE_BYTES = 48 << 10,
    LIBPNG_LEVEL = 6,
    LIBPNG_MEMORY_LEVEL = 8,
    WINDOW_BITS = 15,
    WINDOW_BYTES = 1 << WINDOW_BITS,
    CHUNK_HEAD_BYTES = 10, /* a type, a sequence number and zlib's header */
};

/* One thread's, made when it takes its first strip. */
struct scratch {
    struct png_rows rows;
    uint8_t *lines, *chunk;
    struct isal_zstream *stream;
    uint8_t *level_memory;
};

struct packing {
    const struct png_order *order;
    const struct workspace *work;
    struct png_strips result;
    size_t line_bytes;
    int strip_rows;
    int zlib_level;  /* 0 for ISA-L */
    size_t out_room; /* for one strip's deflate blocks */
    struct scratch *scratch;
};

/* The rows of one strip, counted from its frame's top. */
struct span {
    int frame_top, first, end;
    bool last;
};

static size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

static int window_rows(const struct packing *packing)
{
    return (int)divide_up(WINDOW_BYTES, packing->line_bytes);
}

static bool scratch_init(struct scratch *scratch, const struct packing *packing)
{
    struct arena *arena = packing->work->arena;
    size_t line_count = (size_t)(packing->zlib_level ? window_rows(packing) : packing->strip_rows);
    if (!packing->zlib_level && !((scratch->stream = arena_take_raw(arena, 1, sizeof *scratch->stream)) &&
                                  (scratch->level_memory = arena_take_raw(arena, 1, FAST_LEVEL_BYTES))))
        return false;
    return png_rows_init(&scratch->rows, packing->order, packing->work) &&
           (scratch->lines = arena_take_raw(arena, 1, line_count * packing->line_bytes + ROW_MARGIN)) &&
           (scratch->chunk = arena_take_raw(arena, 1, CHUNK_HEAD_BYTES + packing->out_room));
}

/* The two compressors return the size of their output, or 0 on failure. */

static size_t deflate_fast(const struct packing *packing, struct scratch *scratch, struct span span,
                           struct png_strip *strip, uint8_t *out)
{
    png_rows_seek(&scratch->rows, span.frame_top + span.first, span.first == 0);
    for (size_t at = 0; at < strip->line_bytes; at += packing->line_bytes)
        png_rows_next(&scratch->rows, scratch->lines + at);
    strip->adler = isal_adler32(1, scratch->lines, strip->line_bytes);

    struct isal_zstream *stream = scratch->stream;
    isal_deflate_stateless_init(stream);
    stream->level = FAST_LEVEL;
    stream->hist_bits = FAST_WINDOW_BITS;
    stream->level_buf = scratch->level_memory;
    stream->level_buf_size = FAST_LEVEL_BYTES;
    stream->flush = span.last ? NO_FLUSH : FULL_FLUSH;
    stream->end_of_stream = span.last;
    stream->next_in = scratch->lines;
    stream->avail_in = (uint32_t)strip->line_bytes;
    stream->next_out = out;
    stream->avail_out = (uint32_t)packing->out_room;
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}

/* Shows zlib the lines before the strip, so that matches reach across the joint. */
static void prime(z_stream *stream, const struct packing *packing, struct scratch *scratch, struct span span)
{
    int first = span.first > window_rows(packing) ? span.first - window_rows(packing) : 0;
    size_t size = (size_t)(span.first - first) * packing->line_bytes;
    png_rows_seek(&scratch->rows, span.frame_top + first, first == 0);
    for (size_t at = 0; at < size; at += packing->line_bytes)
        png_rows_next_best(&scratch->rows, scratch->lines + at);
    if (size)
        deflateSetDictionary(stream, scratch->lines, (uInt)size);
}

static bool feed(z_stream *stream, uint8_t *bytes, size_t size, const struct workspace *work)
{
    stream->next_in = bytes;
    for (size_t piece; size; size -= piece) {
        piece = size < SMALL_FEED_BYTES ? size : SMALL_FEED_BYTES;
        stream->avail_in = (uInt)piece;
        if (workspace_stopped(work) || deflate(stream, Z_NO_FLUSH) != Z_OK || stream->avail_out == 0)
            return false;
    }
    return true;
}

static size_t deflate_small(const struct packing *packing, struct scratch *scratch, struct span span,
                            struct png_strip *strip, uint8_t *out)
{
    z_stream stream = {.next_out = out, .avail_out = (uInt)packing->out_room};
    const struct picture *picture = packing->order->picture;
    int strategy = picture->width > 1 || picture->height > 1 ? Z_FILTERED : Z_DEFAULT_STRATEGY;
    if (deflateInit2(&stream, packing->zlib_level, Z_DEFLATED, -WINDOW_BITS, LIBPNG_MEMORY_LEVEL, strategy) !=
        Z_OK)
        return 0;
    prime(&stream, packing, scratch, span);
    strip->adler = 1;
    bool fed = true;
    for (int y = span.first; fed && y < span.end; y++) {
        png_rows_next_best(&scratch->rows, scratch->lines);
        strip->adler = isal_adler32(strip->adler, scratch->lines, packing->line_bytes);
        fed = feed(&stream, scratch->lines, packing->line_bytes, packing->work);
    }
    bool whole = fed && deflate(&stream, span.last ? Z_FINISH : Z_SYNC_FLUSH) >= Z_OK && stream.avail_out;
    deflateEnd(&stream);
    return whole ? packing->out_room - stream.avail_out : 0;
}

static uint8_t *write_chunk_head(uint8_t *to, const struct png_strips *strips, int frame, int place)
{
    to = mempcpy(to, frame ? "fdAT" : "IDAT", 4);
    uint32_t sequence = htobe32(png_frame_sequence(strips, frame) + 1 + (uint32_t)place);
    if (frame)
        to = mempcpy(to, &sequence, sizeof sequence);
    return place ? to : mempcpy(to, "\x78\x01", 2); /* deflate with a 32 KiB window */
}

/* A strip that fails is left without a chunk. */
static void pack_strip(void *context, size_t index, int slot)
{
    const struct packing *packing = context;
    const struct png_strips *strips = &packing->result;
    struct scratch *scratch = &packing->scratch[slot];
    if (!scratch->chunk && !scratch_init(scratch, packing))
        return;
    int frame = (int)index / strips->strips_per_frame, place = (int)index % strips->strips_per_frame;
    struct span span = {.frame_top = frame * strips->frame_height,
                        .first = place * packing->strip_rows,
                        .last = place == strips->strips_per_frame - 1};
    span.end = span.last ? strips->frame_height : span.first + packing->strip_rows;

    struct png_strip *strip = &strips->strips[index];
    strip->line_bytes = (size_t)(span.end - span.first) * packing->line_bytes;
    uint8_t *out = write_chunk_head(scratch->chunk, strips, frame, place);
    size_t deflated =
        (packing->zlib_level ? deflate_small : deflate_fast)(packing, scratch, span, strip, out);
    if (!deflated)
        return;
    size_t size = (size_t)(out - scratch->chunk) + deflated;
    strip->crc = crc32_gzip_refl(0, scratch->chunk, size);
    strip->chunk = (struct bytes){(uint8_t *)arena_copy(packing->work->arena, scratch->chunk, size), size};
}

/* Packs in strips of about `strip_bytes`, each into `out_room`, or into room for its worst case if that is 0.
 */
static bool pack(const struct png_order *order, const struct workspace *work, size_t strip_bytes,
                 int zlib_level, size_t out_room, struct png_strips *result)
{
    struct packing packing = {
        .order = order, .work = work, .line_bytes = png_line_bytes(order), .zlib_level = zlib_level};
    struct png_strips *strips = &packing.result;
    strips->frame_count = order->frame_count > 1 ? order->frame_count : 1;
    strips->frame_height = order->picture->height / strips->frame_count;
    size_t height = (size_t)strips->frame_height;
    packing.strip_rows = (int)divide_up(height, divide_up(height * packing.line_bytes, strip_bytes));
    strips->strips_per_frame = (int)divide_up(height, (size_t)packing.strip_rows);
    size_t in_bytes = (size_t)packing.strip_rows * packing.line_bytes;
    if (!zlib_level && in_bytes < FAST_LEAST_BYTES)
        packing.zlib_level = LIBPNG_LEVEL;
    packing.out_room = out_room ? out_room : in_bytes + in_bytes / 64 + 1024; /* stored blocks add far less */

    size_t count = (size_t)strips->frame_count * (size_t)strips->strips_per_frame;
    strips->strips = ARENA_NEW(work->arena, struct png_strip, count);
    packing.scratch = ARENA_NEW(work->arena, struct scratch, (size_t)work->runner->slots);
    if (!strips->strips || !packing.scratch || !workspace_run(work, count, pack_strip, &packing))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!strips->strips[i].chunk.data)
            return false;
        strips->chunk_bytes += strips->strips[i].chunk.size;
    }
    *result = *strips;
    return true;
}

bool png_compress(const struct png_order *order, const struct workspace *work, struct png_strips *result)
{
    if (order->compression == COMPRESSION_FAST)
        return pack(order, work, FAST_STRIP_BYTES, 0, 0, result);
    if (!pack(order, work, SMALL_STRIP_BYTES, SMALL_LEVEL, 0, result))
        return false;
    /* A plain picture is quick to pack again as libpng would, in one piece, which bounds the size by
     * libpng's. */
    size_t count = (size_t)result->frame_count * (size_t)result->strips_per_frame;
    size_t size_to_beat = result->chunk_bytes + 2 * sizeof(uint32_t) * (count - (size_t)result->frame_count);
    struct png_strips whole;
    if (result->chunk_bytes < count * SMALL_SAFE_BYTES &&
        pack(order, work, SIZE_MAX / 2, LIBPNG_LEVEL, size_to_beat, &whole) &&
        whole.chunk_bytes < size_to_beat)
        *result = whole;
    return !workspace_stopped(work);
}
