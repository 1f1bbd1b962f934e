#include "renderer/geometry/kernels.h"

struct grid grid_create(int width, int height, int samples)
{
    /* Tiles are as large as lets depth, ids and colour stay in the second-level cache, and leaves enough of
     * them to share between threads. */
    int shift = samples == 1 || (samples == 4 && width * height >= 1 << 20) ? 6 : 5, last = (1 << shift) - 1;
    return (struct grid){
        .width = width,
        .height = height,
        .samples = samples,
        .tile_shift = shift,
        .columns = (width + last) >> shift,
        .rows = (height + last) >> shift,
        .sample_reach = (samples == 1   ? 0
                         : samples == 4 ? 6
                                        : 7) *
                        SUBPIXEL_ONE / 16,
    };
}

struct geometry *geometry_create(const struct mesh *mesh, const mat4 *to_world, enum cull cull,
                                 const struct view *view, struct arena *arena)
{
    struct geometry *geometry = arena_take_raw(arena, 1, sizeof *geometry);
    if (!geometry)
        return NULL;
    bool mirrored = mat4_mirrors(to_world), front = cull != CULL_FRONT, back = cull != CULL_BACK;
    *geometry = (struct geometry){
        .mesh = mesh,
        .to_clip = mat4_multiply(&view->world_to_clip, to_world),
        .to_world = *to_world,
        .normals_to_world = mat4_for_normals(to_world),
        .centre_x = 0.5f * (float)view->width,
        .centre_y = 0.5f * (float)view->height,
        .mirrored = mirrored,
        .keep_negative = mirrored ? back : front,
        .keep_positive = mirrored ? front : back,
    };
    return geometry;
}

bool geometry_visible(const struct geometry *geometry)
{
    for (int i = 0; i < geometry->batch_count; i++)
        if (geometry->batches[i].runs)
            return true;
    return false;
}

const struct mesh *geometry_deform(const struct mesh *mesh, const struct draw *draw,
                                   const struct workspace *work)
{
    size_t padded = (size_t)mesh->vertex_count + 4;
    size_t tasks = ((size_t)mesh->vertex_count + DEFORM_VERTICES - 1) / DEFORM_VERTICES;
    struct mesh *moved = ARENA_NEW(work->arena, struct mesh, 1);
    struct deformation job = {
        .source = mesh,
        .draw = draw,
        .vertices = arena_take_raw(work->arena, padded, sizeof(struct vertex)),
        .tangents = mesh->tangents ? arena_take_raw(work->arena, padded, sizeof(vec4)) : NULL,
        .colors = arena_take_raw(work->arena, padded, sizeof(vec4)),
        .bounds = ARENA_NEW(work->arena, struct box, tasks),
    };
    if (!moved || arena_exhausted(work->arena) ||
        !workspace_run(work, tasks, SIMD_PICK(work->simd, deform_vertices), &job))
        return NULL;
    *moved = *mesh;
    moved->vertices = job.vertices;
    moved->tangents = job.tangents;
    moved->colors = job.colors;
    moved->clusters = NULL;
    moved->bounds = box_empty();
    for (size_t i = 0; i < tasks; i++)
        moved->bounds = box_union(moved->bounds, job.bounds[i]);
    return moved;
}
