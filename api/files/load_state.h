/* The inside of a load, shared by the files of this folder. It is all on the heap, so the arena may be
 * rewound between frames. */
#pragma once

#include "api/files/shared.h"

struct load_state {
    struct api *api;
    struct owned *owned; /* newest first */
    void *held;          /* a tsearch tree of cache entries */
    void *found;         /* a tsearch tree of file sources, by name */
    struct library *library;
    struct part_index *parts;
    double texels;
};

enum source_kind { SOURCE_MEMORY, SOURCE_DATA_URI, SOURCE_ASSET, SOURCE_LIBRARY };

struct file_source {
    struct file file;
    enum source_kind kind;
    /* A data URI's text, an asset's path, or a path inside the library. */
    const char *location;
    struct bytes content;
    size_t readers;  /* load_read calls that are not yet forgotten */
    uint8_t *buffer; /* holds `content` if it had to be read or decoded */
    size_t buffer_bytes;
    const struct workspace *work;
    char text[]; /* holds the name, and the location unless it is a data URI */
};

/* A source that lives as long as the load, with no identity yet. */
struct file_source *source_create(struct load *load, enum source_kind kind, const char *name,
                                  const char *location);
/* Sets the identity from `facts`. Different kinds never share one, but bytes in memory match their asset. */
bool source_identify(struct load *load, struct file_source *source, struct bytes facts);
