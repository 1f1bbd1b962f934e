/* The API's face to the server and the command line: a request's bytes in, a reply's bytes out. */
#pragma once

#include "api/files/context.h"
#include "api/files/request.h"
#include "renderer/base/workspace.h"

/* Whether the scene is gzip or in a ZIP archive. Then only api_parse_within can tell anything of it. */
bool api_scene_is_packed(const struct api_request *request);

/* These two look over a scene many times faster than it parses, and take no memory. They fail only for one
 * that is past the limits on JSON. The first gives the memory that parsing takes, and the second an outline
 * that lacks only the shadow maps and post effects. */
bool api_measure(const struct api *api, const struct api_request *request, size_t *parse_bytes,
                 struct problem *problem);
bool api_preread(const struct api *api, const struct api_request *request, struct api_outline *outline,
                 struct problem *problem);

/* A request whose JSON or options are parsed, with no file opened yet. It borrows the request. */
struct api_parsed;
/* Takes time in proportion to the body's size. NULL, with the problem, if it is not well formed. */
struct api_parsed *api_parse(struct api *api, const struct api_request *request, struct api_outline *outline,
                             struct problem *problem);
/* The same for a large body, under the workspace's memory guard and ending early if it is stopped. */
struct api_parsed *api_parse_within(struct api *api, const struct api_request *request,
                                    const struct workspace *work, struct api_outline *outline,
                                    struct problem *problem);
void api_parsed_destroy(struct api_parsed *parsed);

/* Calls `visit` with the hex digest of each asset that the scene names. */
void api_parsed_assets(const struct api_parsed *parsed, void (*visit)(void *context, const char *hex),
                       void *context);

enum { API_MAX_HEADERS = 6, API_TAG_BYTES = 33 };

struct api_reply {
    const char *content_type; /* static */
    struct bytes body;        /* in the workspace's arena */
    struct warnings warnings;
    struct {
        const char *name; /* static */
        char value[64];
    } headers[API_MAX_HEADERS]; /* such as the picture's size and a depth PNG's scale */
    int header_count;
    /* For a request by URL: a tag of all that the picture depends on, and whether none of that can ever
     * change. A copy is known by that tag, a dash and its size in hex; if the caller has one, nothing is
     * rendered. */
    char tag[API_TAG_BYTES];
    bool lasting;
    size_t known_bytes;
    bool jit_refused;                      /* the system forbade a shader's native code */
    double parse_ms, render_ms, encode_ms; /* of api_run alone */
};

/* Loads, renders and encodes, on the calling thread and the workspace's runner. Every large allocation,
 * decoded files included, is first cleared with the arena's guard. A stopped run gives FAULT_CANCELLED, and
 * one that the guard refuses FAULT_OVER_LIMIT. */
bool api_run(struct api_parsed *parsed, const struct workspace *work, struct api_reply *reply,
             struct problem *problem);

/* JSON documents, for the caller to free; NULL if memory ran out. */
char *api_describe_shaders(void);
char *api_describe_openapi(void);
char *api_describe_scene_schema(void);
