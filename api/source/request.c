#include "api/source/request.h"

#include "api/files/packed.h"
#include "api/files/path.h"

bool source_is_shader(const char *name, struct bytes content)
{
    uint8_t head[16 << 10];
    return (name && (path_ends_with(name, SOURCE_SUFFIX) || path_ends_with(name, SOURCE_SUFFIX ".gz"))) ||
           source_recognize(bytes_peek(content, head, sizeof head), NULL, 0);
}

enum file_result source_find_sent(struct load *load, const char *name, struct file *file)
{
    const struct api_request *request = load->request;
    for (size_t i = 0; !name && i < request->part_count; i++)
        if (source_is_shader(request->parts[i].name, request->parts[i].content))
            name = request->parts[i].name;
    struct file_list uploads = {0};
    if (!name && !load_uploads(load, &uploads))
        return FILE_FAILED;
    for (size_t i = 0; !name && i < uploads.count; i++)
        if (path_ends_with(uploads.files[i].name, SOURCE_SUFFIX))
            name = uploads.files[i].name;
    return name ? load_find(load, name, NULL, file) : FILE_MISSING;
}
