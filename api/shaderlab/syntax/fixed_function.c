#include "api/shaderlab/syntax/fixed_function.h"

#include "api/shaderlab/syntax/state.h"

#include <strings.h>

enum command {
    COLOR,
    MATERIAL,
    LIGHTING,
    SEPARATE_SPECULAR,
    COLOR_MATERIAL,
    ALPHA_TEST,
    FOG,
    BIND_CHANNELS,
    SET_TEXTURE,
};

const struct lab_choice lab_fixed_commands[] = {
    {"Color", COLOR},
    {"Material", MATERIAL},
    {"Lighting", LIGHTING},
    {"SeparateSpecular", SEPARATE_SPECULAR},
    {"ColorMaterial", COLOR_MATERIAL},
    {"AlphaTest", ALPHA_TEST},
    {"Fog", FOG},
    {"BindChannels", BIND_CHANNELS},
    {"SetTexture", SET_TEXTURE},
    {0},
};

static bool read_color(struct scanner *scanner, struct lab_color *color)
{
    *color = (struct lab_color){.is_set = true, .parts[3] = {true, 1, NULL}};
    if (scan_is_mark(scanner, '['))
        return scan_reference(scanner, &color->property);
    if (!scan_mark(scanner, '(', "a colour, like (1, 1, 1, 1) or [_Color]"))
        return false;
    int count = 0;
    do {
        if (!scan_value(scanner, "a colour's part", NULL, &color->parts[count++]))
            return false;
    } while (count < 4 && scan_accept_mark(scanner, ','));
    return scan_mark(scanner, ')', count < 4 ? "',' or ')'" : "')' after four numbers");
}

static bool read_material_command(struct scanner *scanner, void *target)
{
    static const struct lab_choice commands[] = {{"Diffuse", FIXED_DIFFUSE},   {"Ambient", FIXED_AMBIENT},
                                                 {"Specular", FIXED_SPECULAR}, {"Emission", FIXED_EMISSION},
                                                 {"Shininess", FIXED_COLORS},  {0}};
    struct lab_fixed_function *fixed = target;
    int color;
    if (!scan_choice(scanner, "Material", commands, &color))
        return false;
    return color == FIXED_COLORS ? scan_value(scanner, "Shininess", NULL, &fixed->values[FIXED_SHININESS])
                                 : read_color(scanner, &fixed->colors[color]);
}

/* A word that shapes the generated program, and so cannot come from a property. */
static bool read_word(struct scanner *scanner, const char *command, const struct lab_choice *choices,
                      struct lab_value *value)
{
    int number = 0;
    bool found = scan_choice(scanner, command, choices, &number);
    *value = (struct lab_value){true, (float)number, NULL};
    return found;
}

static bool read_fog_command(struct scanner *scanner, void *target)
{
    enum { MODE, TINT, DENSITY, RANGE };
    static const struct lab_choice commands[] = {
        {"Mode", MODE}, {"Color", TINT}, {"Density", DENSITY}, {"Range", RANGE}, {0}};
    static const struct lab_choice modes[] = {{"Off", FIXED_FOG_OFF},       {"Global", FIXED_FOG_GLOBAL},
                                              {"Linear", FIXED_FOG_LINEAR}, {"Exp", FIXED_FOG_EXP},
                                              {"Exp2", FIXED_FOG_EXP2},     {0}};
    struct lab_fixed_function *fixed = target;
    int command;
    if (!scan_choice(scanner, "Fog", commands, &command))
        return false;
    if (command == MODE)
        return read_word(scanner, "Mode", modes, &fixed->values[FIXED_FOG_MODE]);
    if (command == TINT)
        return read_color(scanner, &fixed->colors[FIXED_FOG_COLOR]);
    if (command == DENSITY)
        return scan_value(scanner, "Density", NULL, &fixed->values[FIXED_FOG_DENSITY]);
    return scan_value(scanner, "Range", NULL, &fixed->values[FIXED_FOG_START]) &&
           scan_mark(scanner, ',', "',' between the fog's start and end") &&
           scan_value(scanner, "Range", NULL, &fixed->values[FIXED_FOG_END]);
}

