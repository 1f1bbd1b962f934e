/* One target's draws in order, and the making of one. */
#pragma once

#include "renderer/plan/camera_plan.h"

/* An edge of the frame's graph: a list reads an image that the frame draws. */
struct image_read {
    const struct texture *image;
    const struct draw *draw; /* if set, it counts only if binning finds this draw in view */
    struct image_read *next;
};

/* That planning has halted is left for the caller to notice: functions here then give NULL or do nothing. */
struct draw_list {
    struct camera_plan *plan;
    const struct view *view; /* of the target */
    int serial;
    struct draw *first, *last;
    int count, grab_count;
    int limit; /* once it has so many draws, it begins no more */
    struct grab *grabs;
    const struct texture *latest_grab;
    const struct named_image *images;
    bool keeps_alpha; /* the target's background is not opaque */

    struct {                 /* of a list with surfaces.h's draws */
        enum draw_role role; /* ROLE_COLOR if it has none */
        enum color_request request;
        int reached_by;    /* if set, only instances that this list or a later one has drawn */
        struct draw *held; /* the latest first */
    } surfaces;

    /* What its draws need. */
    struct vertex_work *vertex_work;
    struct image_read *reads;
    size_t scratch_bytes, triangle_count;
    bool alpha_is_data, unmapped; /* for some of them */
};

struct draw_list draw_list_create(struct camera_plan *plan, const struct view *view);
void draw_list_reads(struct draw_list *list, const struct texture *image, const struct draw *draw);

/* A draw of the pass with no lights, in a given role and state. The caller adjusts it, and then completes it,
 * which takes NULL too. It is not yet in the list. */
struct draw *draw_begin(struct draw_list *list, struct instance *instance, const struct pass *pass,
                        enum draw_role role, struct render_state state, unsigned keywords);
struct draw *draw_complete(struct draw_list *list, struct draw *draw);

/* As draw_begin, in the variant that has no light and no fog. */
struct draw *draw_begin_unlit(struct draw_list *list, struct instance *instance, const struct pass *pass,
                              enum draw_role role, struct render_state state);
/* A complete draw once more, alone, in another role and state. It is not yet in the list. */
struct draw *draw_again(struct draw_list *list, const struct draw *first, enum draw_role role,
                        struct render_state state);

/* Its object's wireframe, over just the samples that a complete draw shows in. It is not yet in the list. */
struct draw *draw_wireframe(struct draw_list *list, const struct draw *surface);

void draw_list_append(struct draw_list *list, struct draw *draw);

/* Makes the grab of a GrabPass the latest, and copies the frame to it unless it is named and has a copy. */
void draw_list_grab(struct draw_list *list, struct instance *instance, const struct pass *pass);

/* The same tests and writes, with all channels simply replaced. */
struct render_state unblended(struct render_state state);
