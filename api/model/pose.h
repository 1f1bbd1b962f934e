#pragma once

#include "api/model/asset/asset.h"

/* The asset as the options place it: animated, deformed, upright and perhaps centred. It is in arena memory
 * and borrows from the asset. NULL on failure. */
const struct model *pose_asset(struct load *load, const struct asset *asset,
                               const struct model_options *options);
