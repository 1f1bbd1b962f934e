/* Animations as FBX has them: layers of curves that drive objects' properties. */
#pragma once

#include "api/importer/fbx/curves.h"
#include "api/importer/fbx/scene.h"

/* As BlendMode numbers them. */
enum layer_blend { LAYER_ADDS, LAYER_REPLACES, LAYER_MIXES };

struct take_layer {
    enum layer_blend blend;
    double weight;
    const struct curve *weight_curve;        /* in percent; or NULL */
    bool joins_rotations, multiplies_scales; /* where otherwise each component is blended by itself */
};

/* What one layer does to one property. */
struct motion {
    struct fbx_object *object;
    const char *property;
    struct take_layer layer;
    const struct curve *curves[3]; /* any may be NULL */
    double defaults[3];            /* for those; NAN for the property's own value */
    struct motion *next;           /* the object's next, in the order of the layers */
};

struct take {
    const char *name;
    double start, stop; /* in seconds */
    LIST(struct motion) motions;
};

/* Makes it the take that the objects' `motions` come from, or with `on` false no longer so. */
void take_select(struct take *take, bool on);
/* Changes a property's value from the one at rest to the one at a time. */
void motions_apply(const struct fbx_object *object, const char *property, double seconds, double value[3]);
/* The quaternion of a model's "Lcl Rotation". */
void motions_rotation(const struct node *node, double seconds, double rotation[4]);
