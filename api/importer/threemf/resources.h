/* The resources of a 3MF package, as its XML gives them. */
#pragma once

#include "api/importer/threemf/package.h"

enum { NO_RESOURCE = -1 };

/* An entry of a property group: a colour or a place in a texture. */
struct threemf_entry {
    vec3 color;
    float uv[2];
    long first_index; /* in a group of layers: the entry of its first layer */
};

struct threemf_triangle {
    uint32_t corners[3];
    int32_t group, entries[3];
};

/* A component, or an item of the build. */
struct threemf_use {
    const char *path; /* of the part that holds the object */
    long id;
    struct link_record place;
};

struct threemf_point {
    double xyz[3];
};

struct threemf_resource {
    const char *path;
    long id;
    enum { KIND_OBJECT, KIND_COLORS, KIND_TEXTURE, KIND_UVS, KIND_LAYERS, KIND_OTHER } kind;
    long source; /* an object's default group, the texture of uvs, or the first group of layers */
    long default_entry;
    LIST(struct threemf_entry) entries;
    LIST(struct threemf_point) points;
    LIST(struct threemf_triangle) triangles;
    LIST(struct threemf_use) components;
    const char *image_path;
    enum wrap wrap_u, wrap_v;

    bool sent;
    int material;                    /* of a texture, once sent */
    LIST(struct part_record) pieces; /* of an object, once sent */
};

struct threemf {
    struct package *package;
    void *resources; /* a search tree */
    struct threemf_resource build;
};

/* Reads the root model part and every part that it uses. */
void threemf_parse(struct threemf *model);
/* Fails if there is none. */
struct threemf_resource *threemf_find(const struct threemf *model, const char *path, long id);
