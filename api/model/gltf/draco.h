/* A C face for the Draco library. The bytes may be hostile; no exception escapes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct draco_counts {
    uint32_t vertices, triangles;
};

/* What the header claims, for checking before the library allocates by it. False if it is not the header of a
 * mesh in bitstream 2.2, the one that glTF specifies. */
bool draco_peek(const uint8_t *data, size_t size, struct draco_counts *counts);

struct draco_mesh;

enum draco_result { DRACO_DECODED, DRACO_DAMAGED, DRACO_NO_MEMORY, DRACO_STOPPED };

/* Takes the counts from draco_peek and leaves the true ones. Returns within milliseconds once `stopped`,
 * which is called on this thread, says so. */
enum draco_result draco_create(const uint8_t *data, size_t size, struct draco_counts *counts,
                               bool (*stopped)(const void *context), const void *context,
                               struct draco_mesh **mesh);
void draco_destroy(struct draco_mesh *mesh);

/* Writes three for each triangle. */
void draco_copy_indices(const struct draco_mesh *mesh, uint32_t *indices);

struct draco_attribute {
    uint32_t component_type; /* as glTF numbers them */
    int width;
    size_t stride;
};

/* False if there is no such attribute, or glTF has no name for its type. */
bool draco_describe_attribute(const struct draco_mesh *mesh, uint32_t id, struct draco_attribute *attribute);
/* Writes `stride` bytes for each vertex of an attribute that has been described. False if it is damaged. */
bool draco_copy_attribute(const struct draco_mesh *mesh, uint32_t id, uint8_t *values);

#ifdef __cplusplus
}
#endif
