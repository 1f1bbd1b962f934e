/* The surface-and-light model: a library from which the built-in programs get their stages. A program is a
 * file in renderer/programs: a property table, a few functions over one vector, and a PROGRAM() line.
 *
 * A lane's result must not depend on the other lanes, some of which hold no fragment. */
#pragma once

#include "renderer/lighting/lighting.h"
#include "renderer/stages/attributes.h"
#include "renderer/texture/sample.h"

/* What a program reads beyond the usual, so that nothing else is interpolated. */
enum {
    NEEDS_UVS = 1,      /* uv, even if none of its samplers has a texture */
    NEEDS_TANGENTS = 2, /* tangent and bitangent, even if none of its normal maps has a texture */
    NEEDS_CORNERS = 4,  /* weights and the corner arrays, for terms worked out per vertex */
    NEEDS_SLOPES = 8,   /* normal_dx and normal_dy */
};

/* Whether a normal map is other than flat. Tangents are interpolated only if one is. */
static inline bool bends_normals(const struct sampler *map)
{
    return map->texture || map->constant.x != 0.5f || map->constant.y != 0.5f;
}

/* A vertex program gets these in object space and leaves them in object space. */
struct vertices {
    vfloat3 position, normal, tangent; /* a mesh without tangents has zeros */
    vfloat tangent_w;
    vfloat u, v;
    vcolor color;
};

/* In world space. */
struct fragments {
    vfloat3 position;
    vfloat3 normal; /* unit; not flipped on back faces */
    vfloat3 view;   /* unit, towards the eye */
    struct texcoord uv;
    vcolor main_texel; /* only if _MainTex has a texture; texture_of gives it */
    vfloat x, y;       /* the pixel's centre, from the picture's top left */
    vmask back_face;
    vcolor color; /* only if the binding has_colors */
    struct texcoord uv2;
    vfloat3 tangent, bitangent;   /* along +u, and towards the texture's top */
    vfloat3 normal_dx, normal_dy; /* the normal's change over one pixel */
    vfloat weights[3];
    vfloat3 corner_positions[3], corner_normals[3];
    vfloat openness; /* the share of ambient and environment light; only if the uniforms have occlusion */
};

/* A program's description of a point. It is all that `light` sees.
 *
 * The colour is emission + albedo * (indirect * occlusion + diffuse light) + specular * specular light, where
 * indirect is the ambient, environment, lightmap, per-vertex and harmonic light. An unlit program's colour is
 * its emission. Passes that add a light leave out emission and indirect. */
struct surface {
    vfloat extra[20];                   /* the program's own, for its `light` */
    vfloat3 albedo, specular, emission; /* preset to 0 */
    vfloat alpha, occlusion;            /* preset to 1 */
    vfloat view_cosine;                 /* N·V, set after the program has run */
    union {
        struct receiver receiver;
        struct {
            vfloat3 normal; /* preset to the fragments' */
            /* Its fragments, under both names so that nothing is copied. */
            union {
                struct fragments in;
                struct {
                    vfloat3 position, smooth_normal, view;
                };
            };
        };
    };
};

struct reflected {
    vfloat3 diffuse, specular;
};

/* Lights, and up to GROUP_VECTORS surfaces with a sum for each. */
struct light_group {
    const struct bound_light *const *lights;
    int light_count;
    const struct surface *surfaces;
    struct reflected *sums;
    int count;
};

typedef void light_function(const struct uniforms *uniforms, const struct light_group *group);

struct surface_code {
    unsigned needs;
    unsigned (*needs_for)(
        const struct uniforms *uniforms); /* optional: more of them, for the draw's values */
    /* Optional. Runs for every pass, shadows included, with the camera's view and no lights. */
    void (*vertex)(const struct uniforms *uniforms, struct vertices *vertices);
    /* Optional: the lanes to keep. Runs for every pass, shadows included, and may read only the fragments'
     * uv, uv2, color and main_texel. A cutout pass tests the albedo's alpha as well, unless `own_cutout` is
     * set. */
    vmask (*keep)(const struct uniforms *uniforms, const struct fragments *in);
    bool own_cutout;
    void (*surface)(const struct uniforms *uniforms, const struct fragments *in, struct surface *out);
    /* For the normal buffers, where `surface` does not use normal_of's. It may not read the view, color or
     * main_texel. */
    vfloat3 (*normal)(const struct uniforms *uniforms, const struct fragments *in);
    /* For lit programs: adds the lights' terms to the sums. LIGHT_FUNCTION writes one from a model. */
    light_function *light;
    /* Optional: replaces the usual sum, for colours that are not linear in the light. Its light passes are
     * never fused. `color` holds the usual sum on entry. */
    void (*finish)(const struct uniforms *uniforms, const struct surface *surface,
                   const struct reflected *sum, vcolor *color);
};

