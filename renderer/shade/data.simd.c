/* The data buffers. They have one sample and never blend, so a fragment goes straight to the target's arrays,
 * and only those that were asked for are worked out. */
#include "renderer/output/encode.h"
#include "renderer/scene/view_lanes.h"
#include "renderer/shade/shade.h"
#include "renderer/stages/interpolate.h"

/* A tile's `shaded` planes. A surface's colour function leaves the first four. */
enum { DATA_NORMAL, DATA_DISTANCE = 3, DATA_U, DATA_V, DATA_PLANES };

_Static_assert((int)DATA_PLANES <= LIGHT_CHANNELS, "a packet's results have too few planes");

enum { OPAQUE_BLACK = -(1 << 24) };

KERNEL void store3(float *const planes[3], int at, vfloat3 value)
{
    vstore(planes[0] + at, value.x);
    vstore(planes[1] + at, value.y);
    vstore(planes[2] + at, value.z);
}

KERNEL vfloat3 load3(float *const planes[3], int at)
{
    return (vfloat3){vload(planes[0] + at), vload(planes[1] + at), vload(planes[2] + at)};
}

static void shade_uvs(const struct fragment_group *group, const struct interpolator *interpolator)
{
    struct row with_u, with_v;
    for (int i = 0; i < interpolator->vectors; i++) {
        load_row(interpolator->triangles[i], &group->mesh->vertices->position, sizeof(struct vertex),
                 &with_u);
        load_row(interpolator->triangles[i], &group->mesh->vertices->normal, sizeof(struct vertex), &with_v);
        vstore(group->colors[DATA_U] + i * LANES, value_of(&with_u, 3, &interpolator->weights[i]));
        vstore(group->colors[DATA_V] + i * LANES, value_of(&with_v, 3, &interpolator->weights[i]));
    }
}

static void shade_mesh_normals(const struct draw *draw, const struct fragment_group *group,
                               const struct interpolator *interpolator)
{
    const struct uniforms *uniforms = &draw->uniforms;
    bool turns = draw->role == ROLE_MESH_GEOMETRY || uniforms->pass->turns_back_faces;
    for (int i = 0, at = 0; at < group->count; i++, at += LANES) {
        vfloat3 position, normal;
        locate_fragments(uniforms, group, interpolator, i, &position, &normal);
        if (turns)
            normal = scale3(normal, pick(interpolator->weights[i].back_face, -1.0f, 1.0f));
        store3(group->colors + DATA_NORMAL, at, normal);
        vstore(group->colors[DATA_DISTANCE] + at,
               draw->stages.writes_depth ? distance_at_depth(uniforms->view, vload(group->depths + at))
                                         : view_distance(uniforms->view, position));
    }
}

void shade_geometry(const struct tile *tile, const struct draw *draw, const struct fragment_group *group)
{
    void *const *arrays = tile->target->arrays;
    bool wants_uvs = arrays && arrays[BUFFER_UV], wants_normals = draw->request == WANT_NORMAL;
    bool own_normals = wants_normals && draw->stages.has_normals;
    bool mesh_normals =
        !own_normals && (!arrays || wants_normals || arrays[BUFFER_DEPTH] || arrays[BUFFER_POSITION]);
    struct interpolator interpolator;
    if (own_normals)
        draw->stages.color(&draw->uniforms, group);
    if (mesh_normals || wants_uvs)
        interpolator_begin(&interpolator, group);
    if (mesh_normals)
        shade_mesh_normals(draw, group, &interpolator);
    if (wants_uvs)
        shade_uvs(group, &interpolator);
}

void data_clear(const struct tile *tile)
{
    const struct target *target = tile->target;
    for (enum buffer buffer = BUFFER_DEPTH; buffer < BUFFER_COUNT; buffer++) {
        size_t size = target->as_picture ? sizeof(uint32_t) : buffer_pixel_bytes(buffer);
        for (int y = tile->top; target->arrays[buffer] && y < tile->top + tile->height; y++) {
            void *row = (char *)target->arrays[buffer] + ((size_t)y * tile->grid->width + tile->left) * size;
            memset(row, 0, (size_t)tile->width * size);
            for (int x = 0; target->as_picture && buffer == BUFFER_ID && x < tile->width; x++)
                ((int32_t *)row)[x] = OPAQUE_BLACK;
        }
    }
}

