#define ZLIB_CONST
#include "api/archive/gzip.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { GZIP_ONLY = 16, RESERVED_FLAGS = 0xe0, MAX_DEFLATE_RATIO = 1032 };

struct gzip_reader {
    z_stream stream;
    bool whole;
};

bool gzip_recognize(const uint8_t *data, size_t size)
{
    return size >= 4 && memcmp(data, "\x1f\x8b\x08", 3) == 0 && !(data[3] & RESERVED_FLAGS);
}

size_t gzip_likely_size(const uint8_t *data, size_t size)
{
    uint32_t claimed;
    memcpy(&claimed, data + size - sizeof claimed, sizeof claimed);
    return le32toh(claimed) / MAX_DEFLATE_RATIO <= size ? le32toh(claimed) : 0;
}

struct gzip_reader *gzip_reader_create(void)
{
    struct gzip_reader *reader = calloc(1, sizeof *reader);
    if (reader && inflateInit2(&reader->stream, GZIP_ONLY + MAX_WBITS) == Z_OK)
        return reader;
    free(reader);
    return NULL;
}

void gzip_reader_destroy(struct gzip_reader *reader)
{
    if (reader)
        inflateEnd(&reader->stream);
    free(reader);
}

void gzip_feed(struct gzip_reader *reader, const uint8_t *data, size_t size)
{
    reader->stream.next_in = data;
    reader->stream.avail_in = (uInt)size;
}

/* As for gzip itself, members may follow each other, and zeros may pad the last. */
static bool begin_member(struct gzip_reader *reader)
{
    z_stream *stream = &reader->stream;
    for (; stream->avail_in && *stream->next_in == 0; stream->avail_in--)
        stream->next_in++;
    reader->whole = stream->avail_in == 0;
    return !reader->whole && inflateReset(stream) == Z_OK;
}

bool gzip_read(struct gzip_reader *reader, uint8_t *output, size_t room, size_t *written)
{
    z_stream *stream = &reader->stream;
    stream->next_out = output;
    stream->avail_out = (uInt)room;
    int result = Z_OK;
    while ((result == Z_OK || result == Z_STREAM_END) && stream->avail_out &&
           (!reader->whole || begin_member(reader))) {
        result = inflate(stream, Z_NO_FLUSH);
        reader->whole = result == Z_STREAM_END;
    }
    *written = room - stream->avail_out;
    return result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR;
}

bool gzip_is_whole(const struct gzip_reader *reader)
{
    return reader->whole;
}
