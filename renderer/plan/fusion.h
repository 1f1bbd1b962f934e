/* When a base pass and its added lights can be shaded as one, with the same picture. */
#pragma once

#include "renderer/plan/camera_plan.h"

enum fusion {
    FUSION_NONE,
    FUSION_OPAQUE,  /* the added lights land on just the samples that the base pass leaves in front */
    FUSION_BLENDED, /* exact wherever the object does not overlap itself */
};

/* A limit counts logical draws, so under one each must be a draw of its own. */
bool may_fuse(const struct scene *scene);

enum fusion fusion_of(struct camera_plan *plan, const struct instance *instance, const struct pass *base,
                      const struct pass *add);

/* Whether an added pass, whatever its program, can be shaded for the base pass's fragments as they are. */
bool shares_visit(const struct draw *base, const struct draw *add);
