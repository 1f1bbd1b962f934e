/* The renderer's entry points. It keeps no state: any number of renders may run at once, each with its own
 * workspace. Results live in the workspace's arena. */
#pragma once

#include "renderer/scene/scene.h"

enum render_status {
    RENDER_OK,
    RENDER_STOPPED,        /* by the runner */
    RENDER_OUT_OF_MEMORY,  /* the arena is full */
    RENDER_TOO_MANY_GRABS, /* past the scene's max_grabs */
    RENDER_TEXTURE_CYCLE,  /* the camera of the picture's `culprit` sees something that needs that texture */
    RENDER_NO_STAGES,      /* a pass's source gave no variant, and knows why */
    RENDER_RUNAWAY,        /* the picture's `runaway` pass went past the scene's max_shader_steps */
};

/* Four bytes a pixel, rows from the top with no padding.
 *   BUFFER_COLOR   R, G, B, A; encoded, with straight alpha
 *   BUFFER_DEPTH   a float: the distance along the view axis in scene units, 0 where there is nothing
 *   BUFFER_NORMAL  the world normal * 0.5 + 0.5 in R, G, B and 255 in A; all 0 where there is nothing
 *   BUFFER_ID      the object's id in R (lowest byte), G, B, 0 where there is nothing; 255 in A
 * The last three take one sample, at the pixel's centre, of the nearest fragment that leaves a trace in the
 * colour. */
struct picture {
    int width, height;
    uint8_t *pixels;
    bool opaque; /* every alpha is 255 */
    const struct render_texture *culprit;
    const struct pass *runaway;
};

/* Images that hold still from one frame of a render to the next, and so are drawn once. The frames' scenes
 * may differ in their own fields and their arrays, but not in the meshes, materials and textures that those
 * point to. It is on the heap and charged to the workspace, whose arena may be rewound between frames. NULL
 * if memory ran out. */
struct frame_history *frame_history_create(const struct workspace *work);
void frame_history_destroy(struct frame_history *history);

/* `history` may be NULL. */
enum render_status render_picture(const struct scene *scene, struct frame_history *history,
                                  const struct workspace *work, struct picture *picture);

/* Fills the arrays that are not NULL, whatever the output's `buffer`: rows from the top with no padding, and
 * 0 where there is nothing. One pass over the geometry gives them all, each sampled as a picture of it
 * is. `picture` gets no pixels of its own. */
enum render_status render_arrays(const struct scene *scene, struct frame_history *history,
                                 const struct workspace *work, void *const arrays[BUFFER_COUNT],
                                 struct picture *picture);

/* One logical pass, fused with others or not. */
struct explained_draw {
    const struct object *object;     /* NULL for the skybox */
    const struct material *material; /* as drawn, so after replacement */
    const struct pass *pass;
    const struct render_state *state; /* NULL for a grab */
    unsigned keywords;                /* KEYWORD() bits */
    int queue;
    float distance;            /* that orders it within its queue */
    const struct light *light; /* the per-pixel light, a caster's light, or NULL */
    const struct light *const *vertex_lights, *const *sh_lights;
    int vertex_light_count, sh_light_count;
};

struct explanation {
    const struct explained_draw *draws; /* the camera's, in order */
    const struct explained_draw *shadow_draws;
    size_t draw_count, shadow_draw_count;
    bool lights_demoted; /* pixel_light_count left some object with per-vertex or harmonic lights */
};

enum render_status render_explain(const struct scene *scene, const struct workspace *work,
                                  struct explanation *explanation);
