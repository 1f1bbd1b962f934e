/* The tree of objects, flattened into placements. */
#pragma once

#include "api/model/model.h"
#include "api/scene/reading/reading.h"

/* A model file with one choice of options, shared by all objects that make that choice. */
struct model_use {
    const struct file *file;
    struct model_options options;
    const struct model *model; /* as posed for the time in `options` */
    const struct material **materials;
};

extern const struct key_table object_table, lightmap_table;

/* Reads the placements with their materials and meshes. Models are found but not yet loaded. */
bool objects_read(struct scene_reading *reading);
/* Loads and poses the models, and makes the snapshots. */
bool snapshots_create(struct scene_reading *reading);
/* Whether an object is part of what is framed, and not a backdrop. */
bool object_is_subject(const struct object *object);
/* The seconds on the clock at a frame. */
float frame_time(const struct scene_reading *reading, int frame);
