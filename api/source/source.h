/* Shaders in ShaderLab source, in the model of api/shader. api/shaderlab reads and compiles them; this folder
 * finds their files, caches them, follows UsePass and Fallback, and gives variants their values. It knows no
 * JSON. What fails has recorded why in the load. */
#pragma once

#include "api/files/load.h"
#include "api/shader/shader.h"
#include "api/shaderlab/data/shader.h"

#define SOURCE_SUFFIX ".shader"

struct uniform_values;

/* The source shaders of one request. Zero all but the first three to start. */
struct source_set {
    struct load *load;
    bool linear;
    /* Optional: the scene's shader of this name. It may call source_announce. */
    bool (*find_in_scene)(struct source_set *set, const char *name, const struct shader **found);
    struct uniform_values *globals; /* or NULL */
    struct source_index *index;
    int compiled; /* variants that the cache did not have */
};

enum link_state { SOURCE_UNLINKED, SOURCE_LINKING, SOURCE_LINKED };

struct source_shader {
    struct shader shader; /* whole once it is linked */
    struct source_set *set;
    const struct parsed_source *parsed;
    const struct lab_shader *lab;
    struct file file; /* with no source if it is a stock shader or text in the scene */
    enum link_state state;
    struct declarations *declarations; /* those found so far; or NULL */
};

/* What a shader_pass's `source` points to. */
struct source_pass {
    const struct lab_pass *lab;
    struct source_shader *owner; /* of the text, so the lender of a UsePass */
};

/* Whether a shader's name is that of a file. */
bool source_is_file_name(const char *name);
/* Whether these bytes begin as a shader does. If so, and `name` is not NULL, gives its declared name. */
bool source_recognize(struct bytes text, char *name, size_t size);

/* These read a shader without linking it; NULL on failure. A file is read once. */
struct source_shader *source_open(struct source_set *set, const struct file *file);
struct source_shader *source_open_text(struct source_set *set, const char *name, struct bytes text);
struct source_shader *source_open_stock(struct source_set *set, const char *name);

/* Lets UsePass and Fallback find it by its declared name, before all but the scene's keys. */
bool source_announce(struct source_shader *source);
/* The first that was announced under this name, or NULL. */
struct source_shader *source_announced(struct source_set *set, const char *name);

/* Follows its UsePass and Fallback, fills in its `shader`, and passes on its warnings. */
bool source_link(struct source_shader *source);

/* NULL if there is none. */
const struct lab_property *source_property(const struct source_shader *source, const char *name);
/* For api/shaderlab. */
struct lab_context source_context(const struct source_set *set);
