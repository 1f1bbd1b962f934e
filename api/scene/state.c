#include "api/scene/state.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char *const cull_names[] = {"Back", "Front", "Off", NULL};
static const char *const compare_names[] = {"Never",    "Less",   "Equal",  "LEqual", "Greater",
                                            "NotEqual", "GEqual", "Always", NULL};
static const char *const factor_names[] = {"Zero",
                                           "One",
                                           "DstColor",
                                           "SrcColor",
                                           "OneMinusDstColor",
                                           "SrcAlpha",
                                           "OneMinusSrcColor",
                                           "DstAlpha",
                                           "OneMinusDstAlpha",
                                           "SrcAlphaSaturate",
                                           "OneMinusSrcAlpha",
                                           NULL};
static const char *const operation_names[] = {"Add", "Sub", "RevSub", "Min", "Max", NULL};
static const char *const stencil_names[] = {"Keep",   "Zero",     "Replace",  "IncrSat", "DecrSat",
                                            "Invert", "IncrWrap", "DecrWrap", NULL};
static const char channel_names[] = "RGBA";

/* Reads `count` words for colour, then optionally a comma and as many for alpha. */
static bool read_words(const struct node *node, const char *const *choices, int count, const char *example,
                       int words[4])
{
    const char *text;
    if (!node_text(node, &text))
        return false;
    int found = 0;
    while (*(text += strspn(text, found == count ? " \t," : " \t")) && *text != ',' && found < 2 * count) {
        char word[64];
        size_t length = strcspn(text, " \t,");
        snprintf(word, sizeof word, "%.*s", length < sizeof word ? (int)length : (int)sizeof word - 1, text);
        if (!node_choose(node, word, choices, &words[found++]))
            return false;
        text += length;
    }
    if (*text || (found != count && found != 2 * count))
        return node_fail(node, "must be like %s", example);
    if (found == count)
        memcpy(words + count, words, (size_t)count * sizeof *words);
    return true;
}

static bool read_blend(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    struct render_state *state = field;
    int factors[4] = {BLEND_ONE, BLEND_ZERO, BLEND_ONE, BLEND_ZERO};
    if (!node_is(node, "Off") &&
        !read_words(node, factor_names, 2, "\"Off\", \"SrcAlpha OneMinusSrcAlpha\" or \"One One, Zero One\"",
                    factors))
        return false;
    state->color = (struct blend){factors[0], factors[1], state->color.op};
    state->alpha = (struct blend){factors[2], factors[3], state->alpha.op};
    return true;
}

static bool read_blend_op(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    struct render_state *state = field;
    int operations[4] = {0};
    if (!read_words(node, operation_names, 1, "\"Add\" or \"Add, Max\"", operations))
        return false;
    state->color.op = operations[0];
    state->alpha.op = operations[1];
    return true;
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
    int *mask = field;
    *mask = 0;
    if (node_is(node, "0") || (json_is_number(node->json) && json_number_value(node->json) == 0))
        return true;
    const char *text = json_string_value(node->json);
    if (!text || !*text || text[strspn(text, "RGBArgba")])
        return node_fail(node, "must be \"0\" or some of the letters RGBA");
    for (; *text; text++)
        *mask |= 1 << (strchr(channel_names, toupper((unsigned char)*text)) - channel_names);
    return true;
}

static bool read_offset(const struct node *node, const struct key *key, void *field)
{
    struct render_state *state = field;
    float pair[2] = {0};
    const char *text = json_string_value(node->json);
    char extra;
    if (!text && !node_numbers(node, 2, key->low, key->high, pair))
        return false;
    if (text && !(sscanf(text, "%f ,%f %c", &pair[0], &pair[1], &extra) == 2 && fabsf(pair[0]) <= key->high &&
                  fabsf(pair[1]) <= key->high))
        return node_fail(node, "must be a factor and units up to %g, like [-1, -1] or \"-1, -1\"", key->high);
    state->offset_factor = pair[0];
    state->offset_units = pair[1];
    return true;
}

static bool read_stencil(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    return shape_read(&stencil_shape, node, field);
}