/* Fragments by their numbers, and their pixels'. */
struct destinations {
    int count;
    int32_t items[PACKET_ROOM], pixels[PACKET_ROOM];
};

/* Fragments on their way to the arrays. */
struct fragment_list {
    int count;
    const int32_t *places;
    float *planes[DATA_PLANES];
    size_t stride;
    /* The first of each whole block, and the rest that are within the picture. */
    struct destinations blocks, singles;
};

/* Into an array of `width` four-byte numbers for each pixel. */
KERNEL void scatter(void *array, const struct fragment_list *from, float *const *planes, int width)
{
    const float *const own[3] = {planes[0], planes[width > 1], planes[width - 1]};
    for (int i = 0, count = array ? from->blocks.count : 0; i < count; i++) {
        float *to = (float *)array + (size_t)from->blocks.pixels[i] * width, rows[LANES * 3];
#pragma GCC unroll 48
        for (int k = 0, item = from->blocks.items[i]; k < LANES * width; k++)
            memcpy(rows + k, own[k % width] + item + k / width, sizeof *rows);
#pragma GCC unroll 4
        for (int y = 0; y < BLOCK_HEIGHT; y++)
            memcpy(to + y * from->stride * width, rows + y * BLOCK_WIDTH * width,
                   sizeof *to * BLOCK_WIDTH * width);
    }
    for (int i = 0, count = array ? from->singles.count : 0; i < count; i++) {
        float *to = (float *)array + (size_t)from->singles.pixels[i] * width;
#pragma GCC unroll 3
        for (int k = 0, item = from->singles.items[i]; k < width; k++)
            memcpy(to + k, own[k] + item, sizeof *to);
    }
}

/* Into an array of numbers of `size` bytes. */
KERNEL void scatter_number(void *array, const struct fragment_list *to, uint32_t number, size_t size)
{
    const vuint row = (vuint)vi((int32_t)(size == sizeof(uint16_t) ? number << 16 | number : number));
    for (int i = 0, count = array ? to->blocks.count : 0; i < count; i++)
#pragma GCC unroll 4
        for (int y = 0; y < BLOCK_HEIGHT; y++)
            memcpy((char *)array + (to->blocks.pixels[i] + y * to->stride) * size, &row, BLOCK_WIDTH * size);
    for (int i = 0, count = array ? to->singles.count : 0; i < count; i++)
        memcpy((char *)array + to->singles.pixels[i] * size, &row, size);
}

KERNEL void add_destination(struct destinations *list, const struct tile *tile, int item, int x, int y)
{
    list->items[list->count] = item;
    list->pixels[list->count++] = (tile->top + y) * tile->grid->width + tile->left + x;
}

/* A block may reach past the picture. */
static void find_pixels(const struct tile *tile, const struct span *spans, struct fragment_list *list)
{
    list->blocks.count = list->singles.count = 0;
    for (int item = 0; item < list->count; spans++) {
        int x = list->places[item] & 0xff, y = list->places[item] >> 8 & 0xff;
        if (spans->lanes == ALL_LANES && x + BLOCK_WIDTH <= tile->width && y + BLOCK_HEIGHT <= tile->height) {
            add_destination(&list->blocks, tile, item, x, y);
            item += LANES;
            continue;
        }
        for (int end = item + __builtin_popcount(spans->lanes); item < end; item++) {
            x = list->places[item] & 0xff;
            y = list->places[item] >> 8 & 0xff;
            if (x < tile->width && y < tile->height)
                add_destination(&list->singles, tile, item, x, y);
        }
    }
}

/* These three overwrite the normals' planes. */

