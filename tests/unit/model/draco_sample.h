#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Encodes one triangle, with positions as attribute 0, and returns the size. Method 0 is sequential and 1 is
 * Edgebreaker. */
size_t draco_sample_encode(const float positions[9], int method, uint8_t *packed, size_t room);
/* Encodes a grid of side × side squares with uvs, at the strongest setting. */
size_t draco_sample_encode_grid(int side, uint8_t *packed, size_t room);

#ifdef __cplusplus
}
#endif
