/* A request as bytes: its body, its files and its options. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

static inline bool bytes_start_with(struct bytes bytes, const char *start)
{
    return bytes.size >= strlen(start) && memcmp(bytes.data, start, strlen(start)) == 0;
}

enum api_action { API_RENDER, API_EXPLAIN, API_CHECK, API_PREVIEW, API_INSPECT };

static inline bool api_takes_scene(enum api_action action)
{
    return action == API_RENDER || action == API_EXPLAIN;
}

/* With a preview's options. */
static inline bool api_takes_model(enum api_action action)
{
    return action == API_PREVIEW || action == API_INSPECT;
}

/* A file of a multipart request, under its file name. */
struct api_part {
    const char *name;
    struct bytes content;
};

/* A query parameter. */
struct api_option {
    const char *name, *value;
};

/* All borrowed, and all untrusted but the two folders. */
struct api_request {
    enum api_action action;
    /* The scene, or the model to preview. A multipart preview has none: its model is among the parts.
     * With neither, the option `name` is the model's file, such as one under the library. */
    struct bytes body;
    const struct api_part *parts;
    size_t part_count;
    const struct api_option *options;
    size_t option_count;
    const char *format;     /* of the output unless the request names one; or NULL */
    const char *library;    /* the folder for relative names that are not parts, or NULL */
    const char *pinned_dir; /* searched for assets before api_config.asset_dir, and laid out alike; or NULL */
    /* What the body and the parts may unpack to; 0 for no bound but the limits. */
    size_t max_upload_bytes, max_parts;
    /* A preview that caches may keep, and the tags of the copies that the caller has, as in If-None-Match. */
    bool by_url;
    const char *known_tags;
};

enum priority { PRIORITY_LOW, PRIORITY_NORMAL, PRIORITY_HIGH };

/* What a scheduler needs to know before a render runs. */
struct api_outline {
    enum priority priority;
    int64_t timeout_ms;     /* 0 if not given */
    size_t estimated_bytes; /* of memory, from the picture, the shadow maps and the request's size */
    size_t pixel_count;     /* of all frames: the best early sign of how long it takes */
};
