#include "renderer/native/native.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_LINE = 64 };

static unsigned run(const struct stretch_memory *memory, unsigned vectors, const void *context, int number)
{
    const struct native_code *native = context;
    return native->functions[number](memory, vectors, native->constants);
}

static size_t rounded_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static enum native_result map_code(struct native_code *native, const uint8_t *code, size_t bytes)
{
    size_t page_bytes = rounded_up(bytes, (size_t)sysconf(_SC_PAGESIZE));
    void *pages = mmap(NULL, page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NATIVE_OUT_OF_MEMORY;
    native->pages = pages;
    native->page_bytes = page_bytes;
    memcpy(pages, code, bytes);
    if (mprotect(pages, page_bytes, PROT_READ | PROT_EXEC))
        return errno == ENOMEM ? NATIVE_OUT_OF_MEMORY : NATIVE_REFUSED;
    return NATIVE_LOADED;
}

enum native_result native_load(struct native_code *native, const struct x86_program *program)
{
    size_t count = program->function_count, code_bytes = 0;
    size_t constant_bytes = program->constant_words * sizeof(uint32_t);
    *native = (struct native_code){.runner = {native, x86_lanes(program), run}};
    if (!count)
        return NATIVE_LOADED;
    native->functions = calloc(count, sizeof *native->functions);
    native->constants = aligned_alloc(CACHE_LINE, rounded_up(constant_bytes + 1, CACHE_LINE));
    size_t *entries = calloc(count, sizeof *entries);
    uint8_t *code =
        native->functions && native->constants && entries ? x86_encode(program, &code_bytes, entries) : NULL;
    enum native_result result = code ? map_code(native, code, code_bytes) : NATIVE_OUT_OF_MEMORY;
    if (result == NATIVE_LOADED) {
        if (constant_bytes)
            memcpy(native->constants, program->constants, constant_bytes);
        for (size_t k = 0; k < count; k++)
            native->functions[k] = (x86_function *)((char *)native->pages + entries[k]);
        native->size_bytes = native->page_bytes + constant_bytes + count * sizeof *native->functions;
    }
    free(code);
    free(entries);
    return result;
}

void native_unload(struct native_code *native)
{
    if (native->pages)
        munmap(native->pages, native->page_bytes);
    free(native->functions);
    free(native->constants);
    *native = (struct native_code){0};
}
