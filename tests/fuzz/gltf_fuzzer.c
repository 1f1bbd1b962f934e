/* The input is a .gltf or .glb file. What it mentions decides how it is shown, so that changes to it keep
 * that. */
#include "api/model/gltf/gltf.h"
#include "api/model/import/import.h"
#include "tests/fuzz/fuzz.h"

static bool mentions(struct bytes model, const char *word)
{
    return model.size && memmem(model.data, model.size, word, strlen(word));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes model = {data, size};
    if (!gltf_recognize_content("", model) && import_recognize("model.glb", model))
        return 0; /* other formats are read by another program */
    struct api_option options[9] = {
        {"width", "24"}, {"height", "20"}, {"format", "rgba"}, {"name", "model.glb"}};
    struct api_request request = {
        .action = API_PREVIEW, .body = model, .options = options, .option_count = 4};
    if (mentions(model, "\"animations\"")) {
        options[request.option_count++] = (struct api_option){"animation", "0"};
        options[request.option_count++] = (struct api_option){"frames", "3"};
    }
    if (mentions(model, "\"spare\""))
        options[request.option_count++] = (struct api_option){"variant", "spare"};
    if (mentions(model, "\"cameras\"")) {
        options[request.option_count++] = (struct api_option){"camera", "true"};
        options[request.option_count++] = (struct api_option){"lights", "true"};
    }
    fuzz_request(&request, size);
    return 0;
}
