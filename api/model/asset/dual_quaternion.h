/* Skinning that keeps a twisted limb's volume (Kavan and others, "Geometric Skinning with Approximate Dual
 * Quaternion Blending"). */
#pragma once

#include "renderer/base/linear.h"

/* A stretch, which blends linearly, and then a rigid motion. */
struct dual_joint {
    float stretch[3][3];
    float real[4], dual[4];
};

struct dual_joint dual_joint_of(const mat4 *matrix);
/* `sum` starts zeroed. */
void dual_joint_add(struct dual_joint *sum, const struct dual_joint *joint, float weight);
/* For a sum whose weights come to `total`. */
mat4 dual_joint_matrix(const struct dual_joint *sum, float total);
