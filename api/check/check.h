/* /v1/shaders/check: compiles a shader's passes and describes it, drawing nothing. */
#pragma once

#include "api/files/load.h"

/* The reply is JSON, in the arena. */
bool check_shader(struct load *load, struct bytes *reply);
