/* The seam between the pipeline and every program, built in or compiled. A pass is up to four functions over
 * planar groups of items: position, varyings, coverage and colour.
 *
 * Groups hold whole vectors, whose spare lanes repeat a real item. No item's result may depend on the others.
 */
#pragma once

#include "renderer/stages/uniforms.h"

#include <stdatomic.h>

enum { GROUP_ITEMS = 128, MAX_VARYINGS = 128 };

/* One number for each of a group's items. */
typedef float group_plane[GROUP_ITEMS] __attribute__((aligned(64)));

/* What a thread brings to the programs that it runs. */
struct invocation {
    const struct workspace *work;
    void *scratch; /* 64-byte aligned, as large as `bind` asked */
    /* A program sets this to its pass to give up on an endless loop, which ends the frame. */
    const struct pass *_Atomic *runaway;
};

/* A loop that may take over a millisecond polls this, and leaves with any outputs. */
static inline bool invocation_stopped(const struct invocation *invocation)
{
    return atomic_load_explicit(invocation->runaway, memory_order_relaxed) ||
           workspace_stopped(invocation->work);
}

enum position_space {
    POSITION_PLAIN, /* the mesh's own, so its bounds and clusters can cull it */
    /* Moved, in object space. It is worked out once for a camera and its shadow maps, without lights. Its
     * fourth plane is one more varying. */
    POSITION_OBJECT,
    POSITION_CLIP, /* as the target's world_to_clip would give it; it may go anywhere */
};

/* Consecutive vertices of a mesh. Outputs are four planes of position, then the varyings. */
struct vertex_group {
    const struct mesh *mesh;
    int first, count;
    int last; /* which spare lanes repeat */
    const struct invocation *invocation;
    group_plane *outputs;
};

/* A mesh after its vertex stage. Each vertex has rows of four numbers: its position unless that is plain,
 * then its varyings. Rows are kept in pairs, an array for each, so that all have the stride of a mesh's
 * vertices. */
struct vertex_buffer {
    const struct mesh *mesh;
    struct vertex *pairs;
    size_t pair_stride; /* in vertices */
    int first_varying_row;
    struct box bounds; /* of its positions, where they were measured */
};

static inline float *vertex_buffer_row(const struct vertex_buffer *buffer, int row)
{
    return (float *)(buffer->pairs + (size_t)(row / 2) * buffer->pair_stride) + row % 2 * 4;
}

/* Triangles as one view sees them. */
struct projection {
    const uint32_t *indices;
    const struct vertex *positions; /* the first row of each */
    bool in_clip_space;             /* otherwise `to_clip` takes them there */
    bool mirrored;
    mat4 to_clip;
    float centre_x, centre_y; /* of the view, in pixels */
};

/* What the pipeline asks of a colour function. */
enum color_request {
    WANT_COLOR,
    WANT_LIGHT,    /* a PrepassBase pass's diffuse light, then its specular light */
    WANT_NORMAL,   /* in world space, then the distance along the view axis; only if it has_normals */
    WANT_PRESENCE, /* its colour under any light, to tell whether it leaves a trace */
    WANT_GBUFFER,  /* + k: target k of a Deferred pass, as Unity lays them out */
};

enum { GBUFFER_TARGETS = 4, LIGHT_CHANNELS = 6 };

/* A fragment is a pixel of a triangle. Varyings, and their derivatives, come from stages/interpolate.h. */
struct fragment_group {
    int count;
    const int32_t *triangles;
    const float *x, *y; /* the pixel's centre, from the target's top left */
    const struct projection *projection;
    const struct mesh *mesh;
    const struct vertex_buffer *vertices; /* NULL if the pass has no vertex function */
    enum color_request request;
    const group_plane *light; /* for a PrepassFinal pass: what the PrepassBase passes left */
    bool repeated; /* the last call was for the same fragments and program, so its scratch is as it left it */
    const struct invocation *invocation;

    float *colors[LIGHT_CHANNELS]; /* RGBA, unless the request says otherwise */
    float *depths;                 /* as a view's world_to_clip gives them */
    int32_t *kept;                 /* 0 to discard, or -1 */
};

typedef void vertex_function(const struct uniforms *uniforms, const struct vertex_group *group);
typedef void fragment_function(const struct uniforms *uniforms, const struct fragment_group *group);

/* How `bind` tells the frame what a draw needs. */
struct binder {
    struct arena *arena;
    /* For each texture that the draw may read, so that one which the frame draws is drawn first. */
    void (*reads)(struct binder *binder, const struct texture *texture, bool for_vertices);
    size_t scratch_bytes; /* out */
    /* Out, optional: draws of one object whose varyings have the same code and the same such bytes share
     * them. */
    const void *vertex_key;
    size_t vertex_key_bytes;
};

/* A pass's code, for one instruction set and one set of keywords. Zero means the usual. */
struct stages {
    const void *code; /* the program's own */
    /* Optional. Runs once for each draw, when its other uniforms are set. False if the arena is full. */
    bool (*bind)(const struct stages *stages, struct uniforms *uniforms, struct binder *binder);

    enum position_space space;
    int varying_count;
    vertex_function *position;   /* optional: the position alone, for draws that need no varying */
    vertex_function *varyings;   /* the varyings, and the position unless it is plain */
    fragment_function *coverage; /* if it discards or writes depth: `kept`, and `depths` if it writes them */
    fragment_function *color;

    bool writes_depth;
    bool color_covers; /* `color` gives what `coverage` does too */
    bool has_normals;
    bool takes_lights, takes_shadows;
    bool sums_lights;   /* its colour is linear in the light, and one draw may carry many */
    bool alpha_is_data; /* its alpha serves blending and grabs, but makes no hole */
    bool animated;      /* its position or coverage may change with the time or the camera */
};
