#pragma once

#include <stddef.h>

/* Rewrites, at the same length, what JSON allows and jansson refuses: an escaped NUL or half a surrogate pair
 * becomes U+FFFD, and a number past a double's range becomes a very large one. A NUL follows the text. */
void json_mend(char *text, size_t size);
