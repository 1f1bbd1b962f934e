/* Cameras, which look along their node's +X, and lights, which shine along its -Y. */
#include "api/importer/fbx/scene.h"

/* Before version 7 a model has its attribute's properties itself. */
static const struct fbx_object *attribute_of(const struct node *node, const char *kind)
{
    const struct fbx_object *attribute = first_source(node->model, "NodeAttribute", kind);
    return attribute ? attribute : object_is(node->model, "Model", kind) ? node->model : NULL;
}

static double distance_from_origin(const struct node *node)
{
    return hypot(hypot(node->to_file.m[0][3], node->to_file.m[1][3]), node->to_file.m[2][3]);
}

/* One with a target is aimed at it as both stand at rest. */
static struct fixture_record place(const struct fbx_scene *scene, const struct node *node, bool is_camera)
{
    struct fixture_record fixture = {
        .node = node->own, .direction = {is_camera, is_camera ? 0 : -1, 0}, .up = {0, 1, 0}};
    memcpy(fixture.name, node->model->name, strnlen(node->model->name, sizeof fixture.name - 1));
    for (size_t i = 0; i < node->model->sources.count; i++) {
        const struct connection *connection = &node->model->sources.items[i];
        const struct node *target = connection->source->node;
        if (!target || strcmp(connection->property, "LookAtProperty") != 0)
            continue;
        fixture.node = scene->nodes.items[0]->own;
        for (int axis = 0; axis < 3; axis++) {
            fixture.position[axis] = (float)node->to_file.m[axis][3];
            fixture.direction[axis] = (float)(target->to_file.m[axis][3] - node->to_file.m[axis][3]);
            fixture.up[axis] = (float)scene->up[axis];
        }
    }
    return fixture;
}

static double aspect_of(const struct fbx_object *camera)
{
    enum { FIXED_RATIO = 1, FIXED_RESOLUTION };
    double width = property_number(camera, "AspectWidth", property_number(camera, "AspectW", 0));
    double height = property_number(camera, "AspectHeight", property_number(camera, "AspectH", 0));
    double mode = property_number(camera, "AspectRatioMode", 0);
    if (width > 0 && height > 0 && (mode == FIXED_RATIO || mode == FIXED_RESOLUTION))
        return width / height;
    return property_number(camera, "FilmAspectRatio", 4.0 / 3);
}

static double vertical_degrees(const struct fbx_object *camera)
{
    enum { BOTH_ANGLES, HORIZONTAL, VERTICAL, FOCAL_LENGTH };
    const double millimetres_per_inch = 25.4;
    double mode = property_number(camera, "ApertureMode", VERTICAL),
           degrees = property_number(camera, "FieldOfView", 40);
    if (mode == HORIZONTAL)
        return atan(tan(degrees * (M_PI / 360)) / aspect_of(camera)) * (360 / M_PI);
    if (mode == FOCAL_LENGTH)
        return atan2(property_number(camera, "FilmHeight", 0.612) * millimetres_per_inch / 2,
                     property_number(camera, "FocalLength", 35)) *
               (360 / M_PI);
    return mode == BOTH_ANGLES ? property_number(camera, "FieldOfViewY", degrees) : degrees;
}

static void send_camera(const struct fbx_scene *scene, const struct node *node,
                        const struct fbx_object *camera)
{
    struct camera_record record = {
        .fixture = place(scene, node, true),
        .fov = (float)vertical_degrees(camera),
        .aspect = (float)aspect_of(camera),
        .near = (float)(property_number(camera, "NearPlane", 0) * scene->metres),
        .far = (float)(property_number(camera, "FarPlane", 0) * scene->metres),
    };
    if (property_number(camera, "CameraProjectionType", 0) == 1) {
        /* OrthoZoom gives the view's longer side: Blender's in the node's units, others' in thirties. */
        const struct affine *to_file = &node->to_file;
        double unit = scene->document.exporter >= EXPORTER_OLD_BLENDER
                          ? hypot(hypot(to_file->m[0][1], to_file->m[1][1]), to_file->m[2][1])
                          : 30;
        record.ortho_size = (float)(property_number(camera, "OrthoZoom", 1) * unit * scene->metres / 2 /
                                    fmax(aspect_of(camera), 1));
    }
    send_record(RECORD_CAMERA, &record, sizeof record, 0);
}

/* Light falls with the distance to the power DecayType, from full strength at DecayStart. Every such light
 * becomes an inverse-square one that is as bright at the origin. Blender gives watts instead. */
static double falling_intensity(const struct fbx_scene *scene, const struct node *node,
                                const struct fbx_object *light, double decay)
{
    if (scene->document.exporter == EXPORTER_BLENDER)
        return 1 / (4 * M_PI * M_PI);
    double start = property_number(light, "DecayStart", 0), distance = distance_from_origin(node);
    start = start > 0 ? start : 1;
    distance = distance > 0 ? distance : start;
    return pow(start / distance, fmin(decay, 3)) * pow(distance * scene->metres, 2);
}

static void send_light(const struct fbx_scene *scene, const struct node *node, const struct fbx_object *light)
{
    enum { POINT, DIRECTIONAL, SPOT, AREA };
    double type = property_number(light, "LightType", POINT), decay = property_number(light, "DecayType", 0);
    double outer = property_number(light, "OuterAngle", property_number(light, "Cone angle", 45));
    double inner = property_number(light, "InnerAngle", property_number(light, "HotSpot", 0));
    struct light_record record = {
        .fixture = place(scene, node, false),
        .type = type == DIRECTIONAL            ? LIGHT_DIRECTIONAL
                : type == SPOT || type == AREA ? LIGHT_SPOT
                                               : LIGHT_POINT,
        .falls = type != DIRECTIONAL && decay > 0 && scene->document.exporter != EXPORTER_OLD_BLENDER,
        .outer_degrees = (float)(type == AREA ? 180 : fmax(outer, inner)),
        .inner_degrees = (float)(type == AREA ? 0 : fmin(outer, inner)),
    };
    double color[3], intensity = property_number(light, "Intensity", 100) / 100;
    property_vector(light, "Color", 1, color);
    for (int i = 0; i < 3; i++)
        record.color[i] = srgb_decode(clamp_float((float)color[i], 0, 1));
    /* Blender's sun is in watts for each square metre, and π of them show a surface's own colour. */
    if (type == DIRECTIONAL && scene->document.exporter == EXPORTER_BLENDER)
        intensity /= M_PI;
    record.intensity = (float)(intensity * (record.falls ? falling_intensity(scene, node, light, decay) : 1));
    send_record(RECORD_LIGHT, &record, sizeof record, 0);
}

void fixtures_send(const struct fbx_scene *scene)
{
    for (size_t i = 1; i < scene->nodes.count; i++) {
        const struct node *node = scene->nodes.items[i];
        const struct fbx_object *camera = attribute_of(node, "Camera"), *light = attribute_of(node, "Light");
        /* The producer's cameras are an editor's own views. */
        if (camera && strncmp(node->model->name, "Producer ", 9) != 0)
            send_camera(scene, node, camera);
        if (light && node->visible && !node->coarse && property_number(light, "CastLightOnObject", 1) != 0)
            send_light(scene, node, light);
    }
}
