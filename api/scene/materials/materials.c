#include "api/scene/materials/materials.h"

#include "api/scene/materials/state.h"
#include "api/scene/materials/uniforms.h"
#include "api/scene/materials/values.h"
#include "api/scene/reading/tags.h"
#include "api/scene/resources/buffers.h"
#include "api/scene/settings/cameras.h"
#include "api/shader/material.h"

/* Models' glass shares one grab, however many parts have it. */
#define PRESET_GRAB "_ModelGrab"

/* One of the scene's materials. */
struct scene_material {
    struct built_material built;      /* first, so that the renderer's pointer leads back here */
    const struct material *two_sided; /* once a model has needed it */
    struct scene_material *next;
};

struct material_keys {
    struct node shader, tags, state, properties, keywords;
    int render_queue, mode;
    const char *grab;
};

static bool read_render_queue(const struct node *node, const struct key *key, void *field)
{
    return json_is_string(node->json) ? queue_read(node, field)
                                      : node_integer(node, key->low, key->high, field);
}

static const struct key material_keys[] = {
    {KEY(material_keys, shader, NODE), .form = "shader_name",
     .summary = "A `.shader` file, one of `shaders` or a built-in shader; `" DEFAULT_SHADER "` if left out."},
    {KEY(material_keys, properties, NODE), .form = "object",
     .summary = "The shader's values, and any uniform that its source declares. `NAME_ST` tiles and offsets "
                "the texture `NAME`."},
    {KEY(material_keys, keywords, NODE), .form = "string[]",
     .summary = "The keywords of a shader in source that are on, beside those that its properties set."},
    {KEY(material_keys, tags, NODE), .form = "tags", .summary = "These override the shader's."},
    {KEY(material_keys, render_queue, INTEGER), RANGE(QUEUE_UNSET, QUEUE_LAST), DEFAULT(QUEUE_UNSET),
     .read = read_render_queue, .form = "integer|string",
     .summary = "Wins over the `Queue` tag, unless it is -1."},
    {KEY(material_keys, mode, CHOICE), .choices = mode_names,
     .summary = "Sets up a built-in shader, and supplies its default `Queue` and `RenderType`. Left out, it "
                "follows the queue: 2450 to 2500 is `cutout`, and above is `transparent`."},
    {KEY(material_keys, state, NODE), .form = "state", .summary = "Overrides the main pass's render state."},
    {KEY(material_keys, grab, TEXT),
     .summary = "Names a built-in shader's GrabPass, so that all its users share one copy of the frame. Left "
                "out, each object grabs anew."},
};

const struct key_table material_table = {"material", "A shader with its values and tags.",
                                         KEYS(material_keys)};

static struct material_context context_of(const struct scene_reading *reading)
{
    return (struct material_context){reading->load->work->arena, reading->scene.linear,
                                     reading->scene.output.background.w < 1};
}

static struct scene_material *add_material(struct scene_reading *reading, const struct material_spec *spec)
{
    struct material_context context = context_of(reading);
    struct scene_material *added =
        spec->name && spec->shader ? LOAD_NEW(reading->load, struct scene_material, 1) : NULL;
    if (!added || !(material_build(&context, spec, &added->built) || load_failed(reading->load)))
        return NULL;
    added->built.material.index = reading->material_count++;
    added->next = reading->materials;
    return reading->materials = added;
}

/* A property is known if the material's shader or the camera's replacement could read it. */
static bool read_properties(struct scene_reading *reading, const struct material_keys *keys,
                            struct material_spec *spec)
{
    const struct node *properties = &keys->properties;
    FOR_EACH_MEMBER(member, properties)
        if (!buffer_check(reading, &member))
            return false;
    bool has_source = shader_has_source(spec->shader) || shader_has_source(reading->main_shot->replacement);
    if (!properties->json && !has_source && !keys->keywords.json)
        return true;
    struct program_set set = {.count = 0};
    shader_collect_programs(spec->shader, &set);
    shader_collect_programs(reading->main_shot->replacement, &set);
    if (!has_source && !values_check_keys(properties, set.programs, set.count))
        return false;
    if ((has_source || keys->keywords.json) &&
        !uniforms_read(reading, properties, &keys->keywords, &set, spec))
        return false;
    return !properties->json || (spec->properties = values_keep(reading, properties));
}

static bool check_builtin_keys(const struct node *node, const struct material_spec *spec)
{
    const struct shader *drawn = shader_drawn(spec->shader);
    struct node given = node_member(node, spec->grab ? "grab" : "mode");
    if (!drawn->program && given.json)
        return node_fail(&given, "sets up only a built-in shader, and \"%.100s\" has passes of its own",
                         drawn->name);
    if (drawn->program && spec->grab && !drawn->program->reads_grab)
        return node_fail(&given, "has no use: %s has no GrabPass", drawn->program->name);
    return true;
}

static struct scene_material *read_material(struct scene_reading *reading, const struct node *node,
                                            const char *name)
{
    struct material_keys keys = {.mode = MODE_UNSET};
    struct material_spec spec = {.name = name, .queue = QUEUE_UNSET};
    if (!reading_continues(reading) || !keys_read(&material_table, node, &keys) ||
        !tags_read(reading->load, &keys.tags, &spec.tags, &spec.queue))
        return NULL;
    spec.shader =
        keys.shader.json ? shader_find(reading, &keys.shader) : shader_builtin(reading, DEFAULT_SHADER);
    spec.queue = keys.render_queue != QUEUE_UNSET ? keys.render_queue : spec.queue;
    spec.mode = keys.mode;
    spec.grab = keys.grab;
    if (!spec.shader || !check_builtin_keys(node, &spec) || !state_read(&keys.state, &spec.state) ||
        !read_properties(reading, &keys, &spec))
        return NULL;
    struct scene_material *material = add_material(reading, &spec);
    if (material && material->built.dropped_blend_op)
        state_warn_of_blend_op(&keys.state);
    return material;
}

