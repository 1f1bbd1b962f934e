#include "api/deliver.h"

#include "api/arrays.h"
#include "api/frames.h"
#include "api/image/lossy.h"
#include "api/image/zip.h"
#include "api/lap.h"
#include "api/scene/reading/reading.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *content_type, *extension;
} formats[] = {
    [FORMAT_PNG] = {"image/png", "png"},         [FORMAT_RGBA] = {"application/octet-stream", "rgba"},
    [FORMAT_NPZ] = {"application/x-npz", "npz"}, [FORMAT_JPEG] = {"image/jpeg", "jpg"},
    [FORMAT_WEBP] = {"image/webp", "webp"},
};

__attribute__((format(printf, 3, 4))) static void add_header(struct api_reply *reply, const char *name,
                                                             const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reply->headers[reply->header_count].name = name;
    vsnprintf(reply->headers[reply->header_count++].value, sizeof reply->headers[0].value, format, arguments);
    va_end(arguments);
}

static void add_size_headers(struct api_reply *reply, int width, int height, const struct delivery *delivery)
{
    add_header(reply, "Rasterd-Width", "%d", width);
    add_header(reply, "Rasterd-Height", "%d", height);
    if (delivery->frame_count > 1)
        add_header(reply, "Rasterd-Frames", "%d", delivery->frame_count);
}

/* A depth that 16 bits cannot hold would pass for a nearer one, so it becomes 0, which is no reading. */
static void drop_far_depths(const struct picture *picture, double step, struct warnings *warnings)
{
    size_t dropped = 0;
    float *depths = (float *)picture->pixels, farthest = 0;
    for (size_t i = 0, count = (size_t)picture->width * picture->height; i < count; i++)
        if (depths[i] >= (UINT16_MAX + 0.5) * step) {
            farthest = max_float(depths[i], farthest);
            depths[i] = 0;
            dropped++;
        }
    if (dropped)
        warnings_add(warnings,
                     "/output/depth_scale: %zu pixels lie past its range of %.6g units, as far as %.6g, and "
                     "are written as 0",
                     dropped, UINT16_MAX * step, farthest);
}

/* `stacked` frames stand one above the other. */
static bool encode(const struct picture *picture, int stacked, const struct delivery *delivery,
                   const struct workspace *work, struct bytes *file)
{
    if (delivery->format == FORMAT_RGBA) {
        *file = (struct bytes){picture->pixels, (size_t)4 * picture->width * picture->height};
        return true;
    }
    if (delivery->format == FORMAT_JPEG || delivery->format == FORMAT_WEBP) {
        struct lossy_order lossy = {picture, delivery->quality, delivery->compression, stacked,
                                    delivery->frames_per_second};
        return delivery->format == FORMAT_JPEG ? jpeg_encode(&lossy, work, file)
                                               : webp_encode(&lossy, work, file);
    }
    struct png_order order = {.picture = picture,
                              .compression = delivery->compression,
                              .depth_step = delivery->depth_step,
                              .frame_count = stacked,
                              .frames_per_second = delivery->frames_per_second};
    return png_encode(&order, work, file);
}

/* The file is kept, and its encoder's working memory is not. */
static bool encode_member(const struct picture *frame, const struct delivery *delivery,
                          const struct workspace *work, struct zip_member *member)
{
    struct bytes file;
    size_t mark = arena_used(work->arena);
    if (!encode(frame, 1, delivery, work, &file))
        return false;
    if (file.data != frame->pixels) {
        void *copy = malloc(file.size);
        if (!copy)
            return false;
        memcpy(copy, file.data, file.size);
        arena_rewind(work->arena, mark);
        file.data = (const uint8_t *)arena_copy(work->arena, copy, file.size);
        free(copy);
    }
    return file.data && zip_append(&(struct zip_addition){member, file}, 1, work);
}

static bool encode_files(const struct picture *column, const struct delivery *delivery,
                         const struct workspace *work, struct bytes *zip)
{
    int count = delivery->frame_count, digits = count > 1000 ? 4 : 3;
    struct zip_member *members = ARENA_NEW(work->arena, struct zip_member, (size_t)count);
    struct picture frame = *column;
    frame.height /= count;
    for (int i = 0; members && i < count; i++, frame.pixels += (size_t)4 * frame.width * frame.height) {
        snprintf(members[i].name, sizeof members[i].name, "%0*d.%.8s", digits, i,
                 formats[delivery->format].extension);
        if (!encode_member(&frame, delivery, work, &members[i]))
            return false;
    }
    return members && zip_write(members, (size_t)count, work, zip);
}

static bool deliver_picture(struct load *load, const struct picture *picture, enum buffer buffer,
                            struct delivery delivery, struct api_reply *reply)
{
    int stacked = delivery.layout == FRAMES_SHEET ? 1 : delivery.frame_count;
    add_size_headers(reply, picture->width, picture->height / stacked, &delivery);
    if (delivery.frame_count > 1 && delivery.layout == FRAMES_SHEET)
        add_header(reply, "Rasterd-Columns", "%d", frames_columns(&delivery));
    if (buffer == BUFFER_DEPTH && delivery.format == FORMAT_PNG) {
        if (delivery.depth_step)
            drop_far_depths(picture, delivery.depth_step, load->warnings);
        else
            delivery.depth_step = png_depth_step(picture);
        add_header(reply, "Rasterd-Depth-Scale", DEPTH_STEP_FORMAT, delivery.depth_step);
    }
    if (delivery.layout != FRAMES_ZIP)
        return encode(picture, stacked, &delivery, load->work, &reply->body);
    reply->content_type = "application/zip";
    return encode_files(picture, &delivery, load->work, &reply->body);
}

bool deliver(struct scene_reading *reading, const struct delivery *delivery, struct api_reply *reply)
{
    double mark_ms = now_ms();
    reply->content_type = formats[delivery->format].content_type;
    if (delivery->format == FORMAT_NPZ) {
        add_size_headers(reply, reading->scene.output.width, reading->scene.output.height, delivery);
        bool rendered = arrays_render(reading, delivery, &reply->body, &reply->encode_ms);
        reply->render_ms = lap_ms(&mark_ms) - reply->encode_ms;
        return rendered;
    }
    struct picture picture;
    enum buffer buffer;
    if (!frames_render(reading, delivery, &picture, &buffer))
        return false;
    reply->render_ms = lap_ms(&mark_ms);
    bool delivered = deliver_picture(reading->load, &picture, buffer, *delivery, reply);
    reply->encode_ms = lap_ms(&mark_ms);
    return delivered;
}
