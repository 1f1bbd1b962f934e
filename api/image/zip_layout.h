/* Where a ZIP archive's members and headers go. */
#pragma once

#include "api/files/request.h"
#include "renderer/base/arena.h"

enum { ZIP_MEMBER_ALIGNMENT = 64 };

struct zip_piece;

/* Start with a zeroed one that has its name, in ASCII. */
struct zip_member {
    char name[32];
    bool deflated;
    size_t size, packed_size;
    uint32_t crc;
    uint8_t *place;                 /* of its packed bytes, once the archive is laid out */
    struct zip_piece *first, *last; /* until then */
};

/* Takes the archive's memory and gives each member an aligned place, by its sizes. False if the arena
 * is full. */
bool zip_lay_out(struct zip_member *members, size_t count, struct arena *arena, struct bytes *zip);
/* Completes it, once each member's `crc` is known. */
void zip_write_headers(const struct zip_member *members, size_t count, struct bytes zip);
