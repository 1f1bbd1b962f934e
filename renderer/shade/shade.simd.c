/* Calls a draw's stages for groups of fragments. */
#include "renderer/shade/shade.h"

#include "renderer/shade/blend.h"
#include "renderer/stages/interpolate.h"

/* Less than this changes no 8-bit pixel, even in the darks of a linear picture. */
#define LEAST_VISIBLE_CHANGE 1e-4f

/* A group, with the planes that are not the tile's. */
struct visit {
    struct fragment_group group;
    group_plane x, y, depths, light[LIGHT_CHANNELS];
};

/* Its results go to the tile's, from the first-th on. */
KERNEL void visit_begin(struct visit *visit, struct tile *tile, const struct draw *draw,
                        const int32_t *triangles, const int32_t *places, int first, int count)
{
    struct fragment_group *group = &visit->group;
    group->count = count;
    group->triangles = triangles;
    group->x = visit->x;
    group->y = visit->y;
    group->projection = &draw->geometry->projection;
    group->mesh = draw->geometry->mesh;
    group->vertices = draw->vertices;
    group->request = draw->request;
    group->light = NULL;
    group->repeated = false;
    group->invocation = &tile->invocation;
    for (int k = 0; k < LIGHT_CHANNELS; k++)
        group->colors[k] = tile->shaded[k] + first;
    group->depths = visit->depths;
    group->kept = tile->kept + first;
    float left = (float)tile->left + 0.5f, top = (float)tile->top + 0.5f;
    for (int at = 0; at < count; at += LANES) {
        vint place = (vint)vload(places + at);
        vstore(visit->x + at, to_float(place & 0xff) + left);
        vstore(visit->y + at, to_float(place >> 8 & 0xff) + top);
    }
    if (draw->role == ROLE_COLOR && draw->uniforms.pass->light_mode == PASS_PREPASS_FINAL) {
        light_buffer_read(tile, places, count, visit->light);
        group->light = visit->light;
    }
}

KERNEL vcolor load_color(float *const planes[4], int at)
{
    return (vcolor){{vload(planes[0] + at), vload(planes[1] + at), vload(planes[2] + at)},
                    vload(planes[3] + at)};
}

KERNEL void store_color(float *const planes[4], int at, vcolor color)
{
    vstore(planes[0] + at, color.rgb.x);
    vstore(planes[1] + at, color.rgb.y);
    vstore(planes[2] + at, color.rgb.z);
    vstore(planes[3] + at, color.a);
}

KERNEL vmask kept_at(const struct fragment_group *group, int at)
{
    return int_less((vint)vload(group->kept + at), 0);
}

/* Blends each added pass onto the group's colours. */
static void shade_added(const struct draw *base, const struct fragment_group *group)
{
    group_plane planes[4];
    int32_t kept[GROUP_ITEMS];
    struct fragment_group own = *group;
    own.kept = kept;
    for (int k = 0; k < 4; k++)
        own.colors[k] = planes[k];
    for (const struct draw *draw = base->added, *last = NULL; draw; last = draw, draw = draw->next) {
        struct linear_blend blend;
        bool linear = linear_blend_of(&draw->state, &blend);
        own.repeated = last && last->stages.code == draw->stages.code && last->vertices == draw->vertices;
        own.vertices = draw->vertices;
        if (draw->stages.coverage && !draw->stages.color_covers)
            draw->stages.coverage(&draw->uniforms, &own);
        draw->stages.color(&draw->uniforms, &own);
        for (int at = 0; at < group->count; at += LANES) {
            vcolor source = load_color(own.colors, at), stored = load_color(group->colors, at);
            vcolor sum = linear ? blend_linearly(&blend, source, stored)
                                : blend_colors(&draw->state, &source, &stored);
            store_color(group->colors, at,
                        draw->stages.coverage ? pick_color(kept_at(&own, at), sum, stored) : sum);
        }
        if (invocation_stopped(group->invocation))
            return;
    }
}

