/* The inside of a load, shared by the files of this folder. It is all on the heap, so the arena may be
 * rewound between frames. */
#pragma once

#include "api/archive/unzip.h"
#include "api/files/shared.h"

struct load_state {
    struct api *api;
    struct owned *owned; /* newest first */
    void *held;          /* a tsearch tree of cache entries */
    void *found;         /* a tsearch tree of file sources, by name */
    struct library *library;
    struct uploads *uploads;
    struct file_source *body, *main_member; /* once they are asked for */
    double texels, unpacked_upload_bytes;
    size_t uploaded_members;
    bool used_library;
};

enum source_kind { SOURCE_MEMORY, SOURCE_DATA_URI, SOURCE_ASSET, SOURCE_LIBRARY, SOURCE_MEMBER };

struct file_source {
    struct file file;
    enum source_kind kind;
    /* A data URI's text, an asset's path, or a path inside the library. */
    const char *location;
    struct bytes wrapped; /* of SOURCE_MEMORY, perhaps packed */
    struct bytes content;
    size_t readers;  /* load_read calls that are not yet forgotten */
    uint8_t *buffer; /* holds `content` if it had to be read or decoded */
    size_t buffer_bytes;
    const struct workspace *work;
    bool used;
    size_t gunzipped_bytes; /* once known */
    double unpacked_bytes;  /* from it and all within it, if it is in no archive */
    /* If it is in a ZIP archive. */
    struct file_source *archive;
    struct zipped_file member;
    /* If it has been opened as one. */
    struct zip *zip;
    struct file_index *members;
    bool is_no_archive;
    char text[]; /* holds the name, and the location unless it is a data URI */
};

/* A source that lives as long as the load, with no identity yet. */
struct file_source *source_create(struct load *load, enum source_kind kind, const char *name,
                                  const char *location);
/* Sets the identity from `facts`. Different kinds never share one, but bytes in memory match their asset. */
bool source_identify(struct load *load, struct file_source *source, struct bytes facts);
/* Room for the content, or NULL after load_failed. */
uint8_t *source_take_buffer(struct load *load, struct file_source *source, size_t size);

/* The archive that it is in, and that is in no other; or itself. */
static inline struct file_source *source_outermost(struct file_source *source)
{
    while (source->archive)
        source = source->archive;
    return source;
}

static inline void source_note_use(struct file_source *source)
{
    source_outermost(source)->used = true;
}