/* Only the choice of a UV set matters: the other channels are always bound. */
static bool read_binding(struct scanner *scanner, void *target)
{
    struct lab_fixed_function *fixed = target;
    const char *source, *name;
    if (!scan_accept_word(scanner, "Bind"))
        return scan_expected(scanner, "a binding, like Bind \"texcoord1\", texcoord0", NULL);
    if (!scan_string(scanner, "a channel in quotes after Bind", &source) ||
        !scan_mark(scanner, ',', "',' and a target after the channel") ||
        !scan_name(scanner, "a target, like texcoord0", &name))
        return false;
    for (int stage = 0; stage < FIXED_MAX_STAGES && strncasecmp(name, "texcoord", 8) == 0; stage++)
        if (!name[8] || name[8] == '0' + stage)
            fixed->values[FIXED_UV_SET + stage] =
                (struct lab_value){true, strcasecmp(source, "texcoord1") == 0, NULL};
    return true;
}

static bool read_operand(struct scanner *scanner, struct combiner_operand *operand)
{
    static const struct lab_choice sources[] = {{"Texture", SOURCE_TEXTURE},
                                                {"Previous", SOURCE_PREVIOUS},
                                                {"Primary", SOURCE_PRIMARY},
                                                {"Constant", SOURCE_CONSTANT},
                                                {0}};
    int source;
    operand->one_minus = scan_accept_word(scanner, "one");
    if ((operand->one_minus && !scan_mark(scanner, '-', "'-' after 'one'")) ||
        !scan_choice(scanner, "Combine", sources, &source))
        return false;
    operand->source = source;
    operand->alpha = scan_accept_word(scanner, "alpha");
    return true;
}

/* Gives `first` for "+", the form after it for "+-", the next for "-", and otherwise `none`. */
static enum combiner_form read_sum(struct scanner *scanner, enum combiner_form first, enum combiner_form none)
{
    if (scan_accept_mark(scanner, '+'))
        return first + scan_accept_mark(scanner, '-');
    return scan_accept_mark(scanner, '-') ? first + 2 : none;
}

static bool read_operation(struct scanner *scanner, struct combiner *combiner)
{
    struct combiner_operand *second = &combiner->operands[1], *third = &combiner->operands[2];
    if (scan_accept_word(scanner, "lerp")) {
        combiner->form = COMBINE_LERP;
        return scan_mark(scanner, '(', "'(' after lerp") && read_operand(scanner, second) &&
               scan_mark(scanner, ')', "')' after lerp's weight") && read_operand(scanner, third);
    }
    if (scan_accept_mark(scanner, '*')) {
        if (!read_operand(scanner, second))
            return false;
        combiner->form = read_sum(scanner, COMBINE_MULTIPLY_ADD, COMBINE_MULTIPLY);
        return combiner->form == COMBINE_MULTIPLY || read_operand(scanner, third);
    }
    bool is_dot = scan_accept_word(scanner, "dot3") || scan_accept_word(scanner, "dot3rgba");
    combiner->form = is_dot ? COMBINE_DOT3 : read_sum(scanner, COMBINE_ADD, COMBINE_REPLACE);
    return combiner->form == COMBINE_REPLACE || read_operand(scanner, second);
}

static bool read_combiner(struct scanner *scanner, struct combiner *combiner)
{
    static const struct lab_choice scales[] = {{"Double", 1}, {"Quad", 2}, {0}};
    *combiner = (struct combiner){0};
    if (!read_operand(scanner, &combiner->operands[0]) || !read_operation(scanner, combiner))
        return false;
    scan_accept_choice(scanner, scales, &combiner->doublings);
    return true;
}

