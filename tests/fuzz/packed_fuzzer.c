/* The input is a model in a ZIP archive or as gzip, which is inspected. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_request(
        &(struct api_request){
            .action = API_INSPECT, .body = {data, size}, .max_upload_bytes = 4 << 20, .max_parts = 64},
        size);
    return 0;
}
