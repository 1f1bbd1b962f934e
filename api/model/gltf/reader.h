/* The glTF reader's state, shared by its files. It walks the scene and reads each mesh, material and buffer
 * when it is first needed, so whatever is not drawn costs nothing and cannot fail the file.
 *
 * Failure is sticky: a field of the wrong type records the problem and reads as its default, so code reads a
 * run of fields and asks gltf_ok once. Callers add the place, such as "meshes[2]", on the way out. */
#pragma once

#include "api/json/parse.h"
#include "api/model/asset/rig.h"

struct gltf_material {
    bool read;
    int index;      /* in the asset */
    int uv_sets[2]; /* the TEXCOORD numbers behind the mesh's two sets */
    bool uses_uvs[2];
    bool needs_tangents, tangents_follow_first_uvs;
};

struct gltf {
    struct asset_builder *builder;
    struct load *load;
    const json_t *root;
    struct bytes binary_chunk;
    struct scratch brief; /* released after each primitive or node */
    size_t known_bytes;   /* read or unpacked so far */
    size_t unpacked_bytes;
    int variant; /* or -1 */
    struct rig *rig;

    /* What has been read, by the file's indices. */
    struct bytes *buffers, *views;
    struct gltf_material (*materials)[2]; /* lit and unlit; the default material comes first */
    int *images;                          /* the asset's index plus 1 */
    struct gltf_mesh **meshes;
    const struct skin **skins;
    int *nodes; /* the asset's index */
};

#define GLTF_FAIL(gltf, ...) ASSET_FAIL((gltf)->builder, __VA_ARGS__)
#define GLTF_WARN(gltf, ...) ASSET_WARN((gltf)->builder, __VA_ARGS__)

static inline bool gltf_ok(const struct gltf *gltf)
{
    return gltf->load->problem->fault == FAULT_NONE;
}

/* Gives gltf_ok, and on failure puts "list[index]" before the detail. */
static inline bool gltf_ok_at(const struct gltf *gltf, const char *list, int index)
{
    if (gltf_ok(gltf))
        return true;
    problem_prefix(gltf->load->problem, "%s[%d]: ", list, index);
    return false;
}

/* fields.c. `object` may be NULL, and a null value counts as absent. */

/* NULL if absent. */
const json_t *gltf_object(struct gltf *gltf, const json_t *object, const char *key);
const json_t *gltf_array(struct gltf *gltf, const json_t *object, const char *key);
const json_t *gltf_extension(struct gltf *gltf, const json_t *object, const char *name);
const char *gltf_text(struct gltf *gltf, const json_t *object, const char *key, const char *absent);
bool gltf_flag(struct gltf *gltf, const json_t *object, const char *key, bool absent);
/* Clamped to a float's range. */
double gltf_number(struct gltf *gltf, const json_t *object, const char *key, double absent);
/* Leaves `numbers` alone and gives false if the key is absent. */
bool gltf_numbers(struct gltf *gltf, const json_t *object, const char *key, double *numbers, size_t count);
/* A whole number from 0 to 2^32 - 1. */
uint32_t gltf_whole(struct gltf *gltf, const json_t *object, const char *key, uint32_t absent);
/* The index of a text among NULL-terminated choices; the first is the default. */
int gltf_choice(struct gltf *gltf, const json_t *object, const char *key, const char *const *choices);

/* The length of a top-level list, and one of its objects. */
int gltf_count(const struct gltf *gltf, const char *list);
const json_t *gltf_item(struct gltf *gltf, const char *list, int index);
/* A value as an index into a top-level list; -1 on failure. */
int gltf_as_index(struct gltf *gltf, const json_t *value, const char *list);
/* A field as such an index; -1 if it is absent, which for the second is a failure too. */
int gltf_index(struct gltf *gltf, const json_t *object, const char *key, const char *list);
int gltf_required_index(struct gltf *gltf, const json_t *object, const char *key, const char *list);
/* The object's name, or else "kind index", lasting as long as the asset. */
const char *gltf_name(struct gltf *gltf, const json_t *object, const char *kind, int index);

/* buffers.c */

bool gltf_view(struct gltf *gltf, int index, struct bytes *content);
/* The file name that a URI stands for, or the data URI itself. NULL on failure. */
const char *gltf_uri_name(struct gltf *gltf, const char *uri);
/* Counts bytes that the file does not hold as they are against the limit on a file's size. */
bool gltf_count_unpacked(struct gltf *gltf, double bytes);

/* materials.c and textures.c */

/* Index -1 is the default material. NULL on failure. */
const struct gltf_material *gltf_material(struct gltf *gltf, int index, bool unlit);
/* The TEXCOORD number that a textureInfo object reads. */
int gltf_uv_set(struct gltf *gltf, const json_t *info);
/* Binds a textureInfo object to a property. Returns which of the mesh's uv sets it reads, or -1 for none. */
int gltf_bind_texture(struct gltf *gltf, struct gltf_material *material, const char *property,
                      const json_t *info);

/* primitives.c, meshes.c, nodes.c, fixtures.c and animations.c */

/* Reads a primitive's geometry into brief memory. With `skinned`, its joints and weights too. A primitive
 * with nothing to draw has no vertices. */
bool gltf_read_rest_mesh(struct gltf *gltf, const json_t *object, const struct gltf_material *material,
                         bool skinned, struct rest_mesh *rest);
/* Adds the parts of a node's mesh, if it has one. `place` is the node's index in the asset. */
bool gltf_add_mesh(struct gltf *gltf, const json_t *node, int place, struct weights *weights);
bool gltf_add_nodes(struct gltf *gltf);
bool gltf_add_camera(struct gltf *gltf, const json_t *node, int place);
bool gltf_add_light(struct gltf *gltf, const json_t *node, int place);
const struct skin *gltf_skin(struct gltf *gltf, int index);
bool gltf_add_animations(struct gltf *gltf);
