/* Gathers a shader's text: its own blocks, and every file of the user's that they might include. */
#pragma once

#include "api/shaderlab/program/directives.h"

#include <nettle/sha2.h>

enum { LAB_MAX_SOURCES = 2048 };

struct lab_sources {
    struct lab_builder *builder;
    const struct lab_finder *finder; /* or NULL */
    struct source_text file;         /* our copy, as UTF-8 or bytes; its origin is still the finder's */
    struct lab_source *first, *last;
    struct lab_source *preludes[2]; /* what Unity includes unasked: in Cg, and in a surface shader */
    int source_count, directive_count, visit;
    size_t size_bytes;
    struct sha256_ctx hash;
};

bool lab_sources_start(struct lab_sources *sources, struct lab_builder *builder,
                       const struct source_text *file, const struct lab_finder *finder);
/* Adds text that is in the file, or that includes as if it were. It must live as long as the shader. */
struct lab_source *lab_sources_add(struct lab_sources *sources, const struct source_text *text);
/* Sets the shader's digest and keywords. */
bool lab_sources_finish(struct lab_sources *sources);

/* Appends to a list of sources the files that they include, each once, and gives the new count. */
int lab_sources_reach(struct lab_sources *sources, struct lab_source *list[LAB_MAX_SOURCES], int count,
                      bool only_with_pragmas);
