/* PNG's row filters, a vector at a time. */
#pragma once

#include "renderer/simd/level.h"

#include <stddef.h>
#include <stdint.h>

enum row_filter { ROW_NONE, ROW_SUB, ROW_UP, ROW_AVERAGE, ROW_PAETH, ROW_FILTERS };

/* A row has this many zeros before it, and this many bytes of any value after it, as has the output. */
enum { ROW_MARGIN = 64 };

/* Writes the filter's number and then `size` filtered bytes. */
typedef void row_filter_kernel(uint8_t *to, enum row_filter filter, const uint8_t *row, const uint8_t *above,
                               size_t size, size_t pixel_bytes);
SIMD_DECLARE(row_filter_kernel, png_filter_row);
