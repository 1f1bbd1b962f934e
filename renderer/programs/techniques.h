/* What several programs share. */
#pragma once

#include "renderer/surface/lights.h"

/* The alpha of a texture property's default where the program has a pattern of its own to stand in. No
 * texture that a scene can name has it. */
#define PATTERN_ALPHA (-1)

KERNEL bool wants_pattern(const struct sampler *sampler)
{
    return !sampler->texture && sampler->constant.w == PATTERN_ALPHA;
}

/* The colour 0.5 in the working space: the neutral value of a tint that can also brighten. */
KERNEL float mid_grey(bool linear)
{
    return linear ? 0.21404114f : 0.5f;
}

/* A texture at its coordinates × `scale` + (u, v). */
KERNEL vcolor moved_texture_of(const struct uniforms *uniforms, int property, const struct fragments *in,
                               float scale, float u, float v)
{
    const struct sampler *sampler = sampler_at(uniforms, property);
    struct texcoord at = sampler->texture ? texcoord_for(sampler, in) : (struct texcoord){0};
    at = (struct texcoord){at.u * scale + u, at.v * scale + v, at.du_dx * scale,
                           at.dv_dx * scale, at.du_dy * scale, at.dv_dy * scale};
    vcolor texel;
    sample_filtered(sampler, &at, &texel);
    return texel;
}

KERNEL void emit_color(struct surface *out, vcolor color)
{
    out->emission = color.rgb;
    out->alpha = color.a;
}

/* A program's `surface` in its plainest form. */
void plain_unlit_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
    SIMD_SYMBOL(plain_unlit_surface);

/* Turns the object about its origin until its +Z points at the camera. With `tilt` 0 it turns only about its
 * own Y, and with 1 freely. Its scale along each axis is kept. */
void face_camera(const struct uniforms *uniforms, struct vertices *vertices, float tilt)
    SIMD_SYMBOL(face_camera);
/* Moves vertices by an offset in world space. */
void move_in_world(const struct uniforms *uniforms, struct vertices *vertices, vfloat3 offset)
    SIMD_SYMBOL(move_in_world);
