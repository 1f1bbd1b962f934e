/* What the environment's own files share.
 *
 * In the specular cube a face's outer texels lie on the cube's edges and equal their neighbours on the next
 * face, so that a sampler that clamps each face shows no seam. */
#pragma once

#include "renderer/environment/environment.h"

/* A direction on a face is normal + s * right + t * down, with s and t from -1 to 1. */
static const struct cube_face {
    vec3 normal, right, down;
} cube_faces[6] = {
    {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
    {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
    {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
};

static inline vec3 face_direction(int face, float s, float t)
{
    const struct cube_face *axes = &cube_faces[face];
    return vec3_add(axes->normal, vec3_add(vec3_scale(axes->right, s), vec3_scale(axes->down, t)));
}

/* The s of a column, or the t of a row. */
static inline float texel_place(float index, int side)
{
    return (2 * index - (float)(side - 1)) / (float)(side - 1);
}

static inline vec4 *cube_texel(const struct texture *cube, int level, int face, int x, int y)
{
    int side = cube->width >> level;
    return (vec4 *)cube->texels + cube->level_start[level] + (face * side + y) * (side + 1) + x;
}

/* A square of the sky, taken as a point. */
struct patch {
    vec3 direction; /* unit; the centre of its light, so that a sun keeps its place */
    float area;     /* in steradians */
    vec3 light;     /* radiance × area */
    float width;    /* roughly, in radians */
};

/* A quadtree on each face: the children of patch i are the four from 4 * i + 6 on. */
enum {
    PATCH_LEAF_SIDE = 32,
    PATCH_LEAVES = 6 * PATCH_LEAF_SIDE * PATCH_LEAF_SIDE,
    PATCH_FIRST_LEAF = (PATCH_LEAVES - 6) / 3,
    PATCH_COUNT = PATCH_FIRST_LEAF + PATCH_LEAVES,
};

/* Sums one face of the cube's level 0 into its patches. */
void patches_gather(struct patch *patches, const struct texture *cube, int face);
/* The coefficients of struct environment's `diffuse`. */
void patches_to_harmonics(const struct patch *patches, vec3 diffuse[9]);
/* Lists patches that cover the sky, finely enough for a lobe `lobe` radians wide around any direction within
 * `radius` of `centre`, and returns how many. Those below the horizon are left out. */
int patches_select(const struct patch *patches, vec3 centre, float radius, float lobe,
                   uint16_t chosen[PATCH_LEAVES]);

enum { BLOCK_SIDE = 8 };

/* A square of BLOCK_SIDE texels a side. */
struct cube_block {
    struct texture *cube;
    int level, face, x, y;
};

/* Kernels that fill a block: level 0 from a sky cube or with the studio, and the others from the patches. */
typedef void block_from_sky(const struct cube_block *block, const struct texture *sky);
typedef void block_of_studio(const struct cube_block *block);
typedef void block_from_patches(const struct cube_block *block, const struct patch *patches);
