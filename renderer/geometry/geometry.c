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

struct geometry *geometry_create(const struct mesh *mesh, const struct vertex_buffer *moved,
                                 bool in_clip_space, const struct transform *transform, enum cull cull,
                                 const struct view *view, struct arena *arena)
{
    struct geometry *geometry = arena_take_raw(arena, 1, sizeof *geometry);
    if (!geometry)
        return NULL;
    bool mirrored = transform->mirrored, front = cull != CULL_FRONT, back = cull != CULL_BACK;
    *geometry = (struct geometry){
        .mesh = mesh,
        .moved = moved,
        .projection = {.indices = mesh->indices,
                       .positions = mesh->vertices,
                       .in_clip_space = in_clip_space,
                       .mirrored = mirrored,
                       .to_clip = mat4_multiply(&view->world_to_clip, &transform->to_world),
                       .centre_x = 0.5f * (float)view->width,
                       .centre_y = 0.5f * (float)view->height},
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
