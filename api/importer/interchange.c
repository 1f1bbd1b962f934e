/* FBX and Collada, which both state their up axis and their unit. Models come out in metres. */
#include "api/importer/assimp.h"
#include "api/importer/common/readers.h"
#include "api/importer/common/text.h"

#include <stdlib.h>
#include <string.h>

static double setting_or(const struct aiScene *scene, const char *key, double otherwise)
{
    const struct aiMetadata *settings = scene->mMetaData;
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, key) != 0)
            continue;
        return entry->mType == AI_INT32    ? *(const int32_t *)entry->mData
               : entry->mType == AI_FLOAT  ? *(const float *)entry->mData
               : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                           : otherwise;
    }
    return otherwise;
}

void fbx_read(struct content file, const char *name)
{
    (void)name;
    memset(file.data, ' ', (size_t)(text_start(file) - file.data)); /* a byte-order mark */
    struct assimp_source source = {.format = FORMAT_FBX, .model = file};
    struct aiScene *scene = assimp_parse(&source);
    double axis = setting_or(scene, "UpAxis", 1);
    if (setting_or(scene, "UpAxisSign", 1) < 0)
        send_up(axis == 0 ? UP_MINUS_X : axis == 2 ? UP_MINUS_Z : UP_MINUS_Y);
    else
        send_up(axis == 0 ? UP_X : axis == 2 ? UP_Z : UP_Y);
    source.scale = setting_or(scene, "UnitScaleFactor", 1) / 100; /* centimetres in a unit */
    assimp_send(scene, &source);
}

/* A skin's bind shape matrix is optional, but without one assimp takes zeros. The file's own, which then
 * comes second, overrules the one put in here. */
static struct content with_bind_shapes(struct content file)
{
    struct output_text text = {0};
    char *rest = file.data;
    for (char *tag, *end; (tag = strstr(rest, "<skin ")) && (end = strchr(tag, '>')); rest = end + 1) {
        *end = '\0';
        text_append(&text, rest);
        text_append(&text, "><bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>");
    }
    if (!text.data)
        return file;
    text_append(&text, rest);
    free(file.data);
    return (struct content){text.data, text.size};
}

void collada_read(struct content file, const char *name)
{
    (void)name;
    const char *axis = strstr(file.data, "<up_axis>");
    if (axis) {
        axis += strlen("<up_axis>");
        axis += strspn(axis, " \t\r\n");
        send_up(*axis == 'Z' ? UP_Z : *axis == 'X' ? UP_X : UP_Y);
    }
    struct assimp_source source = {.format = FORMAT_COLLADA, .model = with_bind_shapes(file)};
    assimp_send(assimp_parse(&source), &source);
}
