/* Heap blocks for what outlives a render, or is too short-lived for its arena. They count towards the memory
 * of the render that makes them. */
#pragma once

#include "renderer/base/workspace.h"

/* Uninitialized and 64-byte aligned; free() releases it. NULL if memory ran out or the render may not have
 * it. A workspace without an arena is not charged. */
void *block_create(size_t size_bytes, const struct workspace *work);
/* Frees a block, or NULL, and takes its charge back from the render that made it. */
void block_refund(void *block, size_t size_bytes, const struct workspace *work);