static bool read_stage_command(struct scanner *scanner, void *target)
{
    enum { COMBINE, CONSTANT, MATRIX };
    static const struct lab_choice commands[] = {
        {"Combine", COMBINE}, {"ConstantColor", CONSTANT}, {"Matrix", MATRIX}, {0}};
    struct texture_stage *stage = target;
    int command;
    if (!scan_choice(scanner, "SetTexture", commands, &command))
        return false;
    if (command == CONSTANT)
        return read_color(scanner, &stage->constant);
    if (command == MATRIX)
        return scan_reference(scanner, &stage->matrix);
    if (!read_combiner(scanner, &stage->color))
        return false;
    stage->alpha = stage->color;
    return !scan_accept_mark(scanner, ',') || read_combiner(scanner, &stage->alpha);
}

static bool read_stage(struct scanner *scanner, struct lab_fixed_function *fixed)
{
    if (!lab_within(scanner->builder, scanner->place, fixed->stage_count + 1, FIXED_MAX_STAGES,
                    "SetTexture commands in one pass"))
        return false;
    struct texture_stage *stage = LAB_NEW(scanner->builder, struct texture_stage, 1);
    if (!stage)
        return false;
    if (fixed->stage_count > 0)
        stage->constant = fixed->stages[fixed->stage_count - 1]->constant;
    fixed->stages[fixed->stage_count++] = stage;
    return scan_reference(scanner, &stage->texture) &&
           (!scan_is_mark(scanner, '{') || scan_block(scanner, "SetTexture", read_stage_command, stage));
}

static bool read_alpha_test(struct scanner *scanner, struct lab_value *values)
{
    if (!read_word(scanner, "AlphaTest", lab_comparisons, &values[FIXED_ALPHA_TEST]))
        return false;
    enum compare compare = (int)values[FIXED_ALPHA_TEST].number - 1;
    bool is_absolute = compare == COMPARE_ALWAYS || compare == COMPARE_NEVER;
    return (is_absolute && scanner->kind != SCANNED_NUMBER && !scan_is_mark(scanner, '[')) ||
           scan_value(scanner, "AlphaTest", NULL, &values[FIXED_ALPHA_REFERENCE]);
}

bool lab_read_fixed_function(struct scanner *scanner, int command, struct lab_fixed_function *fixed)
{
    static const struct lab_choice replaced[] = {
        {"AmbientAndDiffuse", FIXED_DIFFUSE}, {"Emission", FIXED_EMISSION}, {"Off", FIXED_COLOR}, {0}};
    struct lab_value *values = fixed->values;
    switch ((enum command)command) {
    case COLOR:
        return read_color(scanner, &fixed->colors[FIXED_COLOR]);
    case MATERIAL:
        return scan_block(scanner, "Material", read_material_command, fixed);
    case LIGHTING:
        return scan_value(scanner, "Lighting", lab_switches, &values[FIXED_LIGHTING]);
    case SEPARATE_SPECULAR:
        return scan_value(scanner, "SeparateSpecular", lab_switches, &values[FIXED_SEPARATE_SPECULAR]);
    case COLOR_MATERIAL:
        return read_word(scanner, "ColorMaterial", replaced, &values[FIXED_COLOR_MATERIAL]);
    case ALPHA_TEST:
        return read_alpha_test(scanner, values);
    case FOG:
        return scan_block(scanner, "Fog", read_fog_command, fixed);
    case BIND_CHANNELS:
        return scan_block(scanner, "BindChannels", read_binding, fixed);
    case SET_TEXTURE:
        break;
    }
    return read_stage(scanner, fixed);
}

void lab_fixed_function_inherit(struct lab_fixed_function *fixed, const struct lab_fixed_function *outer)
{
    for (int i = 0; i < FIXED_VALUES; i++)
        if (!fixed->values[i].is_set)
            fixed->values[i] = outer->values[i];
    for (int i = 0; i < FIXED_COLORS; i++)
        if (!fixed->colors[i].is_set)
            fixed->colors[i] = outer->colors[i];
    if (fixed->stage_count == 0) {
        memcpy(fixed->stages, outer->stages, sizeof fixed->stages);
        fixed->stage_count = outer->stage_count;
    }
}
