#include "api/shaderlab/syntax/state.h"

#include <ctype.h>

enum command {
    CULL,
    ZWRITE,
    ZTEST,
    OFFSET,
    BLEND,
    BLEND_OPERATION,
    COLOR_MASK,
    ALPHA_TO_MASK,
    STENCIL,
    NO_EFFECT,
};

const struct lab_choice lab_state_commands[] = {
    {"Cull", CULL},
    {"ZWrite", ZWRITE},
    {"ZTest", ZTEST},
    {"Offset", OFFSET},
    {"Blend", BLEND},
    {"BlendOp", BLEND_OPERATION},
    {"ColorMask", COLOR_MASK},
    {"AlphaToMask", ALPHA_TO_MASK},
    {"Stencil", STENCIL},
    {"ZClip", NO_EFFECT},
    {"Conservative", NO_EFFECT},
    {0},
};

/* The numbers are Unity's. */
const struct lab_choice lab_switches[] = {{"On", 1}, {"True", 1}, {"Off", 0}, {"False", 0}, {0}};

const struct lab_choice lab_comparisons[] = {
    {"Never", 1}, {"Less", 2},    {"Equal", 3},    {"LEqual", 4}, {"LessEqual", 4},    {"On", 4},
    {"True", 4},  {"Greater", 5}, {"NotEqual", 6}, {"GEqual", 7}, {"GreaterEqual", 7}, {"Always", 8},
    {"Off", 8},   {"False", 8},   {"Disabled", 8}, {0},
};

static const struct lab_choice culls[] = {{"Back", 2}, {"On", 2},    {"True", 2}, {"Front", 1},
                                          {"Off", 0},  {"False", 0}, {"None", 0}, {0}};

static const struct lab_choice factors[] = {
    {"Zero", BLEND_ZERO},
    {"One", BLEND_ONE},
    {"SrcColor", BLEND_SRC_COLOR},
    {"SrcAlpha", BLEND_SRC_ALPHA},
    {"DstColor", BLEND_DST_COLOR},
    {"DstAlpha", BLEND_DST_ALPHA},
    {"OneMinusSrcColor", BLEND_ONE_MINUS_SRC_COLOR},
    {"OneMinusSrcAlpha", BLEND_ONE_MINUS_SRC_ALPHA},
    {"OneMinusDstColor", BLEND_ONE_MINUS_DST_COLOR},
    {"OneMinusDstAlpha", BLEND_ONE_MINUS_DST_ALPHA},
    {"SrcAlphaSaturate", BLEND_SRC_ALPHA_SATURATE},
    {0},
};

static const struct lab_choice operations[] = {{"Add", BLEND_ADD},        {"Sub", BLEND_SUB},
                                               {"RevSub", BLEND_REV_SUB}, {"Min", BLEND_MIN},
                                               {"Max", BLEND_MAX},        {0}};

static const struct lab_choice stencil_operations[] = {
    {"Keep", STENCIL_KEEP},          {"Zero", STENCIL_ZERO},          {"Replace", STENCIL_REPLACE},
    {"IncrSat", STENCIL_INCR_SAT},   {"DecrSat", STENCIL_DECR_SAT},   {"Invert", STENCIL_INVERT},
    {"IncrWrap", STENCIL_INCR_WRAP}, {"DecrWrap", STENCIL_DECR_WRAP}, {0},
};

static const struct lab_choice stencil_commands[] = {
    {"Ref", LAB_STENCIL_REFERENCE},        {"ReadMask", LAB_STENCIL_READ_MASK},
    {"WriteMask", LAB_STENCIL_WRITE_MASK}, {"Comp", LAB_STENCIL_BOTH},
    {"Pass", LAB_STENCIL_BOTH + 1},        {"Fail", LAB_STENCIL_BOTH + 2},
    {"ZFail", LAB_STENCIL_BOTH + 3},       {"CompFront", LAB_STENCIL_FRONT},
    {"PassFront", LAB_STENCIL_FRONT + 1},  {"FailFront", LAB_STENCIL_FRONT + 2},
    {"ZFailFront", LAB_STENCIL_FRONT + 3}, {"CompBack", LAB_STENCIL_BACK},
    {"PassBack", LAB_STENCIL_BACK + 1},    {"FailBack", LAB_STENCIL_BACK + 2},
    {"ZFailBack", LAB_STENCIL_BACK + 3},   {0},
};

