/* Memory for a file or a bitmap that a render needs only briefly. Unlike a block, a large buffer is mapped on
 * its own, so destroying it returns it to the system whatever malloc's thresholds have grown to. Thread-safe.
 */
#pragma once

#include "renderer/base/workspace.h"

/* Not zeroed, and charged to the render; NULL if memory ran out or the render may not have it. */
void *buffer_create(size_t size_bytes, const struct workspace *work);
void buffer_destroy(void *buffer, size_t size_bytes, const struct workspace *work);
