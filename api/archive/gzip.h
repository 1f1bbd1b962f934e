/* Unpacks gzip (RFC 1952) a piece at a time, so that the caller bounds the output. The input is untrusted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool gzip_recognize(const uint8_t *data, size_t size);
/* What a whole file's trailer claims, if that is possible. It is too low for a file of several members. */
size_t gzip_likely_size(const uint8_t *data, size_t size);

struct gzip_reader;
/* NULL if memory ran out. */
struct gzip_reader *gzip_reader_create(void);
void gzip_reader_destroy(struct gzip_reader *reader);

/* Gives it more input, under 4 GiB, which is borrowed until gzip_read has written less than it had room for.
 */
void gzip_feed(struct gzip_reader *reader, const uint8_t *data, size_t size);
/* Writes `room` bytes, or fewer once the input is used up. False if the input is damaged. */
bool gzip_read(struct gzip_reader *reader, uint8_t *output, size_t room, size_t *written);
/* Whether the input so far ends where a file may. */
bool gzip_is_whole(const struct gzip_reader *reader);
