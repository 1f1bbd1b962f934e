#include "api/files/unpack.h"

#include "api/archive/gzip.h"
#include "api/files/buffer.h"
#include "api/files/path.h"

#include <math.h>
#include <sys/param.h>

enum { PIECE_BYTES = 2 << 20, SPILL_BYTES = 64 << 10 };

/* Whether so many more bytes are within the limits. */
static bool check_room(struct load *load, struct file_source *source, double bytes, struct problem *problem)
{
    const struct file_source *outermost = source_outermost(source);
    size_t max_upload_bytes = load->request->max_upload_bytes;
    if (outermost->kind == SOURCE_MEMORY && max_upload_bytes &&
        load->state->unpacked_upload_bytes + bytes > (double)max_upload_bytes)
        return problem_set(
            problem, FAULT_TOO_LARGE,
            "the body unpacks to more than %zu MiB (the setting max_body_mib, or --max-body-mib)",
            max_upload_bytes >> 20);
    return LIMIT_CHECK(load->limits, max_file_mib, ceil((outermost->unpacked_bytes + bytes) / (1 << 20)),
                       problem);
}

bool unpack_count(struct load *load, struct file_source *source, double bytes)
{
    if (!check_room(load, source, bytes, load->problem))
        return false;
    struct file_source *outermost = source_outermost(source);
    outermost->unpacked_bytes += bytes;
    load->state->unpacked_upload_bytes += outermost->kind == SOURCE_MEMORY ? bytes : 0;
    return true;
}

static bool blame(struct load *load, const struct file_source *source)
{
    load_failed(load);
    return *source->file.name &&
           problem_prefix(load->problem, "\"%.200s\" cannot be unpacked", source->file.name);
}

bool unpack_member(struct load *load, struct file_source *source)
{
    uint8_t *buffer = source_take_buffer(load, source, source->member.size);
    return (buffer && zip_unpack(source->archive->zip, &source->member, buffer, load->work, load->problem)) ||
           blame(load, source);
}

enum outcome { UNPACKED, DAMAGED, FAILED };

/* Writes what fits, and counts the rest without keeping it. */
static enum outcome inflate_into(struct load *load, struct file_source *source, uint8_t *output, size_t room,
                                 size_t *size)
{
    struct gzip_reader *reader = gzip_reader_create();
    if (!reader)
        return FAILED;
    gzip_feed(reader, source->content.data, source->content.size);
    enum outcome outcome = UNPACKED;
    *size = 0;
    for (size_t piece = 0, written = 0; outcome == UNPACKED && written == piece; *size += written) {
        uint8_t spill[SPILL_BYTES];
        piece = *size < room ? MIN(room - *size, PIECE_BYTES) : sizeof spill;
        if (!gzip_read(reader, *size < room ? output + *size : spill, piece, &written))
            outcome = DAMAGED;
        else if (workspace_stopped(load->work) ||
                 (!source->gunzipped_bytes &&
                  !check_room(load, source, (double)(*size + written), load->problem)))
            outcome = FAILED;
    }
    if (outcome == UNPACKED && !gzip_is_whole(reader))
        outcome = DAMAGED;
    gzip_reader_destroy(reader);
    return outcome;
}

/* If the room proves too small, it leaves the content as it is, but gunzipped_bytes has the size. */
static enum outcome try_with_room(struct load *load, struct file_source *source, size_t room)
{
    size_t size;
    uint8_t *buffer = buffer_create(room, load->work);
    enum outcome outcome = buffer ? inflate_into(load, source, buffer, room, &size) : FAILED;
    if (outcome == UNPACKED && !source->gunzipped_bytes) {
        unpack_count(load, source, (double)size);
        source->gunzipped_bytes = size;
    }
    if (outcome == UNPACKED && size > source->gunzipped_bytes) /* it has changed since the last read */
        outcome = DAMAGED;
    if (outcome != UNPACKED || size > room) {
        buffer_destroy(buffer, room, load->work);
        return outcome;
    }
    buffer_destroy(source->buffer, source->buffer_bytes, load->work);
    source->buffer = buffer;
    source->buffer_bytes = room;
    source->content = (struct bytes){buffer, size};
    return UNPACKED;
}

bool unpack_gzip(struct load *load, struct file_source *source)
{
    struct bytes packed = source->content;
    if (!gzip_recognize(packed.data, packed.size))
        return true;
    size_t room = source->gunzipped_bytes;
    size_t likely = gzip_likely_size(packed.data, packed.size);
    if (!room && check_room(load, source, (double)likely, &(struct problem){0}))
        room = likely;
    enum outcome outcome = try_with_room(load, source, room);
    if (outcome == UNPACKED && source->gunzipped_bytes > room)
        outcome = try_with_room(load, source, source->gunzipped_bytes);
    /* A model's buffer may begin with any bytes. */
    if (outcome == DAMAGED && (source->kind == SOURCE_DATA_URI || path_ends_with(source->file.name, ".bin")))
        return true;
    if (outcome == DAMAGED)
        problem_set(load->problem, FAULT_BAD_FILE, "its gzip data is damaged or cut short");
    return outcome == UNPACKED || blame(load, source);
}
