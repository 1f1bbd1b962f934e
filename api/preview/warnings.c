/* Options that are valid, but change nothing in this picture. */
#include "api/preview/options.h"
#include "api/preview/preview.h"
#include "api/scene/reading/reading.h"

#include <string.h>

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void warn_if(bool idle, struct load *load, const char *const *names, const char *reason)
{
    for (; idle && *names; names++)
        if (preview_option(load->request, *names))
            warnings_add(load->warnings, "the option \"%s\" has no effect: %s", *names, reason);
}

static bool takes_light(const struct scene *scene)
{
    for (const struct object *object = scene->objects; object < scene->objects + scene->object_count;
         object++)
        for (int i = 0; !object->sole_light && i < object->material->pass_count; i++)
            if (!object->material->passes[i].grab &&
                (object->material->passes[i].source || object->material->passes[i].program->lit))
                return true;
    return false;
}

static bool has_topology(const struct scene *scene, enum topology topology)
{
    for (const struct object *object = scene->objects; object < scene->objects + scene->object_count;
         object++)
        if (object->id && object->mesh->topology == topology)
            return true;
    return false;
}

static void warn_of_looks(struct load *load, const struct scene *scene, bool color, bool lit)
{
    const char *const *environment = OPTIONS("environment", "environment_rotation", "environment_intensity");
    warn_if(!color, load, environment, "it is for the color buffer");
    warn_if(!color, load, OPTIONS("color", "occlusion", "wireframe"), "it is for the color buffer");
    warn_if(color && !lit, load, OPTIONS("lights", "occlusion"), "the model is unlit");
    warn_if(color && !lit && !scene->skybox, load, environment, "the model is unlit");
    warn_if(color && !has_topology(scene, TOPOLOGY_TRIANGLES), load, OPTIONS("wireframe"),
            "the model has no faces");
    warn_if(!has_topology(scene, TOPOLOGY_POINTS), load, OPTIONS("point_size"), "the model has no points");
    const char *camera = preview_option(load->request, "camera");
    if (camera && preview_option_is_on("camera", camera))
        warn_if(true, load, OPTIONS("fov", "projection"), "the model's camera has its own");
    else
        warn_if(scene->camera.ortho_size > 0, load, OPTIONS("fov"), "the projection is orthographic");
}

/* The scene reader starts a warning with a pointer into the document, which the client never saw. */
static void reword(struct warnings *warnings)
{
    struct warnings before = *warnings;
    warnings->count = 0;
    for (int i = 0; i < before.count; i++) {
        const char *text = before.texts[i];
        size_t length = strcspn(text, ":");
        const char *name = text[length] ? preview_option_at(text, length) : NULL;
        if (name)
            warnings_add(warnings, "the option \"%s\"%s", name, text + length + 1);
        else
            warnings_add(warnings, "%s", text);
    }
}

void preview_warn(struct load *load, struct scene_reading *reading, const struct delivery *delivery)
{
    const struct scene *scene = scene_frame(reading, 0);
    bool color = delivery->buffers >> BUFFER_COLOR & 1, lit = takes_light(scene);
    bool raw = delivery->format == FORMAT_RGBA, sheet = delivery->layout == FRAMES_SHEET;
    bool still = !preview_option(load->request, "animation") && !reading->hints.shader;
    bool played = delivery->layout == FRAMES_ANIMATED && !raw && delivery->format != FORMAT_NPZ;
    reword(load->warnings);
    warn_if(!color, load, OPTIONS("samples", "background", "exposure", "tonemap", "skybox", "lights"),
            "it is for the color buffer");
    warn_if(!color, load, OPTIONS("shadow"),
            "only the color buffer shows it; the others are just framed alike");
    warn_if(color && scene->skybox, load, OPTIONS("background"), "the skybox hides it");
    warn_of_looks(load, scene, color, lit);
    warn_if(still, load, OPTIONS("time"), "no \"animation\" is named");
    warn_if(still && !played, load, OPTIONS("duration"), "no \"animation\" is named");
    warn_if(raw, load, OPTIONS("compression", "fps"), "raw rows are not encoded");
    warn_if(delivery->format != FORMAT_JPEG && delivery->format != FORMAT_WEBP, load, OPTIONS("quality"),
            "it is for a JPEG or a WebP");
    warn_if(!played && !raw, load, OPTIONS("fps"), "it is for layout=animated");
    warn_if(!sheet || delivery->format == FORMAT_NPZ, load, OPTIONS("columns"), "it is for a sheet");
}
