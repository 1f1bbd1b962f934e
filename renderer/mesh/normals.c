/* Generates normals. The triangle corners that share a position form a fan. A corner's normal is the mean,
 * weighted by angle, of the fan's faces within the crease angle of its own. Corners that then agree in every
 * attribute become one vertex, so a triangle soup shrinks and a creased vertex splits.
 *
 * The fans are walked twice, to count vertices and then to write them, so no normal is kept for each
 * corner. */
#include "renderer/base/block.h"
#include "renderer/mesh/builder.h"

#include <string.h>

/* These bound the work for one corner, however many faces meet at a point. */
enum { MOST_NEIGHBOURS = 64, REMEMBERED_VERTICES = 16 };

struct face {
    vec3 normal;
    uint8_t angles[4]; /* at each corner, in 240ths of a half turn */
};

struct fans {
    const struct mesh_source *source;
    struct mesh_builder *builder; /* has no mesh while counting */
    uint32_t triangle_count;
    bool flat;
    float cos_crease, cos_half_crease;
    struct face *faces;
    uint32_t *corners; /* sorted by fan */
    uint32_t *starts;  /* of each vertex's fan in `corners`; empty for all but a position's first vertex */
    uint32_t *batch_starts; /* the first new vertex of each batch of fans */
};

struct fan {
    const uint32_t *corners;
    uint32_t count;
    vec3 mean;
    bool smooth; /* no two of its faces make a crease */
};

/* The arc cosine, by Abramowitz and Stegun 4.4.45. */
static uint8_t angle_weight(float cosine)
{
    float x = min_float(fabsf(cosine), 1);
    float acute = sqrtf(1 - x) * (1.5707288f + x * (-0.2121144f + x * (0.074261f - x * 0.0187293f)));
    return (uint8_t)max_float((cosine < 0 ? PI_F - acute : acute) * (240 / PI_F) + 0.5f, 1);
}

static void measure_faces(void *context, size_t batch, int slot)
{
    (void)slot;
    const struct fans *fans = context;
    for (uint32_t i = batch * MESH_BATCH, end = batch_end(batch, fans->triangle_count); i < end; i++) {
        vec3 points[3], edges[3];
        for (int k = 0; k < 3; k++)
            points[k] = vec3_at(fans->source->positions, source_index(fans->source, 3 * i + k));
        struct face face = {face_normal(points[0], points[1], points[2]), {1, 1, 1, 0}};
        if (!fans->flat) {
            for (int k = 0; k < 3; k++)
                edges[k] = vec3_normalize(vec3_sub(points[(k + 1) % 3], points[k]));
            for (int k = 0; k < 3; k++)
                face.angles[k] = angle_weight(-vec3_dot(edges[k], edges[(k + 2) % 3]));
        }
        fans->faces[i] = face;
    }
}

static vec3 add_corner(vec3 sum, const struct fans *fans, uint32_t corner)
{
    const struct face *face = &fans->faces[corner / 3];
    return vec3_add(sum, vec3_scale(face->normal, face->angles[corner % 3]));
}

static struct fan fan_at(const struct fans *fans, uint32_t vertex)
{
    struct fan fan = {.corners = fans->corners + fans->starts[vertex],
                      .count = fans->starts[vertex + 1] - fans->starts[vertex]};
    for (uint32_t i = 0; i < fan.count; i++)
        fan.mean = add_corner(fan.mean, fans, fan.corners[i]);
    fan.mean = vec3_normalize(fan.mean);
    fan.smooth = !fans->flat && !vec3_is_zero(fan.mean);
    if (vec3_is_zero(fan.mean))
        fan.mean.y = 1;
    for (uint32_t i = 0; i < fan.count && fan.smooth; i++) {
        vec3 normal = fans->faces[fan.corners[i] / 3].normal;
        fan.smooth = vec3_dot(normal, fan.mean) >= fans->cos_half_crease || vec3_is_zero(normal);
    }
    return fan;
}

static vec3 corner_normal(const struct fans *fans, const struct fan *fan, uint32_t corner)
{
    const struct mesh_source *source = fans->source;
    if (source->normals && !vec3_is_zero(vec3_at(source->normals, source_index(source, corner))))
        return vec3_normalize(vec3_at(source->normals, source_index(source, corner)));
    vec3 own = fans->faces[corner / 3].normal, sum = {0, 0, 0};
    if (fan->smooth || vec3_is_zero(own))
        return fan->mean;
    if (fans->flat)
        return own;
    for (uint32_t i = 0, step = 1 + (fan->count - 1) / MOST_NEIGHBOURS; i < fan->count; i += step)
        if (vec3_dot(own, fans->faces[fan->corners[i] / 3].normal) >= fans->cos_crease)
            sum = add_corner(sum, fans, fan->corners[i]);
    return vec3_dot(sum, own) > 1e-3f ? vec3_normalize(sum) : own;
}

static bool same_values(const float *packed, size_t width, uint32_t a, uint32_t b)
{
    for (size_t i = 0; packed && i < width; i++)
        if (packed[a * width + i] != packed[b * width + i])
            return false;
    return true;
}

