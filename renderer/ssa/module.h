/* One variant of one pass, compiled and linked: what the compiler hands to the renderer. Immutable, so that
 * renders can share it. All values are in the shader's own space, with OpenGL's conventions. */
#pragma once

#include "renderer/ssa/ssa.h"

enum { SSA_MAX_VARYINGS = 128, SSA_TARGETS = 4 };

/* A mesh has no more: the compiler supplies position.w and the other constants. */
enum ssa_vertex_input {
    SSA_IN_POSITION = 0, /* 3 */
    SSA_IN_NORMAL = 3,   /* 3 */
    SSA_IN_TANGENT = 6,  /* 4 */
    SSA_IN_COLOR = 10,   /* 4 */
    SSA_IN_UV = 14,      /* 2 */
    SSA_IN_UV2 = 16,     /* 2 */
    SSA_IN_VERTEX_ID = 18,
    SSA_VERTEX_INPUTS,
};

enum ssa_vertex_output {
    SSA_OUT_POSITION = 0, /* 4, in clip space */
    SSA_OUT_VARYING = 4,
};

enum ssa_fragment_input {
    SSA_IN_PIXEL = 0,    /* 4: pixels from the bottom left, depth from 0 to 1, and the clip position's w */
    SSA_IN_FACE = 4,     /* 1 for a front face, -1 for a back one */
    SSA_IN_SHADOW = 5,   /* how much of the pass's light its shadows let through; has no derivative */
    SSA_IN_TRIANGLE = 6, /* an integer */
    SSA_IN_OPENNESS = 7, /* how much ambient light the occlusion lets through; has no derivative */
    SSA_IN_VARYING = 8,
};

enum ssa_fragment_output {
    SSA_OUT_TARGET = 0, /* 4 for each of SSA_TARGETS */
    SSA_OUT_DEPTH = 4 * SSA_TARGETS,
    SSA_OUT_KEPT, /* a word: 0 if the fragment was discarded, else all ones */
    SSA_FRAGMENT_OUTPUTS,
};

struct ssa_input {
    int slot;
    enum ssa_axis axis;
};

/* Code for one purpose of a stage. Its INPUT instructions index `inputs`, which lists only what it reads. */
struct ssa_routine {
    struct ssa_code code;
    const struct ssa_input *inputs;
    const ssa_value *outputs; /* by slot; SSA_NONE for one that this routine does not write */
    int input_count, output_count;
};

enum ssa_routine_kind {
    SSA_POSITION, /* the clip position alone */
    SSA_VARYINGS, /* the varyings, and the clip position too unless that is plain */
    SSA_COVERAGE, /* SSA_OUT_KEPT and SSA_OUT_DEPTH, as far as the shader writes them */
    SSA_COLOR,    /* the targets, and what SSA_COVERAGE writes */
    SSA_ROUTINES,
};

enum ssa_scalar { SSA_FLOAT, SSA_INT, SSA_UINT, SSA_BOOL };
enum ssa_stages { SSA_VERTEX_STAGE = 1, SSA_FRAGMENT_STAGE = 2 };

/* A uniform. Its words are packed: element by element, and a matrix row by row. A bool is 0 or 1. */
struct ssa_variable {
    const char *name; /* a struct's members are variables of their own, named as in `light.color` */
    enum ssa_scalar scalar;
    int rows, columns; /* a vector has one row */
    int length;        /* 0 unless it is an array */
    int offset;        /* in the uniform block; -1 if no stage reads it */
    unsigned stages;   /* that read it, however indirectly */
};

struct ssa_texture {
    const char *name;
    const char *sampler_name; /* of a separate SamplerState, or NULL */
    bool is_cube;
    unsigned stages; /* 0 if no stage reads it */
};

struct ssa_module {
    struct ssa_routine routines[SSA_ROUTINES];

    /* The uniform block holds the variables that are read and the constant tables, and then the words that
     * the prologue derives from them, once for each draw. */
    const struct ssa_variable *variables; /* all that were declared */
    const uint32_t *initial_words;        /* word_count of them: initializers and tables, else 0 */
    struct ssa_code prologue;             /* value k goes to word derived_offset + k */
    int variable_count, word_count, derived_offset;

    const struct ssa_texture *textures; /* all that were declared */
    int texture_count;

    int varying_count;
    int smooth_count; /* the rest are not interpolated: they are the last corner's words */
    int target_count;
    /* The position is the object's usual one, so the renderer needs no routine for it. */
    bool plain_position;
    bool discards, writes_depth;
    size_t size_bytes;
};

void ssa_module_destroy(struct ssa_module *module);

/* Completes a uniform block whose variables are set. */
void ssa_run_prologue(const struct ssa_module *module, uint32_t *words);
