/* Turns a picture into pixels after post effects. */
#pragma once

#include "renderer/tile/tone.h"

struct development {
    const struct tone *tone;
    const struct texture *picture;
    uint8_t *pixels;
};

enum { DEVELOP_ROWS = 16 };
SIMD_DECLARE(runner_task, develop_rows);
