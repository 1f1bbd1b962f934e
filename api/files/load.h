/* One render's means of loading: files by name, the cache, limits and the place for failures. A function that
 * takes a load and fails has recorded why in load->problem. A load belongs to the render's own thread; tasks
 * on the runner do not use it. */
#pragma once

#include "api/files/context.h"
#include "api/files/request.h"
#include "renderer/base/workspace.h"

struct load_state;

struct load {
    const struct api_request *request;
    const struct limits *limits;
    const struct workspace *work;
    struct problem *problem;
    struct warnings *warnings;
    struct load_state *state;
    bool jit;         /* shaders may run as native code */
    bool jit_refused; /* but the system would not have it */
};

struct load *load_create(struct api *api, const struct api_request *request, const struct workspace *work,
                         struct warnings *warnings, struct problem *problem);
/* Lets go of all files and cache entries, and destroys what load_own was given. */
void load_destroy(struct load *load);

/* Records why an allocation or a run failed: the render was stopped, or memory ran out. Returns false. */
bool load_failed(struct load *load);
/* The same before there is a load. */
bool work_failed(const struct workspace *work, struct problem *problem);
/* Zeroed arena memory, or NULL after load_failed. */
void *load_take(struct load *load, size_t count, size_t item_bytes);
#define LOAD_NEW(load, type, count) ((type *)load_take((load), (count), sizeof(type)))
/* Clears `bytes` of coming heap use with the render's memory budget. */
bool load_reserve(struct load *load, size_t bytes);
/* Takes back a reservation whose memory is free again. */
void load_refund(struct load *load, size_t bytes);
/* Adds to the scene's texels, within max_texture_pixels. The image_* functions count their own. */
bool load_count_texels(struct load *load, double texels);
/* Keeps `item` until the load ends and returns it. A NULL item gives NULL after load_failed. */
void *load_own(struct load *load, void *item, void (*destroy)(void *item));
/* Frees a tsearch tree, whose items are the load's. */
void load_destroy_tree(void *root);

struct file {
    const char *name; /* for messages, and the base of its side files' names */
    /* Equal for equal content. A library file's comes from its inode, size and times, so finding it reads
     * nothing, and a changed file has a new one. */
    uint8_t identity[32];
    struct file_source *source;
};

enum file_result { FILE_FOUND, FILE_MISSING, FILE_FAILED };

/* Finds "sha256:HEX", a data URI, a part or a library file. With `beside`, the name is a side file of that
 * one: relative to its folder, and forgiving of backslashes, letter case, Unicode form and the exporter's own
 * folders. FILE_MISSING records nothing, since for some callers it is only a warning. A data URI is borrowed
 * until the file's last load_read; other names are copied. */
enum file_result load_find(struct load *load, const char *name, const struct file *beside, struct file *file);
/* Bytes in memory as a file, such as a request's body. They must outlive the load. */
bool load_wrap(struct load *load, const char *name, struct bytes content, struct file *file);
/* The content, valid until the load ends or each read of the file has had its load_forget. That of a gzip
 * file is what it holds. */
bool load_read(struct load *load, const struct file *file, struct bytes *content);
void load_forget(struct load *load, const struct file *file);

/* Names each part of the request that was not found by load_find and is not `wrapped`, which may be NULL. */
bool load_warn_of_unused_parts(struct load *load, const struct file *wrapped);

enum { ASSET_HEX_DIGITS = 64 };
/* Whether `name` is "sha256:HEX", or a path within that; if so, gives the digits in lower case. */
bool asset_name_parse(const char *name, char hex[ASSET_HEX_DIGITS + 1]);

/* Names a cached item: a file's identity, or zeros, and what was made of it. */
struct cache_key {
    uint8_t identity[32];
    char variant[64]; /* zero-padded, such as "texture srgb 1024" */
};

/* The cached item, held until the load ends, or NULL. */
const void *load_cached(struct load *load, const struct cache_key *key);
/* The same, but only if this load holds it already. */
const void *load_held(struct load *load, const struct cache_key *key);
/* Gives an immutable heap item to the cache, replacing any under the key, and returns it, held until the
 * load ends. A NULL item gives NULL after load_failed. */
const void *load_cache(struct load *load, const struct cache_key *key, void *item, size_t size_bytes,
                       void (*destroy)(void *item));
/* The cached item, or else what `make` gives to load_cache and returns. Of all renders that want it at once,
 * one makes it while the others wait. `make` must not call this. */
const void *load_cached_or_made(struct load *load, const struct cache_key *key,
                                const void *(*make)(struct load *load, const struct cache_key *key,
                                                    void *context),
                                void *context);
