/* Grass in the wind. The top of the texture (v = 0) moves most and its bottom not at all, so a plain quad
 * will do. */
#include "renderer/programs/techniques.h"

enum { P_WAVING_TINT = P_COMMON_COUNT, P_WAVE_AND_DISTANCE, P_WAVE_SPEED, P_BLADES };

static const struct property properties[] = {
    {"_WavingTint", PROPERTY_COLOR, {0.7f, 0.6f, 0.5f, 1}, 0, 0, "The tint of a gust; mid grey is none."},
    {"_WaveAndDistance",
     PROPERTY_VECTOR,
     {12, 3.6f, 1, 0},
     0,
     0,
     "The waves' phase, frequency and amount, and the squared distance where grass ends (0: nowhere)."},
    {"_WaveSpeed", PROPERTY_NUMBER, {.x = 0.1f}, -1000, 1000, "Added to the phase each second."},
    {"_Blades", PROPERTY_INTEGER, {.x = 0}, 0, 4096, "If not 0, cuts this many pointed blades out along u."},
};

static const struct {
    float along_x, along_z, speed; /* in waves */
    float push_x, push_z, shine;
} gusts[] = {
    {0.012f, 0.006f, 1.2f, 0.024f, 0.006f, 0.6742f},
    {0.02f, 0.02f, 2, 0.04f, 0.02f, 0.6742f},
    {0.06f, 0.02f, 1.6f, -0.12f, -0.02f, 0.2697f},
    {0.024f, 0.05f, 4.8f, 0.096f, 0.1f, 0.1348f},
};

/* Unity's rough sine, to the fourth power. */
KERNEL vfloat gust_strength(vfloat waves)
{
    vfloat y = 6.408849f * fraction(waves) - PI_F, y2 = y * y;
    vfloat sine = y * (1.0f + y2 * (-0.16161616f + y2 * (0.0083333f - y2 * 0.00019841f)));
    return (sine * sine) * (sine * sine);
}

static void wave(const struct uniforms *uniforms, struct vertices *vertices)
{
    vec4 wind = uniforms->values[P_WAVE_AND_DISTANCE].vector;
    float phase = wind.x + number_of(uniforms, P_WAVE_SPEED) * uniforms->scene->time;
    vfloat3 at = transform_point(&uniforms->object->to_world, vertices->position), push = {0};
    vfloat shine = {0};
    for (size_t i = 0; i < COUNT_OF(gusts); i++) {
        vfloat strength = gust_strength(wind.y * (at.x * gusts[i].along_x + at.z * gusts[i].along_z) +
                                        phase * gusts[i].speed);
        push.x -= strength * gusts[i].push_x;
        push.z -= strength * gusts[i].push_z;
        shine += strength * gusts[i].shine;
    }
    move_in_world(uniforms, vertices, scale3(push, saturate(1.0f - vertices->v) * (wind.z * wind.z)));
    vfloat3 tint = scale3(rgb_of(uniforms, P_WAVING_TINT), 1 / mid_grey(uniforms->scene->linear));
    vertices->color.rgb = mul3(vertices->color.rgb, lerp3(gray3(vf(1.0f)), tint, 0.7f * shine));
    if (wind.w > 0) {
        vfloat3 away = sub3(at, splat3(uniforms->view->eye));
        vertices->color.a *= saturate(2.0f - dot3(away, away) * (2 / wind.w));
    }
}

static void turn_and_wave(const struct uniforms *uniforms, struct vertices *vertices)
{
    face_camera(uniforms, vertices, 0);
    wave(uniforms, vertices);
}

/* Each blade is a triangle, 0.6 to 1 high by the golden ratio's sequence. */
static vmask keep(const struct uniforms *uniforms, const struct fragments *in)
{
    if (number_of(uniforms, P_BLADES) == 0)
        return mask_from_bits(ALL_LANES);
    vfloat place = in->uv.u * number_of(uniforms, P_BLADES),
           height = 1.0f - 0.4f * fraction(vfloor(place) * 0.618034f);
    return less_equal(1.0f - in->uv.v, height * (1.0f - vabs(2.0f * fraction(place) - 1.0f)));
}

static void surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    basic_surface(uniforms, in, out);
}

/* A blade is thin enough to be lit from either side. */
KERNEL void model(const struct uniforms *uniforms, const struct surface *surface,
                  const struct incident *light, struct reflected *sum)
{
    (void)uniforms;
    add_light(&sum->diffuse, light, vabs(dot3(surface->normal, light->direction)));
}

LIGHT_FUNCTION(grass_light, model)

#define GRASS                                                                                               \
    PROPERTIES(properties), .lit = true, .cull = CULL_OFF, .queue = QUEUE_GEOMETRY + 200, .has_mode = true, \
                            .mode = MODE_CUTOUT

static const struct surface_code grass_code = {
    .needs = NEEDS_UVS, .vertex = wave, .keep = keep, .surface = surface, .light = grass_light};
PROGRAM(grass, .name = "Grass", .summary = "A two-sided cutout whose top waves in the wind.", GRASS,
        .render_type = "Grass", .code = &grass_code);

static const struct surface_code billboard_code = {
    .needs = NEEDS_UVS, .vertex = turn_and_wave, .keep = keep, .surface = surface, .light = grass_light};
PROGRAM(grass_billboard, .name = "Grass/Billboard",
        .summary = "Grass that turns about its Y to face the camera.", GRASS, .render_type = "GrassBillboard",
        .code = &billboard_code);
