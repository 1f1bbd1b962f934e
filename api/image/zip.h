/* Fills a ZIP archive's members a piece at a time. Each function returns false if the arena is full or the
 * render was stopped. */
#pragma once

#include "api/image/zip_layout.h"
#include "renderer/base/workspace.h"

struct zip_addition {
    struct zip_member *member;
    struct bytes content;
};

/* Appends to members, all in one parallel run. Of a deflated member only what it packs to is kept. Any other
 * borrows the content, which is in its `place` already if it has one. */
bool zip_append(const struct zip_addition *additions, size_t count, const struct workspace *work);

/* The archive of members that have no place yet. */
bool zip_write(struct zip_member *members, size_t count, const struct workspace *work, struct bytes *zip);
