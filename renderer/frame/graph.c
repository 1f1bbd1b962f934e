/* Runs the graph in waves. Each takes the nodes whose inputs are done through vertices, bins and tiles. */
#include "renderer/frame/graph.h"

#include "renderer/base/invariant.h"

/* Past this much, a wave has work for every core, and more nodes would only hold more memory. */
enum { WAVE_NODES = 64, WAVE_DRAWS = 1 << 15, WAVE_TRIANGLES = 1 << 21 };

struct wave {
    struct frame_node *nodes[WAVE_NODES];
    int count;
};

enum render_status frame_failure(const struct frame *frame)
{
    if (workspace_stopped(frame->work))
        return RENDER_STOPPED;
    if (frame->runaway)
        return RENDER_RUNAWAY;
    if (frame->planner.lacks_stages)
        return RENDER_NO_STAGES;
    return frame->failure != RENDER_OK ? frame->failure : RENDER_OUT_OF_MEMORY;
}

bool frame_accepts(struct frame *frame, const struct draw_list *list)
{
    if (list->grab_count > frame->scene->max_grabs)
        frame->failure = RENDER_TOO_MANY_GRABS;
    return frame->failure == RENDER_OK && !planner_halted(&frame->planner);
}

static void want(struct frame *frame, struct frame_node *node)
{
    if (node->state != NODE_IDLE)
        return;
    node->state = NODE_WANTED;
    node->waits_for = NULL;
    node->next = frame->wanted;
    frame->wanted = node;
}

/* Wants the node's inputs, and says whether all are done. Until it is binned, only those count that it needs
 * whatever is in view, so that only what is really seen can make a cycle. */
static bool inputs_done(struct frame *frame, struct frame_node *node)
{
    if (node->waits_for && node->waits_for->state != NODE_DONE)
        return false;
    node->waits_for = NULL;
    for (const struct image_read *read = node->list.reads; read; read = read->next) {
        struct frame_node *input = read->image->source;
        if (input->state == NODE_DONE ||
            (read->draw && (node->state != NODE_BINNED || !geometry_visible(read->draw->geometry))))
            continue;
        want(frame, input);
        node->waits_for = input;
    }
    return !node->waits_for;
}

/* Preparing one node can add others, at the head of the list. */
static bool prepare_wanted(struct frame *frame)
{
    while (frame->wanted && frame->wanted->state == NODE_WANTED)
        for (struct frame_node *node = frame->wanted; node; node = node->next) {
            if (node->state != NODE_WANTED)
                continue;
            node->state = node->kind->plan ? NODE_PREPARED : NODE_PLANNED;
            if ((node->kind->prepare && !node->kind->prepare(frame, node)) ||
                !frame_accepts(frame, &node->list))
                return false;
            if (node->state == NODE_PLANNED)
                inputs_done(frame, node);
        }
    return true;
}

/* Plans what is left to plan. `progressed` is set if any node has moved on. */
static bool gather_wave(struct frame *frame, struct wave *wave, bool *progressed)
{
    size_t draws = 0, triangles = 0;
    for (struct frame_node *node = frame->wanted;
         node && wave->count < WAVE_NODES && draws < WAVE_DRAWS && triangles < WAVE_TRIANGLES;
         node = node->next) {
        if (node->state == NODE_PREPARED) {
            node->list = node->kind->plan(node);
            node->state = NODE_PLANNED;
            *progressed = true;
            if (!frame_accepts(frame, &node->list))
                return false;
        }
        if (node->state == NODE_DONE || !inputs_done(frame, node))
            continue;
        wave->nodes[wave->count++] = node;
        draws += (size_t)node->list.count;
        triangles += node->list.triangle_count;
        *progressed = true;
    }
    return true;
}

static bool bin_wave(struct frame *frame, const struct wave *wave)
{
    struct vertex_work *vertices[WAVE_NODES];
    struct binning targets[WAVE_NODES];
    int count = 0;
    for (int i = 0; i < wave->count; i++) {
        struct frame_node *node = wave->nodes[i];
        if (node->state == NODE_PLANNED) {
            vertices[count] = node->list.vertex_work;
            targets[count++] = (struct binning){node->list.first, &node->target.grid, &node->bins};
        }
        node->state = NODE_BINNED;
    }
    return geometry_run_vertices(vertices, count, &frame->planner.invocation) &&
           geometry_bin(targets, count, frame->work);
}

static bool draw_wave(struct frame *frame, const struct wave *wave)
{
    struct wave ready = {.count = 0};
    for (int i = 0; i < wave->count; i++)
        if (inputs_done(frame, wave->nodes[i]))
            ready.nodes[ready.count++] = wave->nodes[i];
    size_t mark = arena_used(frame->work->arena);
    if (!frame_run_tiles(frame, ready.nodes, ready.count))
        return false;
    arena_rewind(frame->work->arena, mark);
    for (int i = 0; i < ready.count; i++) {
        struct frame_node *node = ready.nodes[i];
        if (node->kind->finish && !node->kind->finish(frame, node))
            return false;
        node->state = NODE_DONE;
    }
    return true;
}

/* Drops the nodes that are done. Returns whether any other holds memory from its wave. */
static bool sweep(struct frame *frame)
{
    bool holds = false;
    for (struct frame_node **link = &frame->wanted, *node; (node = *link);)
        if (node->state == NODE_DONE) {
            *link = node->next;
        } else {
            holds |= node->state == NODE_BINNED || (node->state == NODE_PLANNED && node->kind->plan);
            link = &node->next;
        }
    return holds;
}

/* Every node that is left waits for another, so following them leads round a cycle. Only a render texture can
 * be read by what it needs. */
static bool blame_cycle(struct frame *frame)
{
    const struct frame_node *node = frame->wanted;
    INVARIANT(node);
    for (const struct frame_node *left = frame->wanted; left; left = left->next) {
        node = node->waits_for;
        INVARIANT(node);
    }
    while (!node->render_texture)
        node = node->waits_for;
    frame->failure = RENDER_TEXTURE_CYCLE;
    frame->culprit = node->render_texture;
    return false;
}

bool frame_draw(struct frame *frame, struct frame_node *node)
{
    INVARIANT(!frame->wanted);
    want(frame, node);
    while (frame->wanted) {
        if (!prepare_wanted(frame))
            return false;
        size_t mark = arena_used(frame->work->arena);
        struct wave wave = {.count = 0};
        bool progressed = false;
        if (!gather_wave(frame, &wave, &progressed) || !bin_wave(frame, &wave) || !draw_wave(frame, &wave))
            return false;
        if (!sweep(frame))
            arena_rewind(frame->work->arena, mark);
        if (!progressed && frame->wanted && frame->wanted->state != NODE_WANTED)
            return blame_cycle(frame);
    }
    return true;
}
