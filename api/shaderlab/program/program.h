/* A pass's program: its text, entry points and keywords, from a block and the include blocks around it. */
#pragma once

#include "api/shaderlab/generate/surface.h"
#include "api/shaderlab/program/keywords.h"
#include "api/shaderlab/program/sources.h"
#include "api/shaderlab/syntax/blocks.h"

struct lab_program {
    const struct lab_shader *shader;
    int index; /* among the shader's */
    struct place place;
    const struct source_text *texts; /* each has a lab_source as its origin, or is ours and has none */
    int text_count;
    struct entry_point vertex, fragment;
    const struct surface *surface; /* or NULL; its entry points are generated */
    enum light_mode light_mode;
    int target; /* such as 35 for 3.5 */
    struct keyword_sets sets;
    bool names_unsupported;
};

/* Why a SubShader cannot run. */
struct lab_obstacle {
    const char *feature; /* NULL if it can */
    struct place place;
    bool is_platform; /* its author ruled OpenGL out, but it may well work */
};

struct lab_programs {
    struct lab_sources *sources;
    bool has_language[2]; /* whether any program is Cg, and any is HLSL */
    int count;
    struct lab_obstacle obstacle; /* the worst since it was cleared */
};

void lab_programs_obstruct(struct lab_programs *programs, struct lab_obstacle obstacle);

/* These give NULL on failure. An obstacle is no failure, but its program cannot be compiled. */
struct lab_program *lab_program_read(struct lab_programs *programs, const struct lab_block *block,
                                     enum light_mode mode);
struct lab_program *lab_program_of_fixed_function(struct lab_programs *programs,
                                                  const struct lab_fixed_function *fixed, struct place place,
                                                  enum light_mode mode);
/* One of the passes of a surface shader, which lab_program_read gave. */
struct lab_program *lab_program_of_surface_pass(struct lab_programs *programs,
                                                const struct lab_program *surface, enum light_mode mode);
/* Whether its text or a file that it might include has this anywhere. */
bool lab_program_mentions(struct lab_programs *programs, const struct lab_program *program, const char *text);
