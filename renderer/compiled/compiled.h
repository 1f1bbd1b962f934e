/* Passes that were compiled from source, as programs. This folder gives them Unity's engine: its variables,
 * its textures and its left-handed space. */
#pragma once

#include "renderer/executor/executor.h"
#include "renderer/scene/shader.h"

/* One variant of a pass, with one material's values. */
struct compiled_variant;

/* A pass's `source`. */
struct pass_source {
    /* The variant for a set of the engine's keywords, or NULL with the reason recorded. It is asked for every
     * draw, on the render's own thread, and gives the same pointer for the same variant. The arena is rewound
     * after it returns, so it can keep nothing there. */
    const struct compiled_variant *(*variant)(struct pass_source *source, unsigned keywords);
};

/* The `program` of every pass with a source. Its passes have no `values`. */
const struct program *compiled_program(enum simd_level simd);

/* One heap block, for free(); NULL if memory ran out. It borrows both, and the executable is for the
 * workspace's instruction set. A variable that is not set is the engine's if it has one of that name, and
 * otherwise as the source initializes it. Beside each texture NAME, the engine has NAME_ST, NAME_TexelSize
 * and NAME_HDR. */
struct compiled_variant *compiled_variant_create(const struct ssa_module *module,
                                                 const struct executable *executable, size_t *size_bytes);

/* Where to set the words of the module's index-th variable; NULL if no stage reads it. */
uint32_t *compiled_variant_words(struct compiled_variant *variant, int index);

/* Sets the module's index-th texture; the sampler's transform is not used. A mere default gives way to the
 * frame's own textures: the light's, the camera's, grabs and a blit's source. With neither, a texture is
 * grey. */
void compiled_variant_set_texture(struct compiled_variant *variant, int index, const struct sampler *sampler,
                                  bool is_default);

/* Whether the engine has a variable or a texture of this name, grabs aside. */
bool compiled_engine_has(const char *name);
