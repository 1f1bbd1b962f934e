/* The resources of a 3MF package, as its XML gives them. */
#pragma once

#include "api/importer/common/polygon_mesh.h"
#include "api/importer/threemf/package.h"

enum { NO_RESOURCE = -1, ROOT_PART = 0, MOST_LAYERS = 8 };

/* An entry of a property group. */
union threemf_entry {
    vec4 color; /* sRGB-encoded */
    float uv[2];
    int32_t layers[MOST_LAYERS]; /* an entry of each layer's group */
};

struct threemf_triangle {
    uint32_t corners[3];
    int32_t group, entries[3];
};

/* Resources are numbered within their model part. */
struct threemf_id {
    int32_t part, number;
};

/* A component, or an item of the build. */
struct threemf_use {
    struct threemf_id object;
    struct link_record place;
    bool left_out;
};

/* A run of triangles that a slicer does not print. */
struct threemf_range {
    size_t first, last;
};

enum threemf_kind { KIND_OBJECT, KIND_COLORS, KIND_MIXTURES, KIND_TEXTURE, KIND_UVS, KIND_LAYERS };

struct threemf_resource {
    struct threemf_id id;
    enum threemf_kind kind;
    const char *name; /* of an object, or a texture's path */
    /* An object's default group, the texture of uvs, the colours of mixtures, or the group of each layer. */
    int32_t sources[MOST_LAYERS];
    size_t source_count;
    LIST(union threemf_entry) entries;
    LIST(int32_t) ingredients;    /* of mixtures: entries of their source */
    bool multiplies[MOST_LAYERS]; /* of each layer, which otherwise is laid over those below */
    bool lacks_entries;           /* that triangles use, and has been warned of */
    enum wrap wrap_u, wrap_v;
    int materials[2]; /* of a texture, plus 2 once known: opaque, and as a layer */

    int32_t default_entry;
    struct polygon_mesh *mesh;
    LIST(struct threemf_triangle) triangles;
    LIST(struct threemf_use) components;
    LIST(struct threemf_range) unprinted;
    bool left_out;
    LIST(struct part_record) pieces; /* once sent */
};

struct threemf {
    struct package *package;
    LIST(const char *) parts; /* the paths of the model parts */
    LIST(struct threemf_resource *) resources;
    struct lookup by_id;
    struct threemf_resource build;
};

/* Reads the root model part and every part that it uses. */
void threemf_parse(struct threemf *model);
/* NULL if there is none. */
struct threemf_resource *threemf_look_up(const struct threemf *model, struct threemf_id id);
/* Fails if there is none. */
struct threemf_resource *threemf_find(const struct threemf *model, int32_t part, int32_t number);

/* Marks the volumes that a slicer's settings say are not printed. */
void threemf_read_slicer_settings(struct threemf *model);
