/* Unlit programs that turn their object to face the camera. */
#include "renderer/programs/techniques.h"

enum { P_VERTICAL_BILLBOARDING = P_COMMON_COUNT };

static const struct property billboard_properties[] = {
    {"_VerticalBillboarding", PROPERTY_NUMBER, {.x = 1}, 0, 1, "1 faces the camera fully; 0 stays upright."},
};

static void billboard_vertex(const struct uniforms *uniforms, struct vertices *vertices)
{
    face_camera(uniforms, vertices, number_of(uniforms, P_VERTICAL_BILLBOARDING));
}

static const struct surface_code billboard_code = {.vertex = billboard_vertex,
                                                   .surface = plain_unlit_surface};
PROGRAM(billboard, .name = "Billboard", .summary = "Unlit, with its +Z turned towards the camera.",
        PROPERTIES(billboard_properties), .cull = CULL_OFF, .has_mode = true, .mode = MODE_TRANSPARENT,
        .code = &billboard_code);

static void upright_vertex(const struct uniforms *uniforms, struct vertices *vertices)
{
    face_camera(uniforms, vertices, 0);
}

static const struct surface_code tree_billboard_code = {.vertex = upright_vertex,
                                                        .surface = plain_unlit_surface};
PROGRAM(tree_billboard, .name = "Tree/Billboard", .summary = "A distant tree: an upright, unlit billboard.",
        .cull = CULL_OFF, .queue = QUEUE_TRANSPARENT - 100, .render_type = "TreeBillboard", .has_mode = true,
        .mode = MODE_TRANSPARENT, .code = &tree_billboard_code);

enum { P_INTENSITY = P_COMMON_COUNT, P_FALLOFF, P_RAYS };

/* A halo has the first two. */
static const struct property glow_properties[] = {
    {"_Intensity", PROPERTY_NUMBER, {.x = 1}, 0, 10000, "Multiplies the colour."},
    {"_Falloff",
     PROPERTY_NUMBER,
     {.x = 2},
     0.01f,
     100,
     "The glow is (1 − r)^this, with r = 1 at the uv edge."},
    {"_Rays", PROPERTY_INTEGER, {.x = 6}, 0, 64, "The number of spikes."},
};

static void glow_vertex(const struct uniforms *uniforms, struct vertices *vertices)
{
    face_camera(uniforms, vertices, 1);
}

KERNEL vfloat uv_radius(const struct fragments *in)
{
    vfloat x = 2.0f * in->uv.u - 1.0f, y = 2.0f * in->uv.v - 1.0f;
    return vsqrt(x * x + y * y);
}

KERNEL void emit_glow(const struct uniforms *uniforms, const struct fragments *in, struct surface *out,
                      vfloat glow)
{
    vcolor albedo = albedo_of(uniforms, in);
    emit_color(out, (vcolor){scale3(albedo.rgb, number_of(uniforms, P_INTENSITY)), albedo.a * glow});
}

static void halo_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    emit_glow(uniforms, in, out, highlight(1.0f - uv_radius(in), number_of(uniforms, P_FALLOFF)));
}

#define GLOW                                                                              \
    .cull = CULL_OFF, .queue = QUEUE_OVERLAY, .render_type = "Overlay", .has_mode = true, \
    .mode = MODE_ADDITIVE

static const struct surface_code halo_code = {
    .needs = NEEDS_UVS, .vertex = glow_vertex, .surface = halo_surface};
PROGRAM(halo, .name = "Halo", .summary = "A round glow on a quad that faces the camera.",
        .properties = glow_properties, .property_count = P_RAYS - P_COMMON_COUNT, GLOW, .code = &halo_code);

static void flare_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    float falloff = number_of(uniforms, P_FALLOFF), rays = number_of(uniforms, P_RAYS);
    vfloat radius = uv_radius(in), glow = highlight(1.0f - radius, 3 * falloff);
    if (rays > 0) {
        /* The arc from here to the nearest spike. The first points straight up. */
        vfloat place = vatan2(in->uv.u - 0.5f, 0.5f - in->uv.v) * (rays / (2 * PI_F));
        vfloat arc = vabs(fraction(place + 0.5f) - 0.5f) * (2 * PI_F / rays) * radius;
        vfloat spike = highlight(1.0f - radius, falloff) * highlight(1.0f - 20.0f * arc, 2);
        glow = lerp(glow, 1.0f, spike);
    }
    emit_glow(uniforms, in, out, glow);
}

static void flare_state(struct render_state *state)
{
    state->depth_test = COMPARE_ALWAYS;
}

static const struct surface_code flare_code = {
    .needs = NEEDS_UVS, .vertex = glow_vertex, .surface = flare_surface};
PROGRAM(flare, .name = "Flare", .summary = "A star on a quad that faces the camera, drawn over everything.",
        PROPERTIES(glow_properties), GLOW, .adjust_state = flare_state, .code = &flare_code);
