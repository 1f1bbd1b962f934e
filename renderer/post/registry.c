/* The linker collects the EFFECT() lines in a section, and names its ends. */
#include "renderer/post/post.h"

extern const struct effect *const __start_effects_baseline[], *const __stop_effects_baseline[];

const struct effect *effect_at(int index)
{
    size_t bytes = (uintptr_t)__stop_effects_baseline - (uintptr_t)__start_effects_baseline;
    return (size_t)index < bytes / sizeof(void *) ? __start_effects_baseline[index] : NULL;
}
