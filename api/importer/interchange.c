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
