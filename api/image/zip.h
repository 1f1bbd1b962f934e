/* Writes a ZIP into the arena. Members grow a piece at a time, so that only what they pack to is kept. Each
 * function returns false if the arena is full or the render was stopped. */
#pragma once

#include "api/image/image.h"

struct zip_piece;

/* Start with a zeroed one that has its name. It is either stored or deflated. */
struct zip_member {
    char name[32];
    bool deflated;
    struct zip_piece *first, *last;
};

struct zip_addition {
    struct zip_member *member;
    struct bytes content;
};

struct zip_packer;

struct zip_packer *zip_packer_create(enum compression compression, const struct workspace *work);
/* Appends to members, all in one parallel run. The contents are not needed afterwards. */
bool zip_deflate(struct zip_packer *packer, const struct zip_addition *additions, size_t count);
/* Appends what is packed already, and borrows it. */
bool zip_store(struct zip_member *member, struct bytes content, struct arena *arena);

bool zip_write(const struct zip_member *members, size_t count, const struct workspace *work,
               struct bytes *zip);
