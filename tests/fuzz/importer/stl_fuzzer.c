/* The input is an STL file, text or binary. */
#include "tests/fuzz/importer/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader(stl_read, data, size);
    return 0;
}
