/* Pictures to JPEG and WebP. Both write into the workspace's arena, and give false if memory ran out or the
 * render was stopped. */
#pragma once

#include "api/image/image.h"

enum { JPEG_MAX_SIDE = 65500, WEBP_MAX_SIDE = 16383, QUALITY_BEST = 100 };

struct lossy_order {
    const struct picture *picture; /* an animation's frames stand one above the other */
    int quality;                   /* from 1; WebP is lossless at QUALITY_BEST */
    enum compression compression;
    int frame_count; /* above 1, a WebP animation that loops */
    double frames_per_second;
};

/* Lays what is transparent on white. */
bool jpeg_encode(const struct lossy_order *order, const struct workspace *work, struct bytes *jpeg);
bool webp_encode(const struct lossy_order *order, const struct workspace *work, struct bytes *webp);
