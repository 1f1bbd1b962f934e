/* Programs, passes and render state. A program is shading code; a shader is tags and passes that use it. */
#pragma once

#include "renderer/scene/property.h"

enum {
    QUEUE_BACKGROUND = 1000,
    QUEUE_GEOMETRY = 2000,
    QUEUE_ALPHA_TEST = 2450,
    QUEUE_LAST_OPAQUE = 2500,
    QUEUE_TRANSPARENT = 3000,
    QUEUE_OVERLAY = 4000,
    QUEUE_LAST = 5000,
};

enum light_mode {
    PASS_ALWAYS,
    PASS_FORWARD_BASE,
    PASS_FORWARD_ADD,
    PASS_DEFERRED,
    PASS_SHADOW_CASTER,
    PASS_PREPASS_BASE,
    PASS_PREPASS_FINAL,
    PASS_VERTEX,
    PASS_VERTEX_LM_RGBM,
    PASS_VERTEX_LM,
};

enum cull { CULL_BACK, CULL_FRONT, CULL_OFF };

/* Bits 0, 1 and 2 say whether less, equal and greater pass. */
enum compare {
    COMPARE_NEVER,
    COMPARE_LESS,
    COMPARE_EQUAL,
    COMPARE_LESS_EQUAL,
    COMPARE_GREATER,
    COMPARE_NOT_EQUAL,
    COMPARE_GREATER_EQUAL,
    COMPARE_ALWAYS,
};

enum blend_factor {
    BLEND_ZERO,
    BLEND_ONE,
    BLEND_DST_COLOR,
    BLEND_SRC_COLOR,
    BLEND_ONE_MINUS_DST_COLOR,
    BLEND_SRC_ALPHA,
    BLEND_ONE_MINUS_SRC_COLOR,
    BLEND_DST_ALPHA,
    BLEND_ONE_MINUS_DST_ALPHA,
    BLEND_SRC_ALPHA_SATURATE,
    BLEND_ONE_MINUS_SRC_ALPHA,
};

enum blend_op { BLEND_ADD, BLEND_SUB, BLEND_REV_SUB, BLEND_MIN, BLEND_MAX };

enum stencil_op {
    STENCIL_KEEP,
    STENCIL_ZERO,
    STENCIL_REPLACE,
    STENCIL_INCR_SAT,
    STENCIL_DECR_SAT,
    STENCIL_INVERT,
    STENCIL_INCR_WRAP,
    STENCIL_DECR_WRAP,
};

enum { MASK_R = 1, MASK_G = 2, MASK_B = 4, MASK_A = 8, MASK_RGB = 7, MASK_RGBA = 15 };

/* "Blend Off" is One, Zero, Add. */
struct blend {
    enum blend_factor source, destination;
    enum blend_op op;
};

struct stencil {
    int reference, read_mask, write_mask;
    enum compare compare;
    enum stencil_op pass, fail, depth_fail;
};

struct render_state {
    enum cull cull;
    bool depth_write;
    enum compare depth_test;
    float offset_factor, offset_units;
    struct blend color, alpha;
    int color_mask;
    struct stencil stencil;
    bool alpha_to_mask; /* a fragment covers as large a share of its samples as its alpha */
};

static inline bool stencil_writes(const struct stencil *stencil)
{
    return stencil->write_mask && (stencil->pass | stencil->fail | stencil->depth_fail) != STENCIL_KEEP;
}

static inline bool stencil_in_use(const struct stencil *stencil)
{
    return stencil->compare != COMPARE_ALWAYS || stencil_writes(stencil);
}

static inline bool blend_is(struct blend blend, enum blend_factor source, enum blend_factor destination)
{
    return blend.source == source && blend.destination == destination && blend.op == BLEND_ADD;
}

static inline bool state_blends(const struct render_state *state)
{
    return !blend_is(state->color, BLEND_ONE, BLEND_ZERO) || !blend_is(state->alpha, BLEND_ONE, BLEND_ZERO);
}

/* Whether what it writes to a sample hides all that was there. */
static inline bool state_overwrites(const struct render_state *state)
{
    return !state_blends(state) && state->color_mask == MASK_RGBA;
}

/* ShaderLab's defaults. */
struct render_state render_state_default(void);

enum mode { MODE_OPAQUE, MODE_CUTOUT, MODE_TRANSPARENT, MODE_ADDITIVE };

/* The properties that every program has, at these places in a pass's values. Its own follow. */
enum { P_COLOR, P_MAIN_TEX, P_BUMP_MAP, P_BUMP_SCALE, P_EMISSION, P_CUTOFF, P_COMMON_COUNT };

struct pass;
struct pass_source;
struct program;
struct stages;

/* Gives a pass's code under the engine's keywords. False if there is none: whoever made the pass knows why.
 */
typedef bool stage_chooser(const struct program *program, const struct pass *pass, unsigned keywords,
                           struct stages *stages);

/* A program, with the description of the built-in shader of the same name. Zero means the usual. */
struct program {
    const char *name, *summary;
    const struct property *properties; /* its own */
    int property_count;
    bool lit;          /* has light passes; otherwise one Always pass */
    bool forward_only; /* lit, but with no Deferred or Prepass passes */
    bool no_forward_add;
    bool no_shadow_caster;
    bool welds_normals; /* its vertex program sees one normal at each position, so it tears no sharp edge */
    bool reads_grab;    /* a GrabPass comes first */
    bool blurs_grab;    /* and its copy needs mip levels */
    /* Stays out of a render texture that it shows, as a mirror must; for other programs that is a cycle. */
    bool hides_from_own_camera;
    enum cull cull;
    int queue;               /* 0: the mode's */
    const char *render_type; /* NULL: the mode's */
    bool has_mode;           /* `mode` is its default, and does not follow the queue */
    enum mode mode;
    const char *first_pass; /* a program drawn before the others, as an outline is */
    void (*adjust_state)(struct render_state *state); /* optional; applied to each of its passes */
    stage_chooser *choose_stages;
    const void *code; /* for that */
};

/* The index-th entry of a pass's values (the common ones, then the program's own), or NULL past the last. */
const struct property *program_property(const struct program *program, int index);

struct pass {
    /* If set, this is a GrabPass and the rest is unused. "" grabs anew for each object; a name grabs once. */
    const char *grab;
    const struct program *program;
    const union value *values;  /* one for each program_property; passes with equal values share the array */
    struct pass_source *source; /* a compiled pass has this in place of values */
    const char *name;           /* or NULL; with `index`, only for describing it */
    int index;                  /* among its shader's; -1 if the shader does not list it */
    struct render_state state;
    enum light_mode light_mode;
    bool unmapped;         /* its colour escapes the tone map */
    bool cutout;           /* drops fragments whose alpha is below _Cutoff */
    bool force_opaque;     /* writes alpha 1 */
    bool turns_back_faces; /* they are lit as front faces are */
    bool no_shadows;       /* multi_compile leaves shadows unbound */
    bool no_attenuation;   /* and attenuation */
};

/* Whether a fragment's alpha decides how much of its straight colour shows. */
static inline bool pass_uses_alpha(const struct pass *pass)
{
    return pass->cutout || (!pass->force_opaque && pass->state.color.source == BLEND_SRC_ALPHA);
}
