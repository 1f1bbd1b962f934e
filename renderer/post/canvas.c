#include "renderer/post/post.h"

bool canvas_create(struct canvas *canvas, int width, int height, struct arena *arena)
{
    *canvas = (struct canvas){.width = width, .height = height, .stride = ((size_t)width + 15) & ~(size_t)15};
    for (int i = 0; i < 4; i++) {
        canvas->planes[i] = arena_take_raw(arena, canvas->stride * (size_t)height, sizeof(float));
        if (!canvas->planes[i])
            return false;
    }
    return true;
}
