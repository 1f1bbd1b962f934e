/* Render state by its ShaderLab words. */
#pragma once

#include "api/shader/words.h"
#include "renderer/scene/shader.h"

#define MAX_DEPTH_OFFSET 1e6f

/* NULL-ended, each in the order of its enum. */
extern const char *const cull_names[],
    *const compare_names[], *const blend_factor_names[], *const blend_op_names[], *const stencil_op_names[];

/* Each reads what follows its ShaderLab command, and changes only that command's part of the state. */

/* "Off", "SrcAlpha OneMinusSrcAlpha" or "One One, Zero One". */
bool state_parse_blend(const char *text, struct render_state *state, struct word_error *error);
/* "Add" or "Add, Max". */
bool state_parse_blend_op(const char *text, struct render_state *state, struct word_error *error);
/* "0" or some of "RGBA". */
bool state_parse_color_mask(const char *text, struct render_state *state, struct word_error *error);
/* "-1, -1". */
bool state_parse_offset(const char *text, struct render_state *state, struct word_error *error);

/* The same parts, written out. */
struct state_words {
    char blend[96], blend_op[24], color_mask[8];
};

struct state_words state_format(const struct render_state *state);

enum state_part {
    STATE_CULL = 1,
    STATE_ZWRITE = 2,
    STATE_ZTEST = 4,
    STATE_BLEND = 8,
    STATE_BLEND_OP = 16,
    STATE_COLOR_MASK = 32,
    STATE_OFFSET = 64,
    STATE_STENCIL = 128,
};

/* Some parts of a state. Zeroed, it changes nothing. */
struct state_override {
    struct render_state state;
    unsigned parts;
    bool blend_off; /* its blend was written as Off, which unlike "One Zero" ignores the operation */
};

/* Returns false if an operation other than Add was dropped, since blending is off. */
bool state_override_apply(const struct state_override *override, struct render_state *state);
