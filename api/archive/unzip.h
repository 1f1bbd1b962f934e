/* Lists and unpacks a ZIP archive in memory. The input is untrusted. */
#pragma once

#include "api/problem/problem.h"
#include "renderer/base/workspace.h"

#include <stdint.h>

bool zip_recognize(const uint8_t *data, size_t size);

struct zip;
/* Borrows the bytes. NULL, with the problem, if they are not a whole archive. */
struct zip *zip_create(const uint8_t *data, size_t size, struct problem *problem);
void zip_destroy(struct zip *zip);

struct zipped_file {
    uint64_t size; /* as claimed; zip_unpack holds it to that */
    uint32_t crc;
    uint64_t directory_offset, number;
};

enum { ZIP_NAME_BYTES = 1024 };

struct zip_entry {
    struct zipped_file member;
    bool is_file;                  /* not a folder or a link, and its name fits */
    char name[3 * ZIP_NAME_BYTES]; /* in UTF-8 */
    char raw_name[ZIP_NAME_BYTES]; /* as stored, which is how a model of the same code page spells it */
};

/* Calls `visit` for each entry until it returns false. False if it did, or with the problem. */
bool zip_visit(struct zip *zip, bool (*visit)(void *context, const struct zip_entry *entry), void *context,
               struct problem *problem);

/* Writes the member's `size` bytes. False with the problem, or without one if the render was stopped. */
bool zip_unpack(struct zip *zip, const struct zipped_file *member, uint8_t *output,
                const struct workspace *work, struct problem *problem);
