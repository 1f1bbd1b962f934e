/* An animation's frames are whole pictures, encoded in parallel and then put together. libwebp's own
 * animation encoder works on one thread, tries each frame several ways, and merges those that look alike. */
#include "api/image/lossy.h"

#include <math.h>
#include <webp/encode.h>
#include <webp/mux.h>

/* About the most heap that libwebp takes for a pixel. Alpha is always coded losslessly. */
enum { LOSSY_BYTES_PER_PIXEL = 12, LOSSLESS_BYTES_PER_PIXEL = 40 };

struct webp_writer {
    const struct lossy_order *order;
    const struct workspace *work;
    WebPConfig config;
    int frame_height;
    WebPData *frames; /* in the arena; empty if one failed */
};

static bool configure(WebPConfig *config, const struct lossy_order *order)
{
    bool small = order->compression == COMPRESSION_SMALL;
    if (!WebPConfigInit(config))
        return false;
    if (order->quality == QUALITY_BEST) {
        config->exact = 1;
        return WebPConfigLosslessPreset(config, small ? 6 : 1);
    }
    config->quality = (float)order->quality;
    config->method = small ? 5 : 2;
    config->use_sharp_yuv = small;
    return true;
}

static int goes_on(int percent, const WebPPicture *picture)
{
    (void)percent;
    return !workspace_stopped(picture->user_data);
}

static WebPData keep(struct arena *arena, const uint8_t *bytes, size_t size)
{
    const uint8_t *copy = (const uint8_t *)arena_copy(arena, bytes, size);
    return (WebPData){copy, copy ? size : 0};
}

static void encode_frame(void *context, size_t index, int slot)
{
    (void)slot;
    struct webp_writer *writer = context;
    const struct picture *whole = writer->order->picture;
    struct arena *arena = writer->work->arena;
    size_t area = (size_t)whole->width * (size_t)writer->frame_height;
    size_t heap_bytes =
        area * (writer->config.lossless || !whole->opaque ? LOSSLESS_BYTES_PER_PIXEL : LOSSY_BYTES_PER_PIXEL);
    WebPPicture picture;
    WebPMemoryWriter file;
    if (!WebPPictureInit(&picture) || !arena_charge(arena, heap_bytes))
        return;
    WebPMemoryWriterInit(&file);
    picture.use_argb = writer->config.lossless || writer->config.use_sharp_yuv;
    picture.width = whole->width;
    picture.height = writer->frame_height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &file;
    picture.progress_hook = goes_on;
    picture.user_data = (void *)writer->work;
    if (WebPPictureImportRGBA(&picture, whole->pixels + 4 * area * index, 4 * whole->width) &&
        WebPEncode(&writer->config, &picture))
        writer->frames[index] = keep(arena, file.mem, file.size);
    WebPPictureFree(&picture);
    WebPMemoryWriterClear(&file);
    arena_refund(arena, heap_bytes);
}

/* Frames last whole milliseconds, so the rounding is carried along. */
static int start_ms(const struct lossy_order *order, int frame)
{
    return (int)round(frame * 1000.0 / fmin(fmax(order->frames_per_second, 0.01), 1000));
}

static WebPData assemble(const struct webp_writer *writer, size_t frame_bytes)
{
    const struct lossy_order *order = writer->order;
    WebPData file = {0}, kept = {0};
    if (!arena_charge(writer->work->arena, 2 * frame_bytes))
        return kept;
    WebPMux *mux = WebPMuxNew();
    bool whole = mux && WebPMuxSetAnimationParams(mux, &(WebPMuxAnimParams){0}) == WEBP_MUX_OK;
    for (int i = 0; whole && i < order->frame_count; i++) {
        WebPMuxFrameInfo frame = {.bitstream = writer->frames[i],
                                  .duration = start_ms(order, i + 1) - start_ms(order, i),
                                  .id = WEBP_CHUNK_ANMF,
                                  .dispose_method = WEBP_MUX_DISPOSE_NONE,
                                  .blend_method = WEBP_MUX_NO_BLEND};
        whole = WebPMuxPushFrame(mux, &frame, 0) == WEBP_MUX_OK;
    }
    if (whole && WebPMuxAssemble(mux, &file) == WEBP_MUX_OK)
        kept = keep(writer->work->arena, file.bytes, file.size);
    WebPDataClear(&file);
    WebPMuxDelete(mux);
    arena_refund(writer->work->arena, 2 * frame_bytes);
    return kept;
}

bool webp_encode(const struct lossy_order *order, const struct workspace *work, struct bytes *webp)
{
    size_t count = (size_t)order->frame_count, frame_bytes = 0;
    struct webp_writer writer = {.order = order,
                                 .work = work,
                                 .frame_height = order->picture->height / order->frame_count,
                                 .frames = ARENA_NEW(work->arena, WebPData, count)};
    if (!writer.frames || !configure(&writer.config, order) ||
        !workspace_run(work, count, encode_frame, &writer))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!writer.frames[i].size)
            return false;
        frame_bytes += writer.frames[i].size;
    }
    WebPData file = count > 1 ? assemble(&writer, frame_bytes) : writer.frames[0];
    *webp = (struct bytes){file.bytes, file.size};
    return file.size > 0;
}
