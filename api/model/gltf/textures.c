/* Textures: their images, samplers, uv sets and transforms. */
#include "api/model/gltf/reader.h"

#include <stdio.h>
#include <strings.h>

enum {
    GL_NEAREST = 9728,
    GL_LINEAR = 9729,
    GL_CLAMP_TO_EDGE = 33071,
    GL_MIRRORED_REPEAT = 33648,
};

static int read_image(struct gltf *gltf, int index)
{
    const json_t *image = gltf_item(gltf, "images", index);
    const char *uri = gltf_text(gltf, image, "uri", NULL);
    struct bytes content;
    if (uri && strncasecmp(uri, "data:", 5) != 0) {
        const char *name = gltf_uri_name(gltf, uri);
        return name ? asset_add_side_image(gltf->builder, name) : -1;
    }
    if (uri) {
        if (asset_read_side_file(gltf->builder, uri, &content) != FILE_FOUND) {
            (void)GLTF_FAIL(gltf, "its data URI cannot be read");
            return -1;
        }
    } else {
        int view = gltf_required_index(gltf, image, "bufferView", "bufferViews");
        if (view < 0 || !gltf_view(gltf, view, &content))
            return -1;
    }
    char name[32];
    snprintf(name, sizeof name, "images[%d]", index);
    return asset_add_image(gltf->builder, name, content);
}

/* The asset's index of a texture's image; -1 if it has none, and on failure. */
static int find_image(struct gltf *gltf, int texture_index)
{
    const json_t *texture = gltf_item(gltf, "textures", texture_index);
    int index = gltf_index(gltf, gltf_extension(gltf, texture, "EXT_texture_webp"), "source", "images");
    if (index < 0)
        index = gltf_index(gltf, texture, "source", "images");
    if (!gltf_ok_at(gltf, "textures", texture_index))
        return -1;
    if (index < 0) {
        GLTF_WARN(gltf, "textures[%d] has no image in a supported format", texture_index);
        return -1;
    }
    if (!gltf->images[index])
        gltf->images[index] =
            1 +
            asset_label_image(gltf->builder, read_image(gltf, index),
                              json_string_value(json_object_get(gltf_item(gltf, "images", index), "name")));
    return gltf_ok_at(gltf, "images", index) ? gltf->images[index] - 1 : -1;
}

static enum wrap read_wrap(struct gltf *gltf, const json_t *object, const char *key)
{
    uint32_t wrap = gltf_whole(gltf, object, key, 0);
    return wrap == GL_CLAMP_TO_EDGE ? WRAP_CLAMP : wrap == GL_MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

static struct sampler read_sampler(struct gltf *gltf, int texture_index)
{
    int index = gltf_index(gltf, gltf_item(gltf, "textures", texture_index), "sampler", "samplers");
    const json_t *object = index < 0 ? NULL : gltf_item(gltf, "samplers", index);
    uint32_t smaller = gltf_whole(gltf, object, "minFilter", 0),
             larger = gltf_whole(gltf, object, "magFilter", 0);
    struct sampler sampler = sampler_of(NULL, (vec4){0});
    sampler.filter = larger == GL_NEAREST                            ? FILTER_POINT
                     : smaller == GL_NEAREST || smaller == GL_LINEAR ? FILTER_BILINEAR
                                                                     : FILTER_TRILINEAR;
    sampler.wrap_u = read_wrap(gltf, object, "wrapS");
    sampler.wrap_v = read_wrap(gltf, object, "wrapT");
    return sampler;
}

static void read_transform(struct gltf *gltf, const json_t *extension, struct sampler *sampler)
{
    double offset[2] = {0, 0}, scale[2] = {1, 1}, angle = gltf_number(gltf, extension, "rotation", 0);
    gltf_numbers(gltf, extension, "offset", offset, 2);
    gltf_numbers(gltf, extension, "scale", scale, 2);
    const double turn[2][2] = {{cos(angle), sin(angle)}, {-sin(angle), cos(angle)}};
    for (int row = 0; row < 2; row++) {
        sampler->transform[row][0] = (float)(turn[row][0] * scale[0]);
        sampler->transform[row][1] = (float)(turn[row][1] * scale[1]);
        sampler->transform[row][2] = (float)offset[row];
    }
}

/* A mesh has two uv sets, and a material may fill them from any two of the file's. -1 if both are taken. */
static int claim_uv_set(struct gltf_material *material, int wanted)
{
    int set = material->uv_sets[0] == wanted   ? 0
              : material->uv_sets[1] == wanted ? 1
              : !material->uses_uvs[1]         ? 1
              : !material->uses_uvs[0]         ? 0
                                               : -1;
    if (set >= 0) {
        material->uv_sets[set] = wanted;
        material->uses_uvs[set] = true;
    }
    return set;
}

int gltf_uv_set(struct gltf *gltf, const json_t *info)
{
    const json_t *transform = gltf_extension(gltf, info, "KHR_texture_transform");
    return (int)gltf_whole(gltf, transform, "texCoord", gltf_whole(gltf, info, "texCoord", 0));
}

int gltf_bind_texture(struct gltf *gltf, struct gltf_material *material, const char *property,
                      const json_t *info)
{
    int texture = info ? gltf_required_index(gltf, info, "index", "textures") : -1;
    int image = texture < 0 ? -1 : find_image(gltf, texture);
    if (image < 0)
        return -1;
    struct sampler sampler = read_sampler(gltf, texture);
    const json_t *transform = gltf_extension(gltf, info, "KHR_texture_transform");
    if (transform)
        read_transform(gltf, transform, &sampler);
    int set = claim_uv_set(material, gltf_uv_set(gltf, info));
    if (set < 0) {
        GLTF_WARN(gltf, "a material reads more than two uv sets, so textures[%d] was left out", texture);
        return -1;
    }
    sampler.second_uvs = set == 1;
    return asset_set_texture(gltf->builder, material->index, property, image, sampler) ? set : -1;
}
