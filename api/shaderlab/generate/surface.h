/* Surface shaders: what #pragma surface asks for, and the passes that follow from it. */
#pragma once

#include "api/compiler/query.h"
#include "api/shaderlab/data/builder.h"
#include "api/shaderlab/generate/text.h"

enum surface_option {
    SURFACE_ADD_SHADOW = 1 << 0,
    SURFACE_FULL_FORWARD_SHADOWS = 1 << 1,
    SURFACE_KEEP_ALPHA = 1 << 2,
    SURFACE_HALF_AS_VIEW = 1 << 3,
    SURFACE_NO_SHADOW = 1 << 4,
    SURFACE_NO_AMBIENT = 1 << 5,
    SURFACE_NO_VERTEX_LIGHTS = 1 << 6,
    SURFACE_NO_LIGHTMAP = 1 << 7,
    SURFACE_NO_FOG = 1 << 8,
    SURFACE_NO_FORWARD_ADD = 1 << 9,
    SURFACE_NO_FORWARD = 1 << 10,
    SURFACE_NO_DEFERRED = 1 << 11,
    SURFACE_NO_PREPASS = 1 << 12,
    SURFACE_FADE = 1 << 13,
    SURFACE_PREMULTIPLY = 1 << 14,
    SURFACE_AUTO_ALPHA = 1 << 15,
    SURFACE_DECAL_ADD = 1 << 16,
    SURFACE_DECAL_BLEND = 1 << 17,
    SURFACE_TRANSPARENT = SURFACE_FADE | SURFACE_PREMULTIPLY,
    SURFACE_BLENDED = SURFACE_TRANSPARENT | SURFACE_DECAL_ADD | SURFACE_DECAL_BLEND,
};

struct surface {
    struct entry_point function, model;
    /* A name is NULL if the option is not given. */
    struct entry_point vertex, final_color, final_prepass, final_gbuffer, cutoff, tessellation;
    unsigned options;
    bool is_physical, has_stock_prepass, has_stock_deferred;
};

/* The words start with "surface". NULL on failure. */
const struct surface *surface_read(struct lab_builder *builder, const struct lab_word *words, int count);

enum { SURFACE_PASSES = 6 };

/* In Unity's order. */
extern const struct surface_pass {
    enum light_mode light_mode;
    const char *name;
} surface_passes[SURFACE_PASSES];

bool surface_has_pass(const struct surface *surface, enum light_mode mode, bool has_prepass_function,
                      bool has_deferred_function);
/* Overrides what the pass inherited. */
void surface_set_state(const struct surface *surface, enum light_mode mode, struct lab_state *state);

struct surface_keywords {
    const char *words[4]; /* a shortcut pragma and its options; the rest are NULL */
    bool has_fog;
};
struct surface_keywords surface_pass_keywords(const struct surface *surface, enum light_mode mode);

/* What goes before the user's text: macros, one to a line, and declarations. */
void surface_write_defines(struct generated *text, const struct surface *surface);
struct source_text surface_prelude(struct place place);
/* Writes what goes after it, given the unit that it parses to. */
bool surface_generate(struct generated *text, const struct surface *surface, enum light_mode mode,
                      struct unit *unit, struct problem *problem);
