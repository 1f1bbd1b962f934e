#include "renderer/plan/lighting.h"

#include "renderer/texture/texels.h"

#include <stdlib.h>

enum { FORWARD_VERTEX_LIGHTS = 4, VERTEX_LIT_LIGHTS = 8 };

enum light_group { GROUP_PIXEL, GROUP_VERTEX, GROUP_HARMONIC, GROUP_NONE };

struct ranked_light {
    const struct bound_light *light;
    float brightness;
    enum light_group group;
};

static float brightness_of(vec3 color)
{
    return 0.3f * color.x + 0.59f * color.y + 0.11f * color.z;
}

static void add_term(struct harmonics *harmonics, int term, vec3 color, float factor)
{
    harmonics->terms[term] = vec3_add(harmonics->terms[term], vec3_scale(color, factor));
}

/* Adds color × (a·n). */
static void add_linear(struct harmonics *harmonics, vec3 color, vec3 a)
{
    const float factors[] = {a.x, a.y, a.z};
    for (int i = 0; i < 3; i++)
        add_term(harmonics, 1 + i, color, factors[i]);
}

/* Adds color × (a·n) (b·n). */
static void add_product(struct harmonics *harmonics, vec3 color, vec3 a, vec3 b)
{
    const float factors[] = {
        a.x * b.x, a.y * b.y, a.z * b.z, a.x * b.y + a.y * b.x, a.y * b.z + a.z * b.y, a.z * b.x + a.x * b.z};
    for (int i = 0; i < 6; i++)
        add_term(harmonics, 4 + i, color, factors[i]);
}

static void add_environment(struct harmonics *harmonics, const struct scene *scene)
{
    float c = cosf(radians(scene->environment_rotation)), s = sinf(radians(scene->environment_rotation));
    vec3 x = {c, 0, -s}, y = {0, 1, 0}, z = {s, 0, c}, terms[9]; /* the panorama's axes in the world */
    for (int i = 0; i < 9; i++)
        terms[i] = vec3_scale(scene->environment->diffuse[i], scene->environment_intensity);
    add_term(harmonics, 0, vec3_sub(terms[0], terms[8]), 1);
    add_linear(harmonics, terms[1], x);
    add_linear(harmonics, terms[2], y);
    add_linear(harmonics, terms[3], z);
    add_product(harmonics, terms[4], x, y);
    add_product(harmonics, terms[5], y, z);
    add_product(harmonics, terms[6], z, x);
    add_product(harmonics, terms[7], vec3_add(x, y), vec3_sub(x, y));
    add_product(harmonics, terms[8], z, vec3_scale(z, 3));
}

static struct bound_light bind_light(const struct light *light)
{
    float outer = cosf(radians(light->spot_angle) / 2), inner = cosf(radians(light->inner_spot_angle) / 2);
    float cone_scale = 1 / max_float(inner - outer, 1e-6f);
    bool directional = light->type == LIGHT_DIRECTIONAL;
    return (struct bound_light){
        .light = light,
        .color = light->color,
        .position = light->position,
        .toward = vec3_scale(light->direction, -1),
        .type = light->type,
        .inverse_range_squared = directional ? 0 : 1 / max_float(light->range * light->range, 1e-36f),
        .plain = light->type != LIGHT_SPOT && !light->cookie.texture &&
                 (directional || light->attenuation == ATTENUATION_DEFAULT),
        .cone_scale = cone_scale,
        .cone_offset = -outer * cone_scale,
        .cone_tangent = tanf(radians(light->spot_angle) / 2),
        .world_to_light = mat4_look(light->position, light->direction, (vec3){0, 1, 0}),
    };
}

bool lighting_bind(struct camera_plan *plan)
{
    const struct scene *scene = plan->scene;
    struct harmonics *environment = ARENA_NEW(plan->work->arena, struct harmonics, 1);
    plan->lights = ARENA_NEW(plan->work->arena, struct bound_light, scene->light_count);
    plan->ranking = ARENA_NEW(plan->work->arena, struct ranked_light, scene->light_count);
    if (!environment || !plan->lights || !plan->ranking)
        return false;
    for (int i = 0; i < scene->light_count; i++) {
        const struct light *light = &scene->lights[i];
        plan->lights[i] = bind_light(light);
        if (light->type == LIGHT_DIRECTIONAL && light->importance != LIGHT_NOT_IMPORTANT &&
            !light->reserved &&
            (!plan->main_light || brightness_of(light->color) > brightness_of(plan->main_light->color)))
            plan->main_light = &plan->lights[i];
    }
    if (scene->environment) {
        add_environment(environment, scene);
        plan->environment = environment;
    }
    return true;
}

/* distance² / range² */
static float reach_at(const struct bound_light *light, vec3 point)
{
    vec3 offset = vec3_sub(light->position, point);
    return light->type == LIGHT_DIRECTIONAL ? 0 : vec3_dot(offset, offset) * light->inverse_range_squared;
}

