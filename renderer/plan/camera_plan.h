/* A scene as one camera sees it: objects with their final triangles and bounds, in drawing order, and lights.
 */
#pragma once

#include "renderer/draw/draw.h"

#define MODE(light_mode) (1u << (light_mode))

enum {
    FORWARD_MODES = MODE(PASS_FORWARD_BASE) | MODE(PASS_FORWARD_ADD),
    PREPASS_MODES = MODE(PASS_PREPASS_BASE) | MODE(PASS_PREPASS_FINAL),
    LIGHTMAP_MODES = MODE(PASS_VERTEX_LM) | MODE(PASS_VERTEX_LM_RGBM),
    VERTEX_MODES = MODE(PASS_VERTEX) | LIGHTMAP_MODES,
    GBUFFER_MODES = MODE(PASS_DEFERRED) | MODE(PASS_PREPASS_BASE),
};

/* An object's vertices, moved in object space by the passes that have this program and these values. */
struct deformation {
    const struct program *program;
    struct vertex_work work;
    struct uniforms uniforms;
    struct deformation *next;
};

/* The lights that reach an object, each in one group, brightest first. */
struct lighting {
    const struct bound_light **pixel, **vertex, **harmonic;
    int pixel_count, vertex_count, harmonic_count;
    bool has_main; /* the first pixel light is the main one */
};

struct instance {
    const struct object *object;
    const struct material *material; /* as drawn; NULL if it only casts shadows */
    const struct mesh *mesh;         /* triangles */
    struct transform transform;      /* set with its first uniforms */
    struct deformation *deformations;
    struct box bounds; /* in the world, of the mesh and its deformations */
    /* If it casts from positions in clip space: where in the world they lie. */
    const struct box *caster_bounds;
    int queue;
    float distance;
    bool visible, is_skybox, has_transform;
    unsigned modes; /* a bit for each light mode that draws it */
    struct lighting lighting;

    /* What its latest draw had, which its next draw in the same list is likely to share. */
    int list_serial;
    enum cull cull;
    struct geometry *geometry;
    struct vertex_work *vertex_work;
};

/* What the cameras of a frame share. */
struct planner {
    const struct scene *scene;
    struct invocation invocation; /* without scratch */
    bool lacks_stages;            /* a pass had none, which ends the frame */
    struct known_program {
        const struct program *program, *copy;
    } known[16];
};

struct camera_plan {
    struct planner *planner;
    const struct scene *scene;
    const struct workspace *work;
    struct view view;
    const struct named_image *images; /* the camera's own buffers */
    struct instance **instances;      /* sorted */
    int instance_count;
    struct instance *skybox; /* or NULL */
    struct box bounds;       /* of the visible instances */
    struct bound_light *lights;
    const struct bound_light *main_light;
    const struct harmonics *environment;   /* or NULL */
    const struct occlusion_map *occlusion; /* or NULL */
    struct ranked_light *ranking;          /* scratch */
    bool lights_demoted;
    bool casters_measured, casters_animated;
    int list_count;
    int draw_limit; /* of its colour */
};

/* `own` is the render texture that this camera fills, or NULL. Returns NULL if planning has halted. */
struct camera_plan *camera_plan_create(struct planner *planner, const struct camera *camera, int width,
                                       int height, const struct texture *own);

/* Whether the arena is full, the render was stopped, or a program has failed. */
bool planner_halted(const struct planner *planner);

/* False if planning has halted. */
bool pass_stages(struct planner *planner, const struct pass *pass, unsigned keywords, struct stages *stages);

/* Those that do not depend on lights or on a list. */
struct uniforms instance_uniforms(const struct camera_plan *plan, struct instance *instance,
                                  const struct pass *pass);

/* The vertices of a pass that moves them in object space; otherwise NULL. */
const struct vertex_buffer *instance_deformed(const struct instance *instance, const struct pass *pass);

/* The first of the material's passes from `pass` on that has one of the modes, or NULL. A grab counts as
 * Always. */
const struct pass *next_pass(const struct material *material, const struct pass *pass, unsigned modes);

/* An instance of the quad with these corners, at (0, 0), (1, 0), (0, 1) and (1, 1) of a texture laid on it
 * with v upwards. It faces along `normal`. NULL if the arena is full. */
struct instance *quad_instance(const vec3 corners[4], vec3 origin, vec3 normal,
                               const struct material *material, struct arena *arena);
