#include "api/scene/reading/reading.h"

#include "api/files/packed.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct key document_keys[] = {
    {KEY(sections, output, NODE), .form = "output", .summary = "The picture's size and format."},
    {KEY(sections, settings, NODE), .form = "settings",
     .summary = "The rendering path, ambient light and the like."},
    {KEY(sections, camera, NODE), .form = "camera", .summary = "Left out, the scene is framed."},
    {KEY(sections, cameras, NODE), .form = "camera[]",
     .summary = "In place of `camera`: a frame for each, from one load."},
    {KEY(sections, lights, NODE), .form = "light[]",
     .summary = "Left out, the scene gets a studio rig; `[]` is none."},
    {KEY(sections, textures, NODE), .form = "texture{}", .summary = "Textures by name."},
    {KEY(sections, meshes, NODE), .form = "mesh{}", .summary = "Meshes by name."},
    {KEY(sections, materials, NODE), .form = "material{}", .summary = "Materials by name."},
    {KEY(sections, shaders, NODE), .form = "shader{}",
     .summary = "Shaders by name. One may hide a built-in shader."},
    {KEY(sections, objects, NODE), .form = "scene_object[]", .required = true, .summary = "What is drawn."},
    {KEY(sections, post, NODE), .form = "effect[]",
     .summary = "Effects, applied in order before tone mapping."},
    {KEY(sections, job, NODE), .form = "job", .summary = "Its priority and deadline."},
};

const struct key_table document_table = {"scene", "A scene for rasterd to render.", KEYS(document_keys)};

static int compare_memos(const void *left, const void *right)
{
    const struct memo *a = left, *b = right;
    if (a->kind != b->kind || a->variant != b->variant)
        return a->kind != b->kind ? (int)a->kind - (int)b->kind : a->variant - b->variant;
    if (a->source != b->source)
        return (uintptr_t)a->source < (uintptr_t)b->source ? -1 : 1;
    if (!a->name || !b->name)
        return !b->name - !a->name;
    return a->kind == MEMO_SHADER ? strcasecmp(a->name, b->name) : strcmp(a->name, b->name);
}

static void forget_memos(void *reading)
{
    load_destroy_tree(((struct scene_reading *)reading)->memos);
}

struct scene_reading *reading_create(struct load *load)
{
    struct scene_reading *reading = LOAD_NEW(load, struct scene_reading, 1);
    if (!reading)
        return NULL;
    reading->load = load;
    return load_own(load, reading, forget_memos);
}

void *reading_recall(struct scene_reading *reading, struct memo key)
{
    struct memo **found = tfind(&key, &reading->memos, compare_memos);
    return found ? (*found)->value : NULL;
}

struct memo *reading_memo(struct scene_reading *reading, struct memo key)
{
    struct memo **found = tfind(&key, &reading->memos, compare_memos);
    if (found)
        return *found;
    struct memo *memo = LOAD_NEW(reading->load, struct memo, 1);
    if (!memo)
        return NULL;
    *memo = key;
    if (tsearch(memo, &reading->memos, compare_memos))
        return memo;
    load_failed(reading->load);
    return NULL;
}

char *reading_format(struct scene_reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = LOAD_NEW(reading->load, char, size);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

const char *reading_name(struct scene_reading *reading, const struct node *node)
{
    char pointer[sizeof reading->load->problem->pointer];
    node_pointer(node, pointer, sizeof pointer);
    char *name = arena_copy(reading->load->work->arena, pointer + 1, strlen(pointer + 1));
    if (!name)
        load_failed(reading->load);
    return name;
}

const struct node *reading_keep(struct scene_reading *reading, const struct node *node)
{
    if (!node->parent)
        return &reading->root;
    struct node *copy = LOAD_NEW(reading->load, struct node, 1);
    if (!copy)
        return NULL;
    *copy = *node;
    copy->parent = reading_keep(reading, node->parent);
    return copy->parent ? copy : NULL;
}

static void refuse_file(struct scene_reading *reading, const struct node *node, const struct node *others)
{
    const struct api_request *request = reading->load->request;
    struct suggestion nearest = {.wrong = json_string_value(node->json)};
    if (others)
        node_offer_keys(others, &nearest);
    struct file_list uploads = {0};
    load_uploads(reading->load, &uploads);
    for (size_t i = 0; i < uploads.count; i++)
        suggestion_offer(&nearest, uploads.files[i].name);
    char hex[ASSET_HEX_DIGITS + 1];
    node_fail_unknown(
        node, others ? "texture or file" : "file", &nearest,
        asset_name_parse(nearest.wrong, hex)
            ? (strchr(nearest.wrong, '/') ? "no uploaded asset holds it" : "no such asset has been uploaded")
        : request->library ? "it is neither a part of the request nor in the library"
                           : "it is not a part of the request, and there is no library");
}

const struct file *reading_file(struct scene_reading *reading, const struct node *node,
                                const struct node *others)
{
    const char *name;
    struct memo *memo =
        node_text(node, &name) ? reading_memo(reading, (struct memo){.kind = MEMO_FILE, .name = name}) : NULL;
    if (!memo || memo->value)
        return memo ? memo->value : NULL;
    struct file *file = LOAD_NEW(reading->load, struct file, 1);
    enum file_result result = file ? load_find(reading->load, name, NULL, file) : FILE_FAILED;
    if (result == FILE_FOUND)
        return memo->value = file;
    if (result == FILE_MISSING)
        refuse_file(reading, node, others);
    node_blame(node);
    return NULL;
}

bool reading_continues(struct scene_reading *reading)
{
    return !workspace_stopped(reading->load->work) || load_failed(reading->load);
}
