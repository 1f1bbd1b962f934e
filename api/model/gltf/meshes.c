/* Meshes at nodes. A rigid primitive becomes one mesh that all its nodes and instances share; one with morph
 * targets or a skin is kept as a rest mesh, and each node deforms it for itself. */
#include "api/model/gltf/accessors.h"

#include <string.h>

struct piece {
    int material;
    int mesh;                     /* in the asset, unless there is a rest mesh */
    const struct rest_mesh *rest; /* or NULL */
};

/* The primitives that draw something. */
struct gltf_mesh {
    struct gltf_mesh *other; /* the same mesh with the opposite `skinned`, or NULL */
    bool skinned;
    struct weights weights;
    int count;
    struct piece pieces[];
};

/* Nodes in a row, each of which draws the mesh. */
struct instances {
    int first, count;
};

static struct weights read_weights(struct gltf *gltf, const json_t *object, struct weights absent)
{
    size_t count = json_array_size(gltf_array(gltf, object, "weights"));
    if (!count)
        return absent;
    double *numbers = SCRATCH_NEW(&gltf->brief, double, count);
    float *values = asset_take(gltf->builder, count, sizeof *values);
    if (!numbers || !values || !gltf_numbers(gltf, object, "weights", numbers, count))
        return absent;
    for (size_t i = 0; i < count; i++)
        values[i] = (float)numbers[i];
    return (struct weights){values, (int)count};
}

static int choose_material(struct gltf *gltf, const json_t *primitive)
{
    const json_t *extension =
        gltf->variant < 0 ? NULL : gltf_extension(gltf, primitive, "KHR_materials_variants");
    const json_t *mappings = gltf_array(gltf, extension, "mappings");
    for (size_t i = 0; i < json_array_size(mappings); i++) {
        const json_t *mapping = json_array_get(mappings, i),
                     *variants = gltf_array(gltf, mapping, "variants");
        for (size_t k = 0; k < json_array_size(variants); k++)
            if (json_number_value(json_array_get(variants, k)) == gltf->variant)
                return gltf_required_index(gltf, mapping, "material", "materials");
    }
    return gltf_index(gltf, primitive, "material", "materials");
}

/* A lasting copy; NULL for NULL, and on failure. */
static void *keep(struct gltf *gltf, const void *items, size_t count, size_t item_bytes)
{
    void *copy = items && gltf_ok(gltf) ? asset_take(gltf->builder, count, item_bytes) : NULL;
    return copy ? memcpy(copy, items, count * item_bytes) : NULL;
}

static void keep_attributes(struct gltf *gltf, struct attributes *attributes, size_t count)
{
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        attributes->of[i] = keep(gltf, attributes->of[i], count * (size_t)attribute_width(i), sizeof(float));
}

static const struct rest_mesh *keep_rest_mesh(struct gltf *gltf, struct rest_mesh rest)
{
    size_t count = rest.vertex_count;
    /* Targets may all name one accessor, so the file's size is no bound on their copies. */
    if (!gltf_count_unpacked(gltf, 12.0 * (double)count * rest.target_count))
        return NULL;
    struct attributes *targets = keep(gltf, rest.targets, (size_t)rest.target_count, sizeof *targets);
    rest.targets = targets;
    rest.indices = keep(gltf, rest.indices, rest.index_count, sizeof *rest.indices);
    keep_attributes(gltf, &rest.base, count);
    for (int i = 0; targets && i < rest.target_count; i++)
        keep_attributes(gltf, &targets[i], count);
    for (int i = 0; i < rest.influence_count; i++) {
        rest.influences[i].joints = keep(gltf, rest.influences[i].joints, 4 * count, sizeof(float));
        rest.influences[i].weights = keep(gltf, rest.influences[i].weights, 4 * count, sizeof(float));
    }
    return keep(gltf, &rest, 1, sizeof rest);
}

static uint32_t primitive_count_of(const struct rest_mesh *rest)
{
    return (rest->indices ? rest->index_count : rest->vertex_count) / mesh_corner_count(rest->topology);
}

static void read_primitive(struct gltf *gltf, const json_t *primitive, struct gltf_mesh *mesh,
                           double *triangles)
{
    enum { FIRST_TRIANGLE_MODE = 4 };
    /* The specification leaves points and lines without normals unlit. */
    bool unlit = gltf_whole(gltf, primitive, "mode", FIRST_TRIANGLE_MODE) < FIRST_TRIANGLE_MODE &&
                 !json_object_get(gltf_object(gltf, primitive, "attributes"), "NORMAL");
    int index = choose_material(gltf, primitive);
    const struct gltf_material *material = gltf_ok(gltf) ? gltf_material(gltf, index, unlit) : NULL;
    struct rest_mesh rest;
    if (!material || !gltf_read_rest_mesh(gltf, primitive, material, mesh->skinned, &rest) ||
        !rest.vertex_count)
        return;
    *triangles += primitive_count_of(&rest);
    if (!LIMIT_CHECK(gltf->load->limits, max_triangles, *triangles, gltf->load->problem))
        return;
    struct piece *piece = &mesh->pieces[mesh->count++];
    piece->material = material->index;
    if (rest.target_count || rest.influence_count) {
        piece->rest = keep_rest_mesh(gltf, rest);
    } else {
        struct mesh_source source = rest_mesh_as_source(&rest);
        piece->mesh = asset_add_mesh(gltf->builder, &source, NULL);
    }
}

