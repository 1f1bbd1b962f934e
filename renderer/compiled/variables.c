/* The engine's variables, in Unity's space: ours with z negated. Its cameras still look along -z, as OpenGL's
 * do. */
#include "renderer/compiled/variant.h"

#include <string.h>

static const mat4 mirror = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, 1}}};

static vec4 mirrored(vec3 v, float w)
{
    return (vec4){v.x, v.y, -v.z, w};
}

static vec4 with_w(vec3 v, float w)
{
    return (vec4){v.x, v.y, v.z, w};
}

static mat4 product(mat4 a, mat4 b)
{
    return mat4_multiply(&a, &b);
}

/* Zero if it has none. */
static mat4 inverse(mat4 a)
{
    mat4 out;
    return mat4_invert_affine(&a, &out) ? out : (mat4){0};
}

static mat4 transposed(mat4 a)
{
    mat4 out;
    for (int i = 0; i < 16; i++)
        out.m[i / 4][i % 4] = a.m[i % 4][i / 4];
    return out;
}

static mat4 projection_of(const struct view *view)
{
    float x = 1 / view->half_width, y = 1 / view->half_height, near = view->near, far = view->far,
          span = near - far;
    if (view->orthographic)
        return (mat4){{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, 2 / span, (far + near) / span}, {0, 0, 0, 1}}};
    return (mat4){{{x, 0, x * view->shift_x, 0},
                   {0, y, y * view->shift_y, 0},
                   {0, 0, (far + near) / span, 2 * near * (far / span)},
                   {0, 0, -1, 0}}};
}

static mat4 unprojection_of(const struct view *view)
{
    mat4 p = projection_of(view);
    if (view->orthographic)
        return inverse(p);
    return (mat4){{{view->half_width, 0, 0, view->shift_x},
                   {0, view->half_height, 0, view->shift_y},
                   {0, 0, 0, -1},
                   {0, 0, 1 / p.m[2][3], p.m[2][2] / p.m[2][3]}}};
}

/* A point light's space is the world's, in ranges. A spot's looks along +z, and its w makes xy / w run from
 * -0.5 to 0.5. A directional light's is its cookie's uv. */
static mat4 light_matrix(const struct bound_light *bound)
{
    if (!bound)
        return mat4_identity();
    const struct light *light = bound->light;
    bool directional = light->type == LIGHT_DIRECTIONAL;
    float size = directional ? light->cookie_size : light->range, scale = size > 0 ? 1 / size : 1;
    mat4 placed = light->type == LIGHT_POINT ? mat4_look(light->position, (vec3){0, 0, -1}, (vec3){0, 1, 0})
                                             : bound->world_to_light;
    float middle = directional ? 0.5f : 0;
    mat4 lens = {{{scale, 0, 0, middle}, {0, scale, 0, middle}, {0, 0, -scale, 0}, {0, 0, 0, 1}}};
    if (light->type == LIGHT_SPOT) {
        lens.m[3][2] = -2 * bound->cone_tangent * scale;
        lens.m[3][3] = 0;
    }
    return product(lens, product(placed, mirror));
}

enum {
    OBJECT_TO_WORLD,
    WORLD_TO_OBJECT,
    MATRIX_MVP,
    MATRIX_MV,
    MATRIX_T_MV,
    MATRIX_IT_MV,
    MATRIX_V,
    MATRIX_I_V,
    MATRIX_VP,
    MATRIX_P,
    CAMERA_PROJECTION,
    CAMERA_UNPROJECTION,
    WORLD_TO_CAMERA,
    CAMERA_TO_WORLD,
    WORLD_TO_LIGHT,
};

static mat4 matrix_of(const struct uniforms *uniforms, int which)
{
    const mat4 *to_view = &uniforms->target->world_to_view;
    switch (which) {
    case OBJECT_TO_WORLD:
        return product(mirror, product(uniforms->transform->to_world, mirror));
    case WORLD_TO_OBJECT:
        return inverse(matrix_of(uniforms, OBJECT_TO_WORLD));
    case MATRIX_MVP:
        return product(projection_of(uniforms->target), matrix_of(uniforms, MATRIX_MV));
    case MATRIX_MV:
        return product(*to_view, product(uniforms->transform->to_world, mirror));
    case MATRIX_T_MV:
        return transposed(matrix_of(uniforms, MATRIX_MV));
    case MATRIX_IT_MV:
        return transposed(inverse(matrix_of(uniforms, MATRIX_MV)));
    case MATRIX_V:
        return product(*to_view, mirror);
    case MATRIX_I_V:
        return inverse(matrix_of(uniforms, MATRIX_V));
    case MATRIX_VP:
        return product(projection_of(uniforms->target), matrix_of(uniforms, MATRIX_V));
    case MATRIX_P:
        return projection_of(uniforms->target);
    case CAMERA_PROJECTION:
        return projection_of(uniforms->view);
    case CAMERA_UNPROJECTION:
        return unprojection_of(uniforms->view);
    case WORLD_TO_CAMERA:
        return product(mirror, product(uniforms->view->world_to_view, mirror));
    case CAMERA_TO_WORLD:
        return inverse(matrix_of(uniforms, WORLD_TO_CAMERA));
    default:
        return light_matrix(pass_light(uniforms));
    }
}

