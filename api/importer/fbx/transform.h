/* A model's transform, and how it passes from parent to child. */
#pragma once

#include "api/importer/fbx/document.h"
#include "api/model/asset/affine.h"

/* As InheritType numbers them: a parent's scale acts along the child's own axes, or along the parent's as in
 * a plain product of matrices, or it moves the child without sizing it. */
enum inheritance { INHERIT_OWN_AXES, INHERIT_PRODUCT, INHERIT_NO_SCALE };

/* The parts of a model's transform that no animation changes. */
struct pivots {
    double rotation_offset[3], rotation_pivot[3], scaling_offset[3], scaling_pivot[3];
    double before[4], after[4]; /* PreRotation, and the inverse of PostRotation */
    int order;
    enum inheritance inheritance;
};

/* A node's whole scale along its own axes, and the factor in it that came from its ancestors. */
struct scales {
    double whole[3], carried[3];
};

/* A transform to the parent: `own`, but with `undo` scaling between its translation and its rotation. */
struct local_transform {
    struct placement own;
    double undo[3];
};

struct pivots pivots_of(const struct fbx_object *model);
struct scales scales_of(const struct pivots *pivots, const struct scales *parent, const double scaling[3]);
struct local_transform local_transform_of(const struct pivots *pivots, const struct scales *parent,
                                          const double translation[3], const double rotation[4],
                                          const double scaling[3]);
/* The placements of two nodes that make up the transform, or with `split` false, for a uniform `undo`, of the
 * inner one alone. */
void local_transform_split(const struct local_transform *transform, bool split, struct placement *outer,
                           struct placement *inner);
/* What places a model's mesh, and not its children. */
struct placement geometric_placement(const struct fbx_object *model);

/* Quaternions are (x, y, z, w). `order` is a RotationOrder; 0 turns about X first and Z last. */
void rotation_of_euler(const double degrees[3], int order, double rotation[4]);
/* a × b, which applies b first. The result may be either of them. */
void rotation_multiply(const double a[4], const double b[4], double result[4]);
/* Turns `rotation` a share of the shorter way to `goal`. */
void rotation_approach(double rotation[4], const double goal[4], double share);

struct link_record link_of(const struct affine *transform, int node);
