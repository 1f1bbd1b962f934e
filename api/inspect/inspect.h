/* The reply of /v1/inspect: what a model holds, and how large it is. */
#pragma once

#include "api/files/load.h"

/* Finds the model as a preview would. The JSON is in the arena. */
bool inspect_model(struct load *load, struct bytes *json);
