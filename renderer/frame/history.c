#include "renderer/frame/history.h"

#include "renderer/base/block.h"

#include <stdlib.h>
#include <string.h>

struct copy {
    void *bytes;
    size_t size;
};

enum { COPY_OBJECTS, COPY_LIGHTS, COPY_RENDER_TEXTURES, COPY_SETTINGS, COPY_CONTACT, COPIES };

struct frame_history {
    struct workspace work;
    struct copy copies[COPIES];
    struct kept_image *images; /* the render textures', each light's maps, then the contact shadow */
    int texture_count, image_count;
};

struct frame_history *frame_history_create(const struct workspace *work)
{
    struct frame_history *history = calloc(1, sizeof *history);
    if (history)
        history->work = *work;
    return history;
}

static void forget_images(struct frame_history *history)
{
    for (int i = 0; history->images && i < history->image_count; i++)
        block_refund(history->images[i].values, history->images[i].size_bytes, &history->work);
    free(history->images);
    history->images = NULL;
    history->image_count = 0;
}

void frame_history_destroy(struct frame_history *history)
{
    if (!history)
        return;
    forget_images(history);
    for (int i = 0; i < COPIES; i++)
        block_refund(history->copies[i].bytes, history->copies[i].size, &history->work);
    free(history);
}

/* Whether the bytes are as they last were. Padding that differs costs only a redrawing. */
static bool unchanged(struct frame_history *history, int which, const void *bytes, size_t size)
{
    struct copy *copy = &history->copies[which];
    if (copy->bytes && copy->size == size && (!size || memcmp(copy->bytes, bytes, size) == 0))
        return true;
    block_refund(copy->bytes, copy->size, &history->work);
    *copy = (struct copy){block_create(size, &history->work), size};
    if (copy->bytes && size)
        memcpy(copy->bytes, bytes, size);
    return false;
}

bool history_begin(struct frame_history *history, const struct scene *scene)
{
    int count = scene->render_texture_count + scene->light_count * SHADOW_MAX_MAPS + 1;
    if (!history->images || count != history->image_count ||
        scene->render_texture_count != history->texture_count) {
        forget_images(history);
        if (!(history->images = calloc((size_t)count, sizeof *history->images)))
            return false;
        history->image_count = count;
        history->texture_count = scene->render_texture_count;
    }
    struct scene settings;
    memcpy(&settings, scene, sizeof settings);
    memset(&settings.camera, 0, sizeof settings.camera);
    bool objects =
        unchanged(history, COPY_OBJECTS, scene->objects, scene->object_count * sizeof *scene->objects);
    bool all = unchanged(history, COPY_LIGHTS, scene->lights, scene->light_count * sizeof *scene->lights);
    all &= unchanged(history, COPY_RENDER_TEXTURES, scene->render_textures,
                     scene->render_texture_count * sizeof *scene->render_textures);
    all &= unchanged(history, COPY_SETTINGS, &settings, sizeof settings) && objects;
    bool floor = unchanged(history, COPY_CONTACT, &scene->contact, sizeof scene->contact);
    /* A shadow map's light is in its view, but a cutout may read a render texture. */
    for (int i = 0; i < count; i++)
        history->images[i].valid &= history->texture_count ? all : objects;
    history_contact(history)->valid &= floor;
    return !arena_exhausted(history->work.arena);
}

struct kept_image *history_shadow(struct frame_history *history, int light, int map)
{
    return &history->images[history->texture_count + light * SHADOW_MAX_MAPS + map];
}

struct kept_image *history_contact(struct frame_history *history)
{
    return &history->images[history->image_count - 1];
}

struct kept_image *history_render_texture(struct frame_history *history, int index)
{
    return &history->images[index];
}

bool history_attach(struct frame_history *history, struct kept_image *kept, struct texture *texture,
                    int planes)
{
    size_t plane_bytes = (texture->size_bytes + 63) & ~(size_t)63;
    if (kept->size_bytes < planes * plane_bytes) {
        block_refund(kept->values, kept->size_bytes, &history->work);
        *kept = (struct kept_image){.values = block_create(planes * plane_bytes, &history->work)};
        if (!kept->values)
            return false;
        kept->size_bytes = planes * plane_bytes;
    }
    for (int k = 0; k < planes; k++)
        texture->planes[k] = kept->values + k * (plane_bytes / sizeof(float));
    return true;
}
