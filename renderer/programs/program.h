/* What a program is written against. A program is a file in this folder: a property table, up to four
 * functions over a vector of fragments, and a PROGRAM() line. The pipeline knows programs only through
 * struct program_code, so another kind, such as an interpreter, needs only to fill that in.
 *
 * A lane's result must not depend on the other lanes, some of which hold no fragment. */
#pragma once

#include "renderer/plan/draw.h"
#include "renderer/texture/sample.h"

/* A vertex program gets these in object space and leaves them in object space. */
struct vertices {
    vfloat3 position, normal, tangent; /* a mesh without tangents has zeros */
    vfloat tangent_w;
    vfloat u, v;
    vcolor color;
};

/* In world space. */
struct fragments {
    vfloat x, y; /* the pixel's centre, from the picture's top left */
    vfloat3 position;
    vfloat3 normal; /* unit; not flipped on back faces */
    vfloat3 view;   /* unit, towards the eye */
    vmask back_face;
    vcolor color; /* only if the draw has_colors */
    struct texcoord uv, uv2;
    vcolor main_texel;            /* only if _MainTex has a texture; texture_of gives it */
    vfloat3 tangent, bitangent;   /* along +u, and towards the texture's top */
    vfloat3 normal_dx, normal_dy; /* the normal's change over one pixel */
    vfloat weights[3];
    vfloat3 corner_positions[3], corner_normals[3];
};

/* A program's description of a point. It is all that `light` sees, and what a G-buffer stores.
 *
 * The colour is emission + albedo * (indirect * occlusion + diffuse light) + specular * specular light, where
 * indirect is the ambient, environment, lightmap, per-vertex and harmonic light. An unlit program's colour is
 * its emission. Passes that add a light leave out emission and indirect. */
struct surface {
    vfloat3 position, normal, view;     /* preset from the fragments */
    vfloat3 smooth_normal;              /* the mesh's own, along which shadow lookups are biased */
    vfloat3 albedo, specular, emission; /* preset to 0 */
    vfloat alpha, occlusion;            /* preset to 1 */
    vfloat extra[20];                   /* the program's own, for its `light` */
};

struct reflected {
    vfloat3 diffuse, specular;
};

struct light_list {
    const struct bound_light *const *lights;
    int count;
};

struct program_code {
    unsigned needs;
    unsigned (*needs_for)(const struct draw *draw); /* optional: more of them, for the draw's values */
    int extra_count;                                /* how many of the surface's `extra` it uses */
    /* Optional. Runs for every pass, shadows included, with the camera's view in the draw. */
    void (*vertex)(const struct draw *draw, struct vertices *vertices);
    /* Optional: the lanes to keep. Runs for every pass, shadows included, and may read only the fragments'
     * uv, uv2, color and main_texel. A cutout pass tests the albedo's alpha as well, unless `own_cutout` is
     * set. */
    vmask (*keep)(const struct draw *draw, const struct fragments *in);
    bool own_cutout;
    void (*surface)(const struct draw *draw, const struct fragments *in, struct surface *out);
    /* For lit programs: adds the lights' terms to `sum`. LIGHT_FUNCTION writes one from a model. */
    void (*light)(const struct draw *draw, const struct surface *surface, struct light_list lights,
                  struct reflected *sum);
    /* Optional: replaces the usual sum, for colours that are not linear in the light. Its light passes are
     * never fused. `color` holds the usual sum on entry. */
    void (*finish)(const struct draw *draw, const struct surface *surface, const struct reflected *sum,
                   vcolor *color);
};

/* Defines and registers a program: PROGRAM(toon, .name = "Toon", PROPERTIES(table), .code = &code). */
#define PROGRAM(id, ...)                                      \
    static const struct program id##_program = {__VA_ARGS__}; \
    static const struct program *const id##_entry             \
        __attribute__((used, section(SIMD_QUOTE(SIMD_NAME(programs))))) = &id##_program
#define PROPERTIES(table) .properties = (table), .property_count = COUNT_OF(table)

/* For glass over a transparent background: how much of that shows. */
#define SEE_THROUGH 0.75f

KERNEL float number_of(const struct draw *draw, int property)
{
    return draw->values[property].number;
}

KERNEL vfloat3 rgb_of(const struct draw *draw, int property)
{
    return splat3(vec4_xyz(draw->values[property].vector));
}

KERNEL const struct sampler *sampler_at(const struct draw *draw, int property)
{
    return &draw->values[property].sampler;
}

/* The fragments' coordinates for a sampler: its uv set through its transform. */
KERNEL struct texcoord texcoord_for(const struct sampler *sampler, const struct fragments *in)
{
    return texcoord_transform(sampler, sampler->second_uvs ? &in->uv2 : &in->uv);
}

KERNEL vcolor texture_of(const struct draw *draw, int property, const struct fragments *in)
{
    const struct sampler *sampler = sampler_at(draw, property);
    if (!sampler->texture)
        return (vcolor){splat3(vec4_xyz(sampler->constant)), vf(sampler->constant.w)};
    if (property == P_MAIN_TEX)
        return in->main_texel;
    struct texcoord at = texcoord_for(sampler, in);
    vcolor texel;
    sample_filtered(sampler, &at, &texel);
    return texel;
}

/* _Color × a texel × the vertex colour. */
KERNEL vcolor tinted(const struct draw *draw, const struct fragments *in, vcolor texel)
{
    vcolor color = {mul3(texel.rgb, rgb_of(draw, P_COLOR)), texel.a * draw->values[P_COLOR].vector.w};
    return draw->has_colors ? (vcolor){mul3(color.rgb, in->color.rgb), color.a * in->color.a} : color;
}

KERNEL vcolor albedo_of(const struct draw *draw, const struct fragments *in)
{
    return tinted(draw, in, texture_of(draw, P_MAIN_TEX, in));
}

/* A normal map's texel as a tangent-space normal, with z rebuilt from x and y. */
KERNEL vfloat3 unpack_normal(vcolor texel, float scale)
{
    vfloat x = (2.0f * texel.rgb.x - 1.0f) * scale, y = (2.0f * texel.rgb.y - 1.0f) * scale;
    return (vfloat3){x, y, vsqrt(1.0f - saturate(x * x + y * y))};
}

KERNEL vfloat3 tangent_to_world(const struct fragments *in, vfloat3 n)
{
    return normalize3(
        add3(add3(scale3(in->tangent, n.x), scale3(in->bitangent, n.y)), scale3(in->normal, n.z)));
}

/* The normal through _BumpMap and _BumpScale. */
KERNEL vfloat3 normal_of(const struct draw *draw, const struct fragments *in)
{
    if (!bends_normals(sampler_at(draw, P_BUMP_MAP)))
        return in->normal;
    return tangent_to_world(in,
                            unpack_normal(texture_of(draw, P_BUMP_MAP, in), number_of(draw, P_BUMP_SCALE)));
}

/* The part of `surface` that most lit programs share: albedo, alpha, normal and emission. */
KERNEL void basic_surface(const struct draw *draw, const struct fragments *in, struct surface *out)
{
    vcolor albedo = albedo_of(draw, in);
    out->albedo = albedo.rgb;
    out->alpha = albedo.a;
    out->normal = normal_of(draw, in);
    out->emission = rgb_of(draw, P_EMISSION);
}
