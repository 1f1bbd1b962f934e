#include "renderer/geometry/strokes.h"

#include "renderer/mesh/builder.h"

#include <string.h>

static const float line_pixels = 1.5f, least_point_pixels = 2.5f;
/* Of the picture's shorter side: the widest point, and the side of the square that all points would fill. The
 * second bounds the overdraw where a stray point makes a cloud seem sparse. */
static const float widest_point = 0.02f, widest_cloud = 4;

struct strokes {
    const struct mesh *source;
    const struct view *view;
    struct mesh_builder out;
    mat4 to_view, from_view;
    vec3 facing; /* the object-space normal that points at the camera */
    bool mirrored;
    float pixel_aspect;                /* a pixel's width over its height */
    float spacing;                     /* between points, in scene units */
    float least_pixels, widest_pixels; /* of a point */
};

/* A place `share` of the way between two vertices. */
struct end {
    uint32_t from, to;
    float share;
    vec3 seen; /* in view space */
};

static float mix(float a, float b, float share)
{
    return a + (b - a) * share;
}

static vec3 mix3(vec3 a, vec3 b, float share)
{
    return vec3_add(a, vec3_scale(vec3_sub(b, a), share));
}

static vec4 mix4(vec4 a, vec4 b, float share)
{
    return (vec4){mix(a.x, b.x, share), mix(a.y, b.y, share), mix(a.z, b.z, share), mix(a.w, b.w, share)};
}

static float perspective_of(const struct view *view, const struct end *end)
{
    return view->orthographic ? 1 : -end->seen.z;
}

/* Writes a vertex `pixels` away from an end, with y upwards. */
static void write_corner(const struct strokes *strokes, uint32_t at, const struct end *end, vec3 pixels)
{
    const struct mesh *source = strokes->source;
    const struct vertex *a = &source->vertices[end->from], *b = &source->vertices[end->to];
    const struct view *view = strokes->view;
    float share = end->share, pixel = 2 * view->half_height / (float)view->height * perspective_of(view, end);
    vec3 offset = mat4_direction(&strokes->from_view,
                                 (vec3){pixels.x * pixel * strokes->pixel_aspect, pixels.y * pixel, 0});
    vec3 normal = vec3_normalize(mix3(a->normal, b->normal, share));
    strokes->out.vertices[at] =
        (struct vertex){vec3_add(mix3(a->position, b->position, share), offset), mix(a->u, b->u, share),
                        vec3_is_zero(normal) ? strokes->facing : normal, mix(a->v, b->v, share)};
    if (source->tangents)
        strokes->out.tangents[at] = source->tangents[end->from];
    if (source->colors)
        strokes->out.colors[at] = mix4(source->colors[end->from], source->colors[end->to], share);
    for (int k = 0; source->uvs2 && k < 2; k++)
        strokes->out.uvs2[2 * at + k] =
            mix(source->uvs2[2 * end->from + k], source->uvs2[2 * end->to + k], share);
}

/* False if the stroke is wholly before the near plane. */
static bool cut_at_near_plane(const struct view *view, struct end ends[2])
{
    float plane = -view->near;
    if (!(ends[0].seen.z <= plane || ends[1].seen.z <= plane))
        return false;
    for (int k = 0; k < 2; k++) {
        if (ends[k].seen.z <= plane)
            continue;
        ends[k].share = (ends[k].seen.z - plane) / (ends[k].seen.z - ends[!k].seen.z);
        ends[k].seen = mix3(ends[k].seen, ends[!k].seen, ends[k].share);
        ends[k].seen.z = plane;
    }
    return true;
}

/* Points are as wide as the gaps between them, so that a cloud looks the same at any size. */
static float point_pixels(const struct strokes *strokes, const struct end *point)
{
    const struct view *view = strokes->view;
    float pixel = 2 * view->half_height / (float)view->height * perspective_of(view, point);
    return max_float(min_float(strokes->spacing / pixel, strokes->widest_pixels), strokes->least_pixels);
}

/* As if the points lay evenly on a surface that fills their box, or else on a line. */
static float spacing_of(const struct mesh *mesh, const mat4 *to_world)
{
    vec3 size = vec3_sub(mesh->bounds.high, mesh->bounds.low);
    size =
        (vec3){size.x * vec3_length(mat4_column(to_world, 0)), size.y * vec3_length(mat4_column(to_world, 1)),
               size.z * vec3_length(mat4_column(to_world, 2))};
    float count = (float)mesh->primitive_count, area = size.x * size.y + size.y * size.z + size.z * size.x;
    return vec3_is_zero(size) ? INFINITY : max_float(sqrtf(area / count), vec3_length(size) / count);
}

