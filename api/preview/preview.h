/* A preview is a scene of one model, written from query parameters. The scene reader checks the values, so
 * each range stands once. */
#pragma once

#include "api/json/parse.h"
#include "api/scene/scene.h"

/* The scene that the request's options describe, for the caller to release; or NULL. */
json_t *preview_document(const struct api_request *request, struct problem *problem);

struct preview_files {
    struct file model, shader;
};

/* Finds the model and the shader, in the body or among the parts, and completes the document. The hints for
 * scene_read point to the files. */
bool preview_open(struct load *load, json_t *document, struct preview_files *files,
                  struct scene_hints *hints);

/* Rewords a problem with the document as one with the option that caused it. */
void preview_blame(struct problem *problem);

/* Once the scene is read: names the options that had no effect on it. */
void preview_warn(struct load *load, struct scene_reading *reading, const struct delivery *delivery);

/* The value of an option, or NULL. */
const char *preview_option(const struct api_request *request, const char *name);
