/* The input is an image file, drawn as a texture. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char scene[] =
        "{\"output\": {\"width\": 8, \"height\": 8, \"format\": \"rgba\"}, \"lights\": [],"
        "\"objects\": [{\"mesh\": \"quad\", \"material\": {\"shader\": \"Unlit\","
        "\"properties\": {\"_MainTex\": \"image\"}}}]}";
    fuzz_request(&(struct api_request){.action = API_RENDER,
                                       .body = {(const uint8_t *)scene, sizeof scene - 1},
                                       .parts = &(struct api_part){"image", {data, size}},
                                       .part_count = 1},
                 size);
    return 0;
}
