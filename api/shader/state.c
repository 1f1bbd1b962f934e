#include "api/shader/state.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *const cull_names[] = {"Back", "Front", "Off", NULL};
const char *const compare_names[] = {"Never",    "Less",   "Equal",  "LEqual", "Greater",
                                     "NotEqual", "GEqual", "Always", NULL};
const char *const blend_factor_names[] = {"Zero",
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
const char *const blend_op_names[] = {"Add", "Sub", "RevSub", "Min", "Max", NULL};
const char *const stencil_op_names[] = {"Keep",   "Zero",     "Replace",  "IncrSat", "DecrSat",
                                        "Invert", "IncrWrap", "DecrWrap", NULL};
static const char channel_names[] = "RGBA";

/* Reads `count` words for colour, then optionally a comma and as many for alpha. */
static bool parse_words(const char *text, const char *const *choices, int count, const char *example,
                        int words[4], struct word_error *error)
{
    int found = 0;
    while (*(text += strspn(text, found == count ? " \t," : " \t")) && *text != ',' && found < 2 * count) {
        size_t length = strcspn(text, " \t,");
        if (!word_find(text, length, choices, &words[found++], error))
            return false;
        text += length;
    }
    if (*text || (found != count && found != 2 * count))
        return word_refuse(error, "must be like %s", example);
    if (found == count)
        memcpy(words + count, words, (size_t)count * sizeof *words);
    return true;
}

bool state_parse_blend(const char *text, struct render_state *state, struct word_error *error)
{
    int factors[4] = {BLEND_ONE, BLEND_ZERO, BLEND_ONE, BLEND_ZERO};
    if (strcasecmp(text, "Off") != 0 &&
        !parse_words(text, blend_factor_names, 2,
                     "\"Off\", \"SrcAlpha OneMinusSrcAlpha\" or \"One One, Zero One\"", factors, error))
        return false;
    state->color = (struct blend){factors[0], factors[1], state->color.op};
    state->alpha = (struct blend){factors[2], factors[3], state->alpha.op};
    return true;
}

bool state_parse_blend_op(const char *text, struct render_state *state, struct word_error *error)
{
    int operations[4] = {0};
    if (!parse_words(text, blend_op_names, 1, "\"Add\" or \"Add, Max\"", operations, error))
        return false;
    state->color.op = operations[0];
    state->alpha.op = operations[1];
    return true;
}

bool state_parse_color_mask(const char *text, struct render_state *state, struct word_error *error)
{
    state->color_mask = 0;
    if (strcmp(text, "0") == 0)
        return true;
    if (!*text || text[strspn(text, "RGBArgba")])
        return word_refuse(error, "must be \"0\" or some of the letters RGBA");
    for (; *text; text++)
        state->color_mask |= 1 << (strchr(channel_names, toupper((unsigned char)*text)) - channel_names);
    return true;
}

bool state_parse_offset(const char *text, struct render_state *state, struct word_error *error)
{
    char extra;
    return (sscanf(text, "%f ,%f %c", &state->offset_factor, &state->offset_units, &extra) == 2 &&
            fabsf(state->offset_factor) <= MAX_DEPTH_OFFSET &&
            fabsf(state->offset_units) <= MAX_DEPTH_OFFSET) ||
           word_refuse(error, "must be a factor and units up to %g, like [-1, -1] or \"-1, -1\"",
                       MAX_DEPTH_OFFSET);
}

static bool overwrites(const struct render_state *state)
{
    return state->color.source == BLEND_ONE && state->color.destination == BLEND_ZERO &&
           state->alpha.source == BLEND_ONE && state->alpha.destination == BLEND_ZERO;
}

struct state_words state_format(const struct render_state *state)
{
    struct state_words words = {.blend = "Off", .color_mask = "0"};
    if (!overwrites(state))
        snprintf(words.blend, sizeof words.blend, "%s %s, %s %s", blend_factor_names[state->color.source],
                 blend_factor_names[state->color.destination], blend_factor_names[state->alpha.source],
                 blend_factor_names[state->alpha.destination]);
    snprintf(words.blend_op, sizeof words.blend_op, state->color.op == state->alpha.op ? "%s" : "%s, %s",
             blend_op_names[state->color.op], blend_op_names[state->alpha.op]);
    for (int channel = 0, length = 0; channel < 4; channel++)
        if (state->color_mask & 1 << channel)
            words.color_mask[length++] = channel_names[channel];
    return words;
}

static bool override_blend(const struct state_override *override, struct render_state *state)
{
    const struct render_state *given = &override->state;
    if (override->parts & STATE_BLEND) {
        state->color = (struct blend){given->color.source, given->color.destination, state->color.op};
        state->alpha = (struct blend){given->alpha.source, given->alpha.destination, state->alpha.op};
    }
    if (override->parts & STATE_BLEND_OP) {
        state->color.op = given->color.op;
        state->alpha.op = given->alpha.op;
    }
    bool off = override->parts & STATE_BLEND ? override->blend_off : overwrites(state);
    if (!off || (state->color.op == BLEND_ADD && state->alpha.op == BLEND_ADD))
        return true;
    state->color.op = state->alpha.op = BLEND_ADD;
    return false;
}

bool state_override_apply(const struct state_override *override, struct render_state *state)
{
    const struct render_state *given = &override->state;
    if (override->parts & STATE_CULL)
        state->cull = given->cull;
    if (override->parts & STATE_ZWRITE)
        state->depth_write = given->depth_write;
    if (override->parts & STATE_ZTEST)
        state->depth_test = given->depth_test;
    if (override->parts & STATE_COLOR_MASK)
        state->color_mask = given->color_mask;
    if (override->parts & STATE_OFFSET) {
        state->offset_factor = given->offset_factor;
        state->offset_units = given->offset_units;
    }
    if (override->parts & STATE_STENCIL)
        state->stencil = given->stencil;
    return !(override->parts & (STATE_BLEND | STATE_BLEND_OP)) || override_blend(override, state);
}
