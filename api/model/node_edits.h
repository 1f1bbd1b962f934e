/* A scene's changes to a model's nodes, as posing applies them. */
#pragma once

#include "api/model/asset/rig.h"

/* The edit for a node of this name, which may be NULL; or NULL. */
const struct node_edit *node_edit_find(const struct model_options *options, const char *name);
/* A node's transform with what the edit replaces. `stated` is what the file makes it from, or NULL. */
struct affine node_edit_apply(const struct node_edit *edit, const struct affine *to_parent,
                              const struct placement *stated);
