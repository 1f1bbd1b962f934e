/* The input is an OBJ file, and after any NUL its material library. */
#include "tests/fuzz/importer/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end = memchr(data, 0, size);
    size_t model_size = end ? (size_t)(end - data) : size;
    fuzz_side_file(end ? end + 1 : NULL, size - model_size - (end != NULL));
    fuzz_reader(obj_read, data, model_size);
    return 0;
}
