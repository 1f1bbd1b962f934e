/* Shadow maps. One whose casters hold still is shared by the cameras that would draw it alike, and kept from
 * frame to frame. */
#include "renderer/frame/history.h"
#include "renderer/frame/nodes.h"

struct shadow_node {
    struct frame_node node;
    struct camera_plan *plan;
    const struct bound_light *light;
    const struct shadow_map *map;
    struct kept_image *kept; /* or NULL */
    struct texture depths;
};

static bool same_map(const struct shadow_map *a, const struct shadow_map *b)
{
    bool same = a->view.width == b->view.width && a->view.height == b->view.height && a->ground == b->ground;
    for (int i = 0; i < 16; i++)
        same &= a->view.world_to_clip.m[i / 4][i % 4] == b->view.world_to_clip.m[i / 4][i % 4];
    return same;
}

static bool prepare(struct frame *frame, struct frame_node *node)
{
    struct shadow_node *shadow = (struct shadow_node *)node;
    struct kept_image *kept = shadow->kept;
    node->target = (struct target){.kind = TARGET_DEPTHS,
                                   .grid = grid_create(shadow->depths.width, shadow->depths.height, 1),
                                   .image = &shadow->depths};
    if (!kept)
        return texture_take_planes(&shadow->depths, 1, frame->work->arena);
    if (!history_attach(frame->history, kept, &shadow->depths, 1))
        return false;
    kept->valid = kept->valid && same_map(&kept->map, shadow->map);
    if (kept->valid)
        node->state = NODE_DONE;
    return true;
}

static struct draw_list plan(struct frame_node *node)
{
    const struct shadow_node *shadow = (struct shadow_node *)node;
    return plan_shadow(shadow->plan, shadow->light, shadow->map);
}

static bool finish(struct frame *frame, struct frame_node *node)
{
    (void)frame;
    const struct shadow_node *shadow = (struct shadow_node *)node;
    if (shadow->kept) {
        shadow->kept->map = *shadow->map;
        shadow->kept->valid = true;
    }
    return true;
}

static const struct node_kind shadow_kind = {prepare, plan, finish};

static struct shadow_node *node_for(struct frame *frame, struct camera_plan *camera,
                                    const struct bound_light *light, int index)
{
    const struct shadow_map *map = &light->maps[index];
    int number = (int)(light - camera->lights);
    struct shadow_node **latest = &frame->shadows[number * SHADOW_MAX_MAPS + index];
    if (*latest && !camera->casters_animated && same_map((*latest)->map, map))
        return *latest;
    struct shadow_node *shadow = ARENA_NEW(frame->work->arena, struct shadow_node, 1);
    if (!shadow)
        return NULL;
    *shadow =
        (struct shadow_node){{.kind = &shadow_kind}, camera, light, map, .depths = {.source = &shadow->node}};
    if (frame->history && !*latest && !camera->casters_animated)
        shadow->kept = history_shadow(frame->history, number, index);
    texture_lay_out(&shadow->depths, TEXELS_PLANAR, map->view.width, map->view.height, 1, true);
    return *latest = shadow;
}

bool shadow_nodes_add(struct frame *frame, struct draw_list *list, struct bound_light *light)
{
    if (!plan_shadow_maps(list->plan, light))
        return false;
    for (int i = 0; i < light->map_count; i++) {
        if (!shadow_has_casters(list->plan, &light->maps[i]))
            continue;
        struct shadow_node *shadow = node_for(frame, list->plan, light, i);
        if (!shadow || planner_halted(&frame->planner))
            return false;
        light->maps[i].depths = &shadow->depths;
        draw_list_reads(list, &shadow->depths, NULL);
    }
    return true;
}
