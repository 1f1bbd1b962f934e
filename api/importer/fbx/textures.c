/* A texture names a file and places it. The file may be embedded, in a Video object. */
#include "api/importer/common/material.h"
#include "api/importer/common/text.h"
#include "api/importer/fbx/scene.h"

#include <nettle/base64.h>
#include <stdlib.h>

enum { MAX_TEXTURE_NESTING = 8 };

/* Of a texture or a video. */
static const char *full_path(const struct fbx_object *object)
{
    const char *path = child_text(object->element, "FileName");
    return *path ? path : child_text(object->element, "Filename");
}

static const char *path_of(const struct fbx_object *object)
{
    const char *path = child_text(object->element, "RelativeFilename");
    return *path ? path : full_path(object);
}

static bool is_texture(const struct fbx_object *object)
{
    return object_is(object, "Texture", NULL) || object_is(object, "LayeredTexture", NULL);
}

struct fbx_object *texture_with_file(struct fbx_object *texture)
{
    for (int depth = 0; texture && is_texture(texture) && depth < MAX_TEXTURE_NESTING; depth++) {
        struct fbx_object *inner = first_source(texture, "Texture", NULL);
        if (!inner)
            inner = first_source(texture, "LayeredTexture", NULL);
        if (!inner)
            return *path_of(texture) || first_source(texture, "Video", NULL) ? texture : NULL;
        if (object_is(texture, "LayeredTexture", NULL) && texture->sources.count > 1 && !texture->image_sent)
            warn("only the first layer of the texture %s is drawn", texture->name);
        texture->image_sent = true;
        texture = inner;
    }
    return NULL;
}

static const struct element *content_of(const struct fbx_object *video)
{
    const struct element *content = video ? element_child(video->element, "Content") : NULL;
    return content && content->text_count && content->texts[0].size ? content : NULL;
}

/* Of several videos of one file only one holds it, and some are connected to nothing. */
void videos_read(struct fbx_scene *scene)
{
    for (size_t i = 0; i < scene->document.objects.count; i++) {
        const struct fbx_object *video = scene->document.objects.items[i];
        if (!object_is(video, "Video", NULL) || !content_of(video))
            continue;
        const char *keys[] = {path_of(video), text_file_name(path_of(video))};
        for (size_t k = 0; k < COUNT_OF(keys); k++) {
            int *number = lookup_entry(&scene->videos, keys[k], strlen(keys[k]));
            if (*number == NOT_FOUND || k == 0)
                *number = (int)i;
        }
    }
}

/* The content may come in pieces, which in a text file are base64. */
static int send_content(const struct element *content, const char *name, bool is_text)
{
    size_t room = 0, size = 0;
    for (size_t i = 0; i < content->text_count; i++)
        room += content->texts[i].size + 1;
    uint8_t *bytes = allocate(room, 1);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    for (size_t i = 0; i < content->text_count; i++) {
        struct content piece = content->texts[i];
        size_t added = piece.size;
        if (!is_text)
            memcpy(bytes + size, piece.data, piece.size);
        else if (!base64_decode_update(&decoder, &added, bytes + size, piece.size, piece.data))
            fail("the embedded texture %s is not base64", name);
        if (base64_decode_final(&decoder)) /* each piece may have its own padding */
            base64_decode_init(&decoder);
        size += added;
    }
    int image = size ? send_image(name, bytes, size) : NO_IMAGE;
    free(bytes);
    return image;
}

static int image_of(struct fbx_scene *scene, const struct fbx_object *texture)
{
    struct fbx_object *video = first_source(texture, "Video", NULL);
    const struct fbx_object *named = *path_of(texture) || !video ? texture : video;
    const char *path = path_of(named), *keys[] = {path, text_file_name(path)};
    for (size_t k = 0; k < COUNT_OF(keys) && !content_of(video); k++) {
        int number = lookup_find(&scene->videos, keys[k], strlen(keys[k]));
        video = number == NOT_FOUND ? NULL : scene->document.objects.items[number];
    }
    if (!video) {
        const char *other = full_path(named);
        bool differs = *other && strcmp(text_file_name(other), text_file_name(path)) != 0;
        return !*path ? NO_IMAGE
                      : send_side_image(differs && !side_file_exists(path) && side_file_exists(other) ? other
                                                                                                      : path);
    }
    if (!video->image_sent)
        video->image =
            send_content(content_of(video), *path ? path : video->name, scene->document.tree.is_text);
    video->image_sent = true;
    return video->image;
}

/* Older files place a texture with elements instead of properties. */
static void read_pair(const struct fbx_object *texture, const char *property, const char *element,
                      double usual, double pair[3])
{
    property_vector(texture, property, usual, pair);
    if (pair[0] != usual || pair[1] != usual)
        return;
    for (size_t i = 0; i < 2; i++)
        pair[i] = number_or(child_numbers(texture->element, element), i, usual);
}

struct map_record texture_send(struct fbx_scene *scene, struct fbx_object *texture)
{
    if (!texture->image_sent)
        texture->image = image_of(scene, texture);
    texture->image_sent = true;
    struct map_record map = map_of(texture->image);
    map.wrap_u = property_number(texture, "WrapModeU", 0) == 1 ? WRAP_CLAMP : WRAP_REPEAT;
    map.wrap_v = property_number(texture, "WrapModeV", 0) == 1 ? WRAP_CLAMP : WRAP_REPEAT;
    double offset[3], scale[3], degrees[3];
    read_pair(texture, "Translation", "ModelUVTranslation", 0, offset);
    read_pair(texture, "Scaling", "ModelUVScaling", 1, scale);
    property_vector(texture, "Rotation", 0, degrees);
    if (scale[0] == 0 && scale[1] == 0) /* some writers leave it unset */
        scale[0] = scale[1] = 1;
    map_place(&map, offset, scale, degrees[2]);
    for (int i = 0; i < 2 && property_number(texture, "UVSwap", 0) != 0; i++) {
        float *row = map.transform[i];
        memcpy(row, (float[3]){-row[1], -row[0], row[0] + row[1] + row[2]}, sizeof map.transform[i]);
    }
    return map;
}
