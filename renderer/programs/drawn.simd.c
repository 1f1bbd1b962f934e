/* Programs that look drawn by hand: flat bands or pen strokes, inside an outline. */
#include "renderer/programs/techniques.h"

enum { P_OUTLINE = P_COMMON_COUNT, P_OUTLINE_COLOR, P_OWN };

/* clang-format off */
#define OUTLINE_PROPERTIES                                                                    \
    {"_Outline", PROPERTY_NUMBER, {.x = 0.03f}, 0, 1e6f, "The outline's width, in scene units."}, \
    {"_OutlineColor", PROPERTY_COLOR, {0, 0, 0, 1}, 0, 0, "The outline's colour."}
/* clang-format on */

static const struct property outline_properties[] = {OUTLINE_PROPERTIES};

/* The hull grows across the view and away from the camera, so it does not break through hollows. */
static void outline_vertex(const struct uniforms *uniforms, struct vertices *vertices)
{
    const struct view *view = uniforms->view;
    mat4 for_normals = mat4_for_normals(&uniforms->object->to_world);
    vfloat3 normal = normalize3(transform_direction(&for_normals, vertices->normal)),
            forward = splat3(view->forward);
    vfloat3 outward = normalize3(add3(normal, scale3(forward, 0.5f - dot3(normal, forward))));
    move_in_world(uniforms, vertices, scale3(outward, number_of(uniforms, P_OUTLINE)));
}

static void outline_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    vfloat alpha = albedo_of(uniforms, in).a * uniforms->values[P_OUTLINE_COLOR].vector.w;
    emit_color(out, (vcolor){rgb_of(uniforms, P_OUTLINE_COLOR), alpha});
}

static const struct surface_code outline_code = {.vertex = outline_vertex, .surface = outline_surface};
PROGRAM(outline, .name = "Outline", .summary = "The back faces of a swollen copy, in one colour.",
        PROPERTIES(outline_properties), .cull = CULL_FRONT, .no_shadow_caster = true, .welds_normals = true,
        .code = &outline_code);

/* A directional light's shadow moves the lookup to a darker tone. Any other light must end at its range, so
 * its strength scales the tone instead. A model takes both: a `shade` and a `scale`. */
