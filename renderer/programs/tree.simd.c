/* Bark and leaves. Unity bakes occlusion into a tree's tangents; here the normal and constants stand in for
 * those, so any mesh will do, and the default properties give full light head-on. */
#include "renderer/programs/techniques.h"

enum { P_SWAY = P_COMMON_COUNT, P_SWAY_SPEED, P_ROOT_HEIGHT, P_BASE_LIGHT, P_AO, P_OWN };

/* clang-format off */
#define TREE_PROPERTIES                                                                                        \
    {"_Sway", PROPERTY_NUMBER, {.x = 0.01f}, -1e6f, 1e6f, "The widest swing along x, over the height squared."}, \
    {"_SwaySpeed", PROPERTY_NUMBER, {.x = 1}, -1000, 1000, "The swing's radians each second."},                \
    {"_RootHeight", PROPERTY_NUMBER, {.x = 0}, -1e15f, 1e15f, "The world height that stays still."},           \
    {"_BaseLight", PROPERTY_NUMBER, {.x = 0.35f}, 0, 100, "The share of a light that is never occluded."},     \
    {"_AO", PROPERTY_NUMBER, {.x = 2.4f}, 0, 100, "Scales the share that ambient occlusion lets through."}
/* clang-format on */

/* By world height, so that a tree made of several objects bends as one. */
static void sway(const struct uniforms *uniforms, struct vertices *vertices)
{
    vfloat height = positive(row_point(uniforms->object->to_world.m[1], vertices->position) -
                             number_of(uniforms, P_ROOT_HEIGHT));
    vfloat swing =
        number_of(uniforms, P_SWAY) * vsin(vf(number_of(uniforms, P_SWAY_SPEED) * uniforms->scene->time));
    move_in_world(uniforms, vertices, (vfloat3){swing * height * height, vf(0.0f), vf(0.0f)});
}

enum { P_SHININESS = P_OWN, P_SPEC_COLOR, P_GLOSS_MAP };

static const struct property bark_properties[] = {
    TREE_PROPERTIES,
    {"_Shininess", PROPERTY_NUMBER, {.x = 0.078125f}, 0, 100, "The highlight's exponent, over 128."},
    {"_SpecColor", PROPERTY_COLOR, {0.5f, 0.5f, 0.5f, 1}, 0, 0, "The highlight's colour."},
    {"_GlossMap", PROPERTY_DATA_TEXTURE, {0, 0, 0, 1}, 0, 0, "Its red times its alpha scales the highlight."},
};

static void bark_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    basic_surface(uniforms, in, out);
    vcolor gloss = texture_of(uniforms, P_GLOSS_MAP, in);
    out->specular = scale3(rgb_of(uniforms, P_SPEC_COLOR), gloss.rgb.x * gloss.a);
}

KERNEL void bark_model(const struct uniforms *uniforms, const struct surface *surface,
                       const struct incident *light, struct reflected *sum)
{
    float open = number_of(uniforms, P_AO) * (0.65f / 2.4f) + number_of(uniforms, P_BASE_LIGHT);
    add_light(&sum->diffuse, light, positive(dot3(surface->normal, light->direction)) * open);
}

LIGHT_FUNCTION(bark_light, bark_model, halfway_highlight,
               halfway_power(128 * number_of(uniforms, P_SHININESS)))
static const struct surface_code bark_code = {.vertex = sway, .surface = bark_surface, .light = bark_light};
PROGRAM(bark, .name = "Tree/Bark", .summary = "Blinn-Phong that sways in the wind.",
        PROPERTIES(bark_properties), .lit = true, .render_type = "TreeOpaque", .code = &bark_code);

enum { P_OCCLUSION = P_OWN, P_TRANSLUCENCY_MAP, P_TRANSLUCENCY_COLOR, P_VIEW_DEPENDENCY };

static const struct property leaves_properties[] = {
    TREE_PROPERTIES,
    {"_Occlusion", PROPERTY_NUMBER, {.x = 7.5f}, 0, 100, "How much more light the side facing it gets."},
    {"_TranslucencyMap",
     PROPERTY_DATA_TEXTURE,
     {0, 0, 0, 1},
     0,
     0,
     "Its red lets light through from behind."},
    {"_TranslucencyColor", PROPERTY_COLOR, {0.73f, 0.85f, 0.41f, 1}, 0, 0, "Tints that light."},
    {"_TranslucencyViewDependency",
     PROPERTY_NUMBER,
     {.x = 0.7f},
     0,
     1,
     "At 1 it shows only against the light."},
};

/* Light from behind goes in the specular sum, which has a colour of its own. */
static void leaves_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    basic_surface(uniforms, in, out);
    out->specular = scale3(mul3(out->albedo, rgb_of(uniforms, P_TRANSLUCENCY_COLOR)),
                           2.0f * texture_of(uniforms, P_TRANSLUCENCY_MAP, in).rgb.x);
}

KERNEL void leaves_model(const struct uniforms *uniforms, const struct surface *surface,
                         const struct incident *light, struct reflected *sum)
{
    vfloat facing = dot3(surface->normal, light->direction), ahead = -dot3(surface->view, light->direction);
    vfloat open =
        positive(0.06f * number_of(uniforms, P_OCCLUSION) * facing + number_of(uniforms, P_AO) / 12);
    add_light(&sum->diffuse, light, open + number_of(uniforms, P_BASE_LIGHT));
    add_light(&sum->specular, light,
              lerp(saturate(-facing), saturate(ahead), number_of(uniforms, P_VIEW_DEPENDENCY)));
}

LIGHT_FUNCTION(leaves_light, leaves_model)
static const struct surface_code leaves_code = {
    .vertex = sway, .surface = leaves_surface, .light = leaves_light};
PROGRAM(leaves, .name = "Tree/Leaves",
        .summary = "A two-sided cutout that sways, with light that wraps round.",
        PROPERTIES(leaves_properties), .lit = true, .cull = CULL_OFF, .render_type = "TreeTransparentCutout",
        .has_mode = true, .mode = MODE_CUTOUT, .code = &leaves_code);