/* Presets surfaces and runs a program's `surface` on them. */
typedef void surface_describer(const struct uniforms *uniforms, struct surface *surfaces, int count);

/* Its program's `code` is a surface_code. */
struct surface_program {
    struct program program;
    surface_describer *describe;
};

/* What is worked out once for a draw. */
struct surface_binding {
    const struct surface_code *code;
    surface_describer *describe;
    unsigned needs; /* the program's and its samplers' */
    bool has_colors, second_uvs;
    vec3 fog_color, fog_color_by_alpha; /* full fog makes its colour the first, plus alpha times the second */
};

KERNEL const struct surface_binding *binding_of(const struct uniforms *uniforms)
{
    return uniforms->binding;
}

/* For a surface_program. */
stage_chooser surface_stages SIMD_SYMBOL(surface_stages);

/* For glass over a transparent background: how much of that shows. */
#define SEE_THROUGH 0.75f

KERNEL float number_of(const struct uniforms *uniforms, int property)
{
    return uniforms->values[property].number;
}

KERNEL vfloat3 rgb_of(const struct uniforms *uniforms, int property)
{
    return splat3(vec4_xyz(uniforms->values[property].vector));
}

KERNEL const struct sampler *sampler_at(const struct uniforms *uniforms, int property)
{
    return &uniforms->values[property].sampler;
}

/* The fragments' coordinates for a sampler: its uv set through its transform. */
KERNEL struct texcoord texcoord_for(const struct sampler *sampler, const struct fragments *in)
{
    return texcoord_transform(sampler, sampler->second_uvs ? &in->uv2 : &in->uv);
}

KERNEL vcolor texture_of(const struct uniforms *uniforms, int property, const struct fragments *in)
{
    const struct sampler *sampler = sampler_at(uniforms, property);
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
KERNEL vcolor tinted(const struct uniforms *uniforms, const struct fragments *in, vcolor texel)
{
    vcolor color = {mul3(texel.rgb, rgb_of(uniforms, P_COLOR)), texel.a * uniforms->values[P_COLOR].vector.w};
    return binding_of(uniforms)->has_colors ? (vcolor){mul3(color.rgb, in->color.rgb), color.a * in->color.a}
                                            : color;
}

KERNEL vcolor albedo_of(const struct uniforms *uniforms, const struct fragments *in)
{
    return tinted(uniforms, in, texture_of(uniforms, P_MAIN_TEX, in));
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
KERNEL vfloat3 normal_of(const struct uniforms *uniforms, const struct fragments *in)
{
    if (!bends_normals(sampler_at(uniforms, P_BUMP_MAP)))
        return in->normal;
    return tangent_to_world(
        in, unpack_normal(texture_of(uniforms, P_BUMP_MAP, in), number_of(uniforms, P_BUMP_SCALE)));
}

/* The part of `surface` that most lit programs share: albedo, alpha, normal and emission. */
KERNEL void basic_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    vcolor albedo = albedo_of(uniforms, in);
    out->albedo = albedo.rgb;
    out->alpha = albedo.a;
    out->normal = normal_of(uniforms, in);
    out->emission = rgb_of(uniforms, P_EMISSION);
}

/* Each program has its own copy of this loop, so that presets which it replaces are never stored. */
KERNEL void describe_surfaces(const struct surface_code *code, const struct uniforms *uniforms,
                              struct surface *restrict surfaces, int count)
{
    for (struct surface *out = surfaces; out < surfaces + count; out++) {
        out->normal = out->smooth_normal;
        out->albedo = out->specular = out->emission = gray3(vf(0.0f));
        out->alpha = out->occlusion = vf(1.0f);
        code->surface(uniforms, &out->in, out);
        if (code->light)
            out->view_cosine = dot3(out->normal, out->view);
    }
}

/* Defines and registers a program: PROGRAM(toon, .name = "Toon", PROPERTIES(table), .code = &code). */
#define PROGRAM(id, ...)                                                                                \
    static surface_describer id##_describe;                                                             \
    static const struct surface_program id##_program = {{.choose_stages = surface_stages, __VA_ARGS__}, \
                                                        id##_describe};                                 \
    static void id##_describe(const struct uniforms *uniforms, struct surface *surfaces, int count)     \
    {                                                                                                   \
        describe_surfaces(id##_program.program.code, uniforms, surfaces, count);                        \
    }                                                                                                   \
    static const struct program *const id##_entry                                                       \
        __attribute__((used, section(SIMD_QUOTE(SIMD_NAME(programs))))) = &id##_program.program
#define PROPERTIES(table) .properties = (table), .property_count = COUNT_OF(table)
