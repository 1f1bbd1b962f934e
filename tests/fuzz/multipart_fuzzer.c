/* The input is a Content-Type, a line feed and a form's body. */
#include "server/http/multipart.h"

#include <assert.h>
#include <stdlib.h>

enum { MAX_FIELDS = 8 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *line_end = memchr(data, '\n', size), *end = data + size;
    if (!line_end)
        return 0;
    char *content_type = strndup((const char *)data, (size_t)(line_end - data));
    struct bytes body = {line_end + 1, (size_t)(end - line_end - 1)};
    struct form form;
    struct problem problem = {0};
    if (form_parse(&form, content_type, body, MAX_FIELDS, &problem)) {
        assert(problem.fault == FAULT_NONE && form.count <= MAX_FIELDS);
        const uint8_t *previous_end = body.data;
        for (size_t i = 0; i < form.count; i++) {
            const struct form_field *field = &form.fields[i];
            assert(field->name && (!field->file_name || *field->file_name));
            assert(field->content.data > previous_end);
            assert(field->content.data <= end && field->content.size <= (size_t)(end - field->content.data));
            previous_end = field->content.data + field->content.size;
        }
    } else {
        assert(!getenv("FUZZ_MUST_RENDER"));
        assert(problem.detail[0] && fault_status(problem.fault) / 100 == 4);
    }
    form_free(&form);
    free(content_type);
    return 0;
}
