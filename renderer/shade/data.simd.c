/* The data buffers. They have one sample and never blend, so a fragment goes straight to the target's arrays,
 * and only those that were asked for are worked out. */
#include "renderer/output/encode.h"
#include "renderer/scene/view_lanes.h"
#include "renderer/shade/shade.h"
#include "renderer/stages/interpolate.h"

/* A tile's `shaded` planes. A surface's colour function leaves its normal in the first three. */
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

void shade_geometry(const struct tile *tile, const struct draw *draw, const struct fragment_group *group)
{
    const struct uniforms *uniforms = &draw->uniforms;
    void *const *arrays = tile->target->arrays;
    bool wants_uvs = arrays && arrays[BUFFER_UV], wants_normals = draw->request == WANT_NORMAL;
    if (arrays && !wants_uvs && !wants_normals && !arrays[BUFFER_DEPTH] && !arrays[BUFFER_POSITION])
        return;
    bool own_normals = wants_normals && draw->stages.has_normals;
    bool turns = draw->role == ROLE_MESH_GEOMETRY || uniforms->pass->turns_back_faces;
    struct interpolator interpolator;
    if (own_normals)
        draw->stages.color(uniforms, group);
    interpolator_begin(&interpolator, group);
    for (int i = 0, at = 0; at < group->count; i++, at += LANES) {
        vfloat3 position, normal;
        locate_fragments(uniforms, group, &interpolator, i, &position, &normal);
        if (turns)
            normal = scale3(normal, pick(interpolator.weights[i].back_face, -1.0f, 1.0f));
        if (!own_normals)
            store3(group->colors + DATA_NORMAL, at, normal);
        vstore(group->colors[DATA_DISTANCE] + at,
               draw->stages.writes_depth ? distance_at_depth(uniforms->view, vload(group->depths + at))
                                         : view_distance(uniforms->view, position));
    }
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

/* Fragments on their way to the arrays. */
struct fragment_list {
    int count;
    const int32_t *places;
    float *planes[DATA_PLANES];
    /* A block may reach past the picture. Of the fragments within it: their numbers, and their pixels'. */
    int inside;
    int32_t items[PACKET_ROOM], pixels[PACKET_ROOM];
};

/* Into an array of `width` four-byte numbers for each pixel. */
KERNEL void scatter(void *array, const struct fragment_list *from, float *const *planes, int width)
{
    const float *first = planes[0], *second = planes[width > 1], *third = planes[width - 1];
    for (int i = 0, count = array ? from->inside : 0; i < count; i++) {
        float *to = (float *)array + (size_t)from->pixels[i] * width;
        int item = from->items[i];
        memcpy(to, first + item, sizeof *to);
        if (width > 1)
            to[1] = second[item];
        if (width > 2)
            to[2] = third[item];
    }
}

KERNEL void scatter_number(uint32_t *array, const struct fragment_list *to, uint32_t number)
{
    for (int i = 0, count = array ? to->inside : 0; i < count; i++)
        array[to->pixels[i]] = number;
}

static void find_pixels(const struct tile *tile, struct fragment_list *list)
{
    list->inside = 0;
    for (int at = 0; at < list->count; at += LANES) {
        vint place = (vint)vload(list->places + at), x = place & 0xff, y = place >> 8 & 0xff;
        unsigned lanes = first_lanes((size_t)(list->count - at)) &
                         mask_bits(int_less(x, tile->width) & int_less(y, tile->height));
        pack_lanes(list->items + list->inside, lanes, lane_numbers() + at);
        pack_lanes(list->pixels + list->inside, lanes, (y + tile->top) * tile->grid->width + x + tile->left);
        list->inside += __builtin_popcount(lanes);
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

static void store_fragments(struct tile *tile, const struct draw *draw, const int32_t *places, int first,
                            int count)
{
    const struct target *target = tile->target;
    const struct object *object = draw->uniforms.object;
    void *const *arrays = target->arrays;
    struct fragment_list from;
    from.count = count;
    from.places = places;
    for (int k = 0; k < DATA_PLANES; k++)
        from.planes[k] = tile->shaded[k] + first;
    find_pixels(tile, &from);
    scatter_number(arrays[BUFFER_ID], &from, object->id | (target->as_picture ? (uint32_t)OPAQUE_BLACK : 0));
    scatter_number(arrays[BUFFER_PART], &from, object->part);
    for (int i = 0; arrays[BUFFER_LABEL] && i < from.inside; i++)
        ((uint16_t *)arrays[BUFFER_LABEL])[from.pixels[i]] = object->label;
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
    store_fragments(tile, packet->draw, packet->places, 0, packet->count);
}

void data_store_block(struct tile *tile, int corner, unsigned lanes, int first)
{
    int32_t places[LANES];
    pack_lanes(places, lanes, block_places(corner));
    for (int k = 0; k < DATA_PLANES; k++)
        pack_lanes(tile->shaded[k] + first, lanes, (vint)vload(tile->shaded[k] + first));
    store_fragments(tile, tile->draw, places, first, __builtin_popcount(lanes));
}
