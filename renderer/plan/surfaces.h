/* The draws that find each pixel's nearest surface: the last fragment that would leave a trace in the colour.
 * The list's `surfaces` say what they write. */
#pragma once

#include "renderer/plan/draw_list.h"

/* For the instance's passes that have one of the modes. */
void surfaces_add(struct draw_list *list, struct instance *instance, unsigned modes);
/* For the pass of a complete draw of the colour, which is appended next. */
void surfaces_add_beside(struct draw_list *list, struct draw *color);
void surfaces_finish(struct draw_list *list);
