/* The scene's JSON Schema, made from the reader's tables. These give NULL if memory ran out. */
#pragma once

#include "renderer/scene/shader.h"

#include <jansson.h>

/* Every definition by name; "scene" is the document. References are `prefix` and a name. */
json_t *schema_definitions(const char *prefix);

/* A property's default as a scene would write it; null for one that cannot be written. */
json_t *property_describe_default(const struct property *property);
/* A float as the shortest decimal that reads back as it. */
json_t *schema_number(double value);
/* Takes the document, and gives its text for the caller to free. */
char *schema_dump(json_t *document);
