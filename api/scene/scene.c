/* The order in which a document is read. */
#include "api/scene/scene.h"

#include "api/scene/contents/lights.h"
#include "api/scene/contents/objects.h"
#include "api/scene/contents/post.h"
#include "api/scene/framing/floor.h"
#include "api/scene/framing/rig.h"
#include "api/scene/framing/shots.h"
#include "api/scene/materials/materials.h"
#include "api/scene/materials/sources.h"
#include "api/scene/materials/uniforms.h"
#include "api/scene/resources/buffers.h"
#include "api/scene/resources/textures.h"
#include "api/scene/settings/cameras.h"
#include "api/scene/settings/looks.h"
#include "api/scene/settings/settings.h"

#define STILL_FRAMES_PER_SECOND 12

/* For the estimate of memory: a picture and its encoding, float planes, and a frame's working memory. */
enum {
    BYTES_PER_PIXEL = 10,
    BYTES_PER_FLOAT_PIXEL = 48,
    BYTES_PER_SHADOW_TEXEL = 4,
    BYTES_PER_FRAME = 4 << 20
};

/* An archive is its arrays. A small one may be half their size, twice over, beside one frame's. */
static double output_bytes(const struct output_keys *keys)
{
    if (keys->delivery.format != FORMAT_NPZ)
        return keys->pixel_count * BYTES_PER_PIXEL;
    size_t pixel_bytes = 0;
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++)
        pixel_bytes += keys->delivery.buffers >> buffer & 1 ? buffer_pixel_bytes(buffer) : 0;
    double spare = keys->delivery.compression == COMPRESSION_SMALL
                       ? (double)keys->output.width * keys->output.height
                       : 0;
    return (keys->pixel_count + spare) * (double)pixel_bytes;
}

bool scene_outline(json_t *document, const struct limits *limits, struct api_outline *outline,
                   struct problem *problem)
{
    struct node_context context = {.problem = problem};
    struct node root = {.json = document, .context = &context};
    struct sections sections;
    struct output_keys keys;
    if (!keys_read(&document_table, &root, &sections) || !output_read(&sections, limits, &keys) ||
        !job_read(&sections.job, outline))
        return false;
    outline->pixel_count = (size_t)keys.pixel_count;
    double shadow_texels =
        fmin(lights_count_shadow_texels(&sections.lights), (double)limits->max_shadow_pixels);
    double float_pixels =
        json_array_size(sections.post.json) ? (double)keys.output.width * keys.output.height : 0;
    outline->estimated_bytes =
        (size_t)(BYTES_PER_FRAME + output_bytes(&keys) + float_pixels * BYTES_PER_FLOAT_PIXEL +
                 shadow_texels * BYTES_PER_SHADOW_TEXEL);
    return true;
}

static bool read_settings(struct scene_reading *reading, struct settings_keys *settings,
                          struct delivery *delivery)
{
    const struct sections *sections = &reading->sections;
    const struct limits *limits = reading->load->limits;
    struct output_keys output;
    struct api_outline outline;
    /* The settings hold colours as well as the colour space, so they are read again once that is known. */
    if (!settings_read(&sections->settings, settings))
        return false;
    reading->context.linear = settings->scene.linear;
    if (!settings_read(&sections->settings, settings) || !output_read(sections, limits, &output) ||
        !job_read(&sections->job, &outline))
        return false;
    reading->scene = settings->scene;
    reading->scene.output = output.output;
    reading->scene.max_grabs = (int)limits->max_grabs;
    reading->scene.max_shader_steps = limits->max_shader_steps;
    reading->start_time = settings->scene.time;
    reading->floor.opacity = settings->shadow_floor;
    reading->motion = output.motion;
    reading->frame_count = output.delivery.frame_count;
    reading->pixel_count = output.pixel_count;
    *delivery = output.delivery;
    return true;
}

static bool read_document(struct scene_reading *reading, struct delivery *delivery)
{
    struct sections *sections = &reading->sections;
    struct settings_keys settings;
    if (!keys_read(&document_table, &reading->root, sections) ||
        !read_settings(reading, &settings, delivery) || !node_expect_object(&sections->textures) ||
        !node_expect_object(&sections->meshes) || !node_expect_object(&sections->materials) ||
        !node_expect_object(&sections->shaders))
        return false;
    reading->main_shot = cameras_read(reading);
    sources_start(reading);
    return reading->main_shot && buffers_declare(reading) && globals_read(reading, &settings.globals) &&
           shaders_read(reading) && camera_read_replacement(reading, reading->main_shot) &&
           materials_read(reading) && lights_read(reading) && objects_read(reading) &&
           environment_read(reading, &settings.environment) && skybox_read(reading, &settings.skybox) &&
           post_read(reading) && materials_read(reading) && textures_check_unused(reading);
}

struct scene_reading *scene_read(struct load *load, json_t *document, const struct scene_hints *hints,
                                 struct delivery *delivery)
{
    struct scene_reading *reading = reading_create(load);
    if (!reading)
        return NULL;
    reading->hints = hints ? *hints : (struct scene_hints){0};
    reading->context = (struct node_context){.problem = load->problem, .warnings = load->warnings};
    reading->root = (struct node){.json = document, .context = &reading->context};
    if (!read_document(reading, delivery) || !snapshots_create(reading) || !rig_add(reading) ||
        !floor_add(reading) || !cameras_complete(reading))
        return NULL;
    occlusion_complete(reading);
    float duration = reading->motion.duration;
    if (delivery->frames_per_second == 0)
        delivery->frames_per_second = duration > 0
                                          ? clamp_float((float)reading->frame_count / duration, 0.01f, 1000)
                                          : STILL_FRAMES_PER_SECOND;
    return reading;
}

const struct scene *scene_frame(struct scene_reading *reading, int frame)
{
    struct scene *scene = &reading->scene;
    struct snapshot *snapshot = &reading->snapshots[frame % reading->snapshot_count];
    scene->time = frame_time(reading, frame);
    scene->camera = camera_at_frame(reading, snapshot, frame);
    scene->objects = snapshot->objects;
    scene->object_count = snapshot->object_count;
    scene->lights = snapshot->lights;
    scene->light_count = snapshot->light_count;
    rig_aim(reading, snapshot);
    floor_aim(reading, snapshot);
    for (int i = 0; i < scene->render_texture_count; i++)
        *scene->render_textures[i].target = (struct texture){0};
    for (int i = 0; i < scene->post_count; i++)
        if (scene->post[i].to)
            *scene->post[i].to = (struct texture){0};
    return scene;
}

void scene_warn_of_unread(struct scene_reading *reading)
{
    globals_warn(reading);
}
