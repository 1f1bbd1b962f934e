#include "api/scene/materials/state.h"

#include "api/scene/reading/tags.h"

typedef bool state_parser(const char *text, struct render_state *state, struct word_error *error);

static bool read_words(const struct node *node, state_parser *parse, struct render_state *state)
{
    const char *text;
    struct word_error error;
    return node_text(node, &text) && (parse(text, state, &error) || node_refuse_words(node, &error));
}

static bool read_blend(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    return read_words(node, state_parse_blend, field);
}

static bool read_blend_op(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    return read_words(node, state_parse_blend_op, field);
}

static bool read_switch(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    *(bool *)field = node_is(node, "On");
    return node_is(node, "On") || node_is(node, "Off") || node_flag(node, field);
}

static bool read_color_mask(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    bool zero = json_is_number(node->json) && json_number_value(node->json) == 0;
    const char *text = json_is_string(node->json) ? json_string_value(node->json) : zero ? "0" : "";
    struct word_error error;
    return state_parse_color_mask(text, field, &error) || node_refuse_words(node, &error);
}

static bool read_offset(const struct node *node, const struct key *key, void *field)
{
    struct render_state *state = field;
    float pair[2] = {0};
    if (json_is_string(node->json))
        return read_words(node, state_parse_offset, state);
    if (!node_numbers(node, 2, key->low, key->high, pair))
        return false;
    state->offset_factor = pair[0];
    state->offset_units = pair[1];
    return true;
}

static bool read_stencil(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    return keys_read(&stencil_table, node, field);
}

static const struct key stencil_keys[] = {
    {KEY_AT(stencil, "ref", reference, INTEGER), RANGE(0, 255), DEFAULT(0),
     .summary = "The reference value."},
    {KEY_AT(stencil, "comp", compare, CHOICE), .choices = compare_names, DEFAULT(COMPARE_ALWAYS),
     .summary = "Compares the reference, on the left, with the stored value."},
    {KEY(stencil, pass, CHOICE), .choices = stencil_op_names, DEFAULT(STENCIL_KEEP),
     .summary = "Done where the stencil and depth tests pass."},
    {KEY(stencil, fail, CHOICE), .choices = stencil_op_names, DEFAULT(STENCIL_KEEP),
     .summary = "Done where the stencil test fails."},
    {KEY_AT(stencil, "zfail", depth_fail, CHOICE), .choices = stencil_op_names, DEFAULT(STENCIL_KEEP),
     .summary = "Done where only the depth test fails."},
    {KEY(stencil, read_mask, INTEGER), RANGE(0, 255), DEFAULT(255), .summary = "The bits that are compared."},
    {KEY(stencil, write_mask, INTEGER), RANGE(0, 255), DEFAULT(255), .summary = "The bits that may change."},
};

const struct key_table stencil_table = {"stencil", "An 8-bit stencil test, and what it writes.",
                                        KEYS(stencil_keys)};

/* In the order of enum state_part. The defaults are render_state_default's, or a built-in shader's. */
static const struct key state_keys[] = {
    {KEY(render_state, cull, CHOICE), .choices = cull_names, .summary = "The faces that are not drawn."},
    {KEY_AT(render_state, "zwrite", depth_write, FLAG), .read = read_switch, .form = "boolean|'On'|'Off'",
     .summary = "Whether depth is written."},
    {KEY_AT(render_state, "ztest", depth_test, CHOICE), .choices = compare_names,
     .summary = "The depth test; `Less` passes what is nearer."},
    {"blend", .type = KEY_CUSTOM, .read = read_blend, .form = "string",
     .summary =
         "`Off`, or source and destination factors, with another pair for alpha after a comma. The "
         "factors are Zero, One, SrcColor, SrcAlpha, DstColor, DstAlpha, those four after OneMinus, and "
         "SrcAlphaSaturate."},
    {"blend_op", .type = KEY_CUSTOM, .read = read_blend_op, .form = "string",
     .summary = "Add, Sub, RevSub, Min or Max, with another for alpha after a comma. It needs `blend`."},
    {"color_mask", .type = KEY_CUSTOM, .read = read_color_mask, .form = "string|0",
     .summary = "The channels that are written: some of `RGBA`, or `0`."},
    {"offset", .type = KEY_CUSTOM, RANGE(-MAX_DEPTH_OFFSET, MAX_DEPTH_OFFSET), .read = read_offset,
     .form = "number[]|string", .summary = "Depth offset, as [slope factor, units]; negative is nearer."},
    {KEY(render_state, stencil, CUSTOM), .read = read_stencil, .form = "stencil",
     .summary = "The stencil test."},
};

const struct key_table state_table = {"state", "Render state, spelt as in ShaderLab.", KEYS(state_keys)};

struct state_override state_as_override(const struct node *object, const struct render_state *state)
{
    struct node blend = node_member(object, "blend");
    struct state_override override = {.state = *state, .blend_off = node_is(&blend, "Off")};
    for (size_t i = 0; i < COUNT_OF(state_keys); i++)
        override.parts |= node_has(object, state_keys[i].name) ? 1u << i : 0;
    return override;
}

bool state_read(const struct node *node, struct state_override *override)
{
    struct render_state state = render_state_default();
    if (!keys_apply(&state_table, node, &state))
        return false;
    *override = state_as_override(node, &state);
    return true;
}

void state_warn_of_blend_op(const struct node *object)
{
    struct node operation = node_member(object, "blend_op");
    node_warn(&operation, "has no effect while blend is Off");
}

static json_t *describe_stencil(const struct stencil *stencil)
{
    return json_pack("{s:i, s:s, s:s, s:s, s:s, s:i, s:i}", "ref", stencil->reference, "comp",
                     compare_names[stencil->compare], "pass", stencil_op_names[stencil->pass], "fail",
                     stencil_op_names[stencil->fail], "zfail", stencil_op_names[stencil->depth_fail],
                     "read_mask", stencil->read_mask, "write_mask", stencil->write_mask);
}

json_t *state_describe(const struct render_state *state)
{
    bool offsets = state->offset_factor != 0 || state->offset_units != 0;
    struct state_words words = state_format(state);
    return json_pack("{s:s, s:b, s:s, s:s, s:s, s:s, s:o*, s:o*}", "cull", cull_names[state->cull], "zwrite",
                     state->depth_write, "ztest", compare_names[state->depth_test], "blend", words.blend,
                     "blend_op", words.blend_op, "color_mask", words.color_mask, "offset",
                     offsets ? json_pack("[f, f]", state->offset_factor, state->offset_units) : NULL,
                     "stencil", stencil_in_use(&state->stencil) ? describe_stencil(&state->stencil) : NULL);
}
