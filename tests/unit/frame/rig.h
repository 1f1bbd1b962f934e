/* Scenes put together by hand. The camera is parallel, and x and y in the world are pixels from the picture's
 * top left, with y upwards. */
#pragma once

#include "renderer/render.h"

#include <criterion/criterion.h>

enum { RIG_SIDE = 80, RIG_OBJECTS = 32, RIG_NEAR = 1, RIG_EYE = 10, RIG_FAR = 21 };

struct rig {
    struct runner runner; /* first, so that its functions find the rest */
    long polls_left;      /* the job is stopped after this many looks; negative for never */
    size_t runs, tasks;
    struct workspace work;
    struct scene scene;
    struct object objects[RIG_OBJECTS];
    struct material materials[RIG_OBJECTS];
    struct pass passes[RIG_OBJECTS][3];
    struct picture picture;
};

/* In gamma space, with one sample and a black background. */
struct rig *rig_create(enum simd_level simd);
void rig_destroy(struct rig *rig);

/* Adds an object that draws after the others, from corners in threes. It has no pass yet. */
struct object *rig_triangles(struct rig *rig, const vec3 *corners, int count);
/* From pixel (left, top) up to (right, bottom). */
struct object *rig_rectangle(struct rig *rig, float left, float top, float right, float bottom, float z);

/* Add a pass to the last object, which culls nothing. */
struct pass *rig_pass(struct rig *rig, const struct program *program, enum light_mode mode);
struct pass *rig_builtin(struct rig *rig, const char *name, enum light_mode mode, vec4 color);

enum render_status rig_render(struct rig *rig, struct frame_history *history);
const uint8_t *rig_pixel(const struct rig *rig, int x, int y);
/* Within a step of 8 bits. */
void rig_expect(const struct rig *rig, int x, int y, vec3 color);

#define FOR_EACH_LEVEL(level) for (enum simd_level level = SIMD_BASELINE; (level) <= simd_detect(); (level)++)

/* From 0 up to `count`. */
int random_below(uint64_t *state, int count);
