/* Tells what the command line was given. */
#pragma once

#include "api/files/request.h"

/* Otherwise it is a model. A ZIP archive is a scene if it holds a scene.json, or JSON and no model. */
bool input_is_scene(const char *path, struct bytes content);
