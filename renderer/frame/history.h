/* The inside of a frame_history. */
#pragma once

#include "renderer/lighting/bound_light.h"
#include "renderer/render.h"

/* A node's image, and whether it is still what the node would draw. */
struct kept_image {
    float *values;
    size_t size_bytes;
    bool valid;
    struct shadow_map map; /* that it was drawn for, if it is one */
};

/* Compares the scene with the last, and forgets the images that the differences could change. False if memory
 * ran out. */
bool history_begin(struct frame_history *history, const struct scene *scene);

struct kept_image *history_shadow(struct frame_history *history, int light, int map);
struct kept_image *history_contact(struct frame_history *history);
struct kept_image *history_render_texture(struct frame_history *history, int index);

/* Points the first planes of a texture that is laid out at the kept image, growing it if it must. False if
 * memory ran out. */
bool history_attach(struct frame_history *history, struct kept_image *kept, struct texture *texture,
                    int planes);
