/* In the camera's frame, with z towards the viewer, a point is inside the right edge of a view of slope t
 * from the eye e if x + t z <= e.x + t e.z. So the subject's reach along the normals of the four edges gives
 * the nearest eye exactly. Reaches at smaller slopes centre the axis that has room to spare. An off-centre
 * view is the same once x and y are sheared along z. */
#include "api/scene/framing/framing.h"

#include "api/scene/framing/floor.h"
#include "renderer/scene/view.h"

#define DEFAULT_YAW 30
#define DEFAULT_PITCH 20
#define GROUND_PITCH 40 /* for a subject that lies flat */
#define FILL 0.9f
#define FLAT_THICKNESS 0.02f /* as a share of the subject's size */

enum { SLOPES = 3, TOWARDS_VIEWER = 4 * SLOPES, SAMPLED_OBJECTS = 64, SAMPLED_TRIANGLES = 32 };

/* Along each axis, each way, at slopes of 0, t / 2 and t. */
static int reach_index(int axis, int slope, bool negative)
{
    return (axis * SLOPES + slope) * 2 + negative;
}

mat4 turntable_at_frame(const struct scene_reading *reading, int frame)
{
    float degrees = reading->motion.turntable * (float)frame / (float)reading->frame_count;
    return mat4_compose((vec3){0, 0, 0}, quaternion_from_euler((vec3){0, degrees, 0}), (vec3){1, 1, 1});
}

struct flatness {
    vec3 point, normal; /* of the first triangle */
    float size;
    int agreeing, opposed;
    bool bent;
};

static void sample_triangle(const struct object *object, size_t triangle, struct flatness *flatness)
{
    vec3 corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = mat4_point(&object->to_world,
                                object->mesh->vertices[object->mesh->indices[3 * triangle + k]].position);
    vec3 normal = vec3_normalize(vec3_cross(vec3_normalize(vec3_sub(corners[1], corners[0])),
                                            vec3_normalize(vec3_sub(corners[2], corners[0]))));
    normal = vec3_scale(normal, mat4_mirrors(&object->to_world) ? -1 : 1);
    if (!flatness->agreeing) {
        flatness->point = corners[0];
        flatness->normal = normal;
    }
    float agreement = vec3_dot(normal, flatness->normal);
    flatness->agreeing += agreement > 0.5f;
    flatness->opposed += agreement < -0.5f;
    for (int k = 0; k < 3; k++)
        flatness->bent |= fabsf(vec3_dot(vec3_sub(corners[k], flatness->point), flatness->normal)) >
                          FLAT_THICKNESS * flatness->size;
}

/* Whether a sample of the triangles lies in one plane; if so, gives the way that it faces. */
static bool find_front(const struct scene_reading *reading, vec3 *front)
{
    const struct snapshot *snapshot = reading->snapshots;
    struct box bounds = reading->subject_bounds;
    struct flatness flatness = {.size = vec3_length(vec3_sub(bounds.high, bounds.low))};
    for (int i = 0; i < snapshot->subject_count && !flatness.bent;
         i += 1 + snapshot->subject_count / SAMPLED_OBJECTS) {
        const struct object *object = &snapshot->objects[i];
        size_t count = object->mesh->primitive_count;
        if (!object_is_subject(object))
            continue;
        flatness.bent = object->mesh->topology != TOPOLOGY_TRIANGLES;
        for (size_t k = 0; k < count && !flatness.bent; k += 1 + count / SAMPLED_TRIANGLES)
            sample_triangle(object, k, &flatness);
    }
    /* A plate with two faces is seen from the usual side. */
    bool two_faced =
        4 * min_int(flatness.opposed, flatness.agreeing) > max_int(flatness.opposed, flatness.agreeing);
    bool reversed = two_faced ? vec3_dot(flatness.normal, (vec3){0.3f, 0.5f, 1}) < 0
                              : flatness.opposed > flatness.agreeing;
    *front = vec3_scale(flatness.normal, reversed ? -1 : 1);
    return flatness.agreeing && !flatness.bent;
}

