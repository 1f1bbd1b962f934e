/* A frame's draws in order, and the making of one. */
#pragma once

#include "renderer/plan/stage.h"

/* A full arena is left for the caller to notice: functions here then give NULL or do nothing. */
struct draw_list {
    struct stage *stage;
    const struct view *view; /* of the target */
    int serial;
    struct draw *first, *last;
    int count, grab_count;
    struct grab *grabs;
    const struct texture *latest_grab;
    bool keeps_alpha; /* the target's background is not opaque */
};

struct draw_list draw_list_create(struct stage *stage, const struct view *view);

/* A draw of the pass with no lights, in a given role and state. It is not yet in the list. */
struct draw *draw_create(struct draw_list *list, struct instance *instance, const struct pass *pass,
                         enum draw_role role, struct render_state state);

void draw_list_append(struct draw_list *list, struct draw *draw);

/* Makes the grab of a GrabPass the latest, and copies the frame to it unless it is named and has a copy. */
void draw_list_grab(struct draw_list *list, struct instance *instance, const struct pass *pass);
