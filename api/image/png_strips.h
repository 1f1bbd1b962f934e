/* A PNG's image data, compressed in parallel. Each frame is cut into strips of rows, whose size depends on
 * the picture alone. A strip's deflate blocks end on a byte, so the strips of a frame join into one zlib
 * stream. */
#pragma once

#include "api/image/image.h"

struct png_strip {
    /* A chunk's type and data, in the arena; a frame's last strip lacks the stream's checksum. */
    struct bytes chunk;
    uint32_t crc;      /* of `chunk` */
    uint32_t adler;    /* of the filtered lines */
    size_t line_bytes; /* their total size */
};

struct png_strips {
    struct png_strip *strips; /* frame after frame */
    int frame_count, frame_height, strips_per_frame;
    size_t chunk_bytes; /* in all */
};

/* False if the arena is full or the render was stopped. */
bool png_compress(const struct png_order *order, const struct workspace *work, struct png_strips *result);

/* APNG numbers its fcTL and fdAT chunks in one sequence. This is a frame's fcTL; its strips follow. */
static inline uint32_t png_frame_sequence(const struct png_strips *strips, int frame)
{
    return frame ? 1 + (uint32_t)(frame - 1) * (1 + (uint32_t)strips->strips_per_frame) : 0;
}
