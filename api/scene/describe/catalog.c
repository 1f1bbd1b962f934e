/* The reply of /v1/shaders: each built-in shader as a material with no other key gets it. */
#include "api/scene/describe/schema.h"
#include "api/scene/materials/materials.h"
#include "api/scene/materials/state.h"
#include "renderer/programs/builtin.h"

#include <string.h>

static json_t *describe_queue(int queue)
{
    char text[QUEUE_TEXT_BYTES];
    queue_format(queue, text);
    return json_string(text);
}

static json_t *describe_pass(const struct pass *pass)
{
    if (pass->grab)
        return json_pack("{s:s}", "grab", pass->grab);
    json_t *keys = json_pack("{s:{s:s}, s:s, s:b}", "tags", "LightMode", light_mode_names[pass->light_mode],
                             "program", pass->program->name, "cutout", pass->cutout);
    json_object_update_new(keys, state_describe(&pass->state));
    return keys;
}

static json_t *describe_property(const struct property *property)
{
    static const char *const types[] = {
        [PROPERTY_NUMBER] = "number",
        [PROPERTY_INTEGER] = "integer",
        [PROPERTY_VECTOR] = "vector",
        [PROPERTY_COLOR] = "color",
        [PROPERTY_COLOR_TEXTURE] = "color_texture",
        [PROPERTY_DATA_TEXTURE] = "data_texture",
        [PROPERTY_NORMAL_MAP] = "normal_map",
        [PROPERTY_CUBEMAP] = "cubemap",
        [PROPERTY_KERNEL] = "kernel",
        [PROPERTY_CAMERA] = "camera",
    };
    bool ranged = property->type <= PROPERTY_INTEGER;
    return json_pack("{s:s, s:o, s:o*, s:o*, s:s}", "type", types[property->type], "default",
                     property_describe_default(property), "minimum",
                     ranged ? schema_number(property->low) : NULL, "maximum",
                     ranged ? schema_number(property->high) : NULL, "description", property->summary);
}

static json_t *describe_shader(const struct program *program)
{
    enum mode mode = shader_builtin_mode(program, shader_builtin_queue(program, MODE_OPAQUE));
    struct pass passes[BUILTIN_MAX_PASSES];
    int count = shader_builtin_passes(program, mode, NULL, NULL, passes),
        queue = shader_builtin_queue(program, mode);
    json_t *described = json_array(), *properties = json_object();
    const struct property *property;
    for (int i = 0; i < count; i++) {
        json_array_append_new(described, describe_pass(&passes[i]));
        for (int k = 0; !passes[i].grab && (property = program_property(passes[i].program, k)); k++)
            json_object_set_new(properties, property->name, describe_property(property));
    }
    return json_pack("{s:s, s:s, s:b, s:s, s:i, s:{s:o, s:s}, s:o, s:o}", "name", program->name,
                     "description", program->summary, "lit", program->lit, "mode", mode_names[mode], "queue",
                     queue, "tags", "Queue", describe_queue(queue), "RenderType",
                     shader_builtin_render_type(program, mode), "passes", described, "properties",
                     properties);
}

/* The linker decides the registry's order, so the list goes by name. */
static const struct program *next_by_name(const char *after)
{
    const struct program *program, *next = NULL;
    for (int i = 0; (program = program_at(i)); i++)
        if (strcmp(program->name, after) > 0 && (!next || strcmp(program->name, next->name) < 0))
            next = program;
    return next;
}

char *api_describe_shaders(void)
{
    json_t *shaders = json_array();
    for (const struct program *program = next_by_name(""); program; program = next_by_name(program->name))
        json_array_append_new(shaders, describe_shader(program));
    return schema_dump(json_pack("{s:o}", "shaders", shaders));
}