static void expand_stroke(const struct strokes *strokes, uint32_t index)
{
    const struct mesh *source = strokes->source;
    bool line = source->topology == TOPOLOGY_LINES;
    uint32_t a = source->indices[line ? 2 * index : index], b = line ? source->indices[2 * index + 1] : a;
    struct end ends[2] = {{a, b, 0, mat4_point(&strokes->to_view, source->vertices[a].position)},
                          {b, a, 0, mat4_point(&strokes->to_view, source->vertices[b].position)}};
    bool seen = cut_at_near_plane(strokes->view, ends);
    vec3 travel = vec3_sub(vec3_scale(ends[1].seen, perspective_of(strokes->view, &ends[0])),
                           vec3_scale(ends[0].seen, perspective_of(strokes->view, &ends[1])));
    vec3 along = vec3_normalize((vec3){travel.x, travel.y * strokes->pixel_aspect, 0});
    if (!(vec3_dot(along, along) > 0.5f))
        along = (vec3){1, 0, 0};
    /* An unseen stroke keeps its place in the arrays, with no area. */
    along = vec3_scale(along, !seen ? 0 : 0.5f * (line ? line_pixels : point_pixels(strokes, &ends[0])));
    vec3 side = vec3_scale((vec3){-along.y, along.x, 0}, strokes->mirrored ? -1 : 1);
    vec3 back = vec3_scale(along, -1);
    write_corner(strokes, 4 * index, &ends[0], vec3_add(back, side));
    write_corner(strokes, 4 * index + 1, &ends[0], vec3_sub(back, side));
    write_corner(strokes, 4 * index + 2, &ends[seen], vec3_sub(along, side));
    write_corner(strokes, 4 * index + 3, &ends[seen], vec3_add(along, side));
    static const uint32_t corners[6] = {0, 1, 2, 0, 2, 3};
    for (int k = 0; k < 6; k++)
        strokes->out.indices[6 * index + k] = 4 * index + corners[k];
}

static void expand_batch(void *context, size_t batch, int slot)
{
    (void)slot;
    const struct strokes *strokes = context;
    for (uint32_t i = batch * MESH_BATCH, end = batch_end(batch, strokes->source->primitive_count); i < end;
         i++)
        expand_stroke(strokes, i);
}

/* With the zeroed bytes after it that a mesh promises. */
static void *take_array(struct arena *arena, size_t size_bytes)
{
    char *array = arena_take_raw(arena, size_bytes + 64, 1);
    if (array)
        memset(array + size_bytes, 0, 64);
    return array;
}

static bool allocate(struct mesh_builder *out, const struct mesh *source, size_t quads, struct arena *arena)
{
    *out = (struct mesh_builder){
        .mesh = ARENA_NEW(arena, struct mesh, 1),
        .vertices = take_array(arena, quads * sizeof(struct vertex[4])),
        .indices = take_array(arena, quads * sizeof(uint32_t[6])),
        .tangents = source->tangents ? take_array(arena, quads * sizeof(vec4[4])) : NULL,
        .colors = source->colors ? take_array(arena, quads * sizeof(vec4[4])) : NULL,
        .uvs2 = source->uvs2 ? take_array(arena, quads * sizeof(float[8])) : NULL,
    };
    if (!out->mesh || !out->vertices || !out->indices || (source->tangents && !out->tangents) ||
        (source->colors && !out->colors) || (source->uvs2 && !out->uvs2))
        return false;
    *out->mesh = (struct mesh){.vertex_count = (uint32_t)(4 * quads),
                               .primitive_count = (uint32_t)(2 * quads),
                               .vertices = out->vertices,
                               .indices = out->indices,
                               .tangents = out->tangents,
                               .colors = out->colors,
                               .uvs2 = out->uvs2};
    return true;
}

const struct mesh *mesh_expand_strokes(const struct mesh *mesh, const mat4 *to_world, float point_size,
                                       const struct view *view, const struct workspace *work)
{
    struct strokes strokes = {.source = mesh,
                              .view = view,
                              .to_view = mat4_multiply(&view->world_to_view, to_world),
                              .mirrored = mat4_mirrors(to_world)};
    strokes.pixel_aspect = view->half_width * (float)view->height / (view->half_height * (float)view->width);
    strokes.spacing = spacing_of(mesh, to_world);
    strokes.widest_pixels = (float)min_int(view->width, view->height) *
                            min_float(widest_point, widest_cloud / sqrtf((float)mesh->primitive_count));
    strokes.least_pixels = least_point_pixels;
    if (point_size > 0)
        strokes.least_pixels = strokes.widest_pixels = point_size;
    /* A flattened object has no direction left to widen a stroke in. */
    size_t quads = mat4_invert_affine(&strokes.to_view, &strokes.from_view) ? mesh->primitive_count : 0;
    const float *depth_row = strokes.to_view.m[2];
    strokes.facing = vec3_normalize((vec3){depth_row[0], depth_row[1], depth_row[2]});
    bool expanded = 2 * quads <= MESH_MAX_TRIANGLES && allocate(&strokes.out, mesh, quads, work->arena) &&
                    workspace_run(work, batch_count(quads), expand_batch, &strokes) &&
                    mesh_measure(&strokes.out, work);
    return expanded ? strokes.out.mesh : NULL;
}
