/* The sky, as a program and as what other programs reflect. */
#include "renderer/programs/surroundings.h"

enum { P_TINT = P_CUBEMAP + 1, P_EXPOSURE, P_ROTATION };

static const struct property properties[] = {
    {"_Cubemap", PROPERTY_CUBEMAP, {1, 1, 1, PATTERN_ALPHA}, 0, 0, "The sky. Left out, it is a plain one."},
    {"_Tint", PROPERTY_COLOR, {0.5f, 0.5f, 0.5f, 1}, 0, 0, "Mid grey leaves the sky as it is."},
    {"_Exposure", PROPERTY_NUMBER, {.x = 1}, 0, 1e6f, "Multiplies the sky."},
    {"_Rotation", PROPERTY_NUMBER, {.x = 0}, -1e6f, 1e6f, "Turns the sky about +Y, in degrees."},
};

/* Grey ground that darkens downwards, a pale horizon and a blue zenith. */
KERNEL vfloat3 plain_sky(vfloat height, bool linear)
{
    vfloat3 above =
        lerp3(splat3((vec3){0.85f, 0.9f, 0.95f}), splat3((vec3){0.3f, 0.5f, 0.85f}), vsqrt(saturate(height)));
    vfloat3 below = scale3(splat3((vec3){0.6f, 0.57f, 0.54f}), 1.0f - 0.7f * saturate(-height));
    vfloat3 color = lerp3(above, below, smoothstep(vf(0.0f), vf(0.1f), -height));
    return linear ? mul3(color, color) : color;
}

/* `spread` is the angle that one pixel covers. */
KERNEL vfloat3 cube_color(const struct sampler *cube, vfloat3 direction, vfloat spread, bool linear)
{
    if (wants_pattern(cube))
        return plain_sky(direction.y, linear);
    float side = cube->texture ? (float)cube->texture->width : 1;
    return sample_cube(cube, direction, vlog2(vmax(spread * (0.5f * side), 1.0f))).rgb;
}

static vfloat3 sky_color(const union value *values, vfloat3 direction, vfloat spread, bool linear)
{
    if (values[P_ROTATION].number != 0) {
        vfloat angle = vf(radians(values[P_ROTATION].number)), cosine = vcos(angle), sine = vsin(angle);
        direction = (vfloat3){cosine * direction.x - sine * direction.z, direction.y,
                              sine * direction.x + cosine * direction.z};
    }
    vec3 gain = vec3_scale(vec4_xyz(values[P_TINT].vector), values[P_EXPOSURE].number / mid_grey(linear));
    return mul3(cube_color(&values[P_CUBEMAP].sampler, direction, spread, linear), splat3(gain));
}

static void surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    const struct view *view = uniforms->view;
    /* Parallel rays would all see one texel, so an orthographic view gets a sky 60° high. */
    float pixel = 2 * (view->orthographic ? 0.57735027f : view->half_height) / (float)view->height;
    float pixel_width = view->orthographic ? pixel : 2 * view->half_width / (float)view->width;
    vfloat3 across = add3(scale3(splat3(view->right), (in->x - 0.5f * (float)view->width) * pixel_width),
                          scale3(splat3(view->up), (0.5f * (float)view->height - in->y) * pixel));
    vfloat3 direction = normalize3(add3(splat3(view->centre_ray), across));
    out->emission = sky_color(uniforms->values, direction, vf(pixel), uniforms->scene->linear);
}

static void adjust_state(struct render_state *state)
{
    state->depth_write = false;
}

static const struct surface_code code = {.surface = surface};
PROGRAM(skybox, .name = "Skybox", .summary = "A cubemap along each pixel's ray, on any mesh.",
        PROPERTIES(properties), .no_shadow_caster = true, .cull = CULL_OFF, .queue = QUEUE_BACKGROUND,
        .render_type = "Background", .has_mode = true, .adjust_state = adjust_state, .code = &code);

/* The values of the scene's skybox, if it is this program. Each instruction set has its own copy of that, so
 * addresses cannot tell. */
static const union value *scene_sky(const struct scene *scene)
{
    const struct pass *pass = scene->skybox && scene->skybox->pass_count ? scene->skybox->passes : NULL;
    return pass && !pass->grab && strcmp(pass->program->name, skybox_program.program.name) == 0 ? pass->values
                                                                                                : NULL;
}

vfloat3 surroundings_color(const struct uniforms *uniforms, const struct fragments *in,
                           const vfloat3 *direction)
{
    const struct sampler *cube = sampler_at(uniforms, P_CUBEMAP);
    const union value *sky = wants_pattern(cube) ? scene_sky(uniforms->scene) : NULL;
    vfloat spread =
        2.0f * vsqrt(vmax(dot3(in->normal_dx, in->normal_dx), dot3(in->normal_dy, in->normal_dy)));
    return sky ? sky_color(sky, *direction, spread, uniforms->scene->linear)
               : cube_color(cube, *direction, spread, uniforms->scene->linear);
}
