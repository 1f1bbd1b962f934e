/* Machine code for a module's stretches, on AVX2 and AVX-512. It gives the interpreter's bits, but for which
 * NaN an operation gives. */
#pragma once

#include "renderer/interpreter/stretch.h"
#include "renderer/native/x86.h"

struct native_code {
    struct stretch_runner runner; /* its context is this, so this must not move */
    size_t size_bytes;

    void *pages;
    size_t page_bytes;
    x86_function **functions;
    uint32_t *constants;
};

enum native_result { NATIVE_LOADED, NATIVE_REFUSED, NATIVE_OUT_OF_MEMORY };

/* The pages are written, and only then made executable and read-only. Unload whatever the result. */
enum native_result native_load(struct native_code *native, const struct x86_program *program);
void native_unload(struct native_code *native);
