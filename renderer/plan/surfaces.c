#include "renderer/plan/surfaces.h"

static bool shows_surface(const struct draw_list *list, const struct instance *instance,
                          const struct pass *pass)
{
    bool is_backdrop = instance->queue <= QUEUE_BACKGROUND && !pass->state.depth_write;
    return !pass->grab && !(MODE(pass->light_mode) & (MODE(PASS_FORWARD_ADD) | MODE(PASS_PREPASS_BASE))) &&
           !is_backdrop && (list->surfaces.role != ROLE_DATA || instance->object->id) &&
           instance->list_serial >= list->surfaces.reached_by;
}

static void append_all(struct draw_list *list, struct draw *draw, bool keeps_ties)
{
    for (struct draw *next; draw; draw = next) {
        next = draw->next;
        draw->next = NULL;
        draw->keeps_ties = keeps_ties;
        draw_list_append(list, draw);
    }
}

/* In the order that they came. */
static void release_held(struct draw_list *list)
{
    struct draw *earliest = NULL;
    for (struct draw *draw = list->surfaces.held, *next; draw; earliest = draw, draw = next) {
        next = draw->next;
        draw->next = earliest;
    }
    list->surfaces.held = NULL;
    append_all(list, earliest, false);
}

/* A blended layer must be shaded to tell whether it shows, and layers come from far to near. Where depth
 * alone decides between those that end the list, they are drawn the other way, and most are never shaded. */
static void hold_or_append(struct draw_list *list, struct draw *draw)
{
    if (draw && draw->drops_invisible && draw->state.depth_test == COMPARE_LESS_EQUAL &&
        !stencil_in_use(&draw->state.stencil) && draw->instance->queue > QUEUE_LAST_OPAQUE) {
        draw->next = list->surfaces.held;
        list->surfaces.held = draw;
        return;
    }
    release_held(list);
    draw_list_append(list, draw);
}

void surfaces_finish(struct draw_list *list)
{
    append_all(list, list->surfaces.held, true);
    list->surfaces.held = NULL;
}

/* It gives the same with or without the colour in its list, so it sees no grab and no background. */
static void add_draw(struct draw_list *list, struct instance *instance, const struct pass *pass,
                     struct render_state state, bool drops_invisible, bool at_centres)
{
    struct draw *draw = draw_begin_unlit(list, instance, pass, list->surfaces.role, state);
    if (draw) {
        draw->request = state.color_mask ? list->surfaces.request : WANT_COLOR;
        draw->drops_invisible = drops_invisible;
        draw->at_centres = at_centres;
        draw->uniforms.images = list->surfaces.role == ROLE_DATA ? list->plan->images : NULL;
        draw->uniforms.grab = NULL;
        draw->uniforms.premultiplies = false;
    }
    hold_or_append(list, draw_complete(list, draw));
}

static void join_color(struct draw_list *list, struct draw *color, struct render_state state)
{
    struct draw *draw = draw_again(list, color, state.color_mask ? ROLE_DATA : ROLE_DEPTH, state);
    if (draw && state.color_mask)
        draw->request = list->surfaces.request;
    color->data = draw;
    release_held(list);
}

/* A pass owns the pixels that it shows in. Its own depth and stencil writes reach the rest as well. */
static void add_pass(struct draw_list *list, struct instance *instance, const struct pass *pass,
                     struct draw *color)
{
    if (!shows_surface(list, instance, pass))
        return;
    struct render_state shown = unblended(pass->state), unseen = pass->state;
    bool blends = !blend_is(unseen.color, BLEND_ONE, BLEND_ZERO);
    bool shows = pass->state.color_mask & MASK_RGB, may_vanish = blends || pass->state.alpha_to_mask;
    shown.depth_write = true;
    shown.stencil.write_mask = blends ? 0 : shown.stencil.write_mask;
    unseen.color_mask = 0;
    unseen.alpha_to_mask = false;
    if (shows && unseen.depth_test & COMPARE_LESS)
        unseen.depth_test |= COMPARE_EQUAL;
    bool writes_unseen = (!shows || blends) && (unseen.depth_write || stencil_writes(&unseen.stencil));
    if (color && (shows ? !may_vanish : writes_unseen)) {
        join_color(list, color, shows ? shown : unseen);
        return;
    }
    if (shows)
        add_draw(list, instance, pass, shown, may_vanish, color != NULL);
    if (writes_unseen)
        add_draw(list, instance, pass, unseen, false, color != NULL);
}

void surfaces_add(struct draw_list *list, struct instance *instance, unsigned modes)
{
    const struct material *material = instance->material;
    for (const struct pass *pass = material->passes; (pass = next_pass(material, pass, modes)); pass++)
        add_pass(list, instance, pass, NULL);
}

void surfaces_add_beside(struct draw_list *list, struct draw *color)
{
    if (color && list->surfaces.role == ROLE_DATA)
        add_pass(list, color->instance, color->uniforms.pass, color);
}