/* The camera's right, up and backward directions. */
static void choose_axes(const struct scene_reading *reading, const struct shot *shot, vec3 axes[3])
{
    float yaw = radians(DEFAULT_YAW), pitch = radians(DEFAULT_PITCH);
    vec3 front;
    if (find_front(reading, &front)) {
        bool lying = fabsf(front.y) > 0.9f;
        yaw = lying ? yaw : atan2f(front.x, front.z);
        pitch = lying ? copysignf(radians(GROUND_PITCH), front.y) : asinf(front.y);
    }
    yaw = isnan(shot->orbit.yaw) ? yaw : radians(fmodf(shot->orbit.yaw, 360));
    pitch = isnan(shot->orbit.pitch) ? pitch : radians(shot->orbit.pitch);
    axes[2] = (vec3){sinf(yaw) * cosf(pitch), sinf(pitch), cosf(yaw) * cosf(pitch)};
    axes[0] = (vec3){cosf(yaw), 0, -sinf(yaw)};
    vec3 side = vec3_cross(vec3_normalize(shot->camera.up), axes[2]);
    if (node_has(shot->node, "up") && vec3_length(side) > 1e-3f)
        axes[0] = vec3_normalize(side);
    axes[1] = vec3_cross(axes[2], axes[0]);
}

/* The reaches over all frames, each in its own camera's frame. */
static bool measure(struct scene_reading *reading, const struct shot *shot, const vec3 axes[3],
                    const float slopes[2], const float shifts[2], float reach[EXTENT_DIRECTIONS])
{
    vec3 directions[EXTENT_DIRECTIONS];
    for (int k = 0; k < EXTENT_DIRECTIONS; k++) {
        directions[k] = axes[2];
        reach[k] = -INFINITY;
    }
    for (int axis = 0; axis < 2; axis++)
        for (int slope = 0; slope < SLOPES; slope++) {
            vec3 sheared = vec3_add(axes[axis], vec3_scale(axes[2], shifts[axis]));
            vec3 lean = vec3_scale(axes[2], slopes[axis] * (float)slope / (SLOPES - 1));
            directions[reach_index(axis, slope, false)] = vec3_add(lean, sheared);
            directions[reach_index(axis, slope, true)] = vec3_sub(lean, sheared);
        }
    bool turns = shot == reading->main_shot && reading->motion.turntable != 0;
    for (int frame = 0; frame < (turns ? reading->frame_count : reading->snapshot_count); frame++) {
        mat4 turn = turntable_at_frame(reading, turns ? frame : 0);
        vec3 turned[EXTENT_DIRECTIONS];
        for (int k = 0; k < EXTENT_DIRECTIONS; k++)
            turned[k] = mat4_direction(&turn, directions[k]);
        const struct snapshot *snapshot = &reading->snapshots[frame % reading->snapshot_count];
        const vec3 turned_axes[3] = {mat4_direction(&turn, axes[0]), mat4_direction(&turn, axes[1]),
                                     mat4_direction(&turn, axes[2])};
        if (!extent_measure(reading->load, snapshot, shot->pivot, turned, reach) ||
            !floor_measure_shadow(reading, snapshot, turned_axes, shot->pivot, turned, reach))
            return false;
    }
    return true;
}

static float half_span(const float *reach, int axis, int slope)
{
    return (reach[reach_index(axis, slope, false)] + reach[reach_index(axis, slope, true)]) / 2;
}

static float middle(const float *reach, int axis, int slope)
{
    return (reach[reach_index(axis, slope, false)] - reach[reach_index(axis, slope, true)]) / 2;
}

/* Where on an axis an eye at this distance has equal margins: at the slope whose edges just touch. */
static float centre_on(const float *reach, int axis, float full_slope, float distance)
{
    float before = half_span(reach, axis, 0);
    for (int slope = 1; slope < SLOPES; slope++) {
        float excess = half_span(reach, axis, slope) - distance * full_slope * (float)slope / (SLOPES - 1);
        if (excess <= 0 && before > excess) {
            float from = middle(reach, axis, slope - 1), to = middle(reach, axis, slope);
            return from + (to - from) * max_float(before, 0) / (before - excess);
        }
        before = excess;
    }
    return middle(reach, axis, SLOPES - 1);
}

