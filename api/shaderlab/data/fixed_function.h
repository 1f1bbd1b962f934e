/* The commands of a pass that has no program. */
#pragma once

#include "api/shaderlab/data/state.h"

enum { FIXED_MAX_STAGES = 8 };

enum fixed_value {
    FIXED_LIGHTING,
    FIXED_SEPARATE_SPECULAR,
    FIXED_COLOR_MATERIAL, /* the fixed_color that the vertex colour replaces; FIXED_DIFFUSE is the ambient too
                           */
    FIXED_SHININESS,
    FIXED_ALPHA_TEST, /* Unity's CompareFunction */
    FIXED_ALPHA_REFERENCE,
    FIXED_FOG_MODE,
    FIXED_FOG_DENSITY,
    FIXED_FOG_START,
    FIXED_FOG_END,
    FIXED_UV_SET, /* one for each stage */
    FIXED_VALUES = FIXED_UV_SET + FIXED_MAX_STAGES,
};

enum fixed_color {
    FIXED_COLOR,
    FIXED_DIFFUSE,
    FIXED_AMBIENT,
    FIXED_SPECULAR,
    FIXED_EMISSION,
    FIXED_FOG_COLOR,
    FIXED_COLORS,
};

enum fixed_fog { FIXED_FOG_GLOBAL, FIXED_FOG_OFF, FIXED_FOG_LINEAR, FIXED_FOG_EXP, FIXED_FOG_EXP2 };

struct lab_color {
    bool is_set;
    const char *property; /* or NULL, and then its parts */
    struct lab_value parts[4];
};

enum combiner_source { SOURCE_TEXTURE, SOURCE_PREVIOUS, SOURCE_PRIMARY, SOURCE_CONSTANT };

struct combiner_operand {
    enum combiner_source source;
    bool one_minus, alpha;
};

enum combiner_form {
    COMBINE_REPLACE,
    COMBINE_MULTIPLY,
    COMBINE_ADD,
    COMBINE_ADD_SIGNED,
    COMBINE_SUBTRACT,
    COMBINE_MULTIPLY_ADD,
    COMBINE_MULTIPLY_ADD_SIGNED,
    COMBINE_MULTIPLY_SUBTRACT,
    COMBINE_LERP,
    COMBINE_DOT3,
};

struct combiner {
    enum combiner_form form;
    struct combiner_operand operands[3];
    int doublings;
};

/* One SetTexture. */
struct texture_stage {
    const char *texture, *matrix; /* the second may be NULL */
    struct lab_color constant;
    struct combiner color, alpha;
};

struct lab_fixed_function {
    struct lab_value values[FIXED_VALUES];
    struct lab_color colors[FIXED_COLORS];
    const struct texture_stage *stages[FIXED_MAX_STAGES];
    int stage_count;
};
