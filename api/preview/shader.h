/* A preview's shader, which is shown on its model or on a primitive. */
#pragma once

#include "api/files/load.h"

#include <jansson.h>

/* `is_subject` says that it is what the body or the option `name` holds, so that neither is the model.
 * FILE_MISSING if the request has no shader. */
enum file_result preview_find_shader(struct load *load, struct file *shader, bool *is_subject);
/* Gives the document's object the shader, and a primitive unless there is a model. */
bool preview_use_shader(struct load *load, json_t *document, bool has_model);
