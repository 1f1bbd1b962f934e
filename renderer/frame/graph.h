/* A frame is a graph. Each node draws one image, and its edges are the images that it reads: a texture's
 * `source` leads to the node that draws it. Edges are found as nodes are planned, so only what is needed is
 * drawn. Nodes that are ready together share each parallel run.
 *
 * A function that returns false leaves the reason to frame_failure. */
#pragma once

#include "renderer/plan/plan.h"
#include "renderer/render.h"
#include "renderer/tile/target.h"

struct frame;
struct frame_node;

/* Each step is optional. */
struct node_kind {
    /* Makes the node's target and whatever else must last, and may plan its list. It may find it done
     * already. */
    bool (*prepare)(struct frame *frame, struct frame_node *node);
    /* Plans its list just before it is drawn, in memory that is free again afterwards. */
    struct draw_list (*plan)(struct frame_node *node);
    /* Runs after its tiles, or in their place if its grid is empty. */
    bool (*finish)(struct frame *frame, struct frame_node *node);
};

enum node_state { NODE_IDLE, NODE_WANTED, NODE_PREPARED, NODE_PLANNED, NODE_BINNED, NODE_DONE };

struct frame_node {
    const struct node_kind *kind;
    enum node_state state;
    const struct render_texture *render_texture; /* that it fills, or NULL */
    bool reports_progress;
    struct target target;
    struct draw_list list;
    struct bins bins;
    struct frame_node *waits_for; /* the unfinished input that it last met */
    struct frame_node *next;      /* among those that are wanted and not done */
};

struct frame {
    const struct scene *scene;
    const struct workspace *work;
    struct planner planner;
    struct frame_history *history; /* or NULL */
    struct frame_node *wanted;
    struct shadow_node **shadows; /* the latest for each map of each light, which another camera may share */
    enum render_status failure;   /* if it is the scene's fault */
    const struct render_texture *culprit;
    const struct pass *_Atomic runaway;
};

/* Draws a node, and all that it needs. */
bool frame_draw(struct frame *frame, struct frame_node *node);

/* Whether a list was planned in full, and is within the scene's limits. */
bool frame_accepts(struct frame *frame, const struct draw_list *list);
enum render_status frame_failure(const struct frame *frame);

/* Draws the tiles of binned nodes, together. */
bool frame_run_tiles(struct frame *frame, struct frame_node *const *nodes, int count);

/* The planes that a picture of the target needs, as bits. */
unsigned picture_planes(const struct target *target);
