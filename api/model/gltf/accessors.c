#include "api/model/gltf/accessors.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF's numbers are read in place");

enum { POLL_ELEMENTS = 1 << 18 };

static size_t component_bytes(enum component_type type)
{
    switch (type) {
    case COMPONENT_BYTE:
    case COMPONENT_UNSIGNED_BYTE:
        return 1;
    case COMPONENT_SHORT:
    case COMPONENT_UNSIGNED_SHORT:
        return 2;
    case COMPONENT_UNSIGNED_INT:
    case COMPONENT_FLOAT:
        return 4;
    }
    return 0;
}

static bool is_unsigned(enum component_type type)
{
    return type == COMPONENT_UNSIGNED_BYTE || type == COMPONENT_UNSIGNED_SHORT ||
           type == COMPONENT_UNSIGNED_INT;
}

#define UNALIGNED(type, address)                 \
    ({                                           \
        type value_;                             \
        memcpy(&value_, address, sizeof value_); \
        value_;                                  \
    })

static inline uint32_t unsigned_at(const struct elements *elements, size_t index)
{
    const uint8_t *at = elements->data + index * elements->stride;
    return elements->type == COMPONENT_UNSIGNED_BYTE    ? *at
           : elements->type == COMPONENT_UNSIGNED_SHORT ? UNALIGNED(uint16_t, at)
                                                        : UNALIGNED(uint32_t, at);
}

static inline float component_at(const uint8_t *element, size_t component, enum component_type type,
                                 bool normalized)
{
    float value, full;
    switch (type) {
    case COMPONENT_BYTE:
        value = UNALIGNED(int8_t, element + component), full = INT8_MAX;
        break;
    case COMPONENT_UNSIGNED_BYTE:
        value = element[component], full = UINT8_MAX;
        break;
    case COMPONENT_SHORT:
        value = UNALIGNED(int16_t, element + 2 * component), full = INT16_MAX;
        break;
    case COMPONENT_UNSIGNED_SHORT:
        value = UNALIGNED(uint16_t, element + 2 * component), full = UINT16_MAX;
        break;
    case COMPONENT_UNSIGNED_INT:
        value = (float)UNALIGNED(uint32_t, element + 4 * component), full = (float)UINT32_MAX;
        break;
    default:
        return UNALIGNED(float, element + 4 * component);
    }
    return normalized ? max_float(value / full, -1) : value;
}

static inline void read_element(const struct accessor *accessor, const struct elements *elements,
                                size_t index, float *result)
{
    const uint8_t *element = elements->data + index * elements->stride;
    for (int i = 0; i < accessor->width; i++)
        result[i] = component_at(element, (size_t)i, elements->type, accessor->normalized);
}

/* Given their type and count, finds elements through an object's bufferView and byteOffset. */
static bool locate(struct gltf *gltf, const json_t *object, int width, struct elements *elements)
{
    size_t element_bytes = component_bytes(elements->type) * (size_t)width;
    size_t offset = gltf_whole(gltf, object, "byteOffset", 0);
    int index = gltf_required_index(gltf, object, "bufferView", "bufferViews");
    struct bytes view;
    if (index < 0 || !gltf_view(gltf, index, &view))
        return false;
    size_t stride = gltf_whole(gltf, gltf_item(gltf, "bufferViews", index), "byteStride", 0);
    elements->stride = stride ? stride : element_bytes;
    if (elements->stride < element_bytes)
        return GLTF_FAIL(gltf, "a byteStride of %zu is too small for elements of %zu bytes", stride,
                         element_bytes);
    if (!elements->count)
        return gltf_ok(gltf);
    if (offset + element_bytes > view.size ||
        elements->count - 1 > (view.size - offset - element_bytes) / elements->stride)
        return GLTF_FAIL(gltf, "%u elements from byte %zu do not fit in the %zu bytes of bufferViews[%d]",
                         elements->count, offset, view.size, index);
    elements->data = view.data + offset;
    return gltf_ok(gltf);
}

static bool open_sparse(struct gltf *gltf, const json_t *sparse, struct accessor *accessor)
{
    const json_t *indices = gltf_object(gltf, sparse, "indices");
    uint32_t count = gltf_whole(gltf, sparse, "count", 0);
    accessor->sparse_indices =
        (struct elements){.count = count, .type = gltf_whole(gltf, indices, "componentType", 0)};
    accessor->sparse_values = (struct elements){.count = count, .type = accessor->elements.type};
    if (!is_unsigned(accessor->sparse_indices.type))
        return GLTF_FAIL(gltf, "sparse indices must be unsigned integers");
    if (!locate(gltf, indices, 1, &accessor->sparse_indices) ||
        !locate(gltf, gltf_object(gltf, sparse, "values"), accessor->width, &accessor->sparse_values))
        return false;
    for (size_t i = 0; accessor->sparse_indices.data && i < count; i++)
        if (unsigned_at(&accessor->sparse_indices, i) >= accessor->elements.count)
            return GLTF_FAIL(gltf, "sparse index %u is past the last of %u elements",
                             unsigned_at(&accessor->sparse_indices, i), accessor->elements.count);
    return true;
}

