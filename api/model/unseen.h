#pragma once

#include "api/model/asset/posed.h"

/* Why a model that has parts would leave the picture empty, or NULL if it would not. */
const char *model_unseen_cause(const struct model *model);
