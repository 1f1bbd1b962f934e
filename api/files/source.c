/* A found file's identity and content. Files are copied into memory, never mapped: one that is cut short
 * under a mapping would kill the process. */
#include "api/files/buffer.h"
#include "api/files/data_uri.h"
#include "api/files/library.h"
#include "api/files/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* How much is hashed or read between looks at whether the render was stopped. */
enum { PIECE_BYTES = 2 << 20 };

static size_t next_piece(size_t done, size_t size)
{
    return size - done < PIECE_BYTES ? size - done : PIECE_BYTES;
}

static void drop_buffer(struct file_source *source)
{
    buffer_destroy(source->buffer, source->buffer_bytes, source->work);
    source->buffer = NULL;
}

static void source_destroy(void *source)
{
    drop_buffer(source);
    free(source);
}

struct file_source *source_create(struct load *load, enum source_kind kind, const char *name,
                                  const char *location)
{
    size_t name_bytes = strlen(name) + 1, location_bytes = strlen(location) + 1;
    struct file_source *source = calloc(1, sizeof *source + name_bytes + location_bytes);
    if (!load_own(load, source, source_destroy))
        return NULL;
    source->kind = kind;
    source->work = load->work;
    source->file.source = source;
    source->file.name = memcpy(source->text, name, name_bytes);
    source->location = memcpy(source->text + name_bytes, location, location_bytes);
    return source;
}

bool source_identify(struct load *load, struct file_source *source, struct bytes facts)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    for (size_t done = 0; done < facts.size; done += PIECE_BYTES) {
        if (workspace_stopped(load->work))
            return load_failed(load);
        sha256_update(&hash, next_piece(done, facts.size), facts.data + done);
    }
    sha256_digest(&hash, sizeof source->file.identity, source->file.identity);
    /* After hashing, so that no upload can be written to have another kind's identity. */
    source->file.identity[0] ^= (uint8_t)source->kind;
    return true;
}

static bool check_size(struct load *load, const struct file_source *source, size_t size)
{
    return LIMIT_CHECK(load->limits, max_file_mib, ceil((double)size / (1 << 20)), load->problem) ||
           problem_prefix(load->problem, "%s", source->file.name);
}

bool load_wrap(struct load *load, const char *name, struct bytes content, struct file *file)
{
    struct file_source *source = source_create(load, SOURCE_MEMORY, name ? name : "", "");
    if (!source || !check_size(load, source, content.size) || !source_identify(load, source, content))
        return false;
    source->wrapped = content;
    *file = source->file;
    return true;
}

uint8_t *source_take_buffer(struct load *load, struct file_source *source, size_t size)
{
    source->buffer = buffer_create(size, load->work);
    source->buffer_bytes = size;
    source->content = (struct bytes){source->buffer, size};
    if (!source->buffer)
        load_failed(load);
    return source->buffer;
}

static bool unreadable(struct load *load, const struct file_source *source, const char *reason)
{
    return problem_set(load->problem, FAULT_BAD_FILE, "\"%.300s\" cannot be read: %s", source->file.name,
                       reason);
}

static bool read_descriptor(struct load *load, struct file_source *source, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return unreadable(load, source, "it is not a regular file");
    size_t size = (size_t)status.st_size;
    uint8_t *buffer = check_size(load, source, size) ? source_take_buffer(load, source, size) : NULL;
    if (!buffer)
        return false;
    for (size_t done = 0; done < size;) {
        if (workspace_stopped(load->work))
            return load_failed(load);
        ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, buffer + done, next_piece(done, size)));
        if (count <= 0)
            return unreadable(load, source, count ? strerror(errno) : "it changed while it was being read");
        done += (size_t)count;
    }
    return true;
}

static bool read_source(struct load *load, struct file_source *source)
{
    if (source->kind == SOURCE_MEMORY) {
        source->content = source->wrapped;
        return true;
    }
    if (source->kind == SOURCE_MEMBER)
        return unpack_member(load, source);
    if (source->kind == SOURCE_DATA_URI) {
        uint8_t *buffer = source_take_buffer(load, source, data_uri_max_bytes(source->location));
        return buffer && data_uri_decode(load, source->location, buffer, &source->content.size) &&
               check_size(load, source, source->content.size);
    }
    int descriptor = source->kind == SOURCE_LIBRARY
                         ? library_open(load, source->location)
                         : open(source->location, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return unreadable(load, source, strerror(errno));
    bool whole = read_descriptor(load, source, descriptor);
    close(descriptor);
    return whole;
}

bool load_read(struct load *load, const struct file *file, struct bytes *content)
{
    struct file_source *source = file->source;
    if (source->readers == 0 && !(read_source(load, source) && unpack_gzip(load, source))) {
        drop_buffer(source);
        return false;
    }
    source->readers++;
    *content = source->content;
    return true;
}

void load_forget(struct load *load, const struct file *file)
{
    (void)load;
    struct file_source *source = file->source;
    if (source->readers && --source->readers == 0)
        drop_buffer(source);
}