static bool read_stencil_command(struct scanner *scanner, void *target)
{
    struct lab_state *state = target;
    int slot;
    if (!scan_accept_choice(scanner, stencil_commands, &slot))
        return scan_expected(scanner, "Ref, ReadMask, WriteMask, Comp, Pass, Fail or ZFail in Stencil",
                             scan_nearest(scanner, stencil_commands));
    const struct lab_choice *choices = slot < LAB_STENCIL_BOTH              ? NULL
                                       : (slot - LAB_STENCIL_BOTH) % 4 == 0 ? lab_comparisons
                                                                            : stencil_operations;
    return scan_value(scanner, stencil_commands[slot - LAB_STENCIL_REFERENCE].word, choices,
                      &state->values[slot]);
}

/* State may be given for one render target, by its number. Only the first target's is kept. */
static struct lab_state *read_target(struct scanner *scanner, struct lab_state *state,
                                     struct lab_state *other)
{
    float target = 0;
    if (scanner->kind == SCANNED_NUMBER)
        scan_number(scanner, "", &target);
    return target == 0 ? state : other;
}

static bool read_factors(struct scanner *scanner, struct lab_value *values)
{
    return scan_value(scanner, "Blend", factors, &values[0]) &&
           scan_value(scanner, "Blend's second factor", factors, &values[1]);
}

static bool read_blend(struct scanner *scanner, struct lab_state *state)
{
    if (scan_accept_word(scanner, "Off") || scan_accept_word(scanner, "False")) {
        for (int slot = LAB_SOURCE; slot <= LAB_ALPHA_DESTINATION; slot++)
            lab_state_set(state, slot, LAB_BLEND_OFF);
        return true;
    }
    if (!read_factors(scanner, &state->values[LAB_SOURCE]))
        return false;
    state->values[LAB_ALPHA_SOURCE] = state->values[LAB_SOURCE];
    state->values[LAB_ALPHA_DESTINATION] = state->values[LAB_DESTINATION];
    return !scan_accept_mark(scanner, ',') || read_factors(scanner, &state->values[LAB_ALPHA_SOURCE]);
}

static bool read_blend_operation(struct scanner *scanner, struct lab_state *state)
{
    if (!scan_value(scanner, "BlendOp", operations, &state->values[LAB_BLEND_OP]))
        return false;
    state->values[LAB_ALPHA_BLEND_OP] = state->values[LAB_BLEND_OP];
    return !scan_accept_mark(scanner, ',') ||
           scan_value(scanner, "BlendOp", operations, &state->values[LAB_ALPHA_BLEND_OP]);
}

static bool read_channels(struct scanner *scanner, struct lab_value *mask)
{
    static const char letters[] = "ABGR";
    if (scanner->kind == SCANNED_NUMBER || scan_is_mark(scanner, '['))
        return scan_value(scanner, "ColorMask", NULL, mask);
    int bits = 0;
    bool valid = scanner->kind == SCANNED_WORD;
    for (size_t i = 0; valid && i < scanner->length && !scan_is_word(scanner, "Off"); i++) {
        const char *letter = strchr(letters, toupper((unsigned char)scanner->text[i]));
        valid = letter != NULL;
        bits |= valid ? 1 << (letter - letters) : 0;
    }
    if (!valid)
        return scan_expected(scanner, "some of the letters RGBA, 0 or a [_Property] for ColorMask", NULL);
    *mask = (struct lab_value){true, (float)bits, NULL};
    scan_next(scanner);
    return true;
}

bool lab_read_state(struct scanner *scanner, int command, struct lab_state *state)
{
    struct lab_value *values = state->values, value;
    struct lab_state other;
    switch ((enum command)command) {
    case CULL:
        return scan_value(scanner, "Cull", culls, &values[LAB_CULL]);
    case ZWRITE:
        return scan_value(scanner, "ZWrite", lab_switches, &values[LAB_ZWRITE]);
    case ZTEST:
        return scan_value(scanner, "ZTest", lab_comparisons, &values[LAB_ZTEST]);
    case OFFSET:
        return scan_value(scanner, "Offset", NULL, &values[LAB_OFFSET_FACTOR]) &&
               scan_mark(scanner, ',', "',' between Offset's factor and units") &&
               scan_value(scanner, "Offset's units", NULL, &values[LAB_OFFSET_UNITS]);
    case BLEND:
        return read_blend(scanner, read_target(scanner, state, &other));
    case BLEND_OPERATION:
        return read_blend_operation(scanner, read_target(scanner, state, &other));
    case COLOR_MASK:
        if (!read_channels(scanner, &value))
            return false;
        read_target(scanner, state, &other)->values[LAB_COLOR_MASK] = value;
        return true;
    case ALPHA_TO_MASK:
        return scan_value(scanner, "AlphaToMask", lab_switches, &values[LAB_ALPHA_TO_MASK]);
    case STENCIL:
        return scan_block(scanner, "Stencil", read_stencil_command, state);
    case NO_EFFECT:
        break;
    }
    return scan_value(scanner, "this command", lab_switches, &value);
}
