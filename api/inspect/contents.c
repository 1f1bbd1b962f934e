#include "api/inspect/contents.h"

#include "api/model/asset/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <uniconv.h>

/* What an entry takes as a tree and as text, but for its names. */
enum { ENTRY_BYTES = 1024 };

json_t *rounded_number(double number, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, number);
    return isfinite(number) ? json_real(strtod(text, NULL) + 0.0) : json_null();
}

/* Older formats have names in their authors' code pages, of which Latin-1 is the likeliest. */
static json_t *name_of(const char *name)
{
    json_t *text = name && *name ? json_string(name) : json_null();
    if (text)
        return text;
    char *converted = (char *)u8_strconv_from_encoding(name, "ISO-8859-1", iconveh_question_mark);
    text = json_string(converted);
    free(converted);
    return text;
}

static json_int_t triangles_of(const struct asset *asset, const struct asset_part *part)
{
    const struct asset_mesh *mesh = &asset->meshes.items[part->mesh];
    enum topology topology = mesh->mesh ? mesh->mesh->topology : mesh->deformation->rest->topology;
    return topology == TOPOLOGY_TRIANGLES ? mesh->primitive_count : 0;
}

/* A node with no name cannot be asked for, so it counts with the nearest named one above it. */
static json_t *describe_nodes(struct load *load, const struct asset *asset)
{
    int *entry_of = LOAD_NEW(load, int, (size_t)asset->nodes.count + 1);
    json_int_t *triangles = LOAD_NEW(load, json_int_t, (size_t)asset->nodes.count + 1);
    if (!entry_of || !triangles)
        return NULL;
    *entry_of++ = -1;
    for (int i = 0, count = 0; i < asset->nodes.count; i++)
        entry_of[i] = asset->nodes.items[i].name ? count++ : entry_of[asset->nodes.items[i].parent];
    for (int i = 0; i < asset->parts.count; i++)
        triangles[1 + entry_of[asset->parts.items[i].node]] += triangles_of(asset, &asset->parts.items[i]);
    json_t *list = json_array();
    for (int i = 0; i < asset->nodes.count; i++) {
        const struct asset_node *node = &asset->nodes.items[i];
        int parent = entry_of[node->parent];
        if (node->name)
            json_array_append_new(list, json_pack("{so so sI}", "name", name_of(node->name), "parent",
                                                  parent < 0 ? json_null() : json_integer(parent),
                                                  "triangles", triangles[1 + entry_of[i]]));
    }
    return list;
}

/* A material is made twice if it is also on points or lines, and is one entry. */
static json_t *describe_materials(struct load *load, const struct asset *asset)
{
    static const char *const modes[] = {[MODE_OPAQUE] = "opaque",
                                        [MODE_CUTOUT] = "cutout",
                                        [MODE_TRANSPARENT] = "transparent",
                                        [MODE_ADDITIVE] = "additive"};
    json_int_t *triangles = LOAD_NEW(load, json_int_t, (size_t)asset->materials.count + 1);
    if (!triangles)
        return NULL;
    for (int i = 0; i < asset->parts.count; i++)
        triangles[asset->parts.items[i].material] += triangles_of(asset, &asset->parts.items[i]);
    json_t *list = json_array(), *by_name = json_object();
    for (int i = 0; i < asset->materials.count; i++) {
        const struct model_material *material = &asset->materials.items[i];
        json_t *count = json_object_get(json_object_get(by_name, material->name), "triangles");
        if (count) {
            json_integer_set(count, json_integer_value(count) + triangles[i]);
            continue;
        }
        json_t *entry =
            json_pack("{so ss sb sI}", "name", name_of(material->name), "mode", modes[material->mode],
                      "double_sided", material->double_sided, "triangles", triangles[i]);
        json_object_set_nocheck(by_name, material->name, entry);
        json_array_append_new(list, entry);
    }
    json_decref(by_name);
    return list;
}

static json_t *describe_textures(const struct asset *asset)
{
    static const char *const statuses[] = {"ok", "missing", "unreadable"};
    json_t *list = json_array();
    for (int i = 0; i < asset->images.count; i++) {
        const struct asset_image *image = &asset->images.items[i];
        bool read = image->status == ASSET_IMAGE_READ;
        json_array_append_new(
            list, json_pack("{so so ss so so}", "name", name_of(image->label ? image->label : image->name),
                            "file", name_of(image->embedded ? NULL : image->name), "status",
                            statuses[image->status], "width", read ? json_integer(image->width) : json_null(),
                            "height", read ? json_integer(image->height) : json_null()));
    }
    return list;
}

static json_t *describe_animations(const struct rig *rig)
{
    json_t *list = json_array();
    for (int i = 0; rig && i < rig->animation_count; i++)
        json_array_append_new(list, json_pack("{so so}", "name", name_of(rig->animations[i].name), "duration",
                                              rounded_number(rig->animations[i].duration, FLOAT_DIGITS)));
    return list;
}

static json_t *describe_cameras(const struct asset *asset)
{
    json_t *list = json_array();
    for (int i = 0; i < asset->cameras.count; i++) {
        const struct model_camera *camera = &asset->cameras.items[i].camera;
        json_array_append_new(list, json_pack("{so ss}", "name", name_of(camera->name), "projection",
                                              camera->camera.ortho_size ? "orthographic" : "perspective"));
    }
    return list;
}

static json_t *describe_variants(const struct asset *asset)
{
    json_t *list = json_array();
    for (int i = 0; i < asset->variants.count; i++)
        json_array_append_new(list, json_pack("{so}", "name", name_of(asset->variants.items[i])));
    return list;
}

bool contents_describe(struct load *load, const struct asset *asset, json_t *document)
{
    size_t entries = (size_t)asset->materials.count + asset->images.count + asset->cameras.count +
                     asset->variants.count + (asset->rig ? asset->rig->animation_count : 0);
    for (int i = 0; i < asset->nodes.count; i++)
        entries += asset->nodes.items[i].name != NULL;
    return load_reserve(load, entries * ENTRY_BYTES) &&
           json_object_set_new(document, "nodes", describe_nodes(load, asset)) == 0 &&
           json_object_set_new(document, "materials", describe_materials(load, asset)) == 0 &&
           json_object_set_new(document, "textures", describe_textures(asset)) == 0 &&
           json_object_set_new(document, "animations", describe_animations(asset->rig)) == 0 &&
           json_object_set_new(document, "cameras", describe_cameras(asset)) == 0 &&
           json_object_set_new(document, "variants", describe_variants(asset)) == 0;
}
