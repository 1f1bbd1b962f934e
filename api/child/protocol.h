/* What passes between the daemon and rasterd-import, over a socket at IMPORT_CHANNEL.
 *
 * The daemon sends a request and the file. The importer answers with records, of which the last is an end, a
 * failure or a lack of memory. Both ends come from one build, so structures travel as they lie in memory. */
#pragma once

#include <stdint.h>

enum { IMPORT_CHANNEL = 3, IMPORT_VERSION = 2, IMPORT_NAME_BYTES = 512 };

/* The numbers below these are the formats of models. */
enum import_image { IMAGE_TGA = 256, IMAGE_BMP, IMAGE_GIF, IMAGE_TIFF, IMAGE_DDS, IMAGE_PSD };

struct import_request {
    uint32_t version, format;
    uint64_t memory_bytes, seconds, file_bytes;
    char name[IMPORT_NAME_BYTES];
};

struct record_header {
    uint64_t kind, size_bytes;
};

/* A model's records, or an image's, are numbered on from these. */
enum { RECORD_END, RECORD_FAILURE /* text */, RECORD_NO_MEMORY, RECORD_COMMON_KINDS };

/* An image is answered with its size. If the daemon then sends a byte, the pixels follow, as a struct bitmap
 * has them. */
enum { RECORD_IMAGE_SIZE = RECORD_COMMON_KINDS, RECORD_PIXELS };

struct image_size_record {
    int32_t width, height;
    uint32_t type; /* an enum pixel_type */
};
