/* The input is an OFF file. */
#include "tests/fuzz/importer/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader(off_read, data, size);
    return 0;
}
