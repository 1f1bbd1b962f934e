#include "api/scene/materials.h"

#include "api/scene/cameras.h"
#include "api/scene/drafts.h"
#include "api/scene/state.h"
#include "api/scene/tags.h"
#include "api/scene/values.h"

#include <strings.h>

/* Models' glass shares one grab, however many parts have it. */
#define PRESET_GRAB "_ModelGrab"

enum { MAX_PROGRAMS = 128 };

struct material_keys {
    struct node shader, tags, state, properties;
    int render_queue, mode;
    const char *grab;
};

static bool read_render_queue(const struct node *node, const struct key *key, void *field)
{
    return json_is_string(node->json) ? queue_read(node, field)
                                      : node_integer(node, key->low, key->high, field);
}

const char *const mode_names[] = {"opaque", "cutout", "transparent", "additive", NULL};

static const struct key material_keys[] = {
    {KEY(material_keys, shader, NODE), .form = "shader_name",
     .summary = "A built-in shader or one of `shaders`; `" DEFAULT_SHADER "` if left out."},
    {KEY(material_keys, properties, NODE), .form = "object",
     .summary = "The shader's values. `NAME_ST` tiles and offsets the texture `NAME`."},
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

const struct shape material_shape = {"material", "A shader with its values and tags.", KEYS(material_keys)};

static const char *paint_tag(const struct paint *paint, const char *name)
{
    const char *text = tags_text(paint->tags, name);
    for (const struct shader *shader = paint->shader; !text && shader; shader = shader->fallback) {
        text = shader_tag(shader, shader->subshaders, name);
        if (shader->subshaders && shader->subshaders->pass_count)
            break;
    }
    return text;
}

static struct paint *create_paint(struct scene_reading *reading, const char *name,
                                  const struct shader *shader)
{
    struct paint *paint = name && shader ? LOAD_NEW(reading->load, struct paint, 1) : NULL;
    if (!paint)
        return NULL;
    *paint = (struct paint){.material = {.name = name, .index = reading->paint_count++, .queue = QUEUE_UNSET},
                            .shader = shader,
                            .next = reading->paints};
    return reading->paints = paint;
}

/* Settles the mode, the queue and the render type, each of which the others may imply. */
static void settle_builtin(struct paint *paint, const struct program *program, int mode)
{
    struct material *material = &paint->material;
    int queue = material->queue != QUEUE_UNSET ? material->queue : shader_builtin_queue(program, MODE_OPAQUE);
    paint->mode = mode != MODE_UNSET ? (enum mode)mode : shader_builtin_mode(program, queue);
    if (material->queue == QUEUE_UNSET)
        material->queue = shader_builtin_queue(program, paint->mode);
    if (!material->render_type)
        material->render_type = shader_builtin_render_type(program, paint->mode);
}

static bool draft_read_builtin(struct scene_reading *reading, const struct material_keys *keys,
                               const struct shader *shader, struct paint *paint, struct draft *draft)
{
    const struct program *program = shader->program;
    struct node grab = node_member(keys->shader.parent, "grab");
    if (grab.json && !program->reads_grab)
        return node_fail(&grab, "has no use: %s has no GrabPass", program->name);
    settle_builtin(paint, program, keys->mode != MODE_UNSET ? keys->mode : shader->mode);
    struct render_state state = shader_builtin_state(program, paint->mode);
    if (!state_override(&keys->state, &state))
        return false;
    paint->cull = state.cull;
    return draft_builtin(reading, program, paint->mode, &state, keys->grab, draft);
}

static bool draft_read_own(struct scene_reading *reading, const struct material_keys *keys,
                           const struct shader *shader, struct paint *paint, struct draft *draft)
{
    if (keys->mode != MODE_UNSET || keys->grab) {
        struct node misplaced = node_member(keys->shader.parent, keys->grab ? "grab" : "mode");
        return node_fail(&misplaced, "sets up only a built-in shader, and \"%.100s\" has passes of its own",
                         shader->name);
    }
    if (paint->material.queue == QUEUE_UNSET)
        paint->material.queue = QUEUE_GEOMETRY;
    paint->mode = shader_builtin_mode(program_find(DEFAULT_SHADER), paint->material.queue);
    return draft_own(reading, shader, shader->subshaders, paint, draft) &&
           draft_override_state(&keys->state, draft);
}

struct program_set {
    const struct program *programs[MAX_PROGRAMS];
    int count;
};

static void include_program(struct program_set *set, const struct program *program)
{
    for (int i = 0; i < set->count; i++)
        if (set->programs[i] == program)
            return;
    if (program && set->count < MAX_PROGRAMS)
        set->programs[set->count++] = program;
}

static void include_shader(struct program_set *set, const struct shader *shader)
{
    for (; shader; shader = shader->fallback) {
        for (int k = 0; k < shader->subshader_count; k++)
            for (int i = 0; i < shader->subshaders[k].pass_count; i++)
                include_program(set, shader->subshaders[k].passes[i].pass.program);
        include_program(set, shader->program);
        if (shader->program && shader->program->first_pass)
            include_program(set, program_find(shader->program->first_pass));
    }
}

/* A property is known if the material's shader or the camera's replacement could read it. */
static bool check_properties(struct scene_reading *reading, const struct node *properties,
                             const struct shader *shader)
{
    struct program_set set = {.count = 0};
    include_shader(&set, shader);
    include_shader(&set, reading->main_shot->replacement);
    return values_check_keys(properties, set.programs, set.count);
}

/* A shader with no passes is its fallback, under its own tags. */
static const struct shader *follow_fallbacks(const struct shader *shader, int *queue)
{
    for (; !shader->program; shader = shader->fallback) {
        *queue = *queue == QUEUE_UNSET ? shader->subshaders->queue : *queue;
        if (shader->subshaders->pass_count || !shader->fallback)
            break;
    }
    return shader;
}

static struct paint *read_material(struct scene_reading *reading, const struct node *node, const char *name)
{
    struct material_keys keys = {.mode = MODE_UNSET};
    if (!reading_continues(reading) || !shape_read(&material_shape, node, &keys) || !tags_check(&keys.tags))
        return NULL;
    struct paint *paint = create_paint(reading, name,
                                       keys.shader.json ? shader_find(reading, &keys.shader)
                                                        : shader_builtin(reading, DEFAULT_SHADER));
    if (!paint || !tags_read_queue(&keys.tags, &paint->material.queue))
        return NULL;
    if (keys.properties.json && !(check_properties(reading, &keys.properties, paint->shader) &&
                                  (paint->properties = reading_keep(reading, &keys.properties))))
        return NULL;
    struct material *material = &paint->material;
    paint->tags = keys.tags.json;
    const char *no_casting = paint_tag(paint, "ForceNoShadowCasting");
    material->no_shadow_casting = no_casting && strcasecmp(no_casting, "True") == 0;
    material->render_type = paint_tag(paint, "RenderType");
    material->queue = keys.render_queue != QUEUE_UNSET ? keys.render_queue : material->queue;

    const struct shader *shader = follow_fallbacks(paint->shader, &material->queue);
    struct draft draft = {0};
    bool drafted = shader->program ? draft_read_builtin(reading, &keys, shader, paint, &draft)
                                   : draft_read_own(reading, &keys, shader, paint, &draft);
    return drafted && draft_finish(reading, &draft, paint) ? paint : NULL;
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
    if (memo && !memo->value && name) {
        struct suggestion nearest = {.wrong = name};
        node_offer_keys(&reading->sections.materials, &nearest);
        node_fail_unknown(node, "material", &nearest, "define it under \"materials\", or write it in place");
    }
    return memo ? memo->value : NULL;
}

bool materials_read(struct scene_reading *reading)
{
    FOR_EACH_MEMBER(node, &reading->sections.materials) {
        struct memo *memo = reading_memo(reading, (struct memo){.kind = MEMO_MATERIAL, .name = node.key});
        if (!memo || !(memo->value = read_material(reading, &node, node.key)))
            return false;
    }
    return true;
}

/* Draws the faces that the paint's own shader does, if that is both sides. */
static bool draft_like(struct scene_reading *reading, const struct program *program, enum mode mode,
                       const struct paint *paint, struct draft *draft)
{
    struct render_state state = shader_builtin_state(program, mode);
    state.cull = paint->cull == CULL_OFF && state.cull == CULL_BACK ? CULL_OFF : state.cull;
    return draft_builtin(reading, program, mode, &state, paint->preset.program ? PRESET_GRAB : NULL, draft);
}

const struct material *material_from_preset(struct scene_reading *reading,
                                            const struct model_material *preset)
{
    struct paint *paint = create_paint(reading, preset->name ? preset->name : "default",
                                       shader_builtin(reading, preset->program->name));
    if (!paint)
        return NULL;
    paint->preset = *preset;
    paint->cull = preset->double_sided ? CULL_OFF : CULL_BACK;
    paint->material.queue = preset->queue ? preset->queue : QUEUE_UNSET;
    settle_builtin(paint, preset->program, (int)preset->mode);
    struct draft draft = {0};
    return draft_like(reading, preset->program, paint->mode, paint, &draft) &&
                   draft_finish(reading, &draft, paint)
               ? &paint->material
               : NULL;
}

static bool same_tag(const char *a, const char *b)
{
    return a && b && strcasecmp(a, b) == 0;
}

/* Leaves the draft empty if nothing matches. A built-in shader stands for one subshader in each mode. */
static bool draft_replacement(struct scene_reading *reading, const struct shader *shader, const char *tag,
                              const struct paint *paint, struct draft *draft)
{
    bool by_type = same_tag(tag, "RenderType");
    const char *wanted = by_type ? paint->material.render_type : tag ? paint_tag(paint, tag) : NULL;
    for (; shader && !shader->program; shader = shader->fallback)
        for (int i = 0; i < shader->subshader_count; i++) {
            const struct subshader *subshader = &shader->subshaders[i];
            if (tag ? same_tag(wanted, shader_tag(shader, subshader, tag)) : subshader->pass_count > 0)
                return draft_own(reading, shader, subshader, paint, draft);
        }
    if (!shader)
        return true;
    const struct program *program = shader->program;
    enum mode mode = shader->mode != MODE_UNSET ? (enum mode)shader->mode
                     : program->has_mode        ? program->mode
                                                : paint->mode;
    if (tag && !(by_type && same_tag(wanted, shader_builtin_render_type(program, mode))))
        return true;
    return draft_like(reading, program, mode, paint, draft);
}

const struct material *const *materials_replace(struct scene_reading *reading, const struct shader *shader,
                                                const char *tag)
{
    const struct material **table =
        LOAD_NEW(reading->load, const struct material *, (size_t)reading->paint_count + 1);
    for (const struct paint *paint = reading->paints; table && paint; paint = paint->next) {
        struct draft draft = {0};
        if (!reading_continues(reading) || !draft_replacement(reading, shader, tag, paint, &draft))
            return NULL;
        if (!draft.count)
            continue;
        struct paint *copy = LOAD_NEW(reading->load, struct paint, 1);
        if (!copy)
            return NULL;
        *copy = *paint;
        copy->shader = shader;
        if (!draft_finish(reading, &draft, copy))
            return NULL;
        table[paint->material.index] = &copy->material;
    }
    return table;
}

const char *material_shader_name(const struct material *material)
{
    return ((const struct paint *)material)->shader->name;
}
