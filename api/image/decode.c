/* Image files to textures. Headers are checked against the limits on the render's thread; then each image is
 * one task, so no more bitmaps exist at once than there are threads. */
#include "api/files/buffer.h"
#include "api/image/format.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* TGA comes last, because it has no mark. */
static const struct image_format *const formats[] = {
    &format_png, &format_jpeg, &format_webp, &format_radiance, &format_bmp,
    &format_gif, &format_tiff, &format_dds,  &format_psd,      &format_tga,
};

/* What people send by mistake, by its first bytes. */
static const struct {
    const char *start, *name;
} strangers[] = {
    {"\xabKTX", "a KTX texture"},
    {"v/1\x01", "an OpenEXR image"},
    {"<", "HTML, SVG or XML text"},
    {"version https://git-lfs", "a Git LFS pointer"},
};

struct image_task {
    struct image_order *order;
    const struct image_format *format;
    struct decoding decoding;
};

bool decoding_fail(struct decoding *decoding, const char *reason)
{
    snprintf(decoding->error, sizeof decoding->error, "%s", reason);
    return false;
}

void decoding_set_size(struct decoding *decoding, int width, int height, enum pixel_type type)
{
    decoding->file_width = width;
    decoding->file_height = height;
    decoding->bitmap = (struct bitmap){type, width, height, NULL};
}

size_t bitmap_row_bytes(const struct bitmap *bitmap)
{
    static const size_t pixel_bytes[] = {[PIXELS_U8] = 4, [PIXELS_U16] = 8, [PIXELS_FLOAT] = 16};
    return pixel_bytes[bitmap->type] * (size_t)bitmap->width;
}

static const struct image_format *format_of(struct bytes content)
{
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++)
        if (formats[i]->recognize(content))
            return formats[i];
    return NULL;
}

static bool refuse_stranger(struct load *load, const struct image_order *order)
{
    const char *kind = order->content.size ? "of an unknown format" : "empty";
    for (size_t i = 0; i < sizeof strangers / sizeof strangers[0]; i++)
        if (bytes_start_with(order->content, strangers[i].start))
            kind = strangers[i].name;
    return problem_set(load->problem, FAULT_BAD_FILE,
                       "%.300s: the file is %s; an image must be PNG, JPEG, WebP, TGA, BMP, TIFF, GIF, DDS, "
                       "PSD or Radiance (.hdr)",
                       order->name, kind);
}

/* Returns whether the others may go on without it. */
static bool report(struct load *load, const struct image_task *task)
{
    if (!task->decoding.error[0])
        return load_failed(load);
    if (task->decoding.fault != FAULT_NONE)
        return problem_set(load->problem, task->decoding.fault, "%.300s: %s", task->order->name,
                           task->decoding.error);
    if (task->order->warnings && task->format->confined) {
        warnings_add(task->order->warnings, "the texture %.80s is left out: %s", task->order->name,
                     task->decoding.error);
        return true;
    }
    return problem_set(load->problem, FAULT_BAD_FILE, "%.300s: not a usable %s image: %s", task->order->name,
                       task->format->name, task->decoding.error);
}

static bool prepare(struct load *load, struct image_order *order, struct image_task *task)
{
    *task = (struct image_task){order,
                                format_of(order->content),
                                {.content = order->content,
                                 .max_side = order->options.max_side,
                                 .work = load->work,
                                 .limits = load->limits}};
    const struct decoding *decoding = &task->decoding;
    if (!task->format)
        return refuse_stranger(load, order);
    if (workspace_stopped(load->work) || !task->format->measure(&task->decoding))
        return report(load, task);
    order->width = decoding->file_width;
    order->height = decoding->file_height;
    const struct bitmap *bitmap = &decoding->bitmap;
    if (bitmap->width > TEXTURE_MAX_SIDE || bitmap->height > TEXTURE_MAX_SIDE)
        return problem_set(load->problem, FAULT_OVER_LIMIT,
                           "%.300s: the image is %d by %d; a side may be at most %d", order->name,
                           decoding->file_width, decoding->file_height, TEXTURE_MAX_SIDE);
    double file_area = (double)decoding->file_width * decoding->file_height;
    return (LIMIT_CHECK(load->limits, max_texture_pixels, file_area, load->problem) &&
            load_count_texels(load, (double)bitmap->width * bitmap->height)) ||
           problem_prefix(load->problem, "%s", order->name);
}

