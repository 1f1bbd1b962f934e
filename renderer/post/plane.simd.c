#include "renderer/post/effect.h"

enum { STRIP_ROWS = 8, WIDEST_VECTOR = 16 };

struct strips {
    int height;
    row_kernel *kernel;
    const void *context;
};

static void run_strip(void *context, size_t strip, int slot)
{
    (void)slot;
    const struct strips *strips = context;
    uint64_t mode = denormals_flush();
    for (int y = (int)strip * STRIP_ROWS, end = min_int(y + STRIP_ROWS, strips->height); y < end; y++)
        strips->kernel(strips->context, y);
    denormals_restore(mode);
}

bool post_run_rows(const struct workspace *work, int height, row_kernel *kernel, const void *context)
{
    struct strips strips = {height, kernel, context};
    return workspace_run(work, (height + STRIP_ROWS - 1) / STRIP_ROWS, run_strip, &strips);
}

static int whole_vectors(int count)
{
    return (count + WIDEST_VECTOR - 1) / WIDEST_VECTOR * WIDEST_VECTOR;
}

bool plane_create(struct plane *plane, int width, int height, int margin, const struct workspace *work)
{
    margin = whole_vectors(margin);
    size_t stride = whole_vectors(width) + 2 * margin;
    float *values = arena_take_raw(work->arena, stride * height, sizeof(float));
    *plane = (struct plane){values ? values + margin : NULL, width, height, margin, stride};
    return values;
}

void plane_extend_row(const struct plane *plane, int y)
{
    float *row = plane_row(plane, y), first = row[0], last = row[plane->width - 1];
    for (int x = -plane->margin; x < 0; x++)
        row[x] = first;
    for (int x = plane->width; x < whole_vectors(plane->width) + plane->margin; x++)
        row[x] = last;
}
