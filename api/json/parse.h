/* JSON text to jansson's values. */
#pragma once

#include "api/files/load.h"

#include <jansson.h>

/* Parses untrusted UTF-8 or UTF-16 JSON within the limits, and estimates the memory that the result takes.
 * Given a workspace, it charges that first, and ends early if the render is stopped. The caller releases the
 * result. */
json_t *json_parse_limited(struct bytes text, const struct limits *limits, const struct workspace *work,
                           size_t *heap_bytes, struct problem *problem);
/* The same for a model's JSON, with a load's limits, workspace and problem. It takes all that the standard
 * does: the last of a repeated key counts, a NUL in a string reads as U+FFFD, and every number is a real. */
json_t *load_parse_json(struct load *load, struct bytes text);
