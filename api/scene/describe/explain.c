/* The reply of /v1/explain. A large scene has millions of draws, so each is written out as soon as it is
 * described, and no tree of them is built. */
#include "api/scene/describe/explain.h"

#include "api/scene/contents/objects.h"
#include "api/scene/materials/materials.h"
#include "api/scene/materials/state.h"
#include "api/scene/scene.h"
#include "api/source/passes.h"
#include "renderer/scene/keywords.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define DUMP_FLAGS (JSON_ENCODE_ANY | JSON_REAL_PRECISION(9))

enum { FIRST_CAPACITY = 16384 };

struct writer {
    struct scene_reading *reading;
    char *text;
    size_t size, capacity;
};

static int append(const char *text, size_t size, void *context)
{
    struct writer *writer = context;
    if (!writer->text || writer->size + size > writer->capacity) {
        size_t capacity = 2 * (writer->size + size) + FIRST_CAPACITY;
        char *larger = arena_take_raw(writer->reading->load->work->arena, capacity, 1);
        if (!larger)
            return -1;
        if (writer->text)
            memcpy(larger, writer->text, writer->size);
        writer->text = larger;
        writer->capacity = capacity;
    }
    memcpy(writer->text + writer->size, text, size);
    writer->size += size;
    return 0;
}

static bool write_text(struct writer *writer, const char *text)
{
    return append(text, strlen(text), writer) == 0;
}

/* Takes the value. */
static bool write_value(struct writer *writer, const char *before, json_t *value)
{
    bool written = value && !workspace_stopped(writer->reading->load->work) && write_text(writer, before) &&
                   json_dump_callback(value, append, writer, DUMP_FLAGS) == 0;
    json_decref(value);
    return written;
}

/* A name from a model file may not be UTF-8. */
static json_t *describe_name(const char *name)
{
    json_t *text = json_string(name);
    return text ? text : name ? json_string("?") : json_null();
}

static json_t *describe_lights(const struct light *const *lights, int count)
{
    json_t *names = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(names, describe_name(lights[i]->name));
    return names;
}

/* Of source, its variant's; of a built-in program, the engine's. */
static json_t *describe_keywords(const struct explained_draw *draw)
{
#define KEYWORD_NAME(name) #name,
    static const char *const engine_names[] = {ENGINE_KEYWORDS(KEYWORD_NAME)};
    const unsigned unlit = KEYWORD(FOG_LINEAR) | KEYWORD(FOG_EXP) | KEYWORD(FOG_EXP2);
    const char *names[LAB_MAX_KEYWORD_SETS];
    struct lab_variant variant;
    int count = 0;
    if (draw->pass->source) {
        if (!source_pass_variant(draw->pass, draw->keywords, &variant))
            return NULL;
        count = lab_variant_keywords(&variant, names);
    } else {
        unsigned on =
            draw->keywords & (draw->pass->light_mode == PASS_ALWAYS ? unlit : ~KEYWORD(UNITY_HDR_ON));
        for (int i = 0; i < ENGINE_KEYWORD_COUNT; i++)
            if (on & 1u << i)
                names[count++] = engine_names[i];
    }
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, describe_name(names[i]));
    return list;
}

static json_t *describe_state(const struct render_state *state)
{
    json_t *keys = state ? state_describe(state) : json_null();
    if (state && state->alpha_to_mask)
        json_object_set_new(keys, "alpha_to_mask", json_true());
    return keys;
}

static json_t *describe_draw(const struct explained_draw *draw)
{
    const struct pass *pass = draw->pass;
    bool named = pass->name && *pass->name;
    return json_pack("{s:o, s:o, s:o, s:s?, s:o, s:o*, s:i, s:o, s:o, s:s, s:o*, s:o, s:o, s:o, s:o, s:o}", //
                     "object", describe_name(draw->object ? draw->object->name : "skybox"),                 //
                     "material", describe_name(draw->material->name),                                       //
                     "shader", describe_name(material_shader_name(draw->material)),                         //
                     "program", pass->grab ? NULL : pass->program->name,                                    //
                     "pass", pass->index < 0 ? json_null() : json_integer(pass->index),                     //
                     "pass_name", named ? describe_name(pass->name) : NULL,                                 //
                     "queue", draw->queue,                                                                  //
                     "distance", draw->object ? json_real(fminf(draw->distance, FLT_MAX)) : json_null(),    //
                     "render_type", describe_name(draw->material->render_type),                             //
                     "light_mode", pass->grab ? "GrabPass" : light_mode_names[pass->light_mode],            //
                     "grab", pass->grab ? describe_name(pass->grab) : NULL,                                 //
                     "state", describe_state(draw->state),                                                  //
                     "keywords", describe_keywords(draw),                                                   //
                     "light", describe_name(draw->light ? draw->light->name : NULL),                        //
                     "vertex_lights", describe_lights(draw->vertex_lights, draw->vertex_light_count),       //
                     "sh_lights", describe_lights(draw->sh_lights, draw->sh_light_count));
}

