#include "api/scene/settings/cameras.h"

#include "api/scene/reading/transforms.h"

/* A long lens keeps a framed subject's proportions. */
#define FRAMED_FOV 30
/* Of a pose's axes from unit length and from right angles: enough for numbers that were rounded. */
#define POSE_TOLERANCE 0.02f

enum projection_kind { PERSPECTIVE, ORTHOGRAPHIC };

struct camera_keys {
    enum projection_kind projection;
    struct camera camera;
    mat4 pose;
    struct node intrinsics, orbit, replacement;
};

#define CAMERA(field, kind) KEY_AT(camera_keys, #field, camera.field, kind)

static const struct key camera_keys[] = {
    {CAMERA(position, VECTOR3), ANY_COORDINATE, .summary = "Where it is. Left out, the scene is framed."},
    {CAMERA(look_at, VECTOR3), ANY_COORDINATE, DEFAULT(0, 0, 0),
     .summary = "The point that it looks at. A framed scene is centred unless this is given."},
    {CAMERA(up, VECTOR3), ANY_COORDINATE, DEFAULT(0, 1, 0),
     .summary = "The direction that is up in the picture."},
    {KEY(camera_keys, pose, CUSTOM), MATRIX_KEY,
     .summary = "In place of those three: camera to world, as 16 numbers row by row or as four rows."},
    {CAMERA(convention, CHOICE), CHOICES("opengl", "opencv"), DEFAULT(CONVENTION_OPENGL),
     .summary = "The axes of `pose` and of the `camera_normal` buffer. `opengl` looks along −Z with +Y up, "
                "and `opencv` along +Z with +Y down."},
    {KEY(camera_keys, intrinsics, NODE), .form = "intrinsics",
     .summary = "In place of `fov`: a calibrated lens."},
    {CAMERA(fov, NUMBER), RANGE(0.001, 179), DEFAULT(60),
     .summary = "The vertical field of view. A framed scene's default is 30."},
    {KEY(camera_keys, projection, CHOICE), CHOICES("perspective", "orthographic"),
     .summary = "`orthographic` without an `ortho_size` fits a framed scene, or else shows what `fov` would "
                "at `look_at`."},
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

#define FOCAL_LENGTH RANGE(1e-3, 1e9), .required = true
#define PRINCIPAL_POINT RANGE(-1e6, 1e6), .required = true

static const struct key intrinsics_keys[] = {
    {KEY(intrinsics, fx, NUMBER), FOCAL_LENGTH, .summary = "The focal length in pixels' widths."},
    {KEY(intrinsics, fy, NUMBER), FOCAL_LENGTH, .summary = "The focal length in pixels' heights."},
    {KEY(intrinsics, cx, NUMBER), PRINCIPAL_POINT,
     .summary = "The column of the camera's axis; (width − 1) / 2 is the middle."},
    {KEY(intrinsics, cy, NUMBER), PRINCIPAL_POINT, .summary = "Its row, from the top."},
};

const struct key_table intrinsics_table = {
    "intrinsics", "A pinhole camera in pixels, as OpenCV has it: the top left pixel's centre is (0, 0).",
    KEYS(intrinsics_keys)};
const struct key_table camera_table = {"camera", "A point of view.", KEYS(camera_keys)};
const struct key_table orbit_table = {"orbit", "A view of the framed scene.", KEYS(orbit_keys)};

bool camera_is_placed(const struct node *node)
{
    return node_has(node, "position") || node_has(node, "pose");
}

static bool apply_pose(const struct node *node, const mat4 *pose, struct camera *camera)
{
    struct node key = node_member(node, "pose");
    for (int i = 0; i < 9; i++)
        if (!(fabsf(vec3_dot(mat4_column(pose, i / 3), mat4_column(pose, i % 3)) -
                    (i / 3 == i % 3 ? 1.0f : 0.0f)) <= POSE_TOLERANCE))
            return node_fail(&key, "must only turn and move the camera, but it scales or shears");
    if (mat4_mirrors(pose))
        return node_fail(&key, "is a mirror image; between OpenGL and OpenCV both Y and Z change sign, which "
                               "\"convention\" does for you");
    float sign = camera->convention == CONVENTION_OPENCV ? -1 : 1;
    camera->position = mat4_column(pose, 3);
    /* A target nearer than the origin would lose the direction to rounding. */
    float distance = max_float(vec3_length(camera->position), 1);
    camera->look_at = vec3_add(camera->position, vec3_scale(mat4_column(pose, 2), -sign * distance));
    camera->up = vec3_scale(mat4_column(pose, 1), sign);
    return true;
}

static bool check_camera(const struct node *node, const struct camera *camera)
{
    static const char *const rivals[][2] = {
        {"position", "orbit"}, {"position", "pose"},  {"look_at", "pose"},         {"up", "pose"},
        {"orbit", "pose"},     {"fov", "intrinsics"}, {"ortho_size", "intrinsics"}};
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        if (!keys_exclude(node, rivals[i][0], rivals[i][1]))
            return false;
    struct node position = node_member(node, "position"), up = node_member(node, "up"),
                far = node_member(node, "far");
    if (position.json && vec3_length(vec3_sub(camera->look_at, camera->position)) == 0)
        return node_fail(&position, "must differ from \"look_at\", which is [0, 0, 0] if left out");
    if (vec3_length(camera->up) == 0)
        return node_fail(&up, "must not be zero");
    if (far.json && camera->far <= camera->near)
        return node_fail(&far, "must be more than \"near\"");
    return true;
}

/* A framed camera's size stands until it is fitted. */
static bool apply_projection(const struct node *node, struct camera_keys *keys)
{
    struct camera *camera = &keys->camera;
    struct node key = node_member(node, "projection");
    if (keys->projection == PERSPECTIVE)
        return !key.json || camera->ortho_size == 0 ||
               node_fail(&key, "must be \"orthographic\" with \"ortho_size\"");
    if (keys->intrinsics.json)
        return node_fail(&key, "must be \"perspective\" with \"intrinsics\"");
    if (camera->ortho_size > 0)
        return true;
    if (node_has(node, "pose"))
        return node_fail(&key, "needs \"ortho_size\" with a \"pose\"");
    float distance = camera_is_placed(node) ? vec3_length(vec3_sub(camera->look_at, camera->position)) : 1;
    camera->ortho_size = max_float(distance * tanf(radians(camera->fov) / 2), 1e-15f);
    return true;
}

struct shot *camera_read(struct scene_reading *reading, const struct node *node, int width, int height,
                         struct camera *target)
{
    struct camera_keys keys = {0};
    struct orbit orbit = {.yaw = NAN, .pitch = NAN};
    struct shot *shot = LOAD_NEW(reading->load, struct shot, 1);
    const struct node *kept = reading_keep(reading, node);
    if (!shot || !kept || !keys_read(&camera_table, node, &keys) || !check_camera(node, &keys.camera) ||
        !keys_read(&orbit_table, &keys.orbit, &orbit) ||
        (keys.intrinsics.json && !keys_read(&intrinsics_table, &keys.intrinsics, &keys.camera.intrinsics)) ||
        (node_has(node, "pose") && !apply_pose(node, &keys.pose, &keys.camera)) ||
        !apply_projection(node, &keys))
        return NULL;
    if (!camera_is_placed(node) && !node_has(node, "fov"))
        keys.camera.fov = FRAMED_FOV;
    *shot = (struct shot){.target = target,
                          .camera = keys.camera,
                          .node = kept,
                          .width = width,
                          .height = height,
                          .aspect = (float)width / (float)height,
                          .orbit = orbit,
                          .pivot = keys.camera.look_at,
                          .next = reading->shots};
    return reading->shots = shot;
}

struct shot *cameras_read(struct scene_reading *reading)
{
    const struct sections *sections = &reading->sections;
    struct scene *scene = &reading->scene;
    if (!sections->cameras.json)
        return camera_read(reading, &sections->camera, scene->output.width, scene->output.height,
                           &scene->camera);
    struct shot **shots = reading->frame_shots =
        LOAD_NEW(reading->load, struct shot *, (size_t)reading->frame_count);
    if (!shots || !keys_exclude(&reading->root, "camera", "cameras"))
        return NULL;
    for (int i = 0; i < reading->frame_count; i++) {
        struct node item = node_item(&sections->cameras, (size_t)i);
        shots[i] = camera_read(reading, &item, scene->output.width, scene->output.height, &scene->camera);
        if (!shots[i])
            return NULL;
    }
    return shots[0];
}
