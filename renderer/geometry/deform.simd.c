/* Vertex programs run once, ahead of binning, and leave an ordinary mesh for the later stages. */
#include "renderer/geometry/kernels.h"
#include "renderer/programs/program.h"

static struct vertices load_vertices(const struct mesh *mesh, vint index)
{
    vfloat p[4], n[4], t[4] = {0}, c[4] = {vf(1.0f), vf(1.0f), vf(1.0f), vf(1.0f)};
    gather4(&mesh->vertices->position, index * 4, sizeof(struct vertex) / 4, p);
    gather4(&mesh->vertices->normal, index * 4, sizeof(struct vertex) / 4, n);
    if (mesh->tangents)
        gather4(mesh->tangents, index, sizeof(vec4), t);
    if (mesh->colors)
        gather4(mesh->colors, index, sizeof(vec4), c);
    return (struct vertices){
        {p[0], p[1], p[2]},        {n[0], n[1], n[2]}, {t[0], t[1], t[2]}, t[3], p[3], n[3],
        {{c[0], c[1], c[2]}, c[3]}};
}

static vec4 lane_of(vfloat3 xyz, vfloat w, unsigned lane)
{
    return (vec4){xyz.x[lane], xyz.y[lane], xyz.z[lane], w[lane]};
}

void SIMD_NAME(deform_vertices)(void *context, size_t index, int slot)
{
    (void)slot;
    const struct deformation *job = context;
    uint64_t mode = denormals_flush();
    int start = (int)index * DEFORM_VERTICES,
        end = min_int(start + DEFORM_VERTICES, (int)job->source->vertex_count);
    struct box bounds = box_empty();
    for (int first = start; first < end; first += LANES) {
        struct vertices v = load_vertices(job->source, int_min(lane_numbers() + first, end - 1));
        job->draw->code->vertex(job->draw, &v);
        FOR_EACH_BIT(lane, first_lanes((size_t)(end - first))) {
            vec3 position = vec4_xyz(lane_of(v.position, v.u, lane));
            job->vertices[first + lane] =
                (struct vertex){position, v.u[lane], vec4_xyz(lane_of(v.normal, v.v, lane)), v.v[lane]};
            job->colors[first + lane] = lane_of(v.color.rgb, v.color.a, lane);
            if (job->tangents)
                job->tangents[first + lane] = lane_of(v.tangent, v.tangent_w, lane);
            if (isfinite(position.x + position.y + position.z))
                bounds = box_include(bounds, position);
        }
    }
    job->bounds[index] = bounds;
    denormals_restore(mode);
}
