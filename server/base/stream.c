#include "server/base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *stream_read(int descriptor, size_t max_bytes, size_t *size)
{
    char *data = NULL;
    size_t capacity = 0;
    for (*size = 0; *size <= max_bytes;) {
        if (*size == capacity) {
            capacity = capacity ? 2 * capacity : 64 << 10;
            char *larger = realloc(data, capacity);
            if (!larger)
                break;
            data = larger;
        }
        ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, data + *size, capacity - *size));
        if (count < 0)
            break;
        if (count == 0) {
            data[*size] = '\0';
            return data;
        }
        *size += (size_t)count;
    }
    if (*size > max_bytes)
        errno = EFBIG;
    free(data);
    return NULL;
}

char *stream_read_file(const char *path, size_t max_bytes, size_t *size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    char *data = stream_read(descriptor, max_bytes, size);
    close(descriptor);
    return data;
}

char *stream_take_line(char **rest)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    static const char *const ends[] = {"\r\n", "\n",       "\r",           "\v",
                                       "\f",   "\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9"};
    char *line = *rest;
    if (strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0)
        line += strlen(byte_order_mark);
    for (*rest = line; **rest; ++*rest) {
        for (size_t i = 0; i < sizeof ends / sizeof *ends; i++) {
            if (strncmp(*rest, ends[i], strlen(ends[i])) == 0) {
                **rest = '\0';
                *rest += strlen(ends[i]);
                return line;
            }
        }
    }
    return *line ? line : NULL;
}

bool stream_write(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, (const char *)data + done, size - done));
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}
