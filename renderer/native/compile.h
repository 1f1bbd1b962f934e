#pragma once

#include "renderer/interpreter/interpreter.h"
#include "renderer/native/x86.h"

/* Bytecode whose stretches are functions added to the program, numbered in order. NULL if memory ran out. */
struct bytecode *compile_routine(struct x86_program *program, const struct ssa_routine *routine);
