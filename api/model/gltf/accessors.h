/* Typed arrays within buffer views. */
#pragma once

#include "api/model/gltf/reader.h"

enum component_type {
    COMPONENT_BYTE = 5120,
    COMPONENT_UNSIGNED_BYTE = 5121,
    COMPONENT_SHORT = 5122,
    COMPONENT_UNSIGNED_SHORT = 5123,
    COMPONENT_UNSIGNED_INT = 5125,
    COMPONENT_FLOAT = 5126,
};

/* Elements that are known to lie within their view. */
struct elements {
    const uint8_t *data; /* NULL: all zero */
    size_t stride;
    uint32_t count;
    enum component_type type;
};

struct accessor {
    int index;
    int width; /* components in an element */
    bool normalized;
    struct elements elements;
    struct elements sparse_indices, sparse_values;
};

/* Some of an accessor's elements, by increasing index. With no `indices`, all of them. */
struct selection {
    const uint32_t *indices;
    uint32_t count;
};

/* Where an index is among the selected, or -1. */
int64_t selection_find(struct selection selection, uint32_t index);

/* Checks an accessor, and that its elements have from `least_width` to `most_width` components. */
bool accessor_open(struct gltf *gltf, int index, int least_width, int most_width, struct accessor *accessor);

/* These give brief memory, or the file's own where that already has the right form; NULL on failure. */

/* `width` floats for each selected element, with `padding` for the components that it lacks. */
const float *accessor_floats(struct gltf *gltf, const struct accessor *accessor, struct selection selection,
                             int width, float padding);
const uint32_t *accessor_indices(struct gltf *gltf, const struct accessor *accessor);

/* All of an accessor of exactly `width` components, checked to be finite. */
const float *accessor_read_finite(struct gltf *gltf, int index, int width, uint32_t *count);
