#include "api/source/request.h"

#include "api/files/path.h"

bool source_is_shader(const char *name, struct bytes content)
{
    return (name && path_ends_with(name, SOURCE_SUFFIX)) || source_recognize(content, NULL, 0);
}

enum file_result source_find_sent(struct load *load, const char *name, struct file *file)
{
    const struct api_request *request = load->request;
    for (size_t i = 0; !name && i < request->part_count; i++)
        if (source_is_shader(request->parts[i].name, request->parts[i].content))
            name = request->parts[i].name;
    return name ? load_find(load, name, NULL, file) : FILE_MISSING;
}
