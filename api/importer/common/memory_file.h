/* A file's content behind the stream calls that libraries ask for. */
#pragma once

#include "api/importer/common/channel.h"

#include <string.h>

struct memory_file {
    struct content content;
    size_t position;
};

/* Reads whole items, and returns how many. */
static inline size_t memory_file_read(struct memory_file *file, void *bytes, size_t item_bytes, size_t count)
{
    size_t left = item_bytes ? (file->content.size - file->position) / item_bytes : 0;
    count = count < left ? count : left;
    memcpy(bytes, file->content.data + file->position, count * item_bytes);
    file->position += count * item_bytes;
    return count;
}

/* `origin` is 0 for the start, 1 for the position and 2 for the end. A step backwards wraps round. */
static inline bool memory_file_seek(struct memory_file *file, size_t offset, int origin)
{
    size_t position = offset + (origin == 0 ? 0 : origin == 1 ? file->position : file->content.size);
    if (position > file->content.size)
        return false;
    file->position = position;
    return true;
}
