/* Roberts' cross on the geometry: a pixel is an edge unless both of its diagonal pairs look alike. */
#include "renderer/post/edges.h"

enum { SAMPLE_DISTANCE = EDGE_PROPERTY_COUNT, DEPTH_SENSITIVITY, NORMAL_SENSITIVITY };

static const struct property properties[] = {
    EDGE_PROPERTIES,
    {"sample_distance", PROPERTY_INTEGER, {.x = 1}, 1, 64, "Half the width of an edge, in pixels."},
    {"depth_sensitivity", PROPERTY_NUMBER, {.x = 1}, 0, 10000, "At 1, a tenth of the distance is an edge."},
    {"normal_sensitivity",
     PROPERTY_NUMBER,
     {.x = 1},
     0,
     10000,
     "At 1, a bend of about 35 degrees is an edge."},
};

enum { NORMAL_X, NORMAL_Y, DEPTH, KEYS };

struct cross {
    const struct post_call *call;
    struct plane keys[KEYS];
};

static void encode_row(const void *context, int y)
{
    const struct cross *cross = context;
    const struct post_frame *frame = cross->call->frame;
    for (int x = 0; x < frame->color.width; x += LANES) {
        vcolor surface = image_load(&frame->geometry, x, y);
        vfloat3 normal = transform_direction(&frame->view->world_to_view, surface.rgb);
        vfloat stereographic = (0.5f / 1.7777f) / vmax(normal.z + 1.0f, 1e-4f);
        vstore(plane_row(&cross->keys[NORMAL_X], y) + x, normal.x * stereographic);
        vstore(plane_row(&cross->keys[NORMAL_Y], y) + x, normal.y * stereographic);
        /* A fitted far plane lies too close behind the scene to set its outline off. */
        vstore(plane_row(&cross->keys[DEPTH], y) + x,
               pick(greater(dot3(normal, normal), 0.0f), surface.a, 1e30f));
    }
    for (int k = 0; k < KEYS; k++)
        plane_extend_row(&cross->keys[k], y);
}

/* Compares the pixels `right` and `up` from (x, y) with those as far the other way. */
KERNEL vmask pair_matches(const struct cross *cross, int x, int y, int right, int up)
{
    vfloat first[KEYS], change[KEYS];
    for (int k = 0; k < KEYS; k++) {
        first[k] = vload(plane_row(&cross->keys[k], y - up) + x + right);
        change[k] = vabs(first[k] - vload(plane_row(&cross->keys[k], y + up) + x - right));
    }
    const union value *values = cross->call->values;
    return less((change[NORMAL_X] + change[NORMAL_Y]) * values[NORMAL_SENSITIVITY].number, 0.1f) &
           less_equal(change[DEPTH] * values[DEPTH_SENSITIVITY].number, 0.1f * first[DEPTH]);
}

static void detect_row(const void *context, int y)
{
    const struct cross *cross = context;
    int step = (int)cross->call->values[SAMPLE_DISTANCE].number;
    for (int x = 0; x < cross->keys[0].width; x += LANES) {
        vmask flat = pair_matches(cross, x, y, step, step) & pair_matches(cross, x, y, -step, step);
        draw_edges(cross->call, x, y, pick(flat, 0.0f, 1.0f));
    }
}

static bool apply(const struct post_call *call)
{
    struct cross cross = {.call = call};
    int width = call->frame->color.width, height = call->frame->color.height;
    for (int k = 0; k < KEYS; k++)
        if (!plane_create(&cross.keys[k], width, height, (int)call->values[SAMPLE_DISTANCE].number,
                          call->work))
            return false;
    return post_run_rows(call->work, height, encode_row, &cross) &&
           post_run_rows(call->work, height, detect_row, &cross);
}

EFFECT(depth_normal_edges, apply, properties, .needs_geometry = true,
       .summary = "Draws outlines and creases, from the opaque surfaces' depths and normals.");
