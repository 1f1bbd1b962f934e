/* Scene JSON to the renderer's plain data. */
#pragma once

#include "api/image/image.h"
#include "api/json/parse.h"

enum output_format { FORMAT_PNG, FORMAT_RGBA };
enum frame_layout { FRAMES_SHEET, FRAMES_ANIMATED };

/* How the picture is to be delivered. */
struct delivery {
    enum output_format format;
    enum compression compression;
    int frame_count; /* 1 unless it is a turntable or an animation */
    enum frame_layout layout;
    int columns; /* of a sheet */
    double frames_per_second;
};

/* Checks and reads what a scheduler needs, opening no file. */
bool scene_outline(json_t *document, const struct limits *limits, struct api_outline *outline,
                   struct problem *problem);

/* What the scene's JSON cannot say. */
struct scene_hints {
    const struct file *model; /* if set, stands for every object's `model` */
    bool centre_models;
    int max_texture_side;
};

struct scene_reading;

/* Checks the whole document and loads its files. The result lives in the load and borrows the document. */
struct scene_reading *scene_read(struct load *load, json_t *document, const struct scene_hints *hints,
                                 struct delivery *delivery);
/* The scene of one frame, valid until the next call. All frames are framed alike. */
const struct scene *scene_frame(struct scene_reading *reading, int frame);

/* The reply of /v1/explain, in the load's arena. */
bool scene_explain(struct scene_reading *reading, struct bytes *json);