static void make_texture(struct image_task *task, const struct workspace *work)
{
    struct decoding *decoding = &task->decoding;
    struct bitmap *bitmap = &decoding->bitmap;
    size_t size_bytes = bitmap_row_bytes(bitmap) * (size_t)bitmap->height;
    if (decoding->error[0] || !arena_charge(work->arena, decoding->scratch_bytes))
        return;
    bitmap->pixels = buffer_create(size_bytes, work);
    bool decoded = bitmap->pixels && task->format->decode(decoding);
    arena_refund(work->arena, decoding->scratch_bytes);
    if (decoded)
        task->order->texture = texture_create(bitmap, task->order->options, work);
    buffer_destroy(bitmap->pixels, size_bytes, work);
}

/* A task may not start a run, so what it calls runs in place and stops with the render. */
struct inner_runner {
    struct runner runner;
    struct runner *outer;
};

static bool outer_stopped(struct runner *self)
{
    struct runner *outer = ((struct inner_runner *)self)->outer;
    return outer->stopped(outer);
}

static void run_task(void *context, size_t index, int slot)
{
    (void)slot;
    struct image_task *task = (struct image_task *)context + index;
    struct workspace work = *task->decoding.work;
    struct inner_runner inner = {runner_serial(), work.runner};
    inner.runner.stopped = outer_stopped;
    work.runner = &inner.runner;
    make_texture(task, &work);
}

/* The longest first, so that the threads finish together. */
static int compare_tasks(const void *a, const void *b)
{
    const struct image_task *one = a, *other = b;
    size_t size = one->order->content.size, other_size = other->order->content.size;
    return size != other_size ? (size < other_size ? 1 : -1) : one->order < other->order ? -1 : 1;
}

static bool decode_all(struct load *load, struct image_order *orders, struct image_task *tasks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!prepare(load, &orders[i], &tasks[i]))
            return false;
    qsort(tasks, count, sizeof *tasks, compare_tasks);
    if (count == 1)
        make_texture(tasks, load->work);
    else if (!workspace_run(load->work, count, run_task, tasks))
        return load_failed(load);
    for (size_t i = 0; i < count; i++)
        if (!tasks[i].order->texture && !report(load, &tasks[i]))
            return false;
    return true;
}

bool image_decode_textures(struct load *load, struct image_order *orders, size_t count)
{
    for (size_t i = 0; i < count; i++)
        orders[i].texture = NULL;
    if (count == 0)
        return true;
    struct image_task *tasks = LOAD_NEW(load, struct image_task, count);
    if (tasks && decode_all(load, orders, tasks, count))
        return true;
    for (size_t i = 0; i < count; i++) {
        texture_destroy(orders[i].texture);
        orders[i].texture = NULL;
    }
    return false;
}

static void destroy_texture(void *texture)
{
    texture_destroy(texture);
}

const struct texture *image_load_texture(struct load *load, const struct file *file,
                                         struct texture_options options)
{
    struct cache_key key = {0};
    memcpy(key.identity, file->identity, sizeof key.identity);
    snprintf(key.variant, sizeof key.variant, "texture %d %d %d %d", options.decode_srgb,
             options.single_level, options.alpha_is_coverage, options.max_side);
    const struct texture *texture = load_held(load, &key);
    if (texture)
        return texture;
    if ((texture = load_cached(load, &key)))
        return load_count_texels(load, (double)texture->width * texture->height) ? texture : NULL;

    struct image_order order = {.name = file->name, .options = options};
    if (!load_read(load, file, &order.content))
        return NULL;
    bool decoded = image_decode_textures(load, &order, 1);
    load_forget(load, file);
    return decoded ? load_cache(load, &key, order.texture, order.texture->size_bytes, destroy_texture) : NULL;
}
