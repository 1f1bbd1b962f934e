/* The gate between a file's vertex arrays and the renderer, which trusts its meshes. */
#include "api/model/asset/asset.h"

#include <string.h>

/* A mesh this many times its own size from the origin is recentred. Up to here a float's rounding stays below
 * a sixteenth of a pixel when the mesh fills 4096 of them. */
enum { FAR_SIZES = 256 };

static bool check_finite(struct load *load, const float *numbers, size_t count, const char *what)
{
    bool finite = true;
    for (size_t i = 0; numbers && i < count; i++)
        finite &= isfinite(numbers[i]);
    return finite || problem_set(load->problem, FAULT_BAD_FILE, "%s is not a finite number", what);
}

static bool check_indices(struct load *load, const struct mesh_source *source)
{
    uint32_t highest = 0;
    for (uint32_t i = 0; i < source->index_count; i++)
        highest = source->indices[i] > highest ? source->indices[i] : highest;
    return highest < source->vertex_count || !source->index_count ||
           problem_set(load->problem, FAULT_BAD_FILE, "index %u is past the last of %u vertices", highest,
                       source->vertex_count);
}

static bool check_source(struct load *load, const struct mesh_source *source, uint32_t primitive_count)
{
    size_t count = source->vertex_count;
    if (count > MESH_MAX_VERTICES || primitive_count > MESH_MAX_TRIANGLES)
        return problem_set(load->problem, FAULT_OVER_LIMIT, "one mesh may have %d vertices and %d triangles",
                           MESH_MAX_VERTICES, MESH_MAX_TRIANGLES);
    return LIMIT_CHECK(load->limits, max_triangles, primitive_count, load->problem) &&
           (!source->indices || check_indices(load, source)) && load_continues(load) &&
           check_finite(load, source->positions, 3 * count, "a vertex position") &&
           check_finite(load, source->normals, 3 * count, "a normal") &&
           check_finite(load, source->tangents, 4 * count, "a tangent") &&
           check_finite(load, source->uvs, 2 * count, "a texture coordinate") &&
           check_finite(load, source->uvs2, 2 * count, "a texture coordinate") &&
           check_finite(load, source->colors, 4 * count, "a vertex colour");
}

static vec3 position_at(const struct mesh_source *source, size_t index)
{
    const float *position = source->positions + 3 * index;
    return (vec3){position[0], position[1], position[2]};
}

static bool is_far(const struct mesh_source *source)
{
    vec3 first = position_at(source, 0);
    float reach = vec3_length(first) / FAR_SIZES;
    for (size_t i = 0; i < source->vertex_count; i++)
        if (vec3_length(vec3_sub(position_at(source, i), first)) >= reach)
            return false;
    return true;
}

static bool recentre(struct scratch *scratch, struct mesh_source *source, double origin[3])
{
    if (!source->vertex_count || !is_far(source))
        return true;
    size_t count = 3 * (size_t)source->vertex_count;
    float *moved = SCRATCH_NEW(scratch, float, count);
    if (!moved)
        return false;
    for (size_t i = 0; i < count; i++)
        moved[i] = source->positions[i] - source->positions[i % 3];
    for (int axis = 0; axis < 3; axis++)
        origin[axis] += source->positions[axis];
    source->positions = moved;
    return true;
}

static bool encode_colors(struct scratch *scratch, struct mesh_source *source)
{
    vec4 *encoded = SCRATCH_NEW(scratch, vec4, source->vertex_count);
    if (!encoded)
        return false;
    for (size_t i = 0; i < source->vertex_count; i++) {
        const float *color = source->colors + 4 * i;
        encoded[i] = working_color((vec4){color[0], color[1], color[2], color[3]}, false);
        if (i % 65536 == 0 && !load_continues(scratch->load))
            return false;
    }
    source->colors = (const float *)encoded;
    return true;
}

bool asset_make_mesh(struct load *load, const struct mesh_source *source, const double origin[3], bool linear,
                     struct asset_mesh *made)
{
    struct mesh_source whole = *source;
    uint32_t corners = mesh_corner_count(whole.topology);
    *made = (struct asset_mesh){.primitive_count =
                                    (whole.indices ? whole.index_count : whole.vertex_count) / corners};
    whole.index_count = made->primitive_count * corners;
    if (!whole.indices)
        whole.vertex_count = whole.index_count;
    if (origin)
        memcpy(made->origin, origin, sizeof made->origin);

    struct scratch scratch = {.load = load};
    if (check_source(load, &whole, made->primitive_count) && recentre(&scratch, &whole, made->origin) &&
        (linear || !whole.colors || encode_colors(&scratch, &whole))) {
        made->mesh = mesh_create(&whole, load->work);
        if (!made->mesh)
            load_failed(load);
    }
    scratch_release(&scratch);
    return made->mesh != NULL;
}

int asset_add_mesh(struct asset_builder *builder, const struct mesh_source *source, const double origin[3])
{
    struct asset *asset = builder->asset;
    int index = LIST_ADD(builder, asset->meshes, (struct asset_mesh){0});
    if (index < 0 || !asset_make_mesh(builder->load, source, origin, builder->options->linear,
                                      &asset->meshes.items[index]))
        return -1;
    asset->size_bytes += asset->meshes.items[index].mesh->size_bytes;
    return index;
}
