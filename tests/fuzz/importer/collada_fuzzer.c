/* The input is a Collada file. */
#include "tests/fuzz/importer/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader(collada_read, data, size);
    return 0;
}
