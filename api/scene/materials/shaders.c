#include "api/scene/materials/shaders.h"
#include "renderer/programs/builtin.h"

#include "api/scene/materials/sources.h"
#include "api/scene/materials/state.h"
#include "api/scene/materials/uniforms.h"
#include "api/scene/materials/values.h"
#include "api/scene/reading/tags.h"

#include <strings.h>

enum { MAX_SUBSHADERS = 64 };
enum variants { VARIANTS_NONE, VARIANTS_BASE, VARIANTS_ADD, VARIANTS_ADD_SHADOWED };

struct pass_keys {
    struct render_state state;
    struct node tags, program, properties;
    const char *grab;
    enum variants multi_compile;
    bool cutout;
};

struct shader_keys {
    struct node tags, passes, subshaders, fallback, source, code;
};

/* ShaderLab writes each after "multi_compile_". */
static bool read_variants(const struct node *node, const struct key *key, void *field)
{
    static const char prefix[] = "multi_compile_";
    const char *text;
    return node_text(node, &text) &&
           node_choose(node,
                       text + (strncasecmp(text, prefix, sizeof prefix - 1) == 0 ? sizeof prefix - 1 : 0),
                       key->choices, field);
}

static const struct key pass_keys[] = {
    {KEY(pass_keys, tags, NODE), .form = "pass_tags", .summary = "`LightMode` says when the pass runs."},
    {KEY(pass_keys, program, NODE), .form = "program_name",
     .summary = "The built-in shader whose shading it uses. Only a ShadowCaster, a GrabPass or a pass that "
                "writes no colour may leave it out."},
    {KEY(pass_keys, properties, NODE), .form = "object", .summary = "Values that override the material's."},
    {KEY(pass_keys, multi_compile, CHOICE), .read = read_variants, .form = "multi_compile",
     CHOICES("none", "fwdbase", "fwdadd", "fwdadd_fullshadows", "shadowcaster", "prepassfinal"),
     .summary = "`none` leaves shadows and attenuation unbound, so both read as 1, and `fwdadd` leaves "
                "shadows unbound. Left out, both are bound."},
    {KEY(pass_keys, cutout, FLAG),
     .summary = "Drops fragments whose alpha is below `_Cutoff`. Left out, it does so if the pass or the "
                "material sets `_Cutoff`."},
    {KEY(pass_keys, grab, TEXT),
     .summary = "Makes this a GrabPass, with no other key. A name is grabbed once a frame; `\"\"` or "
                "`_GrabTexture` grabs anew for each object."},
};

static const struct key subshader_keys[] = {
    {KEY(shader_keys, tags, NODE), .form = "tags", .summary = "Defaults for its materials' tags."},
    {KEY(shader_keys, passes, NODE), .form = "pass[]", .summary = "Drawn in order."},
};

static const struct key shader_keys[] = {
    {KEY(shader_keys, source, NODE), .form = "file", .summary = "A file of ShaderLab, with no other key."},
    {KEY(shader_keys, code, NODE), .form = "string", .summary = "ShaderLab as text, with no other key."},
    {KEY(shader_keys, subshaders, NODE), .form = "subshader[]",
     .summary = "In place of `passes`. A material uses the first, and a replacement chooses by tag."},
    {KEY(shader_keys, fallback, NODE), .form = "shader_name",
     .summary = "The shader that supplies a missing ShadowCaster pass, or all passes if there are none. "
                "`Off` and Unity's `Diffuse`, `Specular`, `VertexLit`, `Reflective/VertexLit`, "
                "`Transparent/VertexLit` and `Transparent/Cutout/VertexLit` are known too."},
};

const struct key_table pass_table = {"pass", "One drawing of an object, with its render state.",
                                     KEYS(pass_keys), .base = &state_table};
const struct key_table subshader_table = {"subshader", "Tags and passes.", KEYS(subshader_keys)};
const struct key_table shader_table = {"shader",
                                       "A shader of the scene's own. It gets no defaults from its queue.",
                                       KEYS(shader_keys), .base = &subshader_table};

static bool refuse_name(const struct node *node, const char *what, const struct node *own_shaders)
{
    struct suggestion nearest = {.wrong = json_string_value(node->json)};
    const struct program *program;
    if (own_shaders)
        node_offer_keys(own_shaders, &nearest);
    for (int i = 0; (program = program_at(i)); i++)
        suggestion_offer(&nearest, program->name);
    return node_fail_unknown(node, what, &nearest, "/v1/shaders lists the built-in ones");
}

static struct shader *keep_shader(struct scene_reading *reading, struct shader shader)
{
    struct shader *kept = LOAD_NEW(reading->load, struct shader, 1);
    if (kept)
        *kept = shader;
    return kept;
}

