/* Post steps: effects, which change the picture in place, and blits, which draw a new image. */
#include "renderer/frame/nodes.h"
#include "renderer/post/post.h"

enum { BLIT_PLANES = PLANE_WRITTEN_ALPHA + 1 };

struct post_node {
    struct frame_node node;
    const struct post_step *step;
    struct camera_plan *plan;
    const struct tone *tone;
    struct texture *picture;
    struct texture drawn; /* a blit's new image */
    struct view view;
    struct named_image source;
    struct spare_plane **spares;
};

/* A plane that no image holds any more, so that a long chain needs few. It lives in the plane itself. */
struct spare_plane {
    struct spare_plane *next;
    size_t size_bytes;
};

static bool prepare_effect(struct frame *frame, struct frame_node *node)
{
    (void)frame;
    const struct post_node *post = (struct post_node *)node;
    const struct effect *effect = post->step->effect;
    node->list = draw_list_create(post->plan, &post->plan->view);
    if (effect->needs_geometry)
        draw_list_reads(&node->list, camera_geometry(post->plan), NULL);
    for (int i = 0; i < effect->property_count; i++)
        if (property_is_texture(&effect->properties[i]))
            draw_list_reads(&node->list, post->step->values[i].sampler.texture, NULL);
    return true;
}

static void release_plane(struct post_node *post, struct texture *image, int plane)
{
    struct spare_plane *spare = (struct spare_plane *)image->planes[plane];
    image->planes[plane] = NULL;
    if (!spare)
        return;
    *spare = (struct spare_plane){*post->spares, image->size_bytes};
    *post->spares = spare;
}

static bool apply_effect(struct frame *frame, struct frame_node *node)
{
    struct post_node *post = (struct post_node *)node;
    struct post_frame seen = {*post->picture, *camera_geometry(post->plan), &post->plan->view,
                              frame->scene->time};
    release_plane(post, post->picture, PLANE_WRITTEN_ALPHA);
    return post->step->effect->apply(&seen, post->step->values, frame->work);
}

static bool take_plane(struct post_node *post, int plane, struct arena *arena)
{
    for (struct spare_plane **link = post->spares, *spare; (spare = *link); link = &spare->next)
        if (spare->size_bytes == post->drawn.size_bytes) {
            *link = spare->next;
            post->drawn.planes[plane] = (float *)spare;
            return true;
        }
    return texture_take_planes(&post->drawn, 1u << plane, arena);
}

static bool prepare_blit(struct frame *frame, struct frame_node *node)
{
    struct post_node *post = (struct post_node *)node;
    const struct post_step *step = post->step;
    const struct texture *old = step->to ? step->to : post->picture;
    int shrink = step->to ? max_int(step->downsample, 1) : 1;
    int width = max_int(post->picture->width / shrink, 1),
        height = max_int(post->picture->height / shrink, 1);
    post->view = (struct view){.width = width, .height = height};
    post->source = (struct named_image){"_MainTex", IMAGE_BLIT_SOURCE,
                                        step->from ? step->from : post->picture, post->plan->images};
    texture_lay_out(&post->drawn, TEXELS_PLANAR, width, height, 1, true);
    node->target = (struct target){
        .kind = TARGET_PICTURE,
        .grid = grid_create(width, height, 1),
        /* A buffer is never shown, so like an opaque picture it needs no coverage. */
        .tone = {.alpha_behind = step->to || post->tone->alpha_behind == 1 ? 1.0f : 0.0f},
        .image = &post->drawn,
    };
    node->list = plan_blit(post->plan, step, &post->view, &post->source);
    node_fit_target(node);
    const struct draw *first = node->list.first;
    bool covers = first && first->route == ROUTE_DEFERRED && !first->early_discard &&
                  first->stages.space == POSITION_PLAIN;
    if (!covers && old->planes[0] && old->width == width && old->height == height)
        node->target.backdrop = old;
    for (int k = 0; k < BLIT_PLANES; k++)
        if ((k != PLANE_ALPHA || !step->to) && !take_plane(post, k, frame->work->arena))
            return false;
    return texture_finish(post->picture, frame->work);
}

/* The picture keeps the planes that tell the tone map what to leave alone. A buffer's alpha is what was
 * written. */
static bool finish_blit(struct frame *frame, struct frame_node *node)
{
    struct post_node *post = (struct post_node *)node;
    struct texture *old = post->step->to ? post->step->to : post->picture, *drawn = &post->drawn;
    for (int k = 0; k < TEXTURE_MAX_PLANES; k++)
        if (k < BLIT_PLANES)
            release_plane(post, old, k);
        else
            drawn->planes[k] = old->planes[k];
    if (post->step->to) {
        drawn->planes[PLANE_ALPHA] = drawn->planes[PLANE_WRITTEN_ALPHA];
        drawn->planes[PLANE_WRITTEN_ALPHA] = NULL;
    }
    *old = *drawn;
    return !post->step->to || texture_finish(old, frame->work);
}

static const struct node_kind effect_kind = {prepare_effect, NULL, apply_effect};
static const struct node_kind blit_kind = {prepare_blit, NULL, finish_blit};

bool frame_run_post(struct frame *frame, struct camera_plan *plan, const struct tone *tone,
                    struct texture *picture)
{
    const struct scene *scene = frame->scene;
    struct spare_plane *spares = NULL;
    for (const struct post_step *step = scene->post; step < scene->post + scene->post_count; step++) {
        struct post_node post = {
            {.kind = step->effect ? &effect_kind : &blit_kind}, step, plan, tone, picture, .spares = &spares};
        bool drawn = frame_draw(frame, &post.node);
        frame->wanted = NULL;
        if (!drawn)
            return false;
    }
    return true;
}
