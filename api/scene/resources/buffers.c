#include "api/scene/resources/buffers.h"

bool buffers_declare(struct scene_reading *reading)
{
    const struct node *list = &reading->sections.post;
    if (!node_expect_array(list) ||
        !READING_LIMIT(reading, max_post_effects, json_array_size(list->json), list))
        return false;
    for (size_t i = 0; i < json_array_size(list->json); i++) {
        struct node step = node_item(list, i), effect = node_member(&step, "effect"),
                    to = node_member(&step, "to");
        const char *name = json_string_value(to.json);
        if (!name || !node_is(&effect, "shader"))
            continue;
        if (node_has(&reading->sections.textures, name))
            return node_fail(&to, "is the name of one of \"textures\" too; give the buffer another");
        struct memo *memo = reading_memo(reading, (struct memo){.kind = MEMO_BUFFER, .name = name});
        if (!memo || (!memo->value && !(memo->value = LOAD_NEW(reading->load, struct post_buffer, 1))))
            return false;
    }
    return true;
}

struct post_buffer *buffer_find(struct scene_reading *reading, const struct node *node)
{
    const char *name = json_string_value(node->json);
    return name && reading->sections.post.json
               ? reading_recall(reading, (struct memo){.kind = MEMO_BUFFER, .name = name})
               : NULL;
}

bool buffer_check(struct scene_reading *reading, const struct node *node)
{
    const struct post_buffer *buffer = buffer_find(reading, node);
    return !buffer || buffer->is_written ||
           node_fail(node, "names a buffer, which only the post steps after its \"to\" can read");
}
