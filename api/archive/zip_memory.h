/* Has minizip read from memory. The importer uses this too. */
#pragma once

#include <minizip/unzip.h>
#include <stddef.h>
#include <stdint.h>

/* Start with `data` and `size`. */
struct zip_memory {
    const uint8_t *data;
    size_t size, position, directory_at;
    /* What minizip is to see differently in the directory entry that it is reading. */
    struct zip_patch {
        size_t at, size;
        uint32_t number;
    } patches[4];
    int patch_count;
};

/* Borrows `memory` until unzClose. NULL if it is not a whole archive. */
unzFile zip_memory_open(struct zip_memory *memory);

uint64_t zip_number(const uint8_t *bytes, size_t size);
/* The content of the extra field with this tag among `*size` bytes of them, and its size; or NULL. */
const uint8_t *zip_field(const uint8_t *fields, size_t *size, unsigned tag);
