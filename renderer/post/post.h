/* Post effects: whole-picture filters, run in order on the resolved frame before tone mapping. */
#pragma once

#include "renderer/scene/property.h"

struct view;

struct post_frame {
    /* Both are planar. Premultiplied RGBA in the working colour space, not clamped. An effect changes it in
     * place. */
    struct texture color;
    /* Only if an effect needs it: the nearest opaque surface's unit world normal, then its distance along
     * the view axis. Where there is none, the normal is zero and the distance is the far plane's. */
    struct texture geometry;
    const struct view *view;
    float time;
};

struct effect {
    const char *name, *summary;
    const struct property *properties;
    int property_count;
    bool needs_geometry;
    /* `values` has one entry for each property. The caller frees what this takes from the arena. False if
     * the arena is full or the render was stopped. */
    bool (*apply)(const struct post_frame *frame, const union value *values, const struct workspace *work);
};

/* The index-th effect, or NULL past the last. Its `apply` works for every instruction set. */
const struct effect *effect_at(int index);
