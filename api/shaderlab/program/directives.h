/* The #pragma and #include lines of a text. As in Unity, they are read before any preprocessing, so a pragma
 * counts in dead text too. */
#pragma once

#include "api/shaderlab/data/builder.h"

enum directive_kind {
    DIRECTIVE_INCLUDE,
    DIRECTIVE_INCLUDE_WITH_PRAGMAS,
    PRAGMA_VERTEX,
    PRAGMA_FRAGMENT,
    PRAGMA_SURFACE,
    PRAGMA_TARGET,
    PRAGMA_MULTI_COMPILE,
    PRAGMA_SHADER_FEATURE,
    PRAGMA_DYNAMIC_BRANCH,
    PRAGMA_SHORTCUT, /* such as multi_compile_fwdbase */
    PRAGMA_SKIP_VARIANTS,
    PRAGMA_ONLY_RENDERERS,
    PRAGMA_EXCLUDE_RENDERERS,
    PRAGMA_GEOMETRY,
    PRAGMA_TESSELLATION,
    PRAGMA_COMPUTE,
    PRAGMA_NO_EFFECT,
};

struct directive {
    enum directive_kind kind;
    struct lab_word *words; /* the file's name; or the pragma's, and what follows it */
    int word_count;
    bool is_conditional;
    /* What the finder said of an include: the user's file, or why it cannot be read, or neither. */
    struct lab_source *file;
    const struct problem *failure;
    struct directive *next;
};

/* A block or a user's include file. Its text's origin is this. */
struct lab_source {
    struct source_text text;
    struct directive *directives;
    bool is_block;
    bool has_pragmas;       /* a block, or a file that #include_with_pragmas names */
    bool names_unsupported; /* has a word such as sampler3D */
    /* Only while the shader is read. */
    const void *finder_origin;
    int index, visit;
    struct lab_source *next;
};

/* `count` is that of the whole shader. */
bool lab_read_directives(struct lab_builder *builder, struct lab_source *source, int *count);
