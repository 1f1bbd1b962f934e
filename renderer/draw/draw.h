/* A draw: the command to run one pass of one object, or several fused, and the uniforms that it runs under.
 */
#pragma once

#include "renderer/stages/stages.h"

struct geometry;
struct instance;

enum draw_role {
    ROLE_COLOR,
    ROLE_DEPTH,         /* shadow casters, and passes that mask all colour */
    ROLE_LIGHT,         /* PrepassBase: fills the tile's light buffer */
    ROLE_MESH_GEOMETRY, /* writes the mesh's own normal, and the distance along the view axis */
    ROLE_DATA,          /* fills the target's arrays */
    ROLE_GRAB,          /* has no geometry: the frame so far is copied */
};

/* A fragment's way through a tile. */
enum route {
    /* It hides all that was there, so it is noted, and shaded later if it is still in front. */
    ROUTE_DEFERRED,
    /* It blends, so it is shaded in drawing order, as soon as there is a group of them. */
    ROUTE_IMMEDIATE,
    /* Its depth or its samples come from shading, so that runs in place before the tests. */
    ROUTE_LATE_TESTS,
};

/* A copy of the frame so far. */
struct grab {
    struct texture texture;
    const char *name;
    bool blurred;      /* needs mip levels */
    int segments_seen; /* how many segments of the frame it shows */
    struct grab *next;
};

/* One run of a vertex function over a mesh. Draws may share it. */
struct vertex_work {
    struct vertex_buffer buffer; /* `pairs` is NULL until it has run */
    const struct uniforms *uniforms;
    vertex_function *function;
    enum position_space space;
    int varying_count;
    bool measures;    /* it finds the buffer's bounds */
    const void *code; /* of its stages */
    size_t scratch_bytes;
    const void *key; /* as in struct binder */
    size_t key_bytes;
    struct vertex_work *next;
};

struct draw {
    enum draw_role role;
    enum route route;
    enum color_request request;
    struct render_state state;
    bool early_discard;   /* coverage runs before the depth write */
    bool late_discard;    /* it writes nothing but colour, so the colour function's word will do */
    bool drops_invisible; /* it discards what its pass's own blend would leave no trace of */
    bool at_far_plane;
    bool is_wireframe; /* it shades lines in place of its pass's colour */
    bool at_centres;   /* in a list of the colour, it is for the data buffers */
    bool keeps_ties;   /* no later draw passes at just its depth */
    int segment;       /* how many grabs come before it */
    struct instance *instance;
    struct geometry *geometry;
    const struct vertex_buffer *vertices; /* or NULL */
    struct grab *copy_to;                 /* for ROLE_GRAB */

    /* Passes that are blended onto its colour in the same visit. They have no geometry of their own. */
    const struct draw *added;
    /* A fused draw that blends is exact only where its object does not overlap itself. In other tiles this
     * list is drawn instead. */
    const struct draw *literal;
    /* The same pass for the data buffers, with the same geometry and coverage, or NULL. */
    const struct draw *data;
    struct draw *next;

    struct stages stages;
    struct uniforms uniforms;
};
