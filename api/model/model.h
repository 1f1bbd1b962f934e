/* Model files of any format, as parts ready to place in a scene. */
#pragma once

#include "api/files/load.h"
#include "api/model/asset/posed.h"

/* Decodes through the cache, then poses. Cheap when repeated with the same file and options. */
const struct model *model_load(struct load *load, const struct file *file,
                               const struct model_options *options);

/* The decoded file, before it is posed. Valid until the load ends. */
struct asset;
const struct asset *model_load_asset(struct load *load, const struct file *file,
                                     const struct model_options *options);

/* Whether a file's name or content marks it as a model. */
bool model_recognize(const char *name, struct bytes content);
