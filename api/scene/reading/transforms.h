/* Rotations, scales and matrices, as readers for key tables. */
#pragma once

#include "api/json/keys.h"

#define ROTATION_KEY ANY_ANGLE, .read = rotation_read, .form = "vector3|vector4"
#define SCALE_KEY ANY_COORDINATE, .read = scale_read, .form = "number|vector3"
#define MATRIX_KEY ANY_COORDINATE, .read = matrix_read, .form = "matrix4"

/* Into a unit quaternion, a vec3 and an affine mat4. */
bool rotation_read(const struct node *node, const struct key *key, void *field);
bool scale_read(const struct node *node, const struct key *key, void *field);
bool matrix_read(const struct node *node, const struct key *key, void *field);
