/* A .shader file as plain data. It is immutable and holds copies of all the user's text that it needs,
 * includes too, so renders can share it. Labels, tags and the names of shaders, passes and grabs may hold any
 * bytes. */
#pragma once

#include "api/compiler/source/source.h"
#include "api/shaderlab/data/state.h"

enum { LAB_DIGEST_BYTES = 32 };

enum lab_property_type {
    LAB_FLOAT, /* and Int, which is a float too */
    LAB_RANGE,
    LAB_INTEGER,
    LAB_COLOR,
    LAB_VECTOR,
    LAB_2D,
    LAB_CUBE,
    LAB_OTHER_TEXTURE, /* 3D or an array, which no program can read */
};

enum lab_attribute {
    LAB_GAMMA = 1,
    LAB_HDR = 2,
    LAB_NORMAL = 4,
    LAB_HIDDEN = 8,
    LAB_MAIN_TEXTURE = 16,
    LAB_MAIN_COLOR = 32,
    LAB_TOGGLE = 64, /* any value but 0 chooses the second keyword */
};

/* Where a fixed-function pass gets a texture's coordinates. */
enum lab_texgen {
    TEXGEN_NONE,
    TEXGEN_SPHERE_MAP,
    TEXGEN_OBJECT_LINEAR,
    TEXGEN_EYE_LINEAR,
    TEXGEN_CUBE_REFLECT,
    TEXGEN_CUBE_NORMAL,
};

struct lab_property {
    const char *name, *label;
    enum lab_property_type type;
    unsigned attributes;
    float value[4];      /* the default, as written */
    float low, high;     /* of a Range, which does not bind a script */
    const char *texture; /* the default's name, such as "white" or "" */
    enum lab_texgen texgen;
    /* The keyword for each value from 0, or NULL for none: from [Toggle], [ToggleOff] or [KeywordEnum]. */
    const char *const *keywords;
    int keyword_count;
};

struct lab_tag {
    const char *name, *value;
    struct place place;         /* of the value */
    const struct lab_tag *next; /* those that it overrides come later */
};

/* Entry points, source and keywords; see program/variant.h. */
struct lab_program;

enum lab_pass_kind { LAB_DRAW, LAB_GRAB, LAB_USE };

struct lab_pass {
    enum lab_pass_kind kind;
    /* Matches in any letter case; "" if it has none. LAB_USE stands for every pass of this name in `lender`.
     */
    const char *name;
    const char *lender; /* LAB_USE: a shader's declared name */
    const char *grab;   /* LAB_GRAB: the texture's name, or "" to grab _GrabTexture anew for each object */
    struct place place;
    const struct lab_tag *tags;
    enum light_mode light_mode;
    bool is_unused; /* its LightMode, such as Meta, is none that a camera draws; it still has an index */
    struct lab_state state;
    const struct lab_program *program;
};

struct lab_subshader {
    const struct lab_tag *tags;
    int queue, lod;
    const struct lab_pass *passes; /* with those generated from a surface shader */
    int pass_count;
};

struct lab_shader {
    const char *name;
    const struct lab_property *properties;
    /* Only those that can run. The first draws; a replacement looks among all. A file may have none and be
     * its fallback, but one whose SubShaders are all unsupported is refused. */
    const struct lab_subshader *subshaders;
    const char *const *keywords; /* all that a material may name */
    int property_count, subshader_count, keyword_count;
    const char *fallback; /* or NULL */
    struct place fallback_place;
    struct warnings warnings;
    uint8_t digest[LAB_DIGEST_BYTES]; /* of the file and its includes */
    size_t size_bytes;
    struct arena *memory;
};

/* What parsing and compiling work with. */
struct lab_context {
    const struct limits *limits;
    const struct workspace *work;
    struct problem *problem;
    struct warnings *warnings; /* for the compiler's; or NULL */
};

/* Finds the user's include files, as a compile_request's finder does; ours stand behind them. It is asked for
 * every #include, in dead text too. Two results with the same start.file are the same file. */
struct lab_finder {
    enum include_result (*find)(void *context, const char *name, const struct source_text *from,
                                struct source_text *found);
    void *context;
};

void lab_shader_destroy(struct lab_shader *shader);

/* NULL if there is none. */
const struct lab_property *lab_property_find(const struct lab_shader *shader, const char *name);
/* The keyword that this value of the property turns on, or NULL. */
const char *lab_property_keyword(const struct lab_property *property, float value);
/* In any letter case; NULL if there is none. */
const struct lab_tag *lab_tag_find(const struct lab_tag *tags, const char *name);
