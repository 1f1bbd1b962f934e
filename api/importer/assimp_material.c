/* Turns a Phong-style material into the nearest Standard one. Its colours are taken to be sRGB-encoded, as
 * the viewers that these formats come from show them. */
#include "api/importer/assimp.h"
#include "api/importer/common/text.h"

#include <assimp/material.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct converting {
    const struct aiScene *scene;
    const struct aiMaterial *material;
    struct assimp_images *images;
    struct material_record record;
};

static float number_or(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                       float otherwise)
{
    float number;
    return aiGetMaterialFloatArray(material, key, type, index, &number, &(unsigned){1}) == aiReturn_SUCCESS
               ? number
               : otherwise;
}

static vec3 color_or(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                     float grey)
{
    struct aiColor4D color;
    if (aiGetMaterialColor(material, key, type, index, &color) != aiReturn_SUCCESS)
        return (vec3){grey, grey, grey};
    return (vec3){max_float(color.r, 0), max_float(color.g, 0), max_float(color.b, 0)};
}

static void set_decoded(float rgb[3], vec3 color)
{
    rgb[0] = srgb_decode(color.x);
    rgb[1] = srgb_decode(color.y);
    rgb[2] = srgb_decode(color.z);
}

/* An embedded texture is named by "*" and its index, or by the path that it once had. */
static int image_named(const struct converting *converting, const char *path)
{
    for (unsigned i = 0; i < converting->scene->mNumTextures; i++) {
        const struct aiTexture *texture = converting->scene->mTextures[i];
        bool named = *path == '*'
                         ? strtoul(path + 1, NULL, 10) == i
                         : strcmp(text_file_name(texture->mFilename.data), text_file_name(path)) == 0;
        if (!named || texture->mHeight || !texture->mWidth)
            continue;
        if (!converting->images->sent[i])
            converting->images->numbers[i] = send_image(path, texture->pcData, texture->mWidth);
        converting->images->sent[i] = true;
        return converting->images->numbers[i];
    }
    return send_side_image(path);
}

static enum wrap wrap_of(const struct aiMaterial *material, const char *key, unsigned type, unsigned index)
{
    int mode = aiTextureMapMode_Wrap;
    aiGetMaterialIntegerArray(material, key, type, index, &mode, &(unsigned){1});
    return mode == aiTextureMapMode_Wrap     ? WRAP_REPEAT
           : mode == aiTextureMapMode_Mirror ? WRAP_MIRROR
                                             : WRAP_CLAMP;
}

static bool path_of(const struct aiMaterial *material, enum aiTextureType type, struct aiString *path)
{
    return aiGetMaterialString(material, AI_MATKEY_TEXTURE(type, 0), path) == aiReturn_SUCCESS &&
           path->length;
}

/* Returns whether the material has a map of this type. */
static bool set_map(struct converting *converting, enum material_map slot, enum aiTextureType type)
{
    const struct aiMaterial *material = converting->material;
    struct aiString text;
    if (!path_of(material, type, &text))
        return false;
    float placing[5] = {0, 0, 1, 1, 0}; /* offset, scale and rotation */
    aiGetMaterialFloatArray(material, AI_MATKEY_UVTRANSFORM(type, 0), placing,
                            &(unsigned){sizeof placing / sizeof(float)});
    char *path = text.data;
    if (*path == MAP_PLACING_MARK) {
        path++;
        for (int i = 0; i < 4; i++) {
            double number;
            if (text_number(&path, &number))
                placing[i] = (float)number;
        }
        path += *path == MAP_PLACING_MARK;
    }
    if (placing[4] != 0)
        warn("the rotation of the texture %s is ignored", path);
    int set = 0;
    aiGetMaterialIntegerArray(material, AI_MATKEY_UVWSRC(type, 0), &set, &(unsigned){1});
    converting->record.maps[slot] = (struct map_record){
        .image = image_named(converting, path),
        .wrap_u = wrap_of(material, AI_MATKEY_MAPPINGMODE_U(type, 0)),
        .wrap_v = wrap_of(material, AI_MATKEY_MAPPINGMODE_V(type, 0)),
        .second_uvs = set == 1,
        /* The file's v runs upwards. */
        .transform = {{placing[2], 0, placing[0]}, {0, placing[3], 1 - placing[3] - placing[1]}},
    };
    return converting->record.maps[slot].image != NO_IMAGE;
}

