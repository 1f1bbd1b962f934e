/* Still WebP, lossy or lossless. The decoder is shown the file a piece at a time, so that the render can
 * stop.
 */
#include "api/image/format.h"

#include <string.h>
#include <webp/decode.h>

enum { PIECE_BYTES = 32 << 10 };

static bool recognize(struct bytes content)
{
    return content.size >= 12 && bytes_start_with(content, "RIFF") &&
           memcmp(content.data + 8, "WEBP", 4) == 0;
}

static bool accept_status(struct decoding *decoding, VP8StatusCode status)
{
    if (status == VP8_STATUS_OK || status == VP8_STATUS_OUT_OF_MEMORY)
        return status == VP8_STATUS_OK;
    bool short_of_data = status == VP8_STATUS_SUSPENDED || status == VP8_STATUS_NOT_ENOUGH_DATA;
    return decoding_fail(decoding, short_of_data ? IMAGE_CUT_SHORT : "the file is damaged");
}

static bool measure(struct decoding *decoding)
{
    WebPBitstreamFeatures features;
    if (!accept_status(decoding, WebPGetFeatures(decoding->content.data, decoding->content.size, &features)))
        return false;
    if (features.has_animation)
        return decoding_fail(decoding, "it is an animation");
    decoding_set_size(decoding, features.width, features.height, PIXELS_U8);
    decoding->scratch_bytes =
        (size_t)4 * features.width * features.height; /* lossless data is unpacked whole */
    return true;
}

static bool decode(struct decoding *decoding)
{
    const struct bitmap *bitmap = &decoding->bitmap;
    size_t row_bytes = bitmap_row_bytes(bitmap), size = decoding->content.size;
    WebPIDecoder *decoder =
        WebPINewRGB(MODE_RGBA, bitmap->pixels, row_bytes * bitmap->height, (int)row_bytes);
    if (!decoder)
        return false;
    VP8StatusCode status = VP8_STATUS_SUSPENDED;
    for (size_t shown = 0;
         status == VP8_STATUS_SUSPENDED && shown < size && !workspace_stopped(decoding->work);) {
        shown = size - shown < PIECE_BYTES ? size : shown + PIECE_BYTES;
        status = WebPIUpdate(decoder, decoding->content.data, shown);
    }
    WebPIDelete(decoder);
    return !workspace_stopped(decoding->work) && accept_status(decoding, status);
}

const struct image_format format_webp = {"WebP", recognize, measure, decode, false};
