/* A file's blocks, as a tree. */
#pragma once

#include "api/shaderlab/data/builder.h"
#include "api/shaderlab/data/fixed_function.h"

enum lab_block_kind {
    BLOCK_SHADER,
    BLOCK_CATEGORY,
    BLOCK_SUBSHADER,
    BLOCK_PASS,
    BLOCK_GRAB_PASS,
    BLOCK_USE_PASS,
    BLOCK_PROGRAM,
    BLOCK_INCLUDE,
    BLOCK_UNSUPPORTED,
};

/* It holds only what is written in it, and nothing that it inherits. */
struct lab_block {
    enum lab_block_kind kind;
    struct place place;
    struct lab_block *parent, *first, *last, *next;
    const char *name;
    const char *text; /* a grab's texture, UsePass's path, or what is not supported */
    struct lab_tag *tags;
    struct lab_value lod;
    struct lab_state state;
    struct lab_fixed_function fixed;
    /* Of a program or an include block. */
    struct source_text code;
    bool is_hlsl;
    struct lab_source *source; /* program/ sets it */
};

/* Gives the Shader block, and fills in the shader's name, properties and fallback. It borrows the text. */
struct lab_block *lab_read_blocks(struct lab_builder *builder, const struct source_text *file);
/* The next block in the order of the text, within `root`; or NULL. */
struct lab_block *lab_block_after(const struct lab_block *block, const struct lab_block *root);
