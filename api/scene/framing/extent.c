/* Branch and bound: a sparse sample gives a first answer, and then only the objects and clusters whose
 * bounds could beat it are read. */
#include "api/scene/framing/extent.h"

enum { SHARES = 16, SAMPLE_STRIDE = 4 * CLUSTER_TRIANGLES, PRIMITIVES_WORTH_THREADS = 100000 };

/* The directions in one object's space. Loops over them are vectorized. */
struct probe {
    float x[EXTENT_DIRECTIONS], y[EXTENT_DIRECTIONS], z[EXTENT_DIRECTIONS];
    float offset[EXTENT_DIRECTIONS], length[EXTENT_DIRECTIONS];
};

struct survey {
    const struct snapshot *snapshot;
    const struct workspace *work;
    const vec3 *directions;
    vec3 origin;
    uint32_t share_count;
    float reach[SHARES][EXTENT_DIRECTIONS];
};

static void aim_probe(const struct survey *survey, const mat4 *to_world, struct probe *probe)
{
    vec3 shift = vec3_sub(mat4_column(to_world, 3), survey->origin);
    for (int k = 0; k < EXTENT_DIRECTIONS; k++) {
        vec3 direction = survey->directions[k];
        probe->x[k] = vec3_dot(direction, mat4_column(to_world, 0));
        probe->y[k] = vec3_dot(direction, mat4_column(to_world, 1));
        probe->z[k] = vec3_dot(direction, mat4_column(to_world, 2));
        probe->offset[k] = vec3_dot(direction, shift);
        probe->length[k] = vec3_length((vec3){probe->x[k], probe->y[k], probe->z[k]});
    }
}

static inline float project(const struct probe *probe, int k, vec3 point)
{
    return probe->x[k] * point.x + probe->y[k] * point.y + probe->z[k] * point.z + probe->offset[k];
}

static bool sphere_may_extend(const struct probe *probe, vec3 centre, float radius, const float *reach)
{
    int beyond = 0;
    for (int k = 0; k < EXTENT_DIRECTIONS; k++)
        beyond |= project(probe, k, centre) + radius * probe->length[k] > reach[k];
    return beyond;
}

static void include_primitives(const struct probe *restrict probe, const struct mesh *mesh, size_t first,
                               size_t end, float *restrict reach)
{
    size_t corners = mesh_corner_count(mesh->topology);
    for (size_t i = first * corners; i < end * corners; i++) {
        vec3 point = mesh->vertices[mesh->indices[i]].position;
        for (int k = 0; k < EXTENT_DIRECTIONS; k++)
            reach[k] = max_float(project(probe, k, point), reach[k]);
    }
}

/* Measures the clusters from `first` up to `end`, or only a sample of them. */
static void include_clusters(const struct survey *survey, const struct object *object, size_t first,
                             size_t end, bool sample, float *reach)
{
    const struct mesh *mesh = object->mesh;
    struct probe probe;
    aim_probe(survey, &object->to_world, &probe);
    float radius = vec3_length(vec3_sub(mesh->bounds.high, mesh->bounds.low)) / 2;
    if (!sphere_may_extend(&probe, box_centre(mesh->bounds), radius, reach))
        return;
    for (size_t cluster = first; cluster < end; cluster += sample ? SAMPLE_STRIDE / CLUSTER_TRIANGLES : 1) {
        size_t start = cluster * CLUSTER_TRIANGLES, stop = start + (sample ? 1 : CLUSTER_TRIANGLES);
        if (sample || !mesh->clusters ||
            sphere_may_extend(&probe, mesh->clusters[cluster].centre, mesh->clusters[cluster].radius, reach))
            include_primitives(&probe, mesh, start,
                               stop < mesh->primitive_count ? stop : mesh->primitive_count, reach);
    }
}

/* Each share has a slice of every large mesh, and some of the small ones whole. */
static void measure_share(void *context, size_t share, int slot)
{
    (void)slot;
    struct survey *survey = context;
    size_t shares = survey->share_count;
    for (int sample = 1; sample >= 0; sample--)
        for (size_t i = 0; i < (size_t)survey->snapshot->subject_count; i++) {
            const struct object *object = &survey->snapshot->objects[i];
            size_t clusters = (object->mesh->primitive_count + CLUSTER_TRIANGLES - 1) / CLUSTER_TRIANGLES;
            bool sliced = clusters >= 16 * shares;
            if ((!sliced && i % shares != share) || !object_is_subject(object))
                continue;
            if (workspace_stopped(survey->work))
                return;
            include_clusters(survey, object, sliced ? clusters * share / shares : 0,
                             sliced ? clusters * (share + 1) / shares : clusters, sample,
                             survey->reach[share]);
        }
}

bool extent_measure(struct load *load, const struct snapshot *snapshot, vec3 origin,
                    const vec3 directions[EXTENT_DIRECTIONS], float reach[EXTENT_DIRECTIONS])
{
    size_t primitives = 0;
    for (int i = 0; i < snapshot->subject_count; i++)
        primitives += snapshot->objects[i].mesh->primitive_count;
    struct survey survey = {snapshot, load->work, directions, origin,
                            .share_count = primitives < PRIMITIVES_WORTH_THREADS ? 1 : SHARES};
    for (uint32_t i = 0; i < survey.share_count * EXTENT_DIRECTIONS; i++)
        survey.reach[i / EXTENT_DIRECTIONS][i % EXTENT_DIRECTIONS] = reach[i % EXTENT_DIRECTIONS];
    if (!workspace_run(load->work, survey.share_count, measure_share, &survey) ||
        workspace_stopped(load->work))
        return load_failed(load);
    for (uint32_t share = 0; share < survey.share_count; share++)
        for (int k = 0; k < EXTENT_DIRECTIONS; k++)
            reach[k] = max_float(survey.reach[share][k], reach[k]);
    return true;
}
