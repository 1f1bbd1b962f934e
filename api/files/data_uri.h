/* RFC 2397 data URIs. The media type is ignored, since files are known by their content. */
#pragma once

#include "api/files/load.h"

/* The room that data_uri_decode needs. */
size_t data_uri_max_bytes(const char *uri);
/* Takes base64 (padded or not, in either alphabet, with white space) or percent-encoding. */
bool data_uri_decode(struct load *load, const char *uri, uint8_t *content, size_t *size);

/* Writes at most as many bytes as the text has, with no NUL after them, and returns how many. A percent sign
 * without two digits stands for itself, as in browsers. */
size_t percent_decode(const char *text, uint8_t *content);
