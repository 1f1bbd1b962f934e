/* Fits shadow maps to their casters. */
#include "renderer/plan/casters.h"

enum { LEAST_HALVED = 768 }; /* texels across a map */

/* Of all casters but one, in the space that a matrix leads to. */
static struct box caster_bounds(const struct camera_plan *plan, const mat4 *from_world,
                                const struct instance *left_out)
{
    struct box bounds = box_empty();
    for (int i = 0; i < plan->instance_count; i++) {
        const struct instance *instance = plan->instances[i];
        const struct pass *pass = caster_pass(instance, instance->object->material->passes);
        if (!pass || instance == left_out)
            continue;
        if (instance->caster_bounds)
            bounds = box_union(bounds, box_transform(*instance->caster_bounds, from_world));
        mat4 matrix = mat4_multiply(from_world, &instance->object->to_world);
        for (; pass; pass = caster_pass(instance, pass + 1)) {
            const struct vertex_buffer *moved = instance_deformed(instance, pass);
            bounds =
                box_union(bounds, box_transform(moved ? moved->bounds : instance->mesh->bounds, &matrix));
        }
    }
    return bounds;
}

/* The world normal of a mesh that is flat along one of its own axes; else zero. */
static vec3 flat_normal(const struct instance *instance)
{
    vec3 size = vec3_sub(instance->mesh->bounds.high, instance->mesh->bounds.low);
    mat4 normals = mat4_for_normals(&instance->object->to_world);
    int axis = size.y == 0 ? 1 : size.z == 0 ? 2 : 0;
    return instance->deformations || instance->caster_bounds || (axis == 0 && size.x != 0)
               ? (vec3){0, 0, 0}
               : vec3_normalize(mat4_column(&normals, axis));
}

/* The largest caster, if it is flat and one-sided and nothing in view lies over `slack` behind it. It then
 * shadows nothing, yet would fill most of the map. */
static const struct instance *find_ground(const struct camera_plan *plan, vec3 toward_light, float slack)
{
    const struct instance *ground = NULL;
    float largest = 0;
    for (int i = 0; i < plan->instance_count; i++) {
        const struct instance *instance = plan->instances[i];
        const struct pass *pass = caster_pass(instance, instance->object->material->passes);
        float size = vec3_length(vec3_sub(instance->bounds.high, instance->bounds.low));
        if (pass && size > largest) {
            ground = pass->state.cull == CULL_BACK && !caster_pass(instance, pass + 1) ? instance : NULL;
            largest = size;
        }
    }
    vec3 normal = ground ? flat_normal(ground) : (vec3){0, 0, 0};
    if (!ground || vec3_dot(normal, toward_light) == 0)
        return NULL;
    mat4 from_ground = mat4_look(box_centre(ground->bounds),
                                 vec3_scale(normal, -vec3_dot(normal, toward_light)), (vec3){0, 1, 0});
    for (int i = 0; i < plan->instance_count; i++) {
        const struct instance *other = plan->instances[i];
        mat4 matrix = mat4_multiply(&from_ground, &other->object->to_world);
        struct box box = other->caster_bounds  ? box_transform(*other->caster_bounds, &from_ground)
                         : other->deformations ? box_transform(other->bounds, &from_ground)
                                               : box_transform(other->mesh->bounds, &matrix);
        if (other->visible && other != ground && box.low.z < -slack)
            return NULL;
    }
    return ground;
}

/* The texels on each side of a map that leave room for the filter and the biases. */
static int margin_of(const struct light *light)
{
    float filter = light->shadows == SHADOWS_SOFT ? ceilf(light->shadow_softness) : 0;
    return (int)(2 * filter + 2 + min_float(fabsf(light->shadow_normal_bias), 4));
}

/* The texels across a map's subject. */
static int texels_of(const struct light *light)
{
    return max_int(light->shadow_resolution - 2 * margin_of(light), light->shadow_resolution / 4);
}

/* The share of a pixel that a texel may span unseen. Biases move an edge by a texel or two, which shows
 * sooner when it is hard. Whatever spans more texels than usual would grow with them. */