static void get_matrix(const struct uniforms *uniforms, int which, vec4 *out)
{
    mat4 matrix = matrix_of(uniforms, which);
    memcpy(out, &matrix, sizeof matrix);
}

/* Left, right, bottom, top, near and far, facing inwards. */
static void get_clip_planes(const struct uniforms *uniforms, int which, vec4 *out)
{
    (void)which;
    mat4 clip = product(projection_of(uniforms->view), product(uniforms->view->world_to_view, mirror));
    for (int i = 0; i < 6; i++) {
        float plane[4];
        for (int k = 0; k < 4; k++)
            plane[k] = clip.m[3][k] + (i & 1 ? -1.0f : 1.0f) * clip.m[i / 2][k];
        vec3 normal = {plane[0], plane[1], plane[2]};
        out[i] = with_w(vec3_normalize(normal), plane[3] / vec3_length(normal));
    }
}

enum { CAMERA_POSITION, PROJECTION_PARAMS, SCREEN_PARAMS, Z_BUFFER_PARAMS, ORTHO_PARAMS };

static void get_camera(const struct uniforms *uniforms, int which, vec4 *out)
{
    const struct view *view = uniforms->view;
    float width = (float)view->width, height = (float)view->height, far = view->far;
    float ratio = far / max_float(view->near, 1e-6f * far);
    const vec4 values[] = {
        [CAMERA_POSITION] = mirrored(view->eye, 1),
        [PROJECTION_PARAMS] = {1, view->near, far, 1 / far},
        [SCREEN_PARAMS] = {width, height, 1 + 1 / width, 1 + 1 / height},
        [Z_BUFFER_PARAMS] = {1 - ratio, ratio, (1 - ratio) / far, ratio / far},
        [ORTHO_PARAMS] = {view->half_width, view->half_height, 0, view->orthographic ? 1.0f : 0.0f},
    };
    *out = values[which];
}

enum { TIME, SINE_OF_TIME, COSINE_OF_TIME, DELTA_TIME };

static void get_time(const struct uniforms *uniforms, int which, vec4 *out)
{
    float t = uniforms->scene->time;
    double (*wave)(double) = which == SINE_OF_TIME ? sin : cos;
    *out = which == TIME ? (vec4){t / 20, t, 2 * t, 3 * t}
           : which == DELTA_TIME
               ? (vec4){1 / 60.0f, 60, 1 / 60.0f, 60}
               : (vec4){(float)wave(t / 8), (float)wave(t / 4), (float)wave(t / 2), (float)wave(t)};
}

enum {
    HALF_AMBIENT,
    AMBIENT,
    FOG_COLOR,
    FOG_PARAMS,
    FOG_START,
    FOG_END,
    FOG_DENSITY,
    TRANSFORM_PARAMS,
    UNIT_SCALE
};

static void get_setting(const struct uniforms *uniforms, int which, vec4 *out)
{
    const struct fog *fog = &uniforms->scene->fog;
    float span = fog->end - fog->start;
    const vec4 values[] = {
        [HALF_AMBIENT] = with_w(vec3_scale(uniforms->scene->ambient, 0.5f), 0.5f),
        [AMBIENT] = with_w(uniforms->scene->ambient, 1),
        [FOG_COLOR] = with_w(fog->color, 1),
        [FOG_PARAMS] = {fog->density / sqrtf((float)M_LN2), fog->density / (float)M_LN2, span ? -1 / span : 0,
                        span ? fog->end / span : 1},
        [FOG_START] = {fog->start, fog->start, fog->start, fog->start},
        [FOG_END] = {fog->end, fog->end, fog->end, fog->end},
        [FOG_DENSITY] = {fog->density, fog->density, fog->density, fog->density},
        [TRANSFORM_PARAMS] = {0, 0, 0, uniforms->transform->mirrored ? -1.0f : 1.0f},
        [UNIT_SCALE] = {1, 1, 0, 0},
    };
    *out = values[which];
}

/* In linear space the ranges of 2 and 5 are raised to the power 2.2. */
static void get_lightmap_range(const struct uniforms *uniforms, int which, vec4 *out)
{
    (void)which;
    bool rgbm = uniforms->lightmap && uniforms->lightmap->encoding == LIGHTMAP_RGBM;
    if (uniforms->scene->linear)
        *out = rgbm ? (vec4){34.49324f, 2.2f, 0, 1} : (vec4){4.594794f, 0, 0, 0};
    else
        *out = rgbm ? (vec4){5, 1, 0, 1} : (vec4){2, 0, 0, 0};
}

