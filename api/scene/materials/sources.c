#include "api/scene/materials/sources.h"

struct source_shader *sources_open_file(struct scene_reading *reading, const struct node *node)
{
    const struct file *file =
        reading->hints.shader ? reading->hints.shader : reading_file(reading, node, NULL);
    struct source_shader *source = file ? source_open(&reading->sources, file) : NULL;
    if (!source)
        node_blame(node);
    return source;
}

struct source_shader *sources_open_entry(struct scene_reading *reading, const struct node *node)
{
    struct node file = node_member(node, "source"), code = node_member(node, "code");
    FOR_EACH_MEMBER(member, node)
        if (member.json != (file.json ? file.json : code.json) &&
            !keys_exclude(node, file.json ? "source" : "code", member.key))
            return NULL;
    const char *text;
    struct source_shader *source = NULL;
    if (file.json)
        source = sources_open_file(reading, &file);
    else if (node_text(&code, &text) &&
             !(source =
                   source_open_text(&reading->sources, node->key,
                                    (struct bytes){(const uint8_t *)text, json_string_length(code.json)})))
        node_blame(&code);
    /* A copy, so that it goes by this entry's name. */
    struct source_shader *named = source ? LOAD_NEW(reading->load, struct source_shader, 1) : NULL;
    if (!named)
        return NULL;
    *named = *source;
    named->shader.name = node->key;
    named->shader.source = named;
    return source_announce(named) ? named : NULL;
}

/* Looks only where a material or a replacement can be. */
static bool announce_files(struct scene_reading *reading, const struct node *node)
{
    static const char *const ways[] = {"objects", "children", "post", "material", "camera", "replacement"};
    for (size_t i = 0; i < json_array_size(node->json); i++) {
        struct node item = node_item(node, i);
        if (!announce_files(reading, &item))
            return false;
    }
    for (size_t i = 0; json_is_object(node->json) && i < COUNT_OF(ways); i++) {
        struct node member = node_member(node, ways[i]);
        if (member.json && !announce_files(reading, &member))
            return false;
    }
    struct node shader = node_member(node, "shader");
    const char *name = json_string_value(shader.json);
    if (!name || !source_is_file_name(name) ||
        reading_recall(reading, (struct memo){.kind = MEMO_SHADER, .name = name}))
        return true;
    struct source_shader *source = sources_open_file(reading, &shader);
    return source && (source_announced(&reading->sources, source->lab->name) || source_announce(source));
}

/* The files that materials name are the scene's too, in whatever order they come. */
static bool find_in_scene(struct source_set *set, const char *name, const struct shader **found)
{
    struct scene_reading *reading = (void *)((char *)set - offsetof(struct scene_reading, sources));
    *found = reading_recall(reading, (struct memo){.kind = MEMO_SHADER, .name = name});
    if (*found || reading->has_announced_files)
        return true;
    reading->has_announced_files = true;
    FOR_EACH_MEMBER(material, &reading->sections.materials)
        if (!announce_files(reading, &material))
            return false;
    return announce_files(reading, &reading->root);
}

void sources_start(struct scene_reading *reading)
{
    reading->sources = (struct source_set){
        .load = reading->load, .linear = reading->scene.linear, .find_in_scene = find_in_scene};
}