static void set_color(struct converting *converting, enum import_format format)
{
    vec3 color = color_or(converting->material, AI_MATKEY_COLOR_DIFFUSE, 0.8f);
    bool textured = set_map(converting, MAP_COLOR, aiTextureType_DIFFUSE) ||
                    set_map(converting, MAP_COLOR, aiTextureType_BASE_COLOR);
    /* A texture replaces the colour. In OBJ it is tinted by it, but a grey there is an exporter's default. */
    if (!textured || (format == FORMAT_OBJ && (color.x != color.y || color.y != color.z)))
        set_decoded(converting->record.color, color);

    vec3 emission = color_or(converting->material, AI_MATKEY_COLOR_EMISSIVE, 0);
    if (set_map(converting, MAP_EMISSION, aiTextureType_EMISSIVE) && vec3_length(emission) == 0)
        emission = (vec3){1, 1, 1};
    set_decoded(converting->record.emission, emission);
}

static void set_opacity(struct converting *converting)
{
    /* Exporters disagree on which end is opaque, and none means a material to be invisible. */
    float opacity = number_or(converting->material, AI_MATKEY_OPACITY, 1);
    if (opacity > 0 && opacity < 1) {
        converting->record.color[3] = opacity;
        converting->record.mode = MODE_TRANSPARENT;
    }
    struct aiString mask, color;
    if (!path_of(converting->material, aiTextureType_OPACITY, &mask))
        return;
    if (converting->record.mode == MODE_OPAQUE)
        converting->record.mode = MODE_CUTOUT;
    if (!path_of(converting->material, aiTextureType_DIFFUSE, &color) || strcmp(color.data, mask.data) != 0)
        warn("the opacity map %s is ignored; the colour texture's alpha is used", mask.data);
}

static void set_finish(struct converting *converting)
{
    const struct aiMaterial *material = converting->material;
    /* A Blinn-Phong exponent n is as tight as a microfacet lobe of alpha √(2 / (n + 2)). */
    float exponent = max_float(number_or(material, AI_MATKEY_SHININESS, 10), 0);
    float roughness = sqrtf(sqrtf(2 / (exponent + 2)));
    if (vec3_length(color_or(material, AI_MATKEY_COLOR_SPECULAR, 1)) == 0)
        roughness = max_float(roughness, 0.8f);
    converting->record.roughness = number_or(material, AI_MATKEY_ROUGHNESS_FACTOR, roughness);
    converting->record.metallic = number_or(material, AI_MATKEY_METALLIC_FACTOR, 0);

    struct aiString path;
    if (path_of(material, aiTextureType_METALNESS, &path) ||
        path_of(material, aiTextureType_DIFFUSE_ROUGHNESS, &path))
        warn("metalness and roughness maps such as %s are ignored", path.data);
    if (set_map(converting, MAP_NORMAL, aiTextureType_NORMALS) ||
        !path_of(material, aiTextureType_HEIGHT, &path))
        return;
    /* The bump slot holds heights or normals, and only the name tells which. */
    if (strcasestr(path.data, "norm") || strcasestr(path.data, "nrm") || strcasestr(path.data, "_n.") ||
        strcasestr(path.data, "_nor") || strcasestr(path.data, "_ddn"))
        set_map(converting, MAP_NORMAL, aiTextureType_HEIGHT);
    else
        warn("the bump map %s is ignored", path.data);
}

int assimp_send_material(const struct aiScene *scene, const struct aiMaterial *material,
                         enum import_format format, struct assimp_images *images)
{
    struct aiString name = {0};
    aiGetMaterialString(material, AI_MATKEY_NAME, &name);
    if (format == FORMAT_STL || strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0)
        return NO_MATERIAL;
    struct converting converting = {scene, material, images, material_plain(name.data)};
    set_color(&converting, format);
    set_opacity(&converting);
    set_finish(&converting);
    return send_material(&converting.record);
}
