#include "server/cli/input.h"

#include "api/archive/gzip.h"
#include "api/archive/unzip.h"
#include "api/files/packed.h"
#include "api/files/path.h"
#include "api/model/model.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { GZIP_HEAD_BYTES = 1 << 20 };

static bool contains(struct bytes text, const char *word)
{
    return memmem(text.data, text.size, word, strlen(word)) != NULL;
}

/* glTF is JSON too, and the only model that is; it must have an "asset", and a scene must have "objects". */
static bool text_is_scene(const char *path, struct bytes text)
{
    if (path_ends_with(path, ".gltf") || (contains(text, "\"asset\"") && !contains(text, "\"objects\"")))
        return false;
    size_t start = 0;
    while (start < text.size && text.data[start] && strchr("\xef\xbb\xbf \t\r\n", text.data[start]))
        start++;
    return path_ends_with(path, ".json") || (start < text.size && text.data[start] == '{');
}

static bool gzip_is_scene(const char *path, struct bytes content)
{
    char plain_path[PATH_MAX];
    snprintf(plain_path, sizeof plain_path, "%.*s",
             (int)(strlen(path) - (path_ends_with(path, ".gz") ? strlen(".gz") : 0)), path);
    uint8_t *head = malloc(GZIP_HEAD_BYTES);
    bool is_scene = head && text_is_scene(plain_path, bytes_peek(content, head, GZIP_HEAD_BYTES));
    free(head);
    return is_scene;
}

struct holdings {
    bool scene, json, model;
};

static bool note_entry(void *context, const struct zip_entry *entry)
{
    struct holdings *holdings = context;
    holdings->scene |= strcasecmp(path_base(entry->name), "scene.json") == 0;
    holdings->json |= path_ends_with(entry->name, ".json");
    holdings->model |= model_recognize(entry->name, (struct bytes){0}) ||
                       path_ends_with(entry->name, ".model") || path_ends_with(entry->name, ".zip") ||
                       path_ends_with(entry->name, ".shader");
    return true;
}

static bool zip_is_scene(struct bytes content)
{
    struct problem problem = {0};
    struct holdings holdings = {0};
    struct zip *zip = zip_create(content.data, content.size, &problem);
    if (zip)
        zip_visit(zip, note_entry, &holdings, &problem);
    zip_destroy(zip);
    return holdings.scene || (holdings.json && !holdings.model);
}

bool input_is_scene(const char *path, struct bytes content)
{
    if (zip_recognize(content.data, content.size))
        return zip_is_scene(content);
    return gzip_recognize(content.data, content.size) ? gzip_is_scene(path, content)
                                                      : text_is_scene(path, content);
}
