/* The API's face to the server and the command line: a request's bytes in, a reply's bytes out. */
#pragma once

#include "api/base/limits.h"
#include "renderer/base/workspace.h"

#include <string.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

static inline bool bytes_start_with(struct bytes bytes, const char *start)
{
    return bytes.size >= strlen(start) && memcmp(bytes.data, start, strlen(start)) == 0;
}

enum api_action { API_RENDER, API_EXPLAIN, API_PREVIEW };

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
    const char *library;    /* the folder for relative names that are not parts, or NULL */
    const char *pinned_dir; /* searched for assets before api_config.asset_dir, and laid out alike; or NULL */
};

struct api_config {
    struct limits limits;
    size_t cache_bytes;    /* for decoded files that no job is using */
    const char *asset_dir; /* holds each asset in a file named by its lower-case hex digest; or NULL */
};

/* What all requests share. Thread-safe. Create it before starting threads. */
struct api;
struct api *api_create(const struct api_config *config);
void api_destroy(struct api *api);

struct api_stats {
    uint64_t cache_hits, cache_misses;
    size_t cache_bytes;
};
struct api_stats api_stats(struct api *api);

enum job_priority { PRIORITY_LOW, PRIORITY_NORMAL, PRIORITY_HIGH };

/* What a scheduler needs to know before a job runs. */
struct api_outline {
    enum job_priority priority;
    int64_t timeout_ms;     /* 0 if not given */
    size_t estimated_bytes; /* of memory, from the picture, the shadow maps and the request's size */
    size_t pixel_count;     /* of all frames: the best early sign of how long it takes */
};

/* A request whose JSON or options are parsed, with no file opened yet. It borrows the request. */
struct api_job;
/* Takes time in proportion to the body's size. NULL, with the problem, if it is not well formed. */
struct api_job *api_job_create(struct api *api, const struct api_request *request,
                               struct api_outline *outline, struct problem *problem);
/* The same for a large body, under the workspace's memory guard and ending early if it is stopped. */
struct api_job *api_job_create_within(struct api *api, const struct api_request *request,
                                      const struct workspace *work, struct api_outline *outline,
                                      struct problem *problem);
void api_job_destroy(struct api_job *job);

/* Calls `visit` with the hex digest of each asset that the job names. */
void api_job_assets(const struct api_job *job, void (*visit)(void *context, const char *hex), void *context);

enum { API_MAX_HEADERS = 6 };

struct api_reply {
    const char *content_type; /* static */
    struct bytes body;        /* in the workspace's arena */
    struct warnings warnings;
    struct {
        const char *name; /* static */
        char value[64];
    } headers[API_MAX_HEADERS]; /* such as the picture's size and a depth PNG's scale */
    int header_count;
    double parse_ms, render_ms, encode_ms;
};

/* Loads, renders and encodes, on the calling thread and the workspace's runner. Every large allocation,
 * decoded files included, is first cleared with the arena's guard. A stopped job gives FAULT_CANCELLED, and
 * one that the guard refuses FAULT_OVER_LIMIT. */
bool api_job_run(struct api_job *job, const struct workspace *work, struct api_reply *reply,
                 struct problem *problem);

/* JSON documents, for the caller to free; NULL if memory ran out. */
char *api_describe_shaders(void);
char *api_describe_openapi(void);
char *api_describe_scene_schema(void);
