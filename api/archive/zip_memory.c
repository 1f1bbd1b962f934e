#include "api/archive/zip_memory.h"

#include <string.h>

static voidpf open_stream(voidpf memory, const void *name, int mode)
{
    (void)name, (void)mode;
    return memory;
}

static uLong read_stream(voidpf context, voidpf stream, void *bytes, uLong size)
{
    (void)stream;
    struct zip_memory *memory = context;
    size_t left = memory->size - memory->position, count = size < left ? size : left;
    memcpy(bytes, memory->data + memory->position, count);
    memory->position += count;
    return count;
}

static ZPOS64_T tell_stream(voidpf memory, voidpf stream)
{
    (void)stream;
    return ((struct zip_memory *)memory)->position;
}

static long seek_stream(voidpf context, voidpf stream, ZPOS64_T offset, int origin)
{
    (void)stream;
    struct zip_memory *memory = context;
    uint64_t position = offset + (origin == ZLIB_FILEFUNC_SEEK_CUR   ? memory->position
                                  : origin == ZLIB_FILEFUNC_SEEK_END ? memory->size
                                                                     : 0);
    if (position > memory->size)
        return -1;
    memory->position = position;
    return 0;
}

static int succeed(voidpf memory, voidpf stream)
{
    (void)memory, (void)stream;
    return 0;
}

unzFile zip_memory_open(struct zip_memory *memory)
{
    return unzOpen2_64("", &(zlib_filefunc64_def){.zopen64_file = open_stream,
                                                  .zread_file = read_stream,
                                                  .ztell64_file = tell_stream,
                                                  .zseek64_file = seek_stream,
                                                  .zclose_file = succeed,
                                                  .zerror_file = succeed,
                                                  .opaque = memory});
}