/* A light's strength for ranking. It does not end at the range, since one point stands for the whole object.
 */
static float strength_at(const struct bound_light *light, vec3 point)
{
    float reach = reach_at(light, point);
    if (light->type != LIGHT_DIRECTIONAL && light->light->attenuation == ATTENUATION_INVERSE_SQUARE)
        return light->inverse_range_squared / max_float(reach, 1e-4f * light->inverse_range_squared);
    return 1 / (1 + 25 * reach);
}

static float table_at(const struct sampler *table, float place)
{
    if (!table->texture)
        return table->constant.x;
    struct face face = texture_face(table->texture, 0, 0);
    if (table->filter == FILTER_POINT)
        return face_load(&face, min_int((int)(place * (float)face.width), face.width - 1),
                         min_int((int)(place * (float)face.height), face.height - 1))[0];
    return face_sample(&face, place * (float)face.width, place * (float)face.height, false)[0];
}

/* What light_falloff gives, for one point. */
static float attenuation_at(const struct bound_light *bound, vec3 point)
{
    float reach = reach_at(bound, point);
    if (bound->type == LIGHT_DIRECTIONAL)
        return 1;
    if (!(reach < 1))
        return 0;
    switch (bound->light->attenuation) {
    case ATTENUATION_LINEAR:
        return 1 - sqrtf(reach);
    case ATTENUATION_INVERSE_SQUARE:
        return (1 - reach * reach) * strength_at(bound, point);
    case ATTENUATION_TEXTURE:
        return table_at(&bound->light->attenuation_texture, reach);
    default:
        return min_float((1 - reach) / 0.36f, 1) * strength_at(bound, point);
    }
}

static int brightest_first(const void *left, const void *right)
{
    const struct ranked_light *a = left, *b = right;
    if (a->brightness != b->brightness)
        return a->brightness > b->brightness ? -1 : 1;
    return a->light < b->light ? -1 : a->light > b->light;
}

/* Sorts the lights that reach the box, with the main light first, and returns how many there are. */
static int rank_lights(const struct camera_plan *plan, struct box box)
{
    int count = 0;
    for (const struct bound_light *light = plan->lights; light < plan->lights + plan->scene->light_count;
         light++) {
        if (light->light->reserved ||
            reach_at(light, vec3_min(vec3_max(light->position, box.low), box.high)) >= 1)
            continue;
        float brightness = max_float(brightness_of(light->color) * strength_at(light, box_centre(box)), 0);
        plan->ranking[count++] =
            (struct ranked_light){light, light == plan->main_light ? INFINITY : brightness, GROUP_PIXEL};
    }
    qsort(plan->ranking, (size_t)count, sizeof *plan->ranking, brightest_first);
    return count;
}

static void group_for_forward(struct camera_plan *plan, int count, bool takes_added_lights)
{
    struct ranked_light *ranking = plan->ranking;
    int room = takes_added_lights ? plan->scene->pixel_light_count : 0, vertex_room = FORWARD_VERTEX_LIGHTS;
    for (int i = 0; i < count; i++) {
        bool important = takes_added_lights && ranking[i].light->light->importance == LIGHT_IMPORTANT;
        ranking[i].group = important || ranking[i].light == plan->main_light ? GROUP_PIXEL : GROUP_NONE;
        room -= ranking[i].group == GROUP_PIXEL;
    }
    for (int i = 0; i < count; i++) {
        const struct light *light = ranking[i].light->light;
        if (ranking[i].group == GROUP_PIXEL)
            continue;
        if (light->importance == LIGHT_AUTO && room-- > 0) {
            ranking[i].group = GROUP_PIXEL;
            continue;
        }
        plan->lights_demoted |= light->importance == LIGHT_AUTO && takes_added_lights;
        ranking[i].group =
            light->type != LIGHT_DIRECTIONAL && vertex_room-- > 0 ? GROUP_VERTEX : GROUP_HARMONIC;
    }
}

static int collect_group(const struct ranked_light *ranking, int count, enum light_group group,
                         const struct bound_light **out)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        if (ranking[i].group == group)
            out[found++] = ranking[i].light;
    return found;
}

/* Unity's base passes have no variant with a cookie, so such a light is left to the added pass. */
static bool adds_cookies(const struct material *material)
{
    for (const struct pass *pass = material->passes; pass < material->passes + material->pass_count; pass++)
        if (pass->source && pass->light_mode == PASS_FORWARD_ADD)
            return true;
    return false;
}

