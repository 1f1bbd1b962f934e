/* A primitive's geometry, from accessors or Draco, as lists of triangles, lines or points. */
#include "api/model/gltf/accessors.h"
#include "api/model/gltf/draco.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum draw_mode { POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN };
enum { NAME_BYTES = 24 };

struct primitive {
    struct gltf *gltf;
    const json_t *object, *attributes;
    char names[ATTRIBUTE_COUNT][NAME_BYTES];
    uint32_t stored_count; /* vertices in the file, before selection */
    struct selection selection;
    struct draco_mesh *draco;
    const json_t *draco_attributes;
    struct rest_mesh *rest;
};

static bool is_stopped(const void *work)
{
    return workspace_stopped(work);
}

static bool open_draco(struct primitive *primitive, const json_t *extension)
{
    /* What the library holds while it decodes, roughly. */
    enum { BYTES_PER_TRIANGLE = 100, BYTES_PER_VERTEX = 32 };
    struct gltf *gltf = primitive->gltf;
    int view = gltf_required_index(gltf, extension, "bufferView", "bufferViews");
    struct bytes packed;
    struct draco_counts counts;
    if (view < 0 || !gltf_view(gltf, view, &packed))
        return false;
    if (!draco_peek(packed.data, packed.size, &counts))
        return GLTF_FAIL(gltf, "bufferViews[%d] is not a Draco 2.2 mesh", view);
    size_t working_bytes = packed.size + (size_t)counts.triangles * BYTES_PER_TRIANGLE +
                           (size_t)counts.vertices * BYTES_PER_VERTEX;
    if (!LIMIT_CHECK(gltf->load->limits, max_triangles, counts.triangles, gltf->load->problem) ||
        !gltf_count_unpacked(gltf, 12.0 * counts.triangles + 12.0 * counts.vertices) ||
        !load_reserve(gltf->load, working_bytes))
        return false;
    enum draco_result result =
        draco_create(packed.data, packed.size, &counts, is_stopped, gltf->load->work, &primitive->draco);
    load_refund(gltf->load, working_bytes);
    if (result == DRACO_DAMAGED)
        return GLTF_FAIL(gltf, "the Draco data in bufferViews[%d] is damaged", view);
    if (result != DRACO_DECODED)
        return load_failed(gltf->load);

    uint32_t *indices = scratch_take(&gltf->brief, counts.triangles, 3 * sizeof *indices);
    if (!indices)
        return false;
    draco_copy_indices(primitive->draco, indices);
    primitive->rest->indices = indices;
    primitive->rest->index_count = 3 * counts.triangles;
    primitive->stored_count = counts.vertices;
    primitive->draco_attributes = gltf_object(gltf, extension, "attributes");
    gltf->known_bytes += counts.vertices;
    return gltf_ok(gltf);
}

/* Points an accessor at the decoded values, whose count and type overrule its own. */
static bool unpack_attribute(struct primitive *primitive, const char *name, struct accessor *accessor)
{
    struct gltf *gltf = primitive->gltf;
    uint32_t id = gltf_whole(gltf, primitive->draco_attributes, name, 0);
    struct draco_attribute attribute;
    if (!draco_describe_attribute(primitive->draco, id, &attribute) || attribute.width != accessor->width)
        return GLTF_FAIL(gltf, "the Draco data has no attribute %u of %d components", id, accessor->width);
    uint8_t *values = scratch_take(&gltf->brief, primitive->stored_count, attribute.stride);
    if (!values)
        return false;
    if (!draco_copy_attribute(primitive->draco, id, values))
        return GLTF_FAIL(gltf, "the Draco data is damaged");
    accessor->elements =
        (struct elements){values, attribute.stride, primitive->stored_count, attribute.component_type};
    accessor->sparse_indices.count = 0;
    return true;
}

/* One of the primitive's attributes, or of a morph target's; NULL if it is absent, and on failure. */
static const float *read_attribute(struct primitive *primitive, const json_t *attributes, const char *name,
                                   int least_width, int width)
{
    struct gltf *gltf = primitive->gltf;
    if (!gltf_ok(gltf) || !json_object_get(attributes, name))
        return NULL;
    bool base = attributes == primitive->attributes;
    struct accessor accessor;
    const float *values = NULL;
    if (accessor_open(gltf, gltf_index(gltf, attributes, name, "accessors"), least_width, width, &accessor) &&
        (!base || !json_object_get(primitive->draco_attributes, name) ||
         unpack_attribute(primitive, name, &accessor))) {
        if (accessor.elements.count == primitive->stored_count)
            values = accessor_floats(gltf, &accessor, primitive->selection, width, base ? 1 : 0);
        else
            (void)GLTF_FAIL(gltf, "it has %u elements, but POSITION has %u", accessor.elements.count,
                            primitive->stored_count);
    }
    if (!gltf_ok(gltf))
        problem_prefix(gltf->load->problem, "%s: ", name);
    return values;
}

static const float *read_named(struct primitive *primitive, const json_t *attributes,
                               enum attribute attribute)
{
    int width = attribute_width(attribute);
    return read_attribute(primitive, attributes, primitive->names[attribute], min_int(width, 3), width);
}