static float unseen_share(const struct light *light)
{
    if (fabsf(light->shadow_bias) > 1 || fabsf(light->shadow_normal_bias) > 2)
        return 0;
    return light->shadows == SHADOWS_HARD ? 0.125f : light->shadow_softness <= 1 ? 0.5f : 0;
}

/* Within x and y. Boxes that do not meet give an edge of the first. */
static struct box cropped(struct box box, struct box window)
{
    box.low = vec3_max(box.low, vec3_min((vec3){window.low.x, window.low.y, box.low.z}, box.high));
    box.high = vec3_max(box.low, vec3_min(box.high, (vec3){window.high.x, window.high.y, box.high.z}));
    return box;
}

/* The light's resolution spans `whole`, but only the texels of `used` are kept. Both are in the space that
 * `turn` leads to, where the light shines along -z. Halving it towards the size of a `pixel` keeps it still
 * under small moves. */
static struct shadow_map parallel_map(const struct light *light, mat4 turn, struct box whole, struct box used,
                                      float pixel)
{
    vec3 span = vec3_sub(whole.high, whole.low), low = vec3_sub(used.low, whole.low),
         high = vec3_sub(used.high, whole.low);
    float least = max_float(2e-3f * vec3_length(span), 1e-20f), texels = (float)texels_of(light);
    while (texels > LEAST_HALVED && 2 * max_float(span.x, span.y) / texels < unseen_share(light) * pixel)
        texels = floorf(texels / 2);
    float texel_x = max_float(span.x, least) / texels, texel_y = max_float(span.y, least) / texels;
    /* Whole texels, so that shadows hold still when only the camera moves. */
    float left = floorf(low.x / texel_x), columns = ceilf(clamp_float(high.x / texel_x - left, 1, texels));
    float bottom = floorf(low.y / texel_y), rows = ceilf(clamp_float(high.y / texel_y - bottom, 1, texels));
    struct view view = {
        .width = (int)columns + 2 * margin_of(light),
        .height = (int)rows + 2 * margin_of(light),
        .orthographic = true,
        .near = -10 * least,
        .far = high.z - low.z + 10 * least,
        .world_to_view = turn,
    };
    view.half_width = 0.5f * texel_x * (float)view.width;
    view.half_height = 0.5f * texel_y * (float)view.height;
    view.world_to_view.m[0][3] = -(whole.low.x + (left + columns / 2) * texel_x);
    view.world_to_view.m[1][3] = -(whole.low.y + (bottom + rows / 2) * texel_y);
    view.world_to_view.m[2][3] = -used.high.z;
    view_complete(&view);
    return (struct shadow_map){.view = view, .texel_size = max_float(texel_x, texel_y)};
}

/* The part of the camera's view between two distances. */
static struct box slice_bounds(const struct view *view, float near, float far, const mat4 *from_world)
{
    struct box bounds = box_empty();
    for (int corner = 0; corner < 8; corner++) {
        float distance = corner & 4 ? far : near, spread = view->orthographic ? 1 : distance;
        vec3 across = vec3_scale(view->right, (corner & 1 ? spread : -spread) * view->half_width);
        vec3 upward = vec3_scale(view->up, (corner & 2 ? spread : -spread) * view->half_height);
        vec3 point =
            vec3_add(vec3_add(view->eye, vec3_scale(view->centre_ray, distance)), vec3_add(across, upward));
        bounds = box_include(bounds, mat4_point(from_world, point));
    }
    return bounds;
}