void lighting_rank(struct camera_plan *plan, struct instance *instance, enum lighting_rule rule)
{
    struct lighting *lighting = &instance->lighting;
    const struct light *sole = instance->object->sole_light;
    int count = sole ? 1 : rank_lights(plan, instance->bounds);
    if (sole)
        plan->ranking[0] = (struct ranked_light){&plan->lights[sole - plan->scene->lights], 1, GROUP_PIXEL};
    else if (rule == LIGHTING_FORWARD || rule == LIGHTING_MAIN_ONLY)
        group_for_forward(plan, count, rule == LIGHTING_FORWARD);
    for (int i = 0; i < count && rule == LIGHTING_PER_VERTEX; i++)
        plan->ranking[i].group = i < VERTEX_LIT_LIGHTS ? GROUP_VERTEX : GROUP_NONE;
    lighting->pixel = arena_take_raw(plan->work->arena, (size_t)count, sizeof *lighting->pixel);
    if (!lighting->pixel)
        return;
    lighting->pixel_count = collect_group(plan->ranking, count, GROUP_PIXEL, lighting->pixel);
    lighting->vertex = lighting->pixel + lighting->pixel_count;
    lighting->vertex_count = collect_group(plan->ranking, count, GROUP_VERTEX, lighting->vertex);
    lighting->harmonic = lighting->vertex + lighting->vertex_count;
    /* A lightmap stands in for the harmonics. */
    lighting->harmonic_count = instance->object->lightmap
                                   ? 0
                                   : collect_group(plan->ranking, count, GROUP_HARMONIC, lighting->harmonic);
    lighting->has_main = lighting->pixel_count && (sole || lighting->pixel[0] == plan->main_light);
    if (lighting->has_main && lighting->pixel[0]->light->cookie.texture && adds_cookies(instance->material))
        lighting->has_main = false;
}

static vec3 decoded(vec3 color)
{
    return (vec3){srgb_decode(color.x), srgb_decode(color.y), srgb_decode(color.z)};
}

static float decoding_factor(float value)
{
    return value > 0 ? srgb_decode(value) / value : 1;
}

/* A curve cannot be applied to them term by term, so they are scaled to decode their mean. */
static void decode_harmonics(struct harmonics *harmonics)
{
    vec3 *terms = harmonics->terms;
    vec3 mean = vec3_add(terms[0], vec3_scale(vec3_add(terms[4], vec3_add(terms[5], terms[6])), 1 / 3.0f));
    vec3 factors = {decoding_factor(mean.x), decoding_factor(mean.y), decoding_factor(mean.z)};
    for (size_t i = 0; i < COUNT_OF(harmonics->terms); i++)
        terms[i] = (vec3){terms[i].x * factors.x, terms[i].y * factors.y, terms[i].z * factors.z};
}

const struct harmonics *lighting_harmonics(const struct camera_plan *plan, const struct instance *instance,
                                           const struct pass *pass)
{
    int count = pass->light_mode == PASS_FORWARD_BASE ? instance->lighting.harmonic_count : 0;
    bool decodes = pass->source && !plan->scene->linear;
    if (!count && !(decodes && plan->environment))
        return plan->environment;
    struct harmonics *sum = ARENA_NEW(plan->work->arena, struct harmonics, 1);
    if (sum && plan->environment)
        *sum = *plan->environment;
    if (sum && decodes)
        decode_harmonics(sum);
    vec3 centre = box_centre(instance->bounds);
    for (int i = 0; sum && i < count; i++) {
        const struct bound_light *light = instance->lighting.harmonic[i];
        vec3 toward = light->type == LIGHT_DIRECTIONAL ? light->toward
                                                       : vec3_normalize(vec3_sub(light->position, centre));
        float cone =
            clamp_float(vec3_dot(toward, light->toward) * light->cone_scale + light->cone_offset, 0, 1);
        float strength = attenuation_at(light, centre) * (light->type == LIGHT_SPOT ? cone * cone : 1);
        vec3 peak = vec3_scale(light->color, strength);
        /* max(0, c) projects to (3 + 16 c + 15 c²) / 32, which is rescaled to peak at 1. */
        vec3 color = decodes ? vec3_scale(decoded(peak), 1 / 34.0f) : vec3_scale(light->color, strength / 34);
        add_term(sum, 0, color, 3);
        add_linear(sum, color, vec3_scale(toward, 16));
        add_product(sum, color, toward, vec3_scale(toward, 15));
    }
    return sum;
}

int lighting_count_partial(const struct bound_light *const *lights, int count, struct box box)
{
    vec3 centre = box_centre(box);
    int partial = 0;
    for (int i = 0; i < count; i++) {
        vec3 at = lights[i]->position;
        partial += reach_at(lights[i], box_corner(box, (at.x < centre.x) | (at.y < centre.y) << 1 |
                                                           (at.z < centre.z) << 2)) > 1;
    }
    return partial;
}

const float *lighting_spheres(const struct bound_light *const *lights, int count, struct arena *arena)
{
    float *spheres = ARENA_NEW(arena, float, 4 * (size_t)count + 16);
    for (int i = 0; spheres && i < count; i++) {
        spheres[i] = lights[i]->position.x;
        spheres[count + i] = lights[i]->position.y;
        spheres[2 * count + i] = lights[i]->position.z;
        spheres[3 * count + i] = 1.001f / lights[i]->inverse_range_squared; /* with slack for rounding */
    }
    return spheres;
}
