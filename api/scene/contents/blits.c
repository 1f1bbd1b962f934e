#include "api/scene/contents/blits.h"

#include "api/scene/materials/materials.h"
#include "api/scene/resources/buffers.h"
#include "api/shader/material.h"

struct blit_keys {
    struct node effect, material, pass, from, to;
    int downsample;
};

static const struct key blit_keys[] = {
    {KEY(blit_keys, effect, NODE), .form = "'" BLIT_EFFECT "'", .summary = "Chooses this kind of step."},
    {KEY(blit_keys, material, NODE), .form = "string|material", .required = true,
     .summary = "One of `materials`, or a material. Its shader is in source."},
    {KEY(blit_keys, pass, NODE), .form = "integer|string",
     .summary = "A pass's index or name. Left out, all passes run."},
    {KEY(blit_keys, from, NODE), .form = "string",
     .summary = "The buffer that arrives as `_MainTex`; the picture if left out."},
    {KEY(blit_keys, to, NODE), .form = "string",
     .summary =
         "Names a buffer to draw into, which later steps may use as a texture; the picture if left out."},
    {KEY(blit_keys, downsample, INTEGER), RANGE(1, PICTURE_MAX_SIDE), DEFAULT(1),
     .summary = "The buffer's sides are the picture's over this."},
};

const struct key_table blit_table = {
    BLIT_EFFECT, "Draws a material across the picture, as `Graphics.Blit` does.", KEYS(blit_keys)};

/* From the shader's numbering to the material's, which leaves out the passes that no camera draws. */
static bool read_pass(const struct node *node, const struct subshader *subshader, int *index)
{
    const char *name = json_string_value(node->json);
    int chosen = 0;
    *index = -1;
    if (!node->json || json_integer_value(node->json) == -1)
        return true;
    struct suggestion nearest = {.wrong = name};
    for (; name && chosen < subshader->pass_count && !tag_matches(subshader->passes[chosen].name, name);
         chosen++)
        suggestion_offer(&nearest, subshader->passes[chosen].name);
    if (name && chosen == subshader->pass_count)
        return node_fail_unknown(node, "pass", &nearest, "an index chooses one too");
    if (!name && !node_integer(node, 0, subshader->pass_count - 1, &chosen))
        return false;
    if (subshader->passes[chosen].is_unused || subshader->passes[chosen].pass.grab)
        return node_fail(node, "is a pass that draws nothing here");
    *index = chosen;
    for (int i = 0; i < chosen; i++)
        *index -= subshader->passes[i].is_unused;
    return true;
}

static bool read_buffer(struct scene_reading *reading, const struct node *node, struct texture **texture)
{
    struct post_buffer *buffer = buffer_find(reading, node);
    *texture = buffer ? &buffer->texture : NULL;
    return buffer || !node->json ||
           node_fail(node, "must be the name of a buffer, which an earlier step's \"to\" makes");
}

bool blit_read(struct scene_reading *reading, const struct node *node, struct post_step *step)
{
    struct blit_keys keys;
    if (!keys_read(&blit_table, node, &keys) || !(step->material = material_find(reading, &keys.material)))
        return false;
    const struct shader *shader = shader_drawn(((const struct built_material *)step->material)->spec.shader);
    if (!shader->source)
        return node_fail(&keys.material, "needs a shader in ShaderLab source");
    struct node downsample = node_member(node, "downsample");
    if (keys.downsample > 1 && !keys.to.json)
        return node_fail(&downsample, "needs \"to\": the picture keeps its size");
    step->downsample = keys.downsample;
    if (!read_pass(&keys.pass, shader->subshaders, &step->pass) || !buffer_check(reading, &keys.from) ||
        !read_buffer(reading, &keys.from, &step->from) || !read_buffer(reading, &keys.to, &step->to))
        return false;
    if (step->to)
        buffer_find(reading, &keys.to)->is_written = true;
    return true;
}