static bool same_attributes(const struct mesh_source *source, uint32_t a, uint32_t b)
{
    return a == b || (same_values(source->uvs, 2, a, b) && same_values(source->colors, 4, a, b) &&
                      same_values(source->uvs2, 2, a, b) && same_values(source->tangents, 4, a, b));
}

/* Numbers the fan's vertices from `first`, and returns the next free number. */
static uint32_t emit_fan(const struct fans *fans, const struct fan *fan, uint32_t first)
{
    struct {
        vec3 normal;
        uint32_t from, to;
    } made[REMEMBERED_VERTICES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < fan->count; i++) {
        uint32_t corner = fan->corners[i], from = source_index(fans->source, corner), match = 0;
        uint32_t known = count < REMEMBERED_VERTICES ? count : REMEMBERED_VERTICES;
        vec3 normal = corner_normal(fans, fan, corner);
        while (match < known && !(vec3_is_zero(vec3_sub(normal, made[match].normal)) &&
                                  same_attributes(fans->source, from, made[match].from)))
            match++;
        if (match == known) {
            match = count % REMEMBERED_VERTICES;
            made[match].normal = normal;
            made[match].from = from;
            made[match].to = first + count++;
            if (fans->builder->mesh)
                mesh_copy_vertex(fans->builder, made[match].to, fans->source, from, normal);
        }
        if (fans->builder->mesh)
            fans->builder->indices[corner] = made[match].to;
    }
    return first + count;
}

static void emit_batch(void *context, size_t batch, int slot)
{
    (void)slot;
    const struct fans *fans = context;
    uint32_t next = fans->builder->mesh ? fans->batch_starts[batch] : 0;
    for (uint32_t i = batch * MESH_BATCH, end = batch_end(batch, fans->source->vertex_count); i < end; i++) {
        if (fans->starts[i] == fans->starts[i + 1])
            continue;
        struct fan fan = fan_at(fans, i);
        next = emit_fan(fans, &fan, next);
    }
    if (!fans->builder->mesh)
        fans->batch_starts[batch] = next;
}

/* Turns counts into the sums of those before them, and returns the total. */
static uint32_t accumulate(uint32_t *counts, size_t length)
{
    uint32_t total = 0;
    for (size_t i = 0; i < length; i++) {
        uint32_t count = counts[i];
        counts[i] = total;
        total += count;
    }
    return total;
}

/* A counting sort, which keeps each fan in the triangles' order. */
static bool sort_corners(const struct fans *fans, const uint32_t *first, const struct workspace *work)
{
    uint32_t corner_count = 3 * fans->triangle_count, *cursors = fans->starts + 1;
    memset(fans->starts, 0, (fans->source->vertex_count + (size_t)1) * sizeof *fans->starts);
    for (uint32_t corner = 0; corner < corner_count; corner++)
        cursors[first[source_index(fans->source, corner)]]++;
    accumulate(cursors, fans->source->vertex_count);
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (corner % MESH_BATCH == 0 && workspace_stopped(work))
            return false;
        fans->corners[cursors[first[source_index(fans->source, corner)]]++] = corner;
    }
    return true;
}

static bool find_fans(const struct fans *fans, const struct workspace *work)
{
    size_t size_bytes = fans->source->vertex_count * sizeof(uint32_t);
    uint32_t *first = block_create(size_bytes, work);
    if (!first)
        return false;
    /* Flat shading needs no neighbours, and would share few vertices. */
    for (uint32_t i = 0; fans->flat && i < fans->source->vertex_count; i++)
        first[i] = i;
    bool found = (fans->flat || mesh_weld(fans->source, first, work)) && sort_corners(fans, first, work);
    block_refund(first, size_bytes, work);
    return found;
}

bool mesh_build_with_normals(struct mesh_builder *builder, const struct mesh_source *source,
                             const struct workspace *work)
{
    double crease = min_float(source->crease_degrees, 180) * (M_PI / 180);
    struct fans fans = {
        .source = source,
        .builder = builder,
        .triangle_count = (source->indices ? source->index_count : source->vertex_count) / 3,
        .flat = crease <= 0,
        /* The slack keeps faces at just the crease angle, as a regular prism has, on one side of it. */
        .cos_crease = (float)cos(crease) - 1e-5f,
        .cos_half_crease = (float)cos(crease / 2),
    };
    size_t batches = batch_count(source->vertex_count), corner_count = 3 * (size_t)fans.triangle_count;
    size_t size_bytes = fans.triangle_count * sizeof(struct face) +
                        (corner_count + source->vertex_count + 1 + batches) * sizeof(uint32_t);
    fans.faces = block_create(size_bytes, work);
    if (!fans.faces)
        return false;
    fans.corners = (uint32_t *)(fans.faces + fans.triangle_count);
    fans.starts = fans.corners + corner_count;
    fans.batch_starts = fans.starts + source->vertex_count + 1;
    bool built = find_fans(&fans, work) &&
                 workspace_run(work, batch_count(fans.triangle_count), measure_faces, &fans) &&
                 workspace_run(work, batches, emit_batch, &fans) &&
                 mesh_allocate(builder, source, accumulate(fans.batch_starts, batches), work) &&
                 workspace_run(work, batches, emit_batch, &fans);
    block_refund(fans.faces, size_bytes, work);
    return built;
}
