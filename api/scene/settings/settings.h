/* The sections that hold plain settings: `output`, `settings` and `job`. Reading them opens no file. */
#pragma once

#include "api/scene/reading/reading.h"

struct output_keys {
    struct output output;
    struct delivery delivery;
    struct motion motion;
    struct node frames;
    double pixel_count; /* of all frames */
};

struct settings_keys {
    struct scene scene;
    int color_space;
    vec4 ambient;
    float shadow_floor;
    struct node environment, skybox, globals;
};

extern const struct key_table output_table, frames_table, settings_table, fog_table, job_table;

/* NULL-ended, in the order of enum buffer. */
extern const char *const buffer_names[];

bool output_read(const struct sections *sections, const struct limits *limits, struct output_keys *keys);
bool settings_read(const struct node *node, struct settings_keys *keys);
bool job_read(const struct node *node, struct api_outline *outline);
