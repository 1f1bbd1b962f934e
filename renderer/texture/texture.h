/* The renderer's one image type. Those made from files are immutable, so that renders can share them. Shadow
 * maps, grabs, render textures, the camera's buffers and the picture between post effects are textures too.
 */
#pragma once

#include "renderer/base/linear.h"
#include "renderer/base/workspace.h"

#include <stdint.h>

enum { TEXTURE_MAX_SIDE = 16384, TEXTURE_MAX_LEVELS = 15, TEXTURE_MAX_PLANES = 7, TEXEL_ONE = 32767 };

/* Texels are RGBA with straight alpha, already in the working colour space, so filtering is plain lerps. */
enum texel_format {
    TEXELS_Q15,   /* int16_t[4], 0 to TEXEL_ONE */
    TEXELS_FLOAT, /* float[4] */
    /* A plane of floats for each channel that is needed: what a frame draws. Samplers read the first four,
     * and take a missing one as 0, or 1 for alpha. Rows start 64-byte aligned and hold whole vectors. */
    TEXELS_PLANAR,
};

/* Level k is max(1, width >> k) by max(1, height >> k), rows from the top. Each row is followed by a copy of
 * its first texel, so that one load fetches two neighbours, across a repeating seam too. A cube's level holds
 * its six faces one after another, in the order +X -X +Y -Y +Z -Z. */
struct frame_node;

struct texture {
    enum texel_format format;
    int width, height, levels;
    int faces;                         /* 1 or 6 */
    bool opaque;                       /* every alpha is 1 */
    bool alpha_is_coverage;            /* as in texture_options */
    int32_t level_start[16];           /* in texels */
    void *texels;                      /* may be read 16 bytes past its end */
    float *planes[TEXTURE_MAX_PLANES]; /* in place of those, if it is planar */
    size_t size_bytes;
    struct frame_node *source; /* what draws it in the current frame, or NULL */
};

/* One less than the multiple of texels that rows are padded to. */
static inline int texture_row_padding(enum texel_format format)
{
    return format == TEXELS_PLANAR ? 15 : 0;
}

/* The texels from one row to the next, in a level of this width. */
static inline int texture_stride(enum texel_format format, int width)
{
    return (width | texture_row_padding(format)) + 1;
}

enum filter { FILTER_TRILINEAR, FILTER_BILINEAR, FILTER_POINT }; /* the last two read level 0 only */
enum wrap { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR };

/* A texture with the way to read it. */
struct sampler {
    const struct texture *texture; /* NULL reads as `constant` everywhere */
    vec4 constant;
    enum filter filter;
    enum wrap wrap_u, wrap_v;
    bool second_uvs;
    float transform[2][3]; /* u' = [0]·(u, v, 1), v' = [1]·(u, v, 1) */
};

/* Trilinear and repeating, with the identity transform. */
static inline struct sampler sampler_of(const struct texture *texture, vec4 constant)
{
    return (struct sampler){.texture = texture, .constant = constant, .transform = {{1, 0, 0}, {0, 1, 0}}};
}

enum pixel_type { PIXELS_U8, PIXELS_U16, PIXELS_FLOAT };

/* Decoded pixels: RGBA with straight alpha, in host byte order, rows from the top with no padding. */
struct bitmap {
    enum pixel_type type;
    int width, height;
    void *pixels;
};

struct texture_options {
    bool decode_srgb; /* colour is sRGB-encoded and the scene is linear; ignored for floats */
    bool single_level;
    /* Smaller levels weight colour by alpha, so that what lies under transparent texels does not tint their
     * neighbours. Otherwise alpha is data, and each channel is averaged alone. */
    bool alpha_is_coverage;
    int max_side; /* if not 0, levels wider or taller than this are left out */
};

/* One heap block each, charged to the workspace's arena; NULL if memory ran out or the render was stopped.
 * Float bitmaps give TEXELS_FLOAT. */
struct texture *texture_create(const struct bitmap *bitmap, struct texture_options options,
                               const struct workspace *work);
/* The faces are right, left, up, down, front and back, seen from inside along -Z, as Unity and published sets
 * have them. They are flat textures of any size and format; the cube takes the size of the largest. */
struct texture *texture_create_cube(const struct texture *const faces[6], const struct workspace *work);
/* A direction's place in the panorama is u = atan2(z, x) / 2π + 0.5, with +Y at the top row. */
struct texture *texture_create_cube_from_panorama(const struct texture *panorama,
                                                  const struct workspace *work);
void texture_destroy(struct texture *texture);

/* For textures filled in place. Sets its size and format, and returns the bytes that its texels, or one
 * plane, need. */
size_t texture_lay_out(struct texture *texture, enum texel_format format, int width, int height, int faces,
                       bool single_level);
/* Gives a planar texture the planes whose bits are set, not cleared. False if the arena is full. */
bool texture_take_planes(struct texture *texture, unsigned planes, struct arena *arena);
/* Given level 0 without its seam texels, fills those and the other levels. False if the render was stopped.
 */
bool texture_finish(struct texture *texture, const struct workspace *work);