static struct gltf_mesh *read_mesh(struct gltf *gltf, const json_t *object, bool skinned)
{
    const json_t *primitives = gltf_array(gltf, object, "primitives");
    size_t count = json_array_size(primitives);
    struct gltf_mesh *mesh =
        scratch_take(&gltf->builder->scratch, 1, sizeof *mesh + count * sizeof *mesh->pieces);
    if (!mesh)
        return NULL;
    mesh->skinned = skinned;
    mesh->weights = read_weights(gltf, object, (struct weights){0});
    double triangles = gltf->builder->triangle_count;
    for (size_t i = 0; i < count && gltf_ok(gltf) && load_continues(gltf->load); i++) {
        read_primitive(gltf, json_array_get(primitives, i), mesh, &triangles);
        scratch_release(&gltf->brief);
        gltf_ok_at(gltf, "primitives", (int)i);
    }
    return mesh;
}

static const struct gltf_mesh *find_mesh(struct gltf *gltf, int index, bool skinned)
{
    struct gltf_mesh **place = &gltf->meshes[index];
    if (*place && (*place)->skinned != skinned)
        place = &(*place)->other;
    if (!*place)
        *place = read_mesh(gltf, gltf_item(gltf, "meshes", index), skinned);
    return gltf_ok_at(gltf, "meshes", index) ? *place : NULL;
}

static const float *read_instance_attribute(struct gltf *gltf, const json_t *attributes, const char *name,
                                            int width, uint32_t *count)
{
    uint32_t own_count = 0;
    const float *values =
        accessor_read_finite(gltf, gltf_index(gltf, attributes, name, "accessors"), width, &own_count);
    if (values && *count != UINT32_MAX && own_count != *count)
        (void)GLTF_FAIL(gltf, "the instancing attributes differ in length");
    *count = values ? own_count : *count;
    return values;
}

static void widen(double *result, const float *values, size_t index, size_t width)
{
    for (size_t i = 0; values && i < width; i++)
        result[i] = values[index * width + i];
}

/* Each instance of EXT_mesh_gpu_instancing becomes a child of the node. */
static struct instances add_instances(struct gltf *gltf, const json_t *node, int place)
{
    const json_t *attributes =
        gltf_object(gltf, gltf_extension(gltf, node, "EXT_mesh_gpu_instancing"), "attributes");
    uint32_t count = UINT32_MAX;
    const float *translations = read_instance_attribute(gltf, attributes, "TRANSLATION", 3, &count);
    const float *rotations = read_instance_attribute(gltf, attributes, "ROTATION", 4, &count);
    const float *scales = read_instance_attribute(gltf, attributes, "SCALE", 3, &count);
    if (count == UINT32_MAX)
        return (struct instances){place, 1};
    struct instances instances = {.first = gltf->builder->asset->nodes.count};
    LIMIT_CHECK(gltf->load->limits, max_objects, count, gltf->load->problem);
    for (size_t i = 0; i < count && gltf_ok(gltf); i++, instances.count++) {
        struct placement placement = {.rotation[3] = 1, .scale = {1, 1, 1}};
        widen(placement.translation, translations, i, 3);
        widen(placement.rotation, rotations, i, 4);
        widen(placement.scale, scales, i, 3);
        struct affine to_parent = affine_of_placement(&placement);
        asset_add_node(gltf->builder, place, &to_parent, NULL);
    }
    return instances;
}

static int add_deformed_mesh(struct gltf *gltf, struct deformation deformation)
{
    const struct rest_mesh *rest = deformation.rest;
    if (deformation.skin && rest->joint_count > deformation.skin->joint_count)
        (void)GLTF_FAIL(gltf, "a vertex follows joint %d, but the skin has only %d", rest->joint_count - 1,
                        deformation.skin->joint_count);
    struct asset_mesh mesh = {.deformation = keep(gltf, &deformation, 1, sizeof deformation),
                              .primitive_count = primitive_count_of(rest)};
    gltf->rig->deforms = true;
    return mesh.deformation ? LIST_ADD(gltf->builder, gltf->builder->asset->meshes, mesh) : -1;
}

static bool add_piece(struct gltf *gltf, const struct piece *piece, const struct skin *skin, int place,
                      struct instances instances)
{
    int mesh = piece->mesh;
    if (piece->rest) {
        skin = piece->rest->influence_count ? skin : NULL;
        mesh = add_deformed_mesh(gltf, (struct deformation){piece->rest, skin, place});
        /* Joints alone place a skinned mesh: its node's transform does not count. */
        if (skin)
            instances = (struct instances){-1, 1};
    }
    for (int i = 0; i < instances.count && gltf_ok(gltf); i++)
        asset_add_part(gltf->builder, instances.first + i, mesh, piece->material);
    return gltf_ok(gltf);
}

bool gltf_add_mesh(struct gltf *gltf, const json_t *node, int place, struct weights *weights)
{
    int index = gltf_index(gltf, node, "mesh", "meshes"),
        skin_index = gltf_index(gltf, node, "skin", "skins");
    if (index < 0 || !gltf_ok(gltf))
        return gltf_ok(gltf);
    const struct skin *skin = skin_index < 0 ? NULL : gltf_skin(gltf, skin_index);
    const struct gltf_mesh *mesh = gltf_ok(gltf) ? find_mesh(gltf, index, skin != NULL) : NULL;
    if (!mesh || !mesh->count)
        return gltf_ok(gltf);
    *weights = read_weights(gltf, node, mesh->weights);
    struct instances instances = add_instances(gltf, node, place);
    for (int i = 0; i < mesh->count && instances.count && gltf_ok(gltf); i++)
        add_piece(gltf, &mesh->pieces[i], skin, place, instances);
    scratch_release(&gltf->brief);
    return gltf_ok(gltf);
}
