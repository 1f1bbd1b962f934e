#include "api/files/data_uri.h"

#include <nettle/base16.h>
#include <nettle/base64.h>
#include <string.h>
#include <strings.h>

enum { PIECE_BYTES = 1 << 20 };

size_t data_uri_max_bytes(const char *uri)
{
    return strlen(uri);
}

size_t percent_decode(const char *text, uint8_t *content)
{
    size_t size = 0;
    while (*text) {
        struct base16_decode_ctx hex;
        base16_decode_init(&hex);
        bool escape = *text == '%' && text[1] && base16_decode_single(&hex, content + size, text[1]) == 0 &&
                      base16_decode_single(&hex, content + size, text[2]) == 1;
        if (!escape)
            content[size] = (uint8_t)*text;
        size++;
        text += escape ? 3 : 1;
    }
    return size;
}

/* `content` may be `text` itself, since the output never overtakes the input. */
static bool base64_decode(struct load *load, const char *text, size_t length, uint8_t *content, size_t *size)
{
    struct base64_decode_ctx decoder;
    if (memchr(text, '-', length) || memchr(text, '_', length))
        base64url_decode_init(&decoder);
    else
        base64_decode_init(&decoder);
    *size = 0;
    for (size_t at = 0; at < length; at += PIECE_BYTES) {
        size_t piece = length - at < PIECE_BYTES ? length - at : PIECE_BYTES, decoded = 0;
        if (workspace_stopped(load->work))
            return load_failed(load);
        if (!base64_decode_update(&decoder, &decoded, content + *size, piece, text + at))
            return problem_set(load->problem, FAULT_BAD_FILE, "a data URI is not valid base64");
        *size += decoded;
    }
    return true;
}

bool data_uri_decode(struct load *load, const char *uri, uint8_t *content, size_t *size)
{
    static const char marker[] = ";base64";
    const size_t marker_length = sizeof marker - 1;
    const char *comma = strchr(uri, ',');
    if (!comma)
        return problem_set(load->problem, FAULT_BAD_FILE, "a data URI has no comma before its content");
    const char *text = comma + 1;
    bool base64 = (size_t)(comma - uri) >= marker_length &&
                  strncasecmp(comma - marker_length, marker, marker_length) == 0;
    if (base64 && !strchr(text, '%'))
        return base64_decode(load, text, strlen(text), content, size);
    *size = percent_decode(text, content);
    return !base64 || base64_decode(load, (const char *)content, *size, content, size);
}
