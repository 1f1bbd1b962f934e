/* A camera's colour, the buffers that shaders may ask of it, and render textures. */
#include "renderer/frame/history.h"
#include "renderer/frame/nodes.h"

#include <string.h>

enum {
    BUFFER_GEOMETRY,
    BUFFER_CAMERA_DEPTH,
    BUFFER_FIRST_TARGET,
    CAMERA_BUFFERS = BUFFER_FIRST_TARGET + GBUFFER_TARGETS
};

static const struct {
    const char *name;
    enum image_kind kind;
} camera_buffers[CAMERA_BUFFERS] = {
    {"_CameraDepthNormalsTexture", IMAGE_GEOMETRY}, {"_CameraDepthTexture", IMAGE_DEPTH},
    {"_CameraGBufferTexture0", IMAGE_DATA},         {"_CameraGBufferTexture1", IMAGE_DATA},
    {"_CameraGBufferTexture2", IMAGE_DATA},         {"_CameraGBufferTexture3", IMAGE_DATA},
};

struct buffer_node {
    struct frame_node node;
    struct camera_plan *plan;
    int index;
    struct texture image;
    struct named_image name;
};

static bool prepare_buffer(struct frame *frame, struct frame_node *node)
{
    struct buffer_node *buffer = (struct buffer_node *)node;
    const struct view *view = &buffer->plan->view;
    bool depth = buffer->index == BUFFER_CAMERA_DEPTH;
    node->list = (struct draw_list){0};
    node->target = (struct target){.kind = depth ? TARGET_DEPTHS : TARGET_PICTURE,
                                   .grid = grid_create(view->width, view->height, 1),
                                   .tone = {.clear_alpha = buffer->index == BUFFER_GEOMETRY ? view->far : 0},
                                   .image = &buffer->image};
    return texture_take_planes(&buffer->image, depth ? 1 : 0xf, frame->work->arena);
}

static struct draw_list plan_camera_buffer(struct frame_node *node)
{
    const struct buffer_node *buffer = (struct buffer_node *)node;
    if (buffer->index == BUFFER_GEOMETRY)
        return plan_camera_geometry(buffer->plan);
    return buffer->index == BUFFER_CAMERA_DEPTH
               ? plan_camera_depth(buffer->plan)
               : plan_gbuffer(buffer->plan, buffer->index - BUFFER_FIRST_TARGET);
}

static bool finish_buffer(struct frame *frame, struct frame_node *node)
{
    return texture_finish(node->target.image, frame->work);
}

static const struct node_kind buffer_kind = {prepare_buffer, plan_camera_buffer, finish_buffer};

struct camera_plan *frame_camera(struct frame *frame, const struct camera *camera, int width, int height,
                                 const struct texture *own)
{
    struct camera_plan *plan = camera_plan_create(&frame->planner, camera, width, height, own);
    struct buffer_node *buffers = ARENA_NEW(frame->work->arena, struct buffer_node, CAMERA_BUFFERS);
    if (!plan || !buffers || !occlusion_node_add(frame, plan) || (!own && !contact_node_add(frame, plan)))
        return NULL;
    for (int i = CAMERA_BUFFERS - 1; i >= 0; i--) {
        struct buffer_node *buffer = &buffers[i];
        buffer->node.kind = &buffer_kind;
        buffer->plan = plan;
        buffer->index = i;
        buffer->image.source = &buffer->node;
        texture_lay_out(&buffer->image, TEXELS_PLANAR, width, height, 1, true);
        buffer->name = (struct named_image){camera_buffers[i].name, camera_buffers[i].kind, &buffer->image,
                                            plan->images};
        plan->images = &buffer->name;
    }
    return plan;
}

const struct texture *camera_geometry(const struct camera_plan *plan)
{
    return plan->images->texture;
}

void frame_rewind(struct frame *frame, const struct camera_plan *plan, size_t mark)
{
    for (const struct named_image *image = plan->images; image; image = image->next)
        image->texture->source->state = NODE_IDLE;
    memset(frame->shadows, 0, (size_t)frame->scene->light_count * SHADOW_MAX_MAPS * sizeof *frame->shadows);
    arena_rewind(frame->work->arena, mark);
}

void node_fit_target(struct frame_node *node)
{
    struct target *target = &node->target;
    const struct tone *tone = &target->tone;
    target->alpha_is_data = node->list.alpha_is_data;
    target->keeps_sides = (target->alpha_is_data && (tone->mapped || tone->alpha_behind != 1)) ||
                          (node->list.unmapped && tone->mapped);
}

