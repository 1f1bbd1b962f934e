/* When a base pass and its added lights can be shaded as one, with the same picture. */
#pragma once

#include "renderer/plan/stage.h"

enum fusion {
    FUSION_NONE,
    FUSION_OPAQUE,  /* the added lights land on just the samples that the base pass leaves in front */
    FUSION_BLENDED, /* exact wherever the object does not overlap itself */
};

enum fusion fusion_of(struct stage *stage, const struct instance *instance, const struct pass *base,
                      const struct pass *add);