const struct shader *shader_builtin(struct scene_reading *reading, const char *name)
{
    struct memo *memo = reading_memo(reading, (struct memo){.kind = MEMO_SHADER, .variant = 1, .name = name});
    if (memo && !memo->value)
        memo->value = keep_shader(reading, shader_of_program(program_find(name), MODE_UNSET));
    return memo ? memo->value : NULL;
}

static struct shader *find_own(struct scene_reading *reading, const char *name)
{
    return reading_recall(reading, (struct memo){.kind = MEMO_SHADER, .name = name});
}

static bool check_chain(const struct shader *shader, const struct node *node)
{
    return shader_fallbacks_end(shader) ||
           node_fail(node, "leads round in a circle, or through more than %d shaders", SHADER_MAX_FALLBACKS);
}

/* What it finds may still lack its fallbacks. */
static const struct shader *find_named(struct scene_reading *reading, const struct node *node)
{
    const char *name;
    if (!node_text(node, &name))
        return NULL;
    const struct shader *own = find_own(reading, name);
    if (own || program_find(name))
        return own ? own : shader_builtin(reading, name);
    if (!source_is_file_name(name)) {
        refuse_name(node, "shader", &reading->sections.shaders);
        return NULL;
    }
    struct source_shader *source = sources_open_file(reading, node);
    return source && (source_link(source) || node_blame(node)) ? &source->shader : NULL;
}

const struct shader *shader_find(struct scene_reading *reading, const struct node *node)
{
    const struct shader *shader = find_named(reading, node);
    if (!shader || !check_chain(shader, node))
        return NULL;
    reading->wants_tangents |= shader_has_source(shader);
    return globals_read_for(reading, shader) ? shader : NULL;
}

static bool read_program(const struct node *node, const struct pass_keys *keys, struct pass *pass)
{
    const char *name = "Unlit";
    if (!keys->program.json && pass->light_mode != PASS_SHADOW_CASTER && pass->state.color_mask)
        return node_fail(node, "needs the key \"program\"");
    if (keys->program.json && !node_text(&keys->program, &name))
        return false;
    pass->program = program_find(name);
    return pass->program || refuse_name(&keys->program, "program", NULL);
}

/* They are tried at once, so that a shader that nothing uses is checked too. */
static bool read_overrides(struct scene_reading *reading, const struct node *properties,
                           struct shader_pass *result)
{
    struct pass *pass = &result->pass;
    const struct property *cutoff = program_find_role(pass->program, PROPERTY_CUTOFF);
    pass->cutout |= !result->cutout_given && cutoff && node_has(properties, cutoff->name);
    union value *trial = values_default(reading, pass->program);
    result->overrides = values_keep(reading, properties);
    return trial && result->overrides && values_check_keys(properties, &pass->program, 1) &&
           result->overrides->apply(result->overrides, pass->program, pass_uses_alpha(pass), trial);
}

static bool read_pass(struct scene_reading *reading, const struct node *node, struct shader_pass *result)
{
    struct pass_keys keys = {.state = render_state_default(), .multi_compile = VARIANTS_ADD_SHADOWED};
    if (!keys_read(&pass_table, node, &keys) || !tags_check(&keys.tags))
        return false;
    if (keys.grab) {
        FOR_EACH_MEMBER(member, node)
            if (strcasecmp(member.key, "grab") != 0)
                return keys_exclude(node, "grab", member.key);
        result->pass.grab = strcasecmp(keys.grab, "_GrabTexture") == 0 ? "" : keys.grab;
        return true;
    }
    struct node light_mode = tags_member(&keys.tags, "LightMode"), queue = tags_member(&keys.tags, "Queue");
    int mode = PASS_ALWAYS;
    if (light_mode.json && !node_choice(&light_mode, light_mode_names, &mode))
        return false;
    if (queue.json)
        node_warn(&queue, "has no effect on a pass; it belongs in the shader's or the material's tags");
    struct state_override given = state_as_override(node, &keys.state);
    if (!state_override_apply(&given, &keys.state))
        state_warn_of_blend_op(node);
    result->cull_given = given.parts & STATE_CULL;
    result->cutout_given = node_has(node, "cutout");
    result->pass = (struct pass){
        .light_mode = mode,
        .state = keys.state,
        .cutout = keys.cutout,
        .no_shadows = keys.multi_compile == VARIANTS_NONE || keys.multi_compile == VARIANTS_ADD,
        .no_attenuation = keys.multi_compile == VARIANTS_NONE,
    };
    return read_program(node, &keys, &result->pass) &&
           (!keys.properties.json || read_overrides(reading, &keys.properties, result));
}

