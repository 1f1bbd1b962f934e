/* Scene JSON to the renderer's plain data. */
#pragma once

#include "api/json/parse.h"
#include "api/scene/reading/delivery.h"

/* Checks and reads what a scheduler needs, opening no file. */
bool scene_outline(json_t *document, const struct limits *limits, struct api_outline *outline,
                   struct problem *problem);

struct scene_reading;

/* Checks the whole document and loads its files. The result lives in the load and borrows the document. */
struct scene_reading *scene_read(struct load *load, json_t *document, const struct scene_hints *hints,
                                 struct delivery *delivery);
/* The scene of one frame, valid until the next call. All frames are framed alike. */
const struct scene *scene_frame(struct scene_reading *reading, int frame);
/* Once it is drawn: warns of values that no shader read. */
void scene_warn_of_unread(struct scene_reading *reading);
