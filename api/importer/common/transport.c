#include "api/importer/common/transport.h"

#include "api/model/import/protocol.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Small records wait here, so that many take one system call. */
static char waiting[1 << 16];
static size_t waiting_bytes;

static void write_all(const char *bytes, size_t size)
{
    for (ssize_t moved; size; bytes += moved, size -= (size_t)moved)
        if ((moved = write(IMPORT_CHANNEL, bytes, size)) <= 0)
            _exit(EXIT_FAILURE);
}

static void flush(void)
{
    write_all(waiting, waiting_bytes);
    waiting_bytes = 0;
}

void receive(void *bytes, size_t size)
{
    flush();
    for (ssize_t moved; size; bytes = (char *)bytes + moved, size -= (size_t)moved)
        if ((moved = read(IMPORT_CHANNEL, bytes, size)) <= 0)
            _exit(EXIT_FAILURE);
}

void send_bytes(const void *bytes, size_t size)
{
    if (size > sizeof waiting - waiting_bytes)
        flush();
    if (size > sizeof waiting) {
        write_all(bytes, size);
    } else if (size) {
        memcpy(waiting + waiting_bytes, bytes, size);
        waiting_bytes += size;
    }
}

void leave(int status)
{
    flush();
    _exit(status);
}