const struct material *material_find(struct scene_reading *reading, const struct node *node)
{
    if (json_is_object(node->json))
        return (const struct material *)read_material(reading, node, reading_name(reading, node));
    const char *name = json_string_value(node->json);
    if (node->json && !name) {
        node_fail(node, "must be a material's name or a material");
        return NULL;
    }
    struct memo *memo = reading_memo(reading, (struct memo){.kind = MEMO_MATERIAL, .name = name});
    if (memo && !memo->value && !name)
        memo->value = read_material(reading, node, "default");
    struct node named = name ? node_member(&reading->sections.materials, name) : (struct node){0};
    if (memo && !memo->value && named.json)
        return memo->value = read_material(reading, &named, name);
    if (memo && !memo->value && name) {
        struct suggestion nearest = {.wrong = name};
        node_offer_keys(&reading->sections.materials, &nearest);
        node_fail_unknown(node, "material", &nearest, "define it under \"materials\", or write it in place");
    }
    return memo ? memo->value : NULL;
}

static bool awaits_buffer(struct scene_reading *reading, const struct node *material)
{
    struct node properties = node_member(material, "properties");
    FOR_EACH_MEMBER(member, &properties) {
        const struct post_buffer *buffer = buffer_find(reading, &member);
        if (buffer && !buffer->is_written)
            return true;
    }
    return false;
}

bool materials_read(struct scene_reading *reading)
{
    FOR_EACH_MEMBER(node, &reading->sections.materials) {
        struct memo *memo = reading_memo(reading, (struct memo){.kind = MEMO_MATERIAL, .name = node.key});
        if (!memo || (!memo->value && !awaits_buffer(reading, &node) &&
                      !(memo->value = read_material(reading, &node, node.key))))
            return false;
    }
    return true;
}

static struct material_spec spec_of_preset(struct scene_reading *reading, const struct model_material *preset)
{
    return (struct material_spec){
        .name = preset->name ? preset->name : "default",
        .shader = shader_builtin(reading, preset->program->name),
        .queue = preset->queue ? preset->queue : QUEUE_UNSET,
        .mode = (int)preset->mode,
        .grab = PRESET_GRAB,
        .two_sided = preset->double_sided,
        .preset_program = preset->program,
        .preset_values = preset->values,
    };
}

const struct material *material_from_preset(struct scene_reading *reading,
                                            const struct model_material *preset)
{
    struct material_spec spec = spec_of_preset(reading, preset);
    return (const struct material *)add_material(reading, &spec);
}

const struct material *material_adjust_preset(struct scene_reading *reading,
                                              const struct model_material *preset, const struct node *node)
{
    struct material_keys keys = {.mode = MODE_UNSET};
    struct material_spec spec = spec_of_preset(reading, preset);
    int queue = QUEUE_UNSET;
    if (!spec.shader || !keys_read(&material_table, node, &keys) ||
        !tags_read(reading->load, &keys.tags, &spec.tags, &queue) || !state_read(&keys.state, &spec.state) ||
        !read_properties(reading, &keys, &spec))
        return NULL;
    queue = keys.render_queue != QUEUE_UNSET ? keys.render_queue : queue;
    /* A mode brings its queue, and a queue its mode to a material that had none to keep. */
    if (keys.mode != MODE_UNSET || queue != QUEUE_UNSET) {
        spec.mode = keys.mode != MODE_UNSET || spec.mode == MODE_OPAQUE ? keys.mode : spec.mode;
        spec.queue = queue;
    }
    spec.grab = keys.grab ? keys.grab : spec.grab;
    struct scene_material *material = add_material(reading, &spec);
    if (material && material->built.dropped_blend_op)
        state_warn_of_blend_op(&keys.state);
    return (const struct material *)material;
}

const struct material *material_two_sided(struct scene_reading *reading, const struct material *material)
{
    struct scene_material *original = (struct scene_material *)material;
    if (!original->two_sided) {
        struct material_spec spec = original->built.spec;
        spec.two_sided = true;
        original->two_sided = (const struct material *)add_material(reading, &spec);
    }
    return original->two_sided;
}

const struct material *const *materials_replace(struct scene_reading *reading, const struct shader *shader,
                                                const char *tag)
{
    struct material_context context = context_of(reading);
    const struct material **table =
        LOAD_NEW(reading->load, const struct material *, (size_t)reading->material_count + 1);
    for (const struct scene_material *original = reading->materials; table && original;
         original = original->next) {
        struct built_material *replaced = LOAD_NEW(reading->load, struct built_material, 1);
        if (!replaced || !reading_continues(reading) ||
            !(material_replace(&context, &original->built, shader, tag, replaced) ||
              load_failed(reading->load)))
            return NULL;
        table[replaced->material.index] = replaced->material.pass_count ? &replaced->material : NULL;
    }
    return table;
}

const char *material_shader_name(const struct material *material)
{
    return ((const struct built_material *)material)->spec.shader->name;
}

bool material_has_source(const struct material *material)
{
    return shader_has_source(((const struct built_material *)material)->spec.shader);
}