/* The least size of a pixel, in scene units, wherever a shadow from within `used` can fall. */
static float finest_pixel(const struct camera_plan *plan, const mat4 *turn, struct box used)
{
    const struct view *view = &plan->view;
    float pixel =
        2 * min_float(view->half_width / (float)view->width, view->half_height / (float)view->height);
    mat4 from_light;
    if (view->orthographic || !mat4_invert_affine(turn, &from_light))
        return pixel;
    used.low.z = min_float(used.low.z, box_transform(plan->bounds, turn).low.z);
    mat4 to_view = mat4_multiply(&view->world_to_view, &from_light);
    vec3 eye = mat4_point(turn, view->eye);
    float gap = vec3_length(vec3_sub(eye, vec3_min(vec3_max(eye, used.low), used.high)));
    float slant = vec3_length(
        (vec3){view->half_width + fabsf(view->shift_x), view->half_height + fabsf(view->shift_y), 1});
    return pixel * max_float(gap / slant, -box_transform(used, &to_view).high.z);
}

static void fit_directional(const struct camera_plan *plan, struct bound_light *bound)
{
    const struct light *light = bound->light;
    vec3 up = fabsf(light->direction.z) < 0.9f ? (vec3){0, 0, 1} : (vec3){0, 1, 0};
    mat4 turn = mat4_look((vec3){0, 0, 0}, light->direction, up);
    struct box whole = caster_bounds(plan, &turn, NULL);
    float texel = (whole.high.x - whole.low.x) / (float)light->shadow_resolution;
    const struct instance *ground = find_ground(plan, bound->toward, texel);
    struct box used = ground ? caster_bounds(plan, &turn, ground) : whole;
    if (box_is_empty(used))
        return;
    /* However vast the ground, what stands on it gets a quarter of the resolution. */
    vec3 size = vec3_sub(used.high, used.low);
    vec3 reach = vec3_scale((vec3){1, 1, 1}, 2 * max_float(size.x, size.y));
    whole =
        cropped(whole, (struct box){vec3_sub(box_centre(used), reach), vec3_add(box_centre(used), reach)});
    bound->map_count = light->shadow_cascades;
    float pixel = finest_pixel(plan, &turn, used);
    /* Each cascade is twice as deep as the one before. */
    struct box seen = box_transform(plan->bounds, &plan->view.world_to_view);
    float first = max_float(plan->view.near, -seen.high.z), last = min_float(plan->view.far, -seen.low.z),
          near = first;
    for (int i = 0; i < bound->map_count; i++) {
        float far = first + (last - first) * (float)((2 << i) - 1) / (float)((1 << bound->map_count) - 1);
        struct box slice = slice_bounds(&plan->view, near, far, &turn);
        bound->maps[i] = parallel_map(light, turn, bound->map_count > 1 ? cropped(whole, slice) : whole,
                                      cropped(used, slice), pixel);
        bound->maps[i].ground = ground ? ground->object : NULL;
        bound->maps[i].reach = near = far;
    }
}

static struct shadow_map central_map(const struct light *light, vec3 forward, float tangent)
{
    int side = texels_of(light) + 2 * margin_of(light);
    float texel = 2 * tangent / (float)texels_of(light);
    struct view view = {
        .width = side,
        .height = side,
        .eye = light->position,
        .near = min_float(1e-4f * light->range, 1e-3f),
        .far = light->range,
        .half_width = 0.5f * texel * (float)side,
        .half_height = 0.5f * texel * (float)side,
        .world_to_view = mat4_look(light->position, forward, (vec3){0, 1, 0}),
    };
    view_complete(&view);
    return (struct shadow_map){.view = view, .texel_size = texel};
}

bool plan_shadow_maps(struct camera_plan *plan, struct bound_light *bound)
{
    static const vec3 faces[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    const struct light *light = bound->light;
    bound->maps = ARENA_NEW(plan->work->arena, struct shadow_map, SHADOW_MAX_MAPS);
    if (!bound->maps || !casters_measure(plan))
        return false;
    if (light->type == LIGHT_DIRECTIONAL)
        fit_directional(plan, bound);
    else if (light->type == LIGHT_SPOT)
        bound->maps[bound->map_count++] = central_map(light, light->direction, bound->cone_tangent);
    else
        for (; bound->map_count < SHADOW_MAX_MAPS; bound->map_count++)
            bound->maps[bound->map_count] = central_map(light, faces[bound->map_count], 1);
    return true;
}