static void shade_group(const struct tile *tile, const struct draw *draw, const struct fragment_group *group)
{
    if (draw->role == ROLE_DATA || draw->role == ROLE_MESH_GEOMETRY) {
        shade_geometry(tile, draw, group);
    } else {
        draw->stages.color(&draw->uniforms, group);
        if (draw->added)
            shade_added(draw, group);
    }
}

void shade_packet(struct tile *tile, struct packet *packet)
{
    const struct draw *draw = packet->draw;
    /* Under many lights or layers, one tile can take longer than a stopped render may. */
    if (packet->count && !invocation_stopped(&tile->invocation)) {
        /* Spare lanes repeat the last fragment, so they read valid vertices and widen no bounds. */
        vstore(packet->triangles + packet->count, (vfloat)vi(packet->triangles[packet->count - 1]));
        vstore(packet->places + packet->count, (vfloat)vi(packet->places[packet->count - 1]));
        for (int first = 0, end = (packet->count + LANES - 1) & -LANES; first < end; first += GROUP_ITEMS) {
            struct visit visit;
            visit_begin(&visit, tile, draw, packet->triangles + first, packet->places + first, first,
                        min_int(GROUP_ITEMS, end - first));
            shade_group(tile, draw, &visit.group);
        }
        if (draw->role == ROLE_DATA)
            data_store_packet(tile, packet);
        else
            (draw->role == ROLE_LIGHT ? light_buffer_store : merge_packet)(tile, packet);
    }
    packet_begin(packet, draw);
}

/* Whether blending a colour in moves a black or a white pixel. */
static vmask leaves_trace(const struct render_state *state, vcolor color)
{
    vfloat most = vf(0.0f);
    for (int level = 0; level <= 1; level++) {
        vcolor stored = {gray3(vf((float)level)), vf(1.0f)};
        vfloat3 change = sub3(blend_colors(state, &color, &stored).rgb, stored.rgb);
        most = vmax(vmax(vabs(change.x), vabs(change.y)), vmax(vabs(change.z), most));
    }
    return greater(most, LEAST_VISIBLE_CHANGE);
}

void shade_blocks(struct tile *tile, int triangle, const int *corners, int count, vmask *kept, vfloat *depths)
{
    const struct draw *draw = tile->draw;
    const struct stages *stages = &draw->stages;
    int32_t triangles[GROUP_ITEMS], places[GROUP_ITEMS];
    struct visit visit;
    struct fragment_group *group = &visit.group;
    for (int i = 0; i < count; i++) {
        vstore(triangles + i * LANES, (vfloat)vi(triangle));
        vstore(places + i * LANES, (vfloat)block_places(corners[i]));
    }
    visit_begin(&visit, tile, draw, triangles, places, 0, count * LANES);
    bool shades = draw->route == ROUTE_LATE_TESTS && draw->role != ROLE_DEPTH;
    bool colors = shades && draw->role == ROLE_COLOR;
    if (colors)
        shade_group(tile, draw, group);
    if (stages->coverage && !(colors && stages->color_covers))
        stages->coverage(&draw->uniforms, group);
    for (int i = 0; i < count; i++) {
        kept[i] = stages->coverage ? kept_at(group, i * LANES) : mask_from_bits(ALL_LANES);
        if (stages->writes_depth)
            depths[i] = vload(visit.depths + i * LANES);
    }
    if (draw->drops_invisible) {
        group->request = WANT_PRESENCE;
        stages->color(&draw->uniforms, group);
        group->request = draw->request;
        const struct render_state *own = &draw->uniforms.pass->state;
        for (int i = 0; i < count; i++) {
            vcolor color = shaded_at(tile, i * LANES);
            kept[i] &= own->alpha_to_mask ? greater_equal(color.a, 0.5f) : leaves_trace(own, color);
        }
    }
    if (shades && !colors)
        shade_group(tile, draw, group);
}