static void store_normal_pixels(void *array, const struct fragment_list *from)
{
    for (int at = 0; at < from->count; at += LANES) {
        vfloat3 levels = saturate3(add3(scale3(load3(from->planes, at), 0.5f), gray3(vf(0.5f))));
        vstore(from->planes[0] + at, (vfloat)pack_bytes(scale3(levels, 255.0f), vf(255.0f)));
    }
    scatter(array, from, from->planes, 1);
}

static void store_camera_normals(void *array, const struct fragment_list *from,
                                 const struct uniforms *uniforms)
{
    float sign = uniforms->scene->camera.convention == CONVENTION_OPENCV ? -1 : 1;
    for (int at = 0; at < from->count; at += LANES) {
        vfloat3 normal = transform_direction(&uniforms->view->world_to_view, load3(from->planes, at));
        store3(from->planes, at, (vfloat3){normal.x, normal.y * sign, normal.z * sign});
    }
    scatter(array, from, from->planes, 3);
}

/* From the depth, so that the two agree even where a shader writes its own. */
static void store_positions(void *array, const struct fragment_list *from, const struct tile *tile,
                            const struct view *view)
{
    for (int at = 0; at < from->count; at += LANES) {
        vint place = (vint)vload(from->places + at);
        vfloat x = to_float((place & 0xff) + tile->left) + 0.5f;
        vfloat y = to_float((place >> 8 & 0xff) + tile->top) + 0.5f;
        store3(from->planes, at, view_unproject(view, x, y, vload(from->planes[DATA_DISTANCE] + at)));
    }
    scatter(array, from, from->planes, 3);
}

static void store_fragments(struct tile *tile, const struct draw *draw, const struct span *spans,
                            const int32_t *places, int first, int count)
{
    const struct target *target = tile->target;
    const struct object *object = draw->uniforms.object;
    void *const *arrays = target->arrays;
    struct fragment_list from;
    from.count = count;
    from.places = places;
    from.stride = (size_t)tile->grid->width;
    for (int k = 0; k < DATA_PLANES; k++)
        from.planes[k] = tile->shaded[k] + first;
    find_pixels(tile, spans, &from);
    scatter_number(arrays[BUFFER_ID], &from, object->id | (target->as_picture ? (uint32_t)OPAQUE_BLACK : 0),
                   sizeof(uint32_t));
    scatter_number(arrays[BUFFER_PART], &from, object->part, sizeof(uint32_t));
    scatter_number(arrays[BUFFER_LABEL], &from, object->label, sizeof(uint16_t));
    scatter(arrays[BUFFER_DEPTH], &from, from.planes + DATA_DISTANCE, 1);
    scatter(arrays[BUFFER_UV], &from, from.planes + DATA_U, 2);
    if (arrays[BUFFER_NORMAL] && target->as_picture)
        store_normal_pixels(arrays[BUFFER_NORMAL], &from);
    else
        scatter(arrays[BUFFER_NORMAL], &from, from.planes + DATA_NORMAL, 3);
    if (arrays[BUFFER_CAMERA_NORMAL])
        store_camera_normals(arrays[BUFFER_CAMERA_NORMAL], &from, &draw->uniforms);
    if (arrays[BUFFER_POSITION])
        store_positions(arrays[BUFFER_POSITION], &from, tile, draw->uniforms.view);
}

void data_store_packet(struct tile *tile, const struct packet *packet)
{
    store_fragments(tile, packet->draw, packet->spans, packet->places, 0, packet->count);
}

void data_store_block(struct tile *tile, int corner, const struct span *span, int first)
{
    unsigned lanes = span->lanes;
    int32_t places[LANES];
    pack_lanes(places, lanes, block_places(corner));
    for (int k = 0; k < DATA_PLANES; k++)
        pack_lanes(tile->shaded[k] + first, lanes, (vint)vload(tile->shaded[k] + first));
    store_fragments(tile, tile->draw, span, places, first, __builtin_popcount(lanes));
}
