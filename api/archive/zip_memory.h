/* Has minizip read from memory. The importer uses this too. */
#pragma once

#include <minizip/unzip.h>
#include <stddef.h>
#include <stdint.h>

struct zip_memory {
    const uint8_t *data;
    size_t size, position;
};

/* Borrows `memory` until unzClose. NULL if it is not a whole archive. */
unzFile zip_memory_open(struct zip_memory *memory);