static bool read_subshader(struct scene_reading *reading, const struct shader_keys *keys,
                           struct subshader *subshader)
{
    size_t count = json_array_size(keys->passes.json);
    if (!tags_read(reading->load, &keys->tags, &subshader->tags, &subshader->queue) ||
        !node_expect_array(&keys->passes) || !READING_LIMIT(reading, max_passes, count, &keys->passes))
        return false;
    subshader->pass_count = (int)count;
    struct shader_pass *passes = LOAD_NEW(reading->load, struct shader_pass, count + 1);
    subshader->passes = passes;
    bool grabbed = false;
    for (size_t i = 0; passes && i < count; i++) {
        struct node node = node_item(&keys->passes, i);
        const struct pass *pass = &passes[i].pass;
        if (!read_pass(reading, &node, &passes[i]))
            return false;
        grabbed |= pass->grab != NULL;
        if (!grabbed && pass->program->reads_grab && pass->light_mode != PASS_SHADOW_CASTER)
            return node_fail(&node, "uses %s, which needs a GrabPass before it, such as {\"grab\": \"\"}",
                             pass->program->name);
    }
    return passes != NULL;
}

static bool read_subshaders(struct scene_reading *reading, const struct shader_keys *keys,
                            struct shader *shader)
{
    size_t count = keys->subshaders.json ? json_array_size(keys->subshaders.json) : 1;
    if (count < 1 || count > MAX_SUBSHADERS)
        return node_fail(&keys->subshaders, "must be an array of 1 to %d subshaders", MAX_SUBSHADERS);
    struct subshader shared = {.queue = QUEUE_UNSET};
    struct subshader *subshaders = LOAD_NEW(reading->load, struct subshader, count);
    shader->subshaders = subshaders;
    if (!subshaders || !read_subshader(reading, keys, &shared))
        return false;
    shader->tags = shared.tags;
    shader->subshader_count = (int)count;
    for (size_t i = 0; i < count; i++) {
        struct node node = node_item(&keys->subshaders, i);
        struct shader_keys own;
        subshaders[i] = shared;
        if (node.json &&
            !(keys_read(&subshader_table, &node, &own) && read_subshader(reading, &own, &subshaders[i])))
            return false;
    }
    return true;
}

static bool read_fallback(struct scene_reading *reading, const struct node *node, struct shader *shader)
{
    const char *name;
    if (!node->json || node_is(node, "Off"))
        return true;
    if (!node_text(node, &name))
        return false;
    const struct shader *own = find_own(reading, name);
    bool hidden = own && own != shader; /* by another of the scene's */
    struct shader stock;
    if (!hidden && shader_find_stock(name, &stock))
        return (shader->fallback = keep_shader(reading, stock));
    shader->fallback =
        !hidden && program_find(name) ? shader_builtin(reading, name) : find_named(reading, node);
    return shader->fallback != NULL;
}

static bool read_shader(struct scene_reading *reading, const struct node *node)
{
    struct shader *shader = find_own(reading, node->key);
    struct shader_keys keys;
    if (shader->source)
        return source_link(shader->source) || node_blame(node);
    if (!reading_continues(reading) || !keys_read(&shader_table, node, &keys) ||
        !keys_exclude(node, "subshaders", "passes") || !read_subshaders(reading, &keys, shader) ||
        !read_fallback(reading, &keys.fallback, shader))
        return false;
    return keys.passes.json || keys.subshaders.json || shader->fallback ||
           node_fail(node, "needs \"source\", \"code\", \"passes\", \"subshaders\" or \"fallback\"");
}

static bool declare_shader(struct scene_reading *reading, const struct node *node)
{
    struct memo *memo = reading_memo(reading, (struct memo){.kind = MEMO_SHADER, .name = node->key});
    struct shader *shader = LOAD_NEW(reading->load, struct shader, 1);
    if (!memo || !shader)
        return false;
    if (memo->value)
        return node_fail(node, "differs from the shader \"%.100s\" only in letter case", memo->name);
    if (node_has(node, "source") || node_has(node, "code")) {
        struct source_shader *source = keys_read(&shader_table, node, &(struct shader_keys){0})
                                           ? sources_open_entry(reading, node)
                                           : NULL;
        if (!source)
            return false;
        shader = &source->shader;
    }
    shader->name = node->key;
    memo->value = shader;
    return true;
}

static bool check_fallbacks(struct scene_reading *reading, const struct node *node)
{
    struct node fallback = node_member(node, "fallback");
    return check_chain(find_own(reading, node->key), fallback.json ? &fallback : node);
}

bool shaders_read(struct scene_reading *reading)
{
    bool (*const steps[])(struct scene_reading *, const struct node *) = {declare_shader, read_shader,
                                                                          check_fallbacks};
    for (size_t step = 0; step < COUNT_OF(steps); step++)
        FOR_EACH_MEMBER(node, &reading->sections.shaders)
            if (!steps[step](reading, &node))
                return false;
    return true;
}
