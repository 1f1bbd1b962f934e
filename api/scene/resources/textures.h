/* Textures by name, by file or written in place, made in the form that each use needs. */
#pragma once

#include "api/scene/reading/reading.h"

enum texture_use {
    TEXTURE_DECODED = 1,  /* sRGB texels become linear */
    TEXTURE_CUBE = 2,     /* six faces; a flat texture is taken as a panorama */
    TEXTURE_STORED = 4,   /* it must have texels now, so it is neither a constant nor a camera's picture */
    TEXTURE_COVERAGE = 8, /* its alpha says where it shows, and is not data */
};

struct found_texture {
    struct sampler sampler;
    uint8_t identity[32]; /* of a stored texture: equal for equal texels */
};

extern const struct key_table texture_table;

/* `use` is a sum of texture_use flags. NULL on failure. */
const struct found_texture *texture_find(struct scene_reading *reading, const struct node *node, int use);
/* Sets all of the sampler but its transform. */
bool texture_bind(struct scene_reading *reading, const struct node *node, int use, struct sampler *sampler);
/* The flag for a texture of colours in this scene. */
int texture_color_use(const struct scene_reading *reading);
/* The name of the texture that is this sRGB-encoded colour everywhere, or NULL. */
const char *texture_constant_name(vec4 color);
/* Reads the entries of `textures` that nothing has used. */
bool textures_check_unused(struct scene_reading *reading);
