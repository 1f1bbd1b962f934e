/* The model of a shader, whatever it was written in. A reader fills it in; all pointers are borrowed, and
 * nothing here changes it. */
#pragma once

#include "api/shader/tags.h"
#include "api/shader/values.h"

enum { MODE_UNSET = -1, SHADER_MAX_FALLBACKS = 16, SHADER_MAX_PROGRAMS = 128 };

struct material_spec;
struct source_shader;

struct shader_pass {
    const char *name;                     /* or NULL */
    bool is_unused;                       /* no material gets it, but it counts in a pass's index */
    struct pass pass;                     /* without values */
    const struct value_source *overrides; /* win over the material's; or NULL */
    /* Where these are false, the material may turn on the alpha test, or show both sides. */
    bool cutout_given, cull_given;
    /* Optional: completes a copy of `pass` whose program or state depends on the material's values. The
     * material's spec stays where it is. On failure it has recorded why. */
    bool (*specialize)(const struct shader_pass *self, const struct material_spec *material,
                       struct pass *copy);
    const void *source; /* for `specialize` */
};

struct subshader {
    struct tags tags;
    int queue; /* or QUEUE_UNSET */
    const struct shader_pass *passes;
    int pass_count;
};

/* Either built in, with a program and no subshaders, or with at least one subshader, which may have no
 * passes. */
struct shader {
    const char *name;
    const struct program *program;
    int mode;                           /* a built-in shader's own enum mode, or MODE_UNSET */
    struct source_shader *source;       /* if it was written in ShaderLab */
    struct tags tags;                   /* for all of its subshaders */
    const struct subshader *subshaders; /* a material draws with the first */
    int subshader_count;
    const struct shader *fallback;
};

/* NULL-ended, in the order of enum mode. */
extern const char *const mode_names[];

struct shader shader_of_program(const struct program *program, int mode);
/* The built-in shader that stands for a stock name of Unity's in a fallback, such as "Diffuse". */
bool shader_find_stock(const char *name, struct shader *shader);
/* Whether its fallbacks end within SHADER_MAX_FALLBACKS. All that follows needs them to. */
bool shader_fallbacks_end(const struct shader *shader);

/* The shader whose passes a material draws: a shader with none is its fallback. */
const struct shader *shader_drawn(const struct shader *shader);
/* A tag of the first subshader or of the shader, looking on through the fallbacks that are drawn; or NULL. */
const char *shader_tag(const struct shader *shader, const char *name);
/* The same for the queue; or QUEUE_UNSET. */
int shader_queue(const struct shader *shader);

/* The first subshader, of the shader or its fallbacks, whose `tag` has this value; with no tag, the first
 * with passes. `*shader` moves to its owner. If there is none, it is left at the built-in fallback or NULL.
 */
const struct subshader *shader_choose_subshader(const struct shader **shader, const char *tag,
                                                const char *value);

struct program_set {
    const struct program *programs[SHADER_MAX_PROGRAMS];
    int count;
};

/* Adds each program that the shader, which may be NULL, or its fallbacks could draw with. */
void shader_collect_programs(const struct shader *shader, struct program_set *set);
