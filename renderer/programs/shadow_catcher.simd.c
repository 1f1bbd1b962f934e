/* A floor that is invisible but for the main light's shadow. Its mode is opaque, since blended modes receive
 * no shadows, and it sets its own blend and alpha. */
#include "renderer/programs/lights.h"

enum { P_SHADOW_COLOR = P_COMMON_COUNT, P_FADE };

static const struct property properties[] = {
    {"_ShadowColor", PROPERTY_COLOR, {0, 0, 0, 1}, 0, 0, "The shadow's colour; _Color gives only its alpha."},
    {"_Fade",
     PROPERTY_NUMBER,
     {.x = 0.4f},
     0,
     1,
     "The share of the way from uv edge to centre that fades in."},
};

enum { EXTRA_OPACITY, EXTRA_COUNT };

KERNEL vfloat edge_fade(vfloat coordinate, float width)
{
    return smoothstep(vf(0.0f), vf(width), 1.0f - vabs(2.0f * coordinate - 1.0f));
}

static void surface(const struct draw *draw, const struct fragments *in, struct surface *out)
{
    float fade = number_of(draw, P_FADE);
    out->extra[EXTRA_OPACITY] = albedo_of(draw, in).a * draw->values[P_SHADOW_COLOR].vector.w;
    if (fade > 0)
        out->extra[EXTRA_OPACITY] *= edge_fade(in->uv.u, fade) * edge_fade(in->uv.v, fade);
}

/* Keeps the deepest shadow in the specular sum, which nothing else adds to. */
static void light(const struct draw *draw, const struct surface *surface, struct light_list lights,
                  struct reflected *sum)
{
    for (int i = 0; i < lights.count && draw->shadowed; i++)
        if (lights.lights[i]->map_count) {
            vfloat lit = shadow_factor(lights.lights[i], draw, surface, mask_from_bits(ALL_LANES));
            sum->specular.x = vmax(1.0f - lit, sum->specular.x);
        }
}

static void finish(const struct draw *draw, const struct surface *surface, const struct reflected *sum,
                   vcolor *color)
{
    *color =
        (vcolor){rgb_of(draw, P_SHADOW_COLOR), saturate(sum->specular.x * surface->extra[EXTRA_OPACITY])};
}

static void adjust_state(struct render_state *state)
{
    state->depth_write = false;
    state->color = (struct blend){BLEND_SRC_ALPHA, BLEND_ONE_MINUS_SRC_ALPHA, BLEND_ADD};
    state->alpha = (struct blend){BLEND_ONE, BLEND_ONE_MINUS_SRC_ALPHA, BLEND_ADD};
}

static const struct program_code code = {
    .needs = NEEDS_UVS, .extra_count = EXTRA_COUNT, .surface = surface, .light = light, .finish = finish};
PROGRAM(shadow_catcher, .name = "ShadowCatcher",
        .summary = "Invisible but for the shadow of the brightest directional light.", PROPERTIES(properties),
        .lit = true, .forward_only = true, .no_forward_add = true, .no_shadow_caster = true,
        .queue = QUEUE_LAST_OPAQUE + 1, .render_type = "Transparent", .has_mode = true,
        .adjust_state = adjust_state, .code = &code);
