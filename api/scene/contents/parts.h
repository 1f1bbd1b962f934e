/* An object's `materials` and `nodes`: what it changes of its model, by the model's own names. */
#pragma once

#include "api/scene/contents/objects.h"

extern const struct key_table model_node_table;

/* Before the model is loaded: reads both keys, and gives the options the edits that posing applies. */
bool parts_read(struct scene_reading *reading, struct placement *placement, struct model_options *options);
/* Once it is loaded: finds the names in it. Later calls do nothing. */
bool parts_resolve(struct scene_reading *reading, const struct placement *placement);
/* Gives a copy of the placement's object the material, label and number of one part. */
bool parts_apply(struct scene_reading *reading, const struct placement *placement,
                 const struct model_part *part, struct object *object);