enum { LIGHT_COLOR, LIGHT_POSITION, LIGHT_POSITION_RANGE, LIGHT_SHADOW_DATA };

static void get_light(const struct uniforms *uniforms, int which, vec4 *out)
{
    const struct bound_light *light = pass_light(uniforms);
    if (!light) {
        out->z = which == LIGHT_POSITION ? 1.0f : 0.0f; /* so that it can be normalized */
        return;
    }
    const vec4 values[] = {
        [LIGHT_COLOR] =
            with_w(light->color, max_float(light->color.x, max_float(light->color.y, light->color.z))),
        [LIGHT_POSITION] =
            light->type == LIGHT_DIRECTIONAL ? mirrored(light->toward, 0) : mirrored(light->position, 1),
        [LIGHT_POSITION_RANGE] = mirrored(light->position, sqrtf(light->inverse_range_squared)),
        [LIGHT_SHADOW_DATA] = {1 - light->light->shadow_strength, 0, 0, 0},
    };
    *out = values[which];
}

/* x, y, z or the attenuation's factor, of four lights side by side. */
static void get_four_lights(const struct uniforms *uniforms, int which, vec4 *out)
{
    float values[4] = {0};
    for (int i = 0; i < 4; i++) {
        const struct bound_light *light =
            i < uniforms->vertex_light_count ? uniforms->vertex_lights[i] : NULL;
        vec4 own = light ? mirrored(light->position, 25 * light->inverse_range_squared) : (vec4){0, 0, 0, 1};
        values[i] = which == 0 ? own.x : which == 1 ? own.y : which == 2 ? own.z : own.w;
    }
    memcpy(out, values, sizeof values);
}

enum { VERTEX_LIGHT_COLOR, VERTEX_LIGHT_POSITION, VERTEX_LIGHT_ATTENUATION, VERTEX_LIGHT_AXIS };

/* In view space. */
static void get_vertex_lights(const struct uniforms *uniforms, int which, vec4 *out)
{
    const mat4 *to_view = &uniforms->view->world_to_view;
    for (int i = 0; i < ENGINE_VALUES / 4; i++) {
        vec4 values[] = {{0, 0, 0, 0}, {0, 0, 1, 0}, {-1, 1, 0, 1}, {0, 0, 1, 0}};
        if (i < uniforms->vertex_light_count) {
            const struct bound_light *light = uniforms->vertex_lights[i];
            vec4 toward = with_w(mat4_direction(to_view, light->toward), 0);
            values[VERTEX_LIGHT_COLOR] = with_w(light->color, 1);
            values[VERTEX_LIGHT_POSITION] = toward;
            if (light->type != LIGHT_DIRECTIONAL) {
                values[VERTEX_LIGHT_POSITION] = with_w(mat4_point(to_view, light->position), 1);
                values[VERTEX_LIGHT_ATTENUATION] =
                    (vec4){-1, 1, 25 * light->inverse_range_squared, 1 / light->inverse_range_squared};
            }
            if (light->type == LIGHT_SPOT) {
                values[VERTEX_LIGHT_ATTENUATION].x = -light->cone_offset / light->cone_scale;
                values[VERTEX_LIGHT_ATTENUATION].y = light->cone_scale;
                values[VERTEX_LIGHT_AXIS] = toward;
            }
        }
        out[i] = values[which];
    }
}

/* One channel's factors of x, y, z and 1; of xy, yz, zz and zx; and of xx - yy. Shaders take them as linear
 * in any scene, so a gamma scene's ambient is decoded. */
static void harmonics_of(const struct uniforms *uniforms, int channel, vec4 out[3])
{
    float t[10] = {0};
    for (int i = 0; uniforms->harmonics && i < 10; i++)
        t[i] = (const float[]){uniforms->harmonics->terms[i].x, uniforms->harmonics->terms[i].y,
                               uniforms->harmonics->terms[i].z}[channel];
    float ambient = (const float[]){uniforms->ambient.x, uniforms->ambient.y, uniforms->ambient.z}[channel];
    t[0] += uniforms->scene->linear ? ambient : srgb_decode(ambient);
    float level = 0.5f * (t[4] + t[5]);
    out[0] = (vec4){t[1], t[2], -t[3], t[0] + level};
    out[1] = (vec4){t[7], -t[8], t[6] - level, -t[9]};
    out[2] = (vec4){0.5f * (t[4] - t[5]), 0, 0, 0};
}

