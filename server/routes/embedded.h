/* The playground's files and the example scenes, which embed.sh builds into the program. */
#pragma once

#include <stdint.h>

struct embedded_file {
    const char *folder, *name; /* "playground" or "examples", and the name in it */
    const uint8_t *start, *end;
};

/* Sorted by name within a folder; ends with a row of zeros. */
extern const struct embedded_file embedded_files[];
