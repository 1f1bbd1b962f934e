/* A program written straight against the stages, with none of the surface library. Its varyings are a
 * vertex's own x and -y, which in the rig are pixels. */
#pragma once

#include "renderer/scene/shader.h"

enum hand_color {
    HAND_TABLE,      /* table[x / 20] in red, and 1 in green under linear fog */
    HAND_DERIVATIVE, /* of x y² / 6400: along x in red, and along y in green */
    HAND_IMAGE,      /* the named image, mirrored left to right */
    HAND_ENDLESS,    /* loops until it is stopped */
    HAND_RUNAWAY,    /* gives up */
};

/* Its `code`. */
struct hand_code {
    mat4 warp; /* of the object's positions */
    enum hand_color color;
    float table[4];
    const char *image;
    bool perforates;   /* it discards where it has a derivative of x y² / 6400 along x above a quarter */
    bool writes_depth; /* from the near plane at the left to the far one at the right */
};

SIMD_DECLARE(stage_chooser, hand_stages);
