#include "api/scene/settings/cameras.h"

/* A long lens keeps a framed subject's proportions. */
#define FRAMED_FOV 30

struct camera_keys {
    struct camera camera;
    struct node orbit, replacement;
};

#define CAMERA(field, kind) KEY_AT(camera_keys, #field, camera.field, kind)

static const struct key camera_keys[] = {
    {CAMERA(position, VECTOR3), ANY_COORDINATE, .summary = "Where it is. Left out, the scene is framed."},
    {CAMERA(look_at, VECTOR3), ANY_COORDINATE, DEFAULT(0, 0, 0),
     .summary = "The point in the middle of the picture. A framed scene is centred unless this is given."},
    {CAMERA(up, VECTOR3), ANY_COORDINATE, DEFAULT(0, 1, 0),
     .summary = "The direction that is up in the picture."},
    {CAMERA(fov, NUMBER), RANGE(0.001, 179), DEFAULT(60),
     .summary = "The vertical field of view. A framed scene's default is 30."},
    {CAMERA(ortho_size, NUMBER), RANGE(1e-15, MAX_COORDINATE),
     .summary = "Makes it orthographic, with this half height in scene units."},
    {CAMERA(near, NUMBER), RANGE(0, MAX_COORDINATE),
     .summary = "The near plane's distance; fitted if left out or 0."},
    {CAMERA(far, NUMBER), RANGE(1e-15, MAX_COORDINATE),
     .summary = "The far plane's distance; fitted if left out."},
    {KEY(camera_keys, orbit, NODE), .form = "orbit",
     .summary = "In place of `position`: a view of the framed scene."},
    {KEY(camera_keys, replacement, NODE), .form = "replacement",
     .summary = "Draws everything with another shader."},
};

static const struct key orbit_keys[] = {
    {KEY(orbit, yaw, NUMBER), ANY_ANGLE,
     .summary = "Round +Y: 0 looks from +Z and 90 from +X. Left out, it is 30, or faces a flat subject."},
    {KEY(orbit, pitch, NUMBER), RANGE(-90, 90),
     .summary = "Above the horizon. Left out, it is 20, or faces a flat subject."},
    {KEY(orbit, zoom, NUMBER), RANGE(0.01, 1000), DEFAULT(1),
     .summary = "Magnifies the picture; 1 just fits."},
};

const struct key_table camera_table = {"camera", "A point of view.", KEYS(camera_keys)};
const struct key_table orbit_table = {"orbit", "A view of the framed scene.", KEYS(orbit_keys)};
static bool check_camera(const struct node *node, const struct camera *camera)
{
    struct node position = node_member(node, "position"), up = node_member(node, "up"),
                far = node_member(node, "far");
    if (position.json && vec3_length(vec3_sub(camera->look_at, camera->position)) == 0)
        return node_fail(&position, "must differ from \"look_at\", which is [0, 0, 0] if left out");
    if (vec3_length(camera->up) == 0)
        return node_fail(&up, "must not be zero");
    if (far.json && camera->far <= camera->near)
        return node_fail(&far, "must be more than \"near\"");
    return keys_exclude(node, "position", "orbit");
}

struct shot *camera_read(struct scene_reading *reading, const struct node *node, int width, int height,
                         struct camera *target)
{
    struct camera_keys keys = {0};
    struct orbit orbit = {.yaw = NAN, .pitch = NAN};
    struct shot *shot = LOAD_NEW(reading->load, struct shot, 1);
    const struct node *kept = reading_keep(reading, node);
    if (!shot || !kept || !keys_read(&camera_table, node, &keys) || !check_camera(node, &keys.camera) ||
        !keys_read(&orbit_table, &keys.orbit, &orbit))
        return NULL;
    if (!node_has(node, "position") && !node_has(node, "fov"))
        keys.camera.fov = FRAMED_FOV;
    *shot = (struct shot){.target = target,
                          .camera = keys.camera,
                          .node = kept,
                          .aspect = (float)width / (float)height,
                          .orbit = orbit,
                          .pivot = keys.camera.look_at,
                          .next = reading->shots};
    return reading->shots = shot;
}
