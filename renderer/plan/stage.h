/* A scene as one camera sees it: objects with their final vertices and bounds, in drawing order, and lights.
 */
#pragma once

#include "renderer/programs/registry.h"

/* An object's mesh after one pass's vertex program. */
struct shape {
    const struct program *program;
    const union value *values;
    const struct mesh *mesh;
    struct shape *next;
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
    struct shape *shapes;
    struct box bounds; /* in the world, of all its shapes */
    int queue;
    float distance;
    bool visible, is_skybox;
    unsigned modes; /* a bit for each light mode that draws it */
    struct lighting lighting;

    /* The geometry of its latest draw, which its next draw in the same list is likely to share. */
    struct geometry *geometry;
    int geometry_list;
    enum cull geometry_cull;
};

struct stage {
    const struct scene *scene;
    const struct workspace *work;
    struct view view;
    struct instance **instances; /* sorted */
    int instance_count;
    struct instance *skybox; /* or NULL */
    struct box bounds;       /* of the visible instances */
    struct bound_light *lights;
    const struct bound_light *main_light;
    const struct harmonics *environment; /* or NULL */
    struct ranked_light *ranking;        /* scratch */
    bool lights_demoted;
    int list_count;

    struct known_program {
        const struct program *program;
        struct program_facts facts;
    } known[16];
};

/* `own` is the render texture that this camera fills, or NULL. Returns NULL if the arena is full or the job
 * was stopped. */
struct stage *stage_create(const struct scene *scene, const struct camera *camera, int width, int height,
                           const struct texture *own, const struct workspace *work);

const struct program_facts *stage_facts(struct stage *stage, const struct program *program);

/* The mesh that a pass draws. */
const struct mesh *instance_mesh(const struct instance *instance, const struct pass *pass);

/* Whether any of the pass's samplers reads the texture. */
bool pass_reads(const struct pass *pass, const struct texture *texture);
