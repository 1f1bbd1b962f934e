/* Runs the stages for one picture: plan, shadow maps, render textures, bins and tiles. A function that
 * returns false leaves the reason to frame_failure. */
#pragma once

#include "renderer/plan/plan.h"
#include "renderer/raster/target.h"
#include "renderer/render.h"

enum texture_progress { TEXTURE_BLANK, TEXTURE_RENDERING, TEXTURE_READY };

struct frame {
    const struct scene *scene;
    const struct workspace *work;
    enum texture_progress *textures; /* for each render texture */
    enum render_status failure;      /* if it is the scene's fault */
    const struct render_texture *culprit;
};

/* Gives each render texture blank texels. */
bool frame_begin(struct frame *frame, const struct scene *scene, const struct workspace *work);
enum render_status frame_failure(const struct frame *frame);

/* Whether a list was planned in full, and is within the scene's limits. */
bool frame_accepts(struct frame *frame, const struct draw_list *list);

/* Draws a planned list into a target, and frees what that needed. */
bool frame_draw_list(struct frame *frame, const struct draw_list *list, const struct target *target);

/* Plans and draws the stage's colour, with its shadow maps, and frees what that needed. */
bool frame_draw_color(struct frame *frame, struct stage *stage, const struct target *target);

/* Runs the tile stage once for each stretch between grabs. */
bool frame_run_tiles(struct frame *frame, const struct draw_list *list, const struct bins *bins,
                     const struct target *target);
