/* Memory for a file or a bitmap that is needed only briefly. A large block is mapped on its own, so that
 * freeing it returns it to the system whatever malloc's thresholds have grown to. Thread-safe. */
#pragma once

#include <stddef.h>

/* Not zeroed; NULL if memory ran out. */
void *buffer_create(size_t size_bytes);
void buffer_destroy(void *buffer, size_t size_bytes);
