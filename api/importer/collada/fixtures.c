/* Cameras and lights. Both look along their node's -Z. */
#include "api/importer/collada/reader.h"

static struct fixture_record fixture_of(const struct dom_element *element, int node)
{
    struct fixture_record fixture = {.node = node, .direction = {0, 0, -1}, .up = {0, 1, 0}};
    const char *name = dom_attribute(element, *dom_attribute(element, "name") ? "name" : "id");
    memcpy(fixture.name, name, strnlen(name, sizeof fixture.name - 1));
    return fixture;
}

static double setting(const struct dom_element *element, const char *name, double otherwise)
{
    return dom_number(dom_child(element, name), otherwise);
}

/* A lens gives one or two of its width, its height and their ratio. */
static void send_camera(const struct collada *collada, const struct dom_element *element, int node)
{
    const struct dom_element *common = dom_child(dom_child(element, "optics"), "technique_common");
    const struct dom_element *parallel = dom_child(common, "orthographic");
    const struct dom_element *lens = parallel ? parallel : dom_child(common, "perspective");
    double width = parallel ? setting(lens, "xmag", 0) : tan(setting(lens, "xfov", 0) * (M_PI / 360));
    double height = parallel ? setting(lens, "ymag", 0) : tan(setting(lens, "yfov", 0) * (M_PI / 360));
    double aspect = width > 0 && height > 0 ? width / height : setting(lens, "aspect_ratio", 0);
    if (!(height > 0))
        height = width > 0 ? width / (aspect > 0 ? aspect : 1) : 1;
    struct camera_record camera = {
        .fixture = fixture_of(element, node),
        .fov = (float)(atan(height) * (360 / M_PI)),
        .ortho_size = parallel ? (float)(height * collada->metres) : 0,
        .near = (float)(setting(lens, "znear", 0) * collada->metres),
        .far = (float)(setting(lens, "zfar", 0) * collada->metres),
        .aspect = (float)aspect,
    };
    send_record(RECORD_CAMERA, &camera, sizeof camera, 0);
}

/* Of the three terms of its attenuation, a light keeps the constant one, or else the quadratic. */
static void send_light(const struct collada *collada, const struct dom_element *element, int node)
{
    const struct dom_element *common = dom_child(element, "technique_common");
    const struct dom_element *kind = common ? common->first_child : NULL;
    struct numbers color = dom_numbers(dom_child(kind, "color"));
    if (color.count < 3 || dom_is(kind, "ambient"))
        return;
    double constant = setting(kind, "constant_attenuation", 1),
           quadratic = setting(kind, "quadratic_attenuation", 0);
    double brightest = fmax(fmax(color.items[0], color.items[1]), fmax(color.items[2], 1));
    bool falls = !(constant > 0) && quadratic > 0;
    struct light_record light = {
        .fixture = fixture_of(element, node),
        .type = dom_is(kind, "directional") ? LIGHT_DIRECTIONAL
                : dom_is(kind, "spot")      ? LIGHT_SPOT
                                            : LIGHT_POINT,
        .falls = falls,
        .intensity =
            (float)(brightest * (falls ? pow(collada->metres, 2) / quadratic : 1 / fmax(constant, 1))),
        .outer_degrees = (float)setting(kind, "falloff_angle", 180),
    };
    for (int i = 0; i < 3; i++)
        light.color[i] = srgb_decode(max_float((float)(color.items[i] / brightest), 0));
    send_record(RECORD_LIGHT, &light, sizeof light, 0);
}

void collada_fixture_send(const struct collada *collada, const struct dom_element *instance, int node)
{
    bool is_camera = dom_is(instance, "instance_camera");
    const struct dom_element *element =
        dom_follow(&collada->document, instance, "url", is_camera ? "camera" : "light");
    if (element)
        (is_camera ? send_camera : send_light)(collada, element, node);
}