/* Red, green and blue of the first kind, then of the second, and then the third kind for all. */
static void get_harmonics(const struct uniforms *uniforms, int which, vec4 *out)
{
    vec4 channels[3][3];
    for (int channel = 0; channel < 3; channel++)
        harmonics_of(uniforms, channel, channels[channel]);
    *out = which < 6 ? channels[which % 3][which / 3]
                     : (vec4){channels[0][2].x, channels[1][2].x, channels[2][2].x, 1};
}

static const struct engine_variable variables[] = {
    {"unity_ObjectToWorld", get_matrix, OBJECT_TO_WORLD},
    {"unity_WorldToObject", get_matrix, WORLD_TO_OBJECT},
    {"unity_MatrixMVP", get_matrix, MATRIX_MVP},
    {"unity_MatrixMV", get_matrix, MATRIX_MV},
    {"unity_MatrixTMV", get_matrix, MATRIX_T_MV},
    {"unity_MatrixITMV", get_matrix, MATRIX_IT_MV},
    {"unity_MatrixV", get_matrix, MATRIX_V},
    {"unity_MatrixInvV", get_matrix, MATRIX_I_V},
    {"unity_MatrixVP", get_matrix, MATRIX_VP},
    {"glstate_matrix_projection", get_matrix, MATRIX_P},
    {"unity_CameraProjection", get_matrix, CAMERA_PROJECTION},
    {"unity_CameraInvProjection", get_matrix, CAMERA_UNPROJECTION},
    {"unity_WorldToCamera", get_matrix, WORLD_TO_CAMERA},
    {"unity_CameraToWorld", get_matrix, CAMERA_TO_WORLD},
    {"unity_WorldToLight", get_matrix, WORLD_TO_LIGHT},
    {"unity_CameraWorldClipPlanes", get_clip_planes, 0},
    {"_WorldSpaceCameraPos", get_camera, CAMERA_POSITION},
    {"_ProjectionParams", get_camera, PROJECTION_PARAMS},
    {"_ScreenParams", get_camera, SCREEN_PARAMS},
    {"_ZBufferParams", get_camera, Z_BUFFER_PARAMS},
    {"unity_OrthoParams", get_camera, ORTHO_PARAMS},
    {"_Time", get_time, TIME},
    {"_SinTime", get_time, SINE_OF_TIME},
    {"_CosTime", get_time, COSINE_OF_TIME},
    {"unity_DeltaTime", get_time, DELTA_TIME},
    {"glstate_lightmodel_ambient", get_setting, HALF_AMBIENT},
    {"unity_AmbientSky", get_setting, AMBIENT},
    {"unity_AmbientEquator", get_setting, AMBIENT},
    {"unity_AmbientGround", get_setting, AMBIENT},
    {"unity_FogColor", get_setting, FOG_COLOR},
    {"unity_FogParams", get_setting, FOG_PARAMS},
    {"unity_FogStart", get_setting, FOG_START},
    {"unity_FogEnd", get_setting, FOG_END},
    {"unity_FogDensity", get_setting, FOG_DENSITY},
    {"unity_WorldTransformParams", get_setting, TRANSFORM_PARAMS},
    {"unity_LODFade", get_setting, UNIT_SCALE},
    {"unity_LightmapST", get_setting, UNIT_SCALE},
    {"unity_Lightmap_HDR", get_lightmap_range, 0},
    {"_LightColor0", get_light, LIGHT_COLOR},
    {"_WorldSpaceLightPos0", get_light, LIGHT_POSITION},
    {"_LightPositionRange", get_light, LIGHT_POSITION_RANGE},
    {"_LightShadowData", get_light, LIGHT_SHADOW_DATA},
    {"unity_4LightPosX0", get_four_lights, 0},
    {"unity_4LightPosY0", get_four_lights, 1},
    {"unity_4LightPosZ0", get_four_lights, 2},
    {"unity_4LightAtten0", get_four_lights, 3},
    {"unity_LightColor", get_vertex_lights, VERTEX_LIGHT_COLOR},
    {"unity_LightPosition", get_vertex_lights, VERTEX_LIGHT_POSITION},
    {"unity_LightAtten", get_vertex_lights, VERTEX_LIGHT_ATTENUATION},
    {"unity_SpotDirection", get_vertex_lights, VERTEX_LIGHT_AXIS},
    {"unity_SHAr", get_harmonics, 0},
    {"unity_SHAg", get_harmonics, 1},
    {"unity_SHAb", get_harmonics, 2},
    {"unity_SHBr", get_harmonics, 3},
    {"unity_SHBg", get_harmonics, 4},
    {"unity_SHBb", get_harmonics, 5},
    {"unity_SHC", get_harmonics, 6},
};

const struct engine_variable *engine_variable_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (strcmp(variables[i].name, name) == 0)
            return &variables[i];
    return NULL;
}
