/* The input is a scene, which is rendered or, now and then, explained. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_request(&(struct api_request){.action = size % 7 ? API_RENDER : API_EXPLAIN, .body = {data, size}},
                 size);
    return 0;
}