bool node_plan_color(struct frame *frame, struct frame_node *node, struct camera_plan *plan)
{
    const struct target *data = node->target.data;
    node->list = plan_color(plan, node->target.tone.alpha_behind < 1, data ? data->arrays : NULL);
    node_fit_target(node);
    if (!frame_accepts(frame, &node->list))
        return false;
    for (struct bound_light *light = plan->lights; light < plan->lights + frame->scene->light_count; light++)
        if (light->casts && !shadow_nodes_add(frame, &node->list, light))
            return false;
    return true;
}

static struct kept_image *kept_texture(const struct frame *frame, const struct frame_node *node)
{
    return frame->history ? history_render_texture(
                                frame->history, (int)(node->render_texture - frame->scene->render_textures))
                          : NULL;
}

static bool prepare_render_texture(struct frame *frame, struct frame_node *node)
{
    const struct render_texture *source = node->render_texture;
    struct camera_plan *plan =
        frame_camera(frame, &source->camera, source->width, source->height, source->target);
    node->target =
        (struct target){.kind = TARGET_TEXTURE,
                        .grid = grid_create(source->width, source->height, source->samples),
                        .tone = tone_create(source->background, TONEMAP_NONE, 1, frame->scene->linear),
                        .image = source->target};
    if (!plan || !node_plan_color(frame, node, plan))
        return false;
    /* What shaders in source draw is read back as they wrote it: four channels, with no coverage. */
    if (node->target.alpha_is_data) {
        node->target.tone.background = vec4_xyz(source->background);
        node->target.tone.alpha_behind = 1;
        node_fit_target(node);
    }
    return true;
}

/* Premultiplying by an alpha of 0 lost it. */
static void restore_background(const struct texture *image, vec4 background)
{
    size_t stride = (size_t)texture_stride(TEXELS_PLANAR, image->width);
    for (size_t row = 0; row < stride * image->height; row += stride)
        for (size_t at = row; at < row + image->width; at++)
            if (image->planes[PLANE_ALPHA][at] == 0) {
                image->planes[0][at] = background.x;
                image->planes[1][at] = background.y;
                image->planes[2][at] = background.z;
            }
}

static bool finish_render_texture(struct frame *frame, struct frame_node *node)
{
    struct kept_image *kept = kept_texture(frame, node);
    vec4 background = node->render_texture->background;
    node->target.image->alpha_is_coverage = !node->target.alpha_is_data;
    if (!node->target.alpha_is_data && background.w == 0 && background.x + background.y + background.z > 0)
        restore_background(node->target.image, background);
    if (!texture_finish(node->target.image, frame->work))
        return false;
    if (kept)
        kept->valid = true;
    return true;
}

static const struct node_kind render_texture_kind = {prepare_render_texture, NULL, finish_render_texture};

/* Its texels are cleared, since what is planned but never seen may still look at them. */
static bool add_render_texture(struct frame *frame, struct frame_node *node,
                               const struct render_texture *source)
{
    struct texture *target = source->target;
    *node = (struct frame_node){.kind = &render_texture_kind, .render_texture = source};
    *target = (struct texture){.opaque = source->background.w >= 1, .source = node};
    texture_lay_out(target, TEXELS_PLANAR, source->width, source->height, 1, false);
    struct kept_image *kept = kept_texture(frame, node);
    if (kept ? !history_attach(frame->history, kept, target, 4)
             : !texture_take_planes(target, 0xf, frame->work->arena))
        return false;
    if (kept && kept->valid)
        node->state = NODE_DONE;
    for (int k = 0; k < 4 && node->state != NODE_DONE; k++)
        memset(target->planes[k], 0, target->size_bytes);
    return true;
}

static void blank(struct texture *buffer)
{
    if (!buffer)
        return;
    *buffer = (struct texture){0};
    texture_lay_out(buffer, TEXELS_PLANAR, 1, 1, 1, true);
}

bool frame_begin(struct frame *frame, const struct scene *scene, struct frame_history *history,
                 const struct workspace *work)
{
    *frame = (struct frame){
        .scene = scene,
        .work = work,
        .planner = {.scene = scene, .invocation = {.work = work, .runaway = &frame->runaway}},
        .history = history,
        .shadows = ARENA_NEW(work->arena, struct shadow_node *, (size_t)scene->light_count * SHADOW_MAX_MAPS),
    };
    struct frame_node *nodes = ARENA_NEW(work->arena, struct frame_node, scene->render_texture_count);
    if (!frame->shadows || !nodes || (history && !history_begin(history, scene)))
        return false;
    for (int i = 0; i < scene->render_texture_count; i++)
        if (!add_render_texture(frame, &nodes[i], &scene->render_textures[i]))
            return false;
    for (int i = 0; i < scene->post_count; i++) {
        blank(scene->post[i].from);
        blank(scene->post[i].to);
    }
    return true;
}
