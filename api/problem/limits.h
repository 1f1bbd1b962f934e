/* What one request may ask for. Each row is also a setting: max_json_depth is --max-json-depth. */
#pragma once

#include "api/problem/problem.h"

#include <stdint.h>

/* Each row: the name, its default, its ceiling and what it counts. */
#define LIMITS(X)                                                                                            \
    X(max_json_depth, 64, 1024, "levels of nesting in JSON")                                                 \
    X(max_json_values, 4000000, 1000000000, "values in one JSON document")                                   \
    X(max_pixels, 67108864, 268435456, "pixels in the picture, its frames and its render textures")          \
    X(max_objects, 200000, 16000000, "objects after instancing")                                             \
    X(max_triangles, 50000000, 2000000000, "triangles after instancing")                                     \
    X(max_texture_pixels, 268435456, 4000000000, "texels in all of a scene's textures")                      \
    X(max_shadow_pixels, 268435456, 4000000000, "texels in all of a scene's shadow maps")                    \
    X(max_file_mib, 1024, 4095, "MiB in one file, or in what it unpacks to")                                 \
    X(max_lights, 1024, 65536, "lights")                                                                     \
    X(max_passes, 32, 1024, "passes in one shader")                                                          \
    X(max_grabs, 64, 4096, "GrabPass copies in one view")                                                    \
    X(max_render_textures, 16, 256, "render textures")                                                       \
    X(max_post_effects, 32, 1024, "post effects")                                                            \
    X(max_kernel_size, 31, 255, "rows or columns in a convolution kernel")                                   \
    X(max_frames, 360, 10000, "frames of a turntable or animation")                                          \
    X(max_shader_kib, 4096, 262144, "KiB of shader source in one program, its includes counted")             \
    X(max_include_depth, 32, 256, "levels of #include")                                                      \
    X(max_shader_tokens, 2000000, 100000000, "tokens in one program once its macros are expanded")           \
    X(max_shader_nesting, 200, 1000, "levels of nesting in shader source")                                   \
    X(max_shader_instructions, 200000, 4000000, "instructions in one shader stage after inlining")           \
    X(max_shader_variants, 1024, 1000000, "shader variants that one request compiles")                       \
    X(max_shader_steps, 100000000, 1000000000000, "instructions that loops spend on one vertex or fragment") \
    X(max_import_seconds, 30, 3600, "seconds to import one model that is not glTF")                          \
    X(max_import_mib, 2048, 1048576, "MiB of memory to import one model that is not glTF")

#define LIMIT_FIELD(name, initial, ceiling, summary) int64_t name;
struct limits {
    LIMITS(LIMIT_FIELD)
};

struct limits limits_default(void);

/* True if `amount` is within the limit; otherwise records FAULT_OVER_LIMIT, naming the setting. */
#define LIMIT_CHECK(values, name, amount, problem) \
    limit_check((values), offsetof(struct limits, name), (double)(amount), (problem))
bool limit_check(const struct limits *limits, size_t offset, double amount, struct problem *problem);
