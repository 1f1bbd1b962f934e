/* A floor that is invisible but for the main light's shadow. Its mode is opaque, since blended modes receive
 * no shadows, and it sets its own blend and alpha. */
#include "renderer/surface/lights.h"

enum { P_SHADOW_COLOR = P_COMMON_COUNT, P_FADE, P_CONTACT_TEX };

static const struct property properties[] = {
    {"_ShadowColor", PROPERTY_COLOR, {0, 0, 0, 1}, 0, 0, "The shadow's colour; _Color gives only its alpha."},
    {"_Fade",
     PROPERTY_NUMBER,
     {.x = 0.4f},
     0,
     1,
     "The share of the way from uv edge to centre that fades in."},
    {"_ContactTex",
     PROPERTY_DATA_TEXTURE,
     {0, 0, 0, 1},
     0,
     0,
     "Its red is a further shadow, of three times the opacity."},
};

enum { EXTRA_OPACITY, EXTRA_CONTACT };

KERNEL vfloat edge_fade(vfloat coordinate, float width)
{
    return smoothstep(vf(0.0f), vf(width), 1.0f - vabs(2.0f * coordinate - 1.0f));
}

static void surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    float fade = number_of(uniforms, P_FADE);
    out->extra[EXTRA_OPACITY] = albedo_of(uniforms, in).a * uniforms->values[P_SHADOW_COLOR].vector.w;
    if (fade > 0)
        out->extra[EXTRA_OPACITY] *= edge_fade(in->uv.u, fade) * edge_fade(in->uv.v, fade);
    out->extra[EXTRA_CONTACT] =
        saturate(texture_of(uniforms, P_CONTACT_TEX, in).rgb.x) * saturate(3.0f * out->extra[EXTRA_OPACITY]);
}

/* Keeps the deepest shadow in the specular sum, which nothing else adds to. */
KERNEL void model(const struct uniforms *uniforms, const struct surface *surface,
                  const struct incident *light, struct reflected *sum)
{
    (void)uniforms, (void)surface;
    sum->specular.x = vmax(1.0f - light->strength, sum->specular.x);
}

static void light(const struct uniforms *uniforms, const struct light_group *group)
{
    struct pass unattenuated = *uniforms->pass;
    struct uniforms shadows_alone = *uniforms;
    unattenuated.no_attenuation = true;
    shadows_alone.pass = &unattenuated;
    sum_lights(&shadows_alone, group, (struct reflectance){.model = model});
}

/* Viewers lay a transparent picture over its backdrop without decoding either. This is the alpha that darkens
 * a backdrop of this linear brightness as much when it is blended in linear light. */
KERNEL vfloat alpha_in_linear_light(vfloat alpha, float backdrop)
{
    vfloat encoded = 1.055f * vpow(vf(backdrop), vf(1 / 2.4f)) - 0.055f, darkened = encoded * (1.0f - alpha);
    vfloat left =
        pick(less(darkened, 0.04045f), darkened / 12.92f, vpow((darkened + 0.055f) / 1.055f, vf(2.4f)));
    return pick(greater(alpha, 0.0f), saturate(1.0f - left / backdrop), 0.0f);
}

static void finish(const struct uniforms *uniforms, const struct surface *surface,
                   const struct reflected *sum, vcolor *color)
{
    const struct scene *scene = uniforms->scene;
    vec4 background = scene->skybox ? (vec4){1, 1, 1, 1} : scene->output.background;
    vfloat alpha =
        lerp(saturate(sum->specular.x * surface->extra[EXTRA_OPACITY]), 1.0f, surface->extra[EXTRA_CONTACT]);
    if (scene->linear && background.w > 0) {
        float brightest = max_float(background.x, max_float(background.y, background.z));
        alpha = lerp(alpha, alpha_in_linear_light(alpha, clamp_float(brightest, 0.01f, 1)), background.w);
    }
    *color = (vcolor){rgb_of(uniforms, P_SHADOW_COLOR), alpha};
}

static void adjust_state(struct render_state *state)
{
    state->depth_write = false;
    state->color = (struct blend){BLEND_SRC_ALPHA, BLEND_ONE_MINUS_SRC_ALPHA, BLEND_ADD};
    state->alpha = (struct blend){BLEND_ONE, BLEND_ONE_MINUS_SRC_ALPHA, BLEND_ADD};
}

static const struct surface_code code = {
    .needs = NEEDS_UVS, .surface = surface, .light = light, .finish = finish};
PROGRAM(shadow_catcher, .name = "ShadowCatcher",
        .summary = "Invisible but for the shadow of the brightest directional light.", PROPERTIES(properties),
        .lit = true, .forward_only = true, .no_forward_add = true, .no_shadow_caster = true,
        .queue = QUEUE_LAST_OPAQUE + 1, .render_type = "Transparent", .has_mode = true,
        .adjust_state = adjust_state, .code = &code);