#define TONE_LIGHT_FUNCTION(name, model)                                                                 \
    KERNEL void name##_far(const struct uniforms *uniforms, const struct surface *surface,               \
                           const struct incident *light, struct reflected *sum)                          \
    {                                                                                                    \
        model(uniforms, surface, light, light->strength, vf(1.0f), sum);                                 \
    }                                                                                                    \
    KERNEL void name##_near(const struct uniforms *uniforms, const struct surface *surface,              \
                            const struct incident *light, struct reflected *sum)                         \
    {                                                                                                    \
        model(uniforms, surface, light, vf(1.0f), light->strength, sum);                                 \
    }                                                                                                    \
    static void name(const struct uniforms *uniforms, const struct light_group *group)                   \
    {                                                                                                    \
        for (int i = 0; i < group->light_count; i++) {                                                   \
            struct light_group one = {group->lights + i, 1, group->surfaces, group->sums, group->count}; \
            if (group->lights[i]->type == LIGHT_DIRECTIONAL)                                             \
                sum_lights(uniforms, &one, (struct reflectance){name##_far});                            \
            else                                                                                         \
                sum_lights(uniforms, &one, (struct reflectance){name##_near});                           \
        }                                                                                                \
    }

enum { P_RAMP = P_OWN, P_SPECULAR, P_SPECULAR_SCALE };
enum { EXTRA_NORMAL_DX, EXTRA_NORMAL_DY = 3 };

static const struct property toon_properties[] = {
    OUTLINE_PROPERTIES,
    {"_Ramp",
     PROPERTY_COLOR_TEXTURE,
     {1, 1, 1, PATTERN_ALPHA},
     0,
     0,
     "The light's colour, from facing away to facing it. Left out, it is three bands."},
    {"_Specular", PROPERTY_COLOR, {1, 1, 1, 1}, 0, 0, "The highlight's colour."},
    {"_SpecularScale", PROPERTY_NUMBER, {.x = 0.01f}, 0, 1, "The highlight covers N·H above 1 minus this."},
};

static void toon_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    basic_surface(uniforms, in, out);
    if (number_of(uniforms, P_SPECULAR_SCALE) >= 1e-4f)
        out->specular = rgb_of(uniforms, P_SPECULAR);
    memcpy(out->extra + EXTRA_NORMAL_DX, &in->normal_dx, sizeof in->normal_dx);
    memcpy(out->extra + EXTRA_NORMAL_DY, &in->normal_dy, sizeof in->normal_dy);
}

/* How much N·direction changes over a pixel. */
KERNEL vfloat cosine_width(const struct surface *surface, vfloat3 direction)
{
    const vfloat *dx = surface->extra + EXTRA_NORMAL_DX, *dy = surface->extra + EXTRA_NORMAL_DY;
    return vmax(vabs(dot3((vfloat3){dx[0], dx[1], dx[2]}, direction)) +
                    vabs(dot3((vfloat3){dy[0], dy[1], dy[2]}, direction)),
                1e-6f);
}

KERNEL vfloat soft_step(vfloat x, vfloat half_width)
{
    return smoothstep(-half_width, half_width, x);
}

KERNEL void toon_model(const struct uniforms *uniforms, const struct surface *surface,
                       const struct incident *light, vfloat shade, vfloat scale, struct reflected *sum)
{
    const struct sampler *ramp = sampler_at(uniforms, P_RAMP);
    vfloat level = (0.5f * dot3(surface->normal, light->direction) + 0.5f) * shade;
    vfloat3 tone;
    if (wants_pattern(ramp)) {
        vfloat blur = 0.25f * cosine_width(surface, light->direction) + 0.25f * shade * (1.0f - shade);
        tone = gray3(0.3f + 0.35f * (soft_step(level - 0.52f, blur) + soft_step(level - 0.77f, blur)));
    } else {
        tone = sample_table(ramp, level, level).rgb;
    }
    sum->diffuse = add3(sum->diffuse, mul3(tone, scale3(light->color, scale)));
    vfloat3 halfway = normalize3(add3(light->direction, surface->view));
    vfloat inside = dot3(surface->normal, halfway) + (number_of(uniforms, P_SPECULAR_SCALE) - 1);
    add_light(&sum->specular, light, soft_step(inside, 2.0f * cosine_width(surface, halfway)));
}

TONE_LIGHT_FUNCTION(toon_light, toon_model)
static const struct surface_code toon_code = {
    .needs = NEEDS_SLOPES, .surface = toon_surface, .light = toon_light};
PROGRAM(toon, .name = "Toon", .summary = "Bands of light and a sharp highlight, inside an outline.",
        PROPERTIES(toon_properties), .lit = true, .first_pass = "Outline", .code = &toon_code);

enum { P_TILE_FACTOR = P_OWN, P_HATCH_0, HATCH_TONES = 6 };

/* clang-format off */
#define HATCH_PROPERTY(name, summary) {name, PROPERTY_COLOR_TEXTURE, {1, 1, 1, PATTERN_ALPHA}, 0, 0, summary}
/* clang-format on */

static const struct property hatching_properties[] = {
    OUTLINE_PROPERTIES,
    {"_TileFactor", PROPERTY_NUMBER, {.x = 1}, 0.001f, 10000, "Makes the strokes finer."},
    HATCH_PROPERTY("_Hatch0",
                   "The lightest strokes, read as grey. Any left out are ruled across the picture."),
    HATCH_PROPERTY("_Hatch1", "The second tone."),
    HATCH_PROPERTY("_Hatch2", "The third tone."),
    HATCH_PROPERTY("_Hatch3", "The fourth tone."),
    HATCH_PROPERTY("_Hatch4", "The fifth tone."),
    HATCH_PROPERTY("_Hatch5", "The darkest strokes."),
};

/* How much paper shows through a layer of lines that are a pixel wide. */
KERNEL vfloat ruled_layer(const struct fragments *in, int layer, float spacing)
{
    static const vec3 rulings[HATCH_TONES] = {{0.8f, 0.6f, 0},      {0.8f, 0.6f, 0.5f},
                                              {-0.6f, 0.8f, 0},     {-0.6f, 0.8f, 0.5f},
                                              {0.28f, 0.96f, 0.0f}, {0.96f, -0.28f, 0.0f}};
    vec3 ruling = rulings[layer];
    vfloat place = (in->x * ruling.x + in->y * ruling.y) / spacing + ruling.z;
    return saturate(vabs(fraction(place) - 0.5f) * spacing);
}

static void hatching_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    basic_surface(uniforms, in, out);
    float tiles = number_of(uniforms, P_TILE_FACTOR);
    vfloat ruled = vf(1.0f);
    for (int tone = 0; tone < HATCH_TONES; tone++) {
        ruled *= ruled_layer(in, tone, 8 / tiles);
        if (wants_pattern(sampler_at(uniforms, P_HATCH_0 + tone)))
            out->extra[tone] = uniforms->scene->linear ? ruled * ruled : ruled;
        else
            out->extra[tone] = luminance(moved_texture_of(uniforms, P_HATCH_0 + tone, in, tiles, 0, 0).rgb);
    }
}

/* 7 N·L runs from the darkest tone at 0 to the lightest at 5, and to bare paper at 6. */
KERNEL void hatching_model(const struct uniforms *uniforms, const struct surface *surface,
                           const struct incident *light, vfloat shade, vfloat scale, struct reflected *sum)
{
    (void)uniforms;
    vfloat level = 7.0f * positive(dot3(surface->normal, light->direction)) * shade;
    vfloat paper = saturate(level - 5.0f);
    for (int tone = 0; tone < HATCH_TONES; tone++)
        paper += surface->extra[tone] * positive(1.0f - vabs(level - (float)(5 - tone)));
    sum->diffuse = add3(sum->diffuse, scale3(light->color, paper * scale));
}

TONE_LIGHT_FUNCTION(hatching_light, hatching_model)
static const struct surface_code hatching_code = {.surface = hatching_surface, .light = hatching_light};
PROGRAM(hatching, .name = "Hatching",
        .summary = "Pen strokes that thicken away from the light, inside an outline.",
        PROPERTIES(hatching_properties), .lit = true, .first_pass = "Outline", .code = &hatching_code);