bool accessor_open(struct gltf *gltf, int index, int least_width, int most_width, struct accessor *accessor)
{
    /* Nothing that is drawn is a MAT2 or a MAT3, so their padded columns never matter. */
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", NULL};
    static const int widths[] = {1, 2, 3, 4, 16};
    if (index < 0)
        return false;
    const json_t *object = gltf_item(gltf, "accessors", index), *sparse = gltf_object(gltf, object, "sparse");
    int type = gltf_choice(gltf, object, "type", types);
    *accessor = (struct accessor){
        .index = index,
        .width = widths[type],
        .normalized = gltf_flag(gltf, object, "normalized", false),
        .elements = {.count = gltf_whole(gltf, object, "count", 0),
                     .type = gltf_whole(gltf, object, "componentType", 0)},
    };
    if (!component_bytes(accessor->elements.type))
        (void)GLTF_FAIL(gltf, "\"componentType\" cannot be %u", (unsigned)accessor->elements.type);
    if (accessor->width < least_width || accessor->width > most_width)
        (void)GLTF_FAIL(gltf, "it is a %s, where %d components are needed", types[type], least_width);
    if (gltf_index(gltf, object, "bufferView", "bufferViews") >= 0 && gltf_ok(gltf))
        locate(gltf, object, accessor->width, &accessor->elements);
    bool opened = gltf_ok(gltf) && (!sparse || open_sparse(gltf, sparse, accessor));
    return gltf_ok_at(gltf, "accessors", index) && opened;
}

int64_t selection_find(struct selection selection, uint32_t index)
{
    if (!selection.indices)
        return index;
    uint32_t low = 0, high = selection.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (selection.indices[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < selection.count && selection.indices[low] == index ? (int64_t)low : -1;
}

static bool usable_in_place(const struct accessor *accessor, enum component_type type, int width)
{
    const struct elements *elements = &accessor->elements;
    return elements->data && elements->type == type && accessor->width == width &&
           elements->stride == 4 * (size_t)width && (uintptr_t)elements->data % 4 == 0 &&
           !accessor->sparse_indices.count;
}

/* Room for four-byte components. No bytes vouch for the count of an accessor without a view, so it is held to
 * what the rest of the file could need. */
static void *take_components(struct gltf *gltf, const struct accessor *accessor, size_t count, int width)
{
    if (!accessor->elements.data) {
        if (count > gltf->known_bytes)
            (void)GLTF_FAIL(gltf, "it has no bufferView, and %zu elements are more than the file has bytes",
                            count);
        else
            gltf_count_unpacked(gltf, 4.0 * (double)count * width);
    }
    return gltf_ok_at(gltf, "accessors", accessor->index)
               ? scratch_take(&gltf->brief, count, 4 * (size_t)width)
               : NULL;
}

const float *accessor_floats(struct gltf *gltf, const struct accessor *accessor, struct selection selection,
                             int width, float padding)
{
    if (!selection.indices && usable_in_place(accessor, COMPONENT_FLOAT, width))
        return (const float *)accessor->elements.data;
    size_t count = selection.indices ? selection.count : accessor->elements.count, row = (size_t)width;
    float *result = take_components(gltf, accessor, count, width);
    if (!result)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (accessor->elements.data)
            read_element(accessor, &accessor->elements, selection.indices ? selection.indices[i] : i,
                         result + i * row);
        if (accessor->width < width)
            result[i * row + row - 1] = padding;
        if (i % POLL_ELEMENTS == 0 && !load_continues(gltf->load))
            return NULL;
    }
    for (size_t i = 0; i < accessor->sparse_indices.count; i++) {
        int64_t place = selection_find(selection, unsigned_at(&accessor->sparse_indices, i));
        if (place >= 0)
            read_element(accessor, &accessor->sparse_values, i, result + (size_t)place * row);
    }
    return result;
}

const uint32_t *accessor_indices(struct gltf *gltf, const struct accessor *accessor)
{
    if (!is_unsigned(accessor->elements.type)) {
        (void)GLTF_FAIL(gltf, "accessors[%d]: indices must be unsigned integers", accessor->index);
        return NULL;
    }
    if (usable_in_place(accessor, COMPONENT_UNSIGNED_INT, 1))
        return (const uint32_t *)accessor->elements.data;
    uint32_t *result = take_components(gltf, accessor, accessor->elements.count, 1);
    if (!result)
        return NULL;
    for (size_t i = 0; accessor->elements.data && i < accessor->elements.count; i++)
        result[i] = unsigned_at(&accessor->elements, i);
    for (size_t i = 0; i < accessor->sparse_indices.count; i++)
        result[unsigned_at(&accessor->sparse_indices, i)] = unsigned_at(&accessor->sparse_values, i);
    return result;
}

const float *accessor_read_finite(struct gltf *gltf, int index, int width, uint32_t *count)
{
    struct accessor accessor;
    if (!accessor_open(gltf, index, width, width, &accessor) || !load_continues(gltf->load))
        return NULL;
    const float *numbers = accessor_floats(gltf, &accessor, (struct selection){0}, width, 0);
    *count = accessor.elements.count;
    for (size_t i = 0; numbers && i < (size_t)*count * (size_t)width; i++)
        if (!isfinite(numbers[i])) {
            (void)GLTF_FAIL(gltf, "accessors[%d]: element %zu is not a finite number", index,
                            i / (size_t)width);
            return NULL;
        }
    return numbers;
}