static bool write_draws(struct writer *writer, const char *opening, const struct explained_draw *draws,
                        size_t count)
{
    bool written = write_text(writer, opening);
    for (size_t i = 0; written && i < count; i++)
        written = write_value(writer, i ? ",\n  " : "\n  ", describe_draw(&draws[i]));
    return written;
}

/* The nodes that draw, each under the nearest name that `nodes` reaches it by. NULL if it is no model. */
static json_t *describe_parts(const struct model_use *use)
{
    const struct model *model = use ? use->model : NULL;
    const char **names = model ? calloc((size_t)model->node_count + 1, sizeof *names) : NULL;
    bool *draws = model ? calloc((size_t)model->node_count + 1, sizeof *draws) : NULL;
    json_t *parts = names && draws ? json_array() : NULL;
    for (int i = 0; parts && i < model->part_count; i++)
        draws[model->parts[i].node + 1] = true;
    for (int part = 1; parts && part <= model->node_count; part++) {
        const struct model_node *node = &model->nodes[part - 1];
        names[part] = node->name && *node->name ? node->name : names[node->parent + 1];
        if (draws[part])
            json_array_append_new(parts,
                                  json_pack("{s:o, s:i}", "name", describe_name(names[part]), "part", part));
    }
    free((void *)names);
    free(draws);
    return parts;
}

static bool write_objects(struct writer *writer, const char *opening)
{
    bool written = write_text(writer, opening);
    for (int i = 0; written && i < writer->reading->placement_count; i++) {
        const struct placement *placement = &writer->reading->placements[i];
        const struct object *object = &placement->object;
        written = write_value(writer, i ? ",\n  " : "\n  ",
                              json_pack("{s:o, s:i, s:o*, s:o*}", "name", describe_name(object->name), "id",
                                        (int)object->id, "label",
                                        object->label ? json_integer(object->label) : NULL, "parts",
                                        describe_parts(placement->model)));
    }
    return written;
}

static json_t *describe_point(vec3 point)
{
    return json_pack("[f, f, f]", point.x, point.y, point.z);
}

static json_t *describe_intrinsics(const struct intrinsics *lens)
{
    return json_pack("{s:f, s:f, s:f, s:f}", "fx", lens->fx, "fy", lens->fy, "cx", lens->cx, "cy", lens->cy);
}

/* In the form that a scene's `camera` takes. */
static json_t *describe_camera(const struct camera *camera)
{
    bool calibrated = camera->intrinsics.fx != 0;
    return json_pack("{s:o, s:o, s:o, s:o, s:o*}", "position", describe_point(camera->position), "look_at",
                     describe_point(camera->look_at), "up", describe_point(camera->up),
                     calibrated ? "intrinsics" : "fov",
                     calibrated ? describe_intrinsics(&camera->intrinsics) : json_real(camera->fov),
                     "ortho_size", camera->ortho_size > 0 ? json_real(camera->ortho_size) : NULL);
}

bool scene_explain(struct scene_reading *reading, struct bytes *json)
{
    const struct scene *scene = scene_frame(reading, 0);
    struct explanation explanation = {0};
    struct writer writer = {.reading = reading};
    enum render_status status = render_explain(scene, reading->load->work, &explanation);
    if (status == RENDER_TOO_MANY_GRABS)
        return LIMIT_CHECK(reading->load->limits, max_grabs, scene->max_grabs + 1, reading->load->problem);
    if (status != RENDER_OK ||
        !write_draws(&writer, "{\"draws\": [", explanation.draws, explanation.draw_count) ||
        !write_draws(&writer, "],\n\"shadow_draws\": [", explanation.shadow_draws,
                     explanation.shadow_draw_count) ||
        !write_objects(&writer, "],\n\"objects\": [") ||
        !write_value(&writer, "],\n\"camera\": ", describe_camera(&scene->camera)) ||
        !write_value(&writer, ",\n\"lights_demoted\": ", json_boolean(explanation.lights_demoted)) ||
        !write_text(&writer, "}\n"))
        return load_failed(reading->load);
    *json = (struct bytes){(const uint8_t *)writer.text, writer.size};
    return true;
}
