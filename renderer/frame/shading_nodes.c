/* Soft shade that is filtered from depths: a camera's ambient occlusion, and the floor's contact shadow. */
#include "renderer/frame/history.h"
#include "renderer/frame/nodes.h"
#include "renderer/plan/casters.h"
#include "renderer/post/shading.h"

/* Shade is smooth, so its maps have half the picture's resolution, within these longer sides. */
enum { LEAST_SIDE = 128, MOST_OCCLUSION_SIDE = 800, MOST_CONTACT_SIDE = 512 };

struct occlusion_node {
    struct frame_node node;
    struct camera_plan *plan;
    struct occlusion_map map;
};

static struct target depths_target(struct texture *image)
{
    return (struct target){
        .kind = TARGET_DEPTHS, .grid = grid_create(image->width, image->height, 1), .image = image};
}

static bool prepare_occlusion(struct frame *frame, struct frame_node *node)
{
    struct occlusion_map *map = &((struct occlusion_node *)node)->map;
    node->target = depths_target(&map->depths);
    map->stride = texture_stride(TEXELS_PLANAR, map->view.width);
    map->texels =
        arena_take_raw(frame->work->arena, (size_t)map->stride * (map->view.height + 1), sizeof *map->texels);
    return map->texels && texture_take_planes(&map->depths, 1, frame->work->arena);
}

static struct draw_list plan_occlusion(struct frame_node *node)
{
    struct occlusion_node *own = (struct occlusion_node *)node;
    return plan_occluders(own->plan, &own->map.view);
}

static bool finish_occlusion(struct frame *frame, struct frame_node *node)
{
    const struct occlusion_node *own = (struct occlusion_node *)node;
    const struct view *view = &own->map.view;
    float nearest = max_float(-box_transform(own->plan->bounds, &view->world_to_view).high.z, view->near);
    size_t mark = arena_used(frame->work->arena);
    bool made = SIMD_PICK(frame->work->simd, occlusion_from_depths)(&own->map, frame->scene->occlusion,
                                                                    nearest, frame->work);
    arena_rewind(frame->work->arena, mark);
    return made;
}

static const struct node_kind occlusion_kind = {prepare_occlusion, plan_occlusion, finish_occlusion};

bool occlusion_node_add(struct frame *frame, struct camera_plan *plan)
{
    if (frame->scene->occlusion.strength == 0)
        return true;
    struct occlusion_node *own = ARENA_NEW(frame->work->arena, struct occlusion_node, 1);
    if (!own)
        return false;
    struct view view = plan->view;
    int side = max_int(view.width, view.height);
    int step = side <= LEAST_SIDE ? 1 : max_int((side + MOST_OCCLUSION_SIDE - 1) / MOST_OCCLUSION_SIDE, 2);
    view.width = (view.width + step - 1) / step;
    view.height = (view.height + step - 1) / step;
    view_complete(&view);
    *own = (struct occlusion_node){{.kind = &occlusion_kind},
                                   plan,
                                   {.view = view,
                                    .scale_x = (float)view.width / (float)plan->view.width,
                                    .scale_y = (float)view.height / (float)plan->view.height,
                                    .depths = {.source = &own->node}}};
    texture_lay_out(&own->map.depths, TEXELS_PLANAR, view.width, view.height, 1, true);
    plan->occlusion = &own->map;
    return true;
}

struct contact_node {
    struct frame_node node;
    struct camera_plan *plan;
    struct kept_image *kept; /* or NULL */
    struct view view;
};

static bool prepare_contact(struct frame *frame, struct frame_node *node)
{
    struct contact_node *own = (struct contact_node *)node;
    struct texture *image = frame->scene->contact.target;
    node->target = depths_target(image);
    if (!casters_measure(own->plan))
        return false;
    if (!frame->history || own->plan->casters_animated)
        return texture_take_planes(image, 1, frame->work->arena);
    own->kept = history_contact(frame->history);
    if (!history_attach(frame->history, own->kept, image, 1))
        return false;
    if (own->kept->valid)
        node->state = NODE_DONE;
    return true;
}

static struct draw_list plan_contact(struct frame_node *node)
{
    const struct contact_node *own = (struct contact_node *)node;
    return plan_undersides(own->plan, &own->view);
}

static bool finish_contact(struct frame *frame, struct frame_node *node)
{
    const struct contact_node *own = (struct contact_node *)node;
    const struct contact_shadow *contact = &frame->scene->contact;
    size_t mark = arena_used(frame->work->arena);
    bool made = SIMD_PICK(frame->work->simd, contact_from_depths)(contact->target, contact, frame->work) &&
                texture_finish(contact->target, frame->work);
    arena_rewind(frame->work->arena, mark);
    if (own->kept)
        own->kept->valid = made;
    return made;
}

static const struct node_kind contact_kind = {prepare_contact, plan_contact, finish_contact};

bool contact_node_add(struct frame *frame, struct camera_plan *plan)
{
    const struct contact_shadow *contact = &frame->scene->contact;
    if (!contact->target)
        return true;
    struct contact_node *own = ARENA_NEW(frame->work->arena, struct contact_node, 1);
    if (!own)
        return false;
    int side =
        min_int(max_int(max_int(plan->view.width, plan->view.height) / 2, LEAST_SIDE), MOST_CONTACT_SIDE);
    float texel = max_float(contact->width, contact->depth) / (float)side;
    *own = (struct contact_node){
        .node = {.kind = &contact_kind},
        .plan = plan,
        .view = {.width = (int)ceilf(contact->width / texel),
                 .height = (int)ceilf(contact->depth / texel),
                 .orthographic = true,
                 .far = contact->height,
                 .half_width = contact->width / 2,
                 .half_height = contact->depth / 2,
                 .world_to_view = mat4_look(contact->centre, (vec3){0, 1, 0}, (vec3){0, 0, 1})},
    };
    view_complete(&own->view);
    *contact->target = (struct texture){.opaque = true, .source = &own->node};
    texture_lay_out(contact->target, TEXELS_PLANAR, own->view.width, own->view.height, 1, true);
    return true;
}
