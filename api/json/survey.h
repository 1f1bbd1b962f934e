/* What can be learnt of JSON text in one quick pass, with no memory taken. The text is untrusted. */
#pragma once

#include "api/files/request.h"
#include "api/problem/limits.h"

/* The name that iconv has for the text's encoding if that is UTF-16; otherwise NULL. */
const char *json_utf16_encoding(struct bytes text);

enum { JSON_EXCERPT_BYTES = 2048 };

/* A member of the top object, whose value is an object, with its spaces and long strings left out. */
struct json_excerpt {
    const char *key;
    char text[JSON_EXCERPT_BYTES]; /* empty if there is no such member, or it is too long even so */
};

/* Checks the depth and the number of values, and gives the most memory that parsing takes. That is exact for
 * valid JSON, and never too low for the part of any other text that jansson would accept. */
bool json_survey(struct bytes text, const struct limits *limits, struct json_excerpt *excerpts,
                 size_t excerpt_count, size_t *heap_bytes, struct problem *problem);