/* The eye in the camera's frame, from the pivot. */
static vec3 fit_eye(const struct shot *shot, const float *reach, const float slopes[2], float size)
{
    bool centred = !node_has(shot->node, "look_at");
    float distance = max_float(reach[TOWARDS_VIEWER], 0) + (slopes[0] > 0 ? 0.01f : 1) * size;
    for (int axis = 0; axis < 2 && slopes[axis] > 0; axis++) {
        float span =
            half_span(reach, axis, SLOPES - 1) + (centred ? 0 : fabsf(middle(reach, axis, SLOPES - 1)));
        distance = max_float(distance, span / slopes[axis]);
    }
    distance = min_float(distance, 100 * (float)MAX_COORDINATE);
    return centred ? (vec3){centre_on(reach, 0, slopes[0], distance),
                            centre_on(reach, 1, slopes[1], distance), distance}
                   : (vec3){0, 0, distance};
}

/* Half the height of a parallel view from that eye. */
static float fit_ortho_size(const struct shot *shot, const float *reach, vec3 eye, float size)
{
    float across = half_span(reach, 0, 0) + fabsf(middle(reach, 0, 0) - eye.x);
    float upward = half_span(reach, 1, 0) + fabsf(middle(reach, 1, 0) - eye.y);
    float fitted = max_float(across / shot->aspect, upward) / FILL;
    return fitted > 1e-6f * size ? fitted : size;
}

bool shot_frame(struct scene_reading *reading, struct shot *shot)
{
    struct camera *camera = &shot->camera;
    struct box bounds = reading->subject_bounds;
    bool empty = box_is_empty(bounds);
    if (!empty && !node_has(shot->node, "look_at"))
        shot->pivot = box_centre(bounds);
    /* Floats must still tell the eye from a tiny subject that is far from the origin. */
    float size = empty ? 0 : vec3_length(vec3_sub(bounds.high, bounds.low));
    size = max_float(size > 1e-18f ? size : 1, 1e-4f * vec3_length(shot->pivot));

    float tangent = tanf(radians(camera->fov) / 2), reach[EXTENT_DIRECTIONS] = {0};
    float slope = camera->ortho_size > 0 ? 0 : tangent * FILL;
    float slopes[2] = {slope * shot->aspect, slope}, shifts[2] = {0};
    if (camera->intrinsics.fx) {
        struct view view = view_of_camera(camera, shot->width, shot->height, box_empty());
        slopes[0] = FILL * view.half_width;
        slopes[1] = FILL * view.half_height;
        shifts[0] = view.shift_x;
        shifts[1] = view.shift_y;
    }
    vec3 axes[3];
    choose_axes(reading, shot, axes);
    if (!empty && !measure(reading, shot, axes, slopes, shifts, reach))
        return false;
    vec3 eye = fit_eye(shot, reach, slopes, size);
    eye = (vec3){eye.x - shifts[0] * eye.z, eye.y - shifts[1] * eye.z, eye.z};

    camera->look_at = vec3_add(shot->pivot, vec3_add(vec3_scale(axes[0], eye.x), vec3_scale(axes[1], eye.y)));
    camera->position = vec3_add(camera->look_at, vec3_scale(axes[2], eye.z));
    camera->up = axes[1];
    if (camera->ortho_size > 0 && !node_has(shot->node, "ortho_size"))
        camera->ortho_size = fit_ortho_size(shot, reach, eye, size);
    camera->ortho_size /= shot->orbit.zoom;
    if (camera->intrinsics.fx) { /* about the picture's middle */
        struct intrinsics *lens = &camera->intrinsics;
        float zoom = shot->orbit.zoom;
        *lens = (struct intrinsics){lens->fx * zoom, lens->fy * zoom,
                                    lens->cx - (zoom - 1) * shifts[0] * lens->fx,
                                    lens->cy + (zoom - 1) * shifts[1] * lens->fy};
    } else if (shot->orbit.zoom != 1) {
        camera->fov = clamp_float(atanf(tangent / shot->orbit.zoom) * (360 / PI_F), 0.001f, 179);
    }
    return true;
}