static bool read_plain_indices(struct primitive *primitive)
{
    struct gltf *gltf = primitive->gltf;
    struct accessor accessor;
    if (!accessor_open(gltf, gltf_required_index(gltf, primitive->attributes, "POSITION", "accessors"), 3, 3,
                       &accessor))
        return false;
    primitive->stored_count = accessor.elements.count;
    if (!accessor_open(gltf, gltf_index(gltf, primitive->object, "indices", "accessors"), 1, 1, &accessor))
        return gltf_ok(gltf);
    primitive->rest->index_count = accessor.elements.count;
    primitive->rest->indices = accessor_indices(gltf, &accessor);
    return gltf_ok(gltf);
}

static int compare_indices(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* Many primitives may each index a little of one large accessor. Keeping only the vertices that are used
 * makes the cost follow the indices. */
static bool select_vertices(struct primitive *primitive)
{
    struct gltf *gltf = primitive->gltf;
    struct rest_mesh *rest = primitive->rest;
    uint32_t count = rest->index_count, distinct = 0;
    rest->vertex_count = primitive->stored_count;
    if (!rest->indices || count >= primitive->stored_count)
        return true;
    uint32_t *used = scratch_take(&gltf->brief, count, 2 * sizeof *used);
    if (!used)
        return false;
    qsort(memcpy(used, rest->indices, count * sizeof *used), count, sizeof *used, compare_indices);
    for (uint32_t i = 0; i < count; i++)
        if (!distinct || used[i] != used[distinct - 1])
            used[distinct++] = used[i];
    if (distinct && used[distinct - 1] >= primitive->stored_count)
        return GLTF_FAIL(gltf, "index %u is past the last of %u vertices", used[distinct - 1],
                         primitive->stored_count);
    primitive->selection = (struct selection){used, distinct};
    uint32_t *renumbered = used + count;
    for (uint32_t i = 0; i < count; i++)
        renumbered[i] = (uint32_t)selection_find(primitive->selection, rest->indices[i]);
    rest->indices = renumbered;
    rest->vertex_count = distinct;
    return true;
}

/* Which of a strip's, loop's or fan's `count` vertices is a corner of its index-th line or triangle. */
static uint32_t corner_of(enum draw_mode mode, uint32_t index, uint32_t corner, uint32_t count)
{
    if (mode == TRIANGLE_STRIP)
        return index + (index % 2 && corner ? 3 - corner : corner);
    if (mode == TRIANGLE_FAN)
        return corner == 2 ? 0 : index + corner + 1;
    return (index + corner) % count;
}

static bool list_corners(struct gltf *gltf, enum draw_mode mode, struct rest_mesh *rest)
{
    uint32_t corners = mode == POINTS ? 1 : mode < TRIANGLES ? 2 : 3;
    uint32_t count = rest->indices ? rest->index_count : rest->vertex_count;
    rest->topology = corners == 1 ? TOPOLOGY_POINTS : corners == 2 ? TOPOLOGY_LINES : TOPOLOGY_TRIANGLES;
    if (count < corners)
        rest->vertex_count = 0;
    if (!rest->vertex_count || mode == POINTS || mode == LINES || mode == TRIANGLES)
        return true;
    uint32_t total = mode == LINE_LOOP ? count : count - corners + 1;
    if (total > MESH_MAX_TRIANGLES)
        return GLTF_FAIL(gltf, "a strip, loop or fan may have %d parts, not %u", MESH_MAX_TRIANGLES, total);
    uint32_t *list = scratch_take(&gltf->brief, total, corners * sizeof *list);
    if (!list)
        return false;
    for (uint32_t i = 0; i < total * corners; i++) {
        uint32_t place = corner_of(mode, i / corners, i % corners, count);
        list[i] = rest->indices ? rest->indices[place] : place;
    }
    rest->indices = list;
    rest->index_count = total * corners;
    return true;
}

/* For a material that an object may give it by name. The file's own has no use for them, so a fault in them
 * does not cost the model. */
static const float *read_spare_tangents(struct primitive *primitive)
{
    struct problem *problem = primitive->gltf->load->problem;
    const float *tangents = read_named(primitive, primitive->attributes, ATTRIBUTE_TANGENT);
    if (problem->fault == FAULT_BAD_FILE)
        *problem = (struct problem){0};
    for (size_t i = 0; tangents && i < 4 * (size_t)primitive->rest->vertex_count; i++)
        if (!isfinite(tangents[i]))
            return NULL;
    return tangents;
}

static bool read_base(struct primitive *primitive, const struct gltf_material *material)
{
    struct gltf *gltf = primitive->gltf;
    const float **of = primitive->rest->base.of;
    for (int set = 0; set < 2; set++) {
        char *name = primitive->names[ATTRIBUTE_UV + set];
        snprintf(name, NAME_BYTES, "TEXCOORD_%d", material->uv_sets[set]);
        if (material->uses_uvs[set] && !json_object_get(primitive->attributes, name))
            GLTF_WARN(gltf, "a textured primitive has no %s", name);
    }
    /* A material that replaces the file's may have a normal map of its own. */
    bool needs_tangents = material->needs_tangents || gltf->builder->options->geometry_only;
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (attribute != ATTRIBUTE_TANGENT || (needs_tangents && of[ATTRIBUTE_NORMAL]))
            of[attribute] = read_named(primitive, primitive->attributes, attribute);
    if (!needs_tangents && gltf_ok(gltf) && of[ATTRIBUTE_NORMAL] &&
        !json_object_get(primitive->object, "targets"))
        of[ATTRIBUTE_TANGENT] = read_spare_tangents(primitive);
    primitive->rest->want_tangents = material->tangents_follow_first_uvs && of[ATTRIBUTE_UV] &&
                                     primitive->rest->topology == TOPOLOGY_TRIANGLES;
    return gltf_ok(gltf) && (of[ATTRIBUTE_POSITION] || GLTF_FAIL(gltf, "\"POSITION\" is missing"));
}

static bool read_targets(struct primitive *primitive)
{
    struct gltf *gltf = primitive->gltf;
    struct rest_mesh *rest = primitive->rest;
    const json_t *list = gltf_array(gltf, primitive->object, "targets");
    rest->target_count = (int)json_array_size(list);
    struct attributes *targets = SCRATCH_NEW(&gltf->brief, struct attributes, json_array_size(list));
    rest->targets = targets;
    for (int i = 0; targets && i < rest->target_count; i++) {
        for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
            if (rest->base.of[attribute])
                targets[i].of[attribute] = read_named(primitive, json_array_get(list, (size_t)i), attribute);
        if (!gltf_ok_at(gltf, "targets", i))
            return false;
    }
    return gltf_ok(gltf);
}

static bool count_joints(struct gltf *gltf, struct influences set, struct rest_mesh *rest)
{
    rest->joint_count = max_int(rest->joint_count, 1);
    for (size_t i = 0; i < 4 * (size_t)rest->vertex_count; i++) {
        if (!isfinite(set.weights[i]))
            return GLTF_FAIL(gltf, "a joint weight is not a finite number");
        /* Exporters leave anything in the places that have no weight. */
        if (set.weights[i] <= 0)
            continue;
        if (!(set.joints[i] >= 0 && set.joints[i] <= UINT16_MAX))
            return GLTF_FAIL(gltf, "%g is not a joint's index", set.joints[i]);
        rest->joint_count = max_int(rest->joint_count, (int)set.joints[i] + 1);
    }
    return true;
}

static bool read_influences(struct primitive *primitive)
{
    struct rest_mesh *rest = primitive->rest;
    for (;;) {
        char joints[NAME_BYTES], weights[NAME_BYTES];
        snprintf(joints, sizeof joints, "JOINTS_%d", rest->influence_count);
        snprintf(weights, sizeof weights, "WEIGHTS_%d", rest->influence_count);
        struct influences set = {read_attribute(primitive, primitive->attributes, joints, 4, 4),
                                 read_attribute(primitive, primitive->attributes, weights, 4, 4)};
        if (!set.joints && !set.weights)
            return gltf_ok(primitive->gltf);
        if (!set.joints || !set.weights)
            return GLTF_FAIL(primitive->gltf, "%s and %s must come together", joints, weights);
        if (rest->influence_count == MAX_INFLUENCE_SETS)
            return GLTF_FAIL(primitive->gltf, "a vertex may follow at most %d joints",
                             4 * MAX_INFLUENCE_SETS);
        if (!count_joints(primitive->gltf, set, rest))
            return false;
        rest->influences[rest->influence_count++] = set;
    }
}

bool gltf_read_rest_mesh(struct gltf *gltf, const json_t *object, const struct gltf_material *material,
                         bool skinned, struct rest_mesh *rest)
{
    *rest = (struct rest_mesh){0};
    struct primitive primitive = {
        .gltf = gltf,
        .object = object,
        .attributes = gltf_object(gltf, object, "attributes"),
        .names = {"POSITION", "NORMAL", "TANGENT", [ATTRIBUTE_COLOR] = "COLOR_0"},
        .rest = rest,
    };
    const json_t *draco = gltf_extension(gltf, object, "KHR_draco_mesh_compression");
    uint32_t mode = gltf_whole(gltf, object, "mode", TRIANGLES);
    if (mode > TRIANGLE_FAN)
        return GLTF_FAIL(gltf, "\"mode\" cannot be %u", mode);
    if (!json_object_get(primitive.attributes, "POSITION")) {
        GLTF_WARN(gltf, "a primitive has no POSITION and was skipped");
        return gltf_ok(gltf);
    }
    bool read = (draco ? open_draco(&primitive, draco) : read_plain_indices(&primitive)) &&
                select_vertices(&primitive) && list_corners(gltf, draco ? TRIANGLES : mode, rest);
    if (read && rest->vertex_count)
        read = read_base(&primitive, material) && read_targets(&primitive) &&
               (!skinned || read_influences(&primitive));
    draco_destroy(primitive.draco);
    return read;
}
