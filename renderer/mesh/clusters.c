/* Bounds of a mesh and of its clusters. Each is widened a little, so that rounding never culls what shows. */
#include "renderer/base/block.h"
#include "renderer/mesh/builder.h"

struct measures {
    const struct mesh_builder *builder;
    struct box *boxes; /* one for each batch */
};

static struct box box_of(const struct mesh *mesh, const uint32_t *indices, size_t count)
{
    struct box box = box_empty();
    for (size_t i = 0; i < count; i++)
        box = box_include(box, mesh->vertices[indices[i]].position);
    return box;
}

static struct cluster cluster_of(const struct mesh *mesh, const uint32_t *indices, size_t triangles,
                                 struct box box)
{
    vec3 normals[CLUSTER_TRIANGLES], sum = {0, 0, 0};
    vec3 centre = vec3_add(vec3_scale(box.low, 0.5f), vec3_scale(box.high, 0.5f));
    double farthest = 0;
    for (size_t i = 0; i < triangles; i++) {
        vec3 points[3];
        for (int k = 0; k < 3; k++) {
            points[k] = mesh->vertices[indices[3 * i + k]].position;
            vec3 offset = vec3_sub(points[k], centre);
            double squared =
                (double)offset.x * offset.x + (double)offset.y * offset.y + (double)offset.z * offset.z;
            farthest = squared > farthest ? squared : farthest;
        }
        normals[i] = face_normal(points[0], points[1], points[2]);
        sum = vec3_add(sum, normals[i]);
    }
    struct cluster cluster = {centre, (float)(sqrt(farthest) * 1.0001), {0, 1, 0}, 2};
    if (vec3_is_zero(sum))
        return cluster;
    cluster.axis = vec3_normalize(sum);
    float cosine = 1;
    for (size_t i = 0; i < triangles; i++)
        if (!vec3_is_zero(normals[i]))
            cosine = min_float(cosine, vec3_dot(normals[i], cluster.axis));
    cosine -= 1e-5f;
    if (cosine > 0.01f)
        cluster.sin_cone = sqrtf(1 - cosine * cosine);
    return cluster;
}

static void measure_batch(void *context, size_t batch, int slot)
{
    (void)slot;
    const struct measures *measures = context;
    const struct mesh *mesh = measures->builder->mesh;
    size_t corners = mesh_corner_count(mesh->topology), end = batch_end(batch, mesh->primitive_count);
    struct box whole = box_empty();
    for (size_t first = batch * MESH_BATCH; first < end; first += CLUSTER_TRIANGLES) {
        size_t count = end - first < CLUSTER_TRIANGLES ? end - first : CLUSTER_TRIANGLES;
        const uint32_t *indices = mesh->indices + first * corners;
        struct box box = box_of(mesh, indices, count * corners);
        if (mesh->clusters)
            measures->builder->clusters[first / CLUSTER_TRIANGLES] = cluster_of(mesh, indices, count, box);
        whole = box_union(whole, box);
    }
    measures->boxes[batch] = whole;
}

bool mesh_measure(const struct mesh_builder *builder, const struct workspace *work)
{
    size_t batches = batch_count(builder->mesh->primitive_count), size_bytes = batches * sizeof(struct box);
    struct measures measures = {builder, block_create(size_bytes, work)};
    bool measured = measures.boxes && workspace_run(work, batches, measure_batch, &measures);
    builder->mesh->bounds = box_empty();
    for (size_t i = 0; measured && i < batches; i++)
        builder->mesh->bounds = box_union(builder->mesh->bounds, measures.boxes[i]);
    block_refund(measures.boxes, size_bytes, work);
    return measured;
}
