/* Runs x86.h's instructions in C, so that the code for AVX-512 is tested on processors that lack it. */
#pragma once

#include "renderer/interpreter/stretch.h"
#include "renderer/native/x86.h"

struct stretch_runner x86_model_runner(const struct x86_program *program);