static const struct key stencil_keys[] = {
    {KEY_AT(stencil, "ref", reference, INTEGER), RANGE(0, 255), DEFAULT(0),
     .summary = "The reference value."},
    {KEY_AT(stencil, "comp", compare, CHOICE), .choices = compare_names, DEFAULT(COMPARE_ALWAYS),
     .summary = "Compares the reference, on the left, with the stored value."},
    {KEY(stencil, pass, CHOICE), .choices = stencil_names, DEFAULT(STENCIL_KEEP),
     .summary = "Done where the stencil and depth tests pass."},
    {KEY(stencil, fail, CHOICE), .choices = stencil_names, DEFAULT(STENCIL_KEEP),
     .summary = "Done where the stencil test fails."},
    {KEY_AT(stencil, "zfail", depth_fail, CHOICE), .choices = stencil_names, DEFAULT(STENCIL_KEEP),
     .summary = "Done where only the depth test fails."},
    {KEY(stencil, read_mask, INTEGER), RANGE(0, 255), DEFAULT(255), .summary = "The bits that are compared."},
    {KEY(stencil, write_mask, INTEGER), RANGE(0, 255), DEFAULT(255), .summary = "The bits that may change."},
};

const struct shape stencil_shape = {"stencil", "An 8-bit stencil test, and what it writes.",
                                    KEYS(stencil_keys)};

/* The defaults are render_state_default's, or a built-in shader's. */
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
    {KEY(render_state, color_mask, CUSTOM), .read = read_color_mask, .form = "string|0",
     .summary = "The channels that are written: some of `RGBA`, or `0`."},
    {"offset", .type = KEY_CUSTOM, RANGE(-1e6, 1e6), .read = read_offset, .form = "number[]|string",
     .summary = "Depth offset, as [slope factor, units]; negative is nearer."},
    {KEY(render_state, stencil, CUSTOM), .read = read_stencil, .form = "stencil",
     .summary = "The stencil test."},
};

const struct shape state_shape = {"state", "Render state, spelt as in ShaderLab.", KEYS(state_keys)};

static bool overwrites(const struct render_state *state)
{
    return state->color.source == BLEND_ONE && state->color.destination == BLEND_ZERO &&
           state->alpha.source == BLEND_ONE && state->alpha.destination == BLEND_ZERO;
}

void state_settle(const struct node *object, struct render_state *state)
{
    struct node blend = node_member(object, "blend"), operation = node_member(object, "blend_op");
    bool off = blend.json ? node_is(&blend, "Off") : overwrites(state);
    if (off && (blend.json || operation.json) &&
        (state->color.op != BLEND_ADD || state->alpha.op != BLEND_ADD)) {
        node_warn(&operation, "has no effect while blend is Off");
        state->color.op = state->alpha.op = BLEND_ADD;
    }
}

bool state_override(const struct node *node, struct render_state *state)
{
    if (!shape_apply(&state_shape, node, state))
        return false;
    state_settle(node, state);
    return true;
}

json_t *state_describe(const struct render_state *state)
{
    char mask[sizeof channel_names] = "0";
    for (int channel = 0, length = 0; channel < 4; channel++)
        if (state->color_mask & 1 << channel)
            mask[length++] = channel_names[channel];
    json_t *blend = overwrites(state) ? json_string("Off")
                                      : json_sprintf("%s %s, %s %s", factor_names[state->color.source],
                                                     factor_names[state->color.destination],
                                                     factor_names[state->alpha.source],
                                                     factor_names[state->alpha.destination]);
    json_t *operation =
        state->color.op == state->alpha.op
            ? json_string(operation_names[state->color.op])
            : json_sprintf("%s, %s", operation_names[state->color.op], operation_names[state->alpha.op]);
    return json_pack("{s:s, s:b, s:s, s:o, s:o, s:s}", "cull", cull_names[state->cull], "zwrite",
                     state->depth_write, "ztest", compare_names[state->depth_test], "blend", blend,
                     "blend_op", operation, "color_mask", mask);
}
