/* The built-in programs, and the shader of the same name that each one has. */
#pragma once

#include "renderer/scene/shader.h"

/* The index-th built-in program, or NULL past the last. */
const struct program *program_at(int index);
/* In any letter case; NULL if there is none. */
const struct program *program_find(const char *name);
/* Its copy for an instruction set. One that is not built in is its own. */
const struct program *program_for_level(const struct program *program, enum simd_level simd);

enum { BUILTIN_MAX_PASSES = 16 };

/* Fills in the built-in shader's passes, all but their values, and returns how many there are. `main`, if
 * not NULL, replaces the state of the main passes; the light and shadow passes follow it. `grab` names the
 * GrabPass, if it has one. */
int shader_builtin_passes(const struct program *program, enum mode mode, const struct render_state *main,
                          const char *grab, struct pass passes[BUILTIN_MAX_PASSES]);
/* The state that its main passes have by default, for a material to override. */
struct render_state shader_builtin_state(const struct program *program, enum mode mode);
/* The tests with which a second pass reaches just the samples that a pass in this state drew. */
struct render_state state_for_same_samples(struct render_state state);
/* Its mode when none is given, and its default tags. */
enum mode shader_builtin_mode(const struct program *program, int queue);
int shader_builtin_queue(const struct program *program, enum mode mode);
const char *shader_builtin_render_type(const struct program *program, enum mode mode);
