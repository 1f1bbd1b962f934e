/* Whole files and pipes, for settings and the command line. Failures leave their reason in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Reads to the end, into memory that the caller frees, with a NUL after it. NULL on failure, which is EFBIG
 * past `max_bytes`. */
char *stream_read(int descriptor, size_t max_bytes, size_t *size);
char *stream_read_file(const char *path, size_t max_bytes, size_t *size);

/* Cuts the next line from UTF-8 text, or gives NULL at its end. Any of Unicode's line ends counts, as it does
 * in an editor, and a byte order mark is skipped. */
char *stream_take_line(char **rest);

bool stream_write(int descriptor, const void *data, size_t size);
