/* An asset's materials and images. Readers only note which image goes where; the images that drawn materials
 * use are decoded together at the end, each once for each colour encoding. */
#include "api/image/image.h"
#include "api/model/asset/asset.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum image_state { IMAGE_UNREAD, IMAGE_READ, IMAGE_MISSING };

struct image {
    const char *name;
    enum image_state state;
    struct bytes content;
    struct image_order *orders[2][2]; /* by decode_srgb and alpha_is_coverage */
};

struct image_use {
    int material, image;
    const struct property *property;
    struct sampler *target, sampler;
};

struct asset_images {
    LIST_OF(struct image) images;
    LIST_OF(struct image_use) uses;
    json_t *by_name; /* side images' indices */
};

int asset_add_material(struct asset_builder *builder, const char *name, const char *program_name)
{
    struct model_material material = {.name = asset_copy_text(builder, name ? name : "")};
    if (!material.name)
        return -1;
    if (!builder->options->geometry_only) {
        material.program = program_find(program_name);
        if (!material.program) {
            problem_set(builder->load->problem, FAULT_INTERNAL, "there is no shader %s", program_name);
            return -1;
        }
        int count = P_COMMON_COUNT + material.program->property_count;
        union value *values = asset_take(builder, (size_t)count, sizeof *values);
        if (!values)
            return -1;
        for (int i = 0; i < count; i++)
            values[i] = property_default(program_property(material.program, i), builder->options->linear);
        material.values = values;
    }
    return LIST_ADD(builder, builder->asset->materials, material);
}

/* The named property's value, which is writable until the asset is complete; or NULL. */
static union value *find_value(struct asset_builder *builder, int index, const char *name,
                               const struct property **property)
{
    const struct model_material *material = &builder->asset->materials.items[index];
    for (int i = 0; material->program && (*property = program_property(material->program, i)); i++)
        if (strcmp((*property)->name, name) == 0)
            return (union value *)&material->values[i];
    return NULL;
}

void asset_set_number(struct asset_builder *builder, int material, const char *property, float number)
{
    const struct property *found;
    union value *value = find_value(builder, material, property, &found);
    if (value)
        value->number = clamp_float(number, found->low, found->high);
}

void asset_set_color(struct asset_builder *builder, int material, const char *property, vec4 color)
{
    const float brightest = 1e9f;
    const struct property *found;
    union value *value = find_value(builder, material, property, &found);
    color = (vec4){clamp_float(color.x, 0, brightest), clamp_float(color.y, 0, brightest),
                   clamp_float(color.z, 0, brightest), color.w};
    if (value)
        value->vector = working_color(color, builder->options->linear || found->type != PROPERTY_COLOR);
}

static struct asset_images *images_of(struct asset_builder *builder)
{
    if (!builder->images) {
        builder->images = SCRATCH_NEW(&builder->scratch, struct asset_images, 1);
        if (builder->images)
            builder->images->by_name = json_object();
    }
    return builder->images;
}

static int add_image(struct asset_builder *builder, const char *name, struct image image)
{
    struct asset_images *all = images_of(builder);
    size_t size = strlen(name) + 1;
    char *copy = all ? scratch_take(&builder->scratch, size, 1) : NULL;
    if (!copy)
        return -1;
    image.name = memcpy(copy, name, size);
    return LIST_ADD(builder, all->images, image);
}

int asset_add_image(struct asset_builder *builder, const char *name, struct bytes content)
{
    return add_image(builder, name, (struct image){.state = IMAGE_READ, .content = content});
}

int asset_add_side_image(struct asset_builder *builder, const char *name)
{
    const json_t *known = builder->images ? json_object_get(builder->images->by_name, name) : NULL;
    if (known)
        return (int)json_integer_value(known);
    int index = add_image(builder, name, (struct image){.state = IMAGE_UNREAD});
    if (index >= 0)
        json_object_set_new_nocheck(builder->images->by_name, name, json_integer(index));
    return index;
}

bool asset_set_texture(struct asset_builder *builder, int material, const char *property, int image,
                       struct sampler sampler)
{
    const struct property *found;
    union value *value = find_value(builder, material, property, &found);
    if (!value)
        return true;
    sampler.constant = value->sampler.constant;
    struct image_use use = {material, image, found, &value->sampler, sampler};
    return LIST_ADD(builder, builder->images->uses, use) >= 0;
}

void asset_miss_image(struct asset_builder *builder, const char *name)
{
    if (!builder->options->geometry_only)
        ASSET_WARN(builder, "the image \"%s\" is missing", name);
}

static bool read_image(struct asset_builder *builder, struct image *image)
{
    if (image->state != IMAGE_UNREAD)
        return true;
    enum file_result result = asset_read_side_file(builder, image->name, &image->content);
    image->state = result == FILE_FOUND ? IMAGE_READ : IMAGE_MISSING;
    if (result == FILE_MISSING)
        asset_miss_image(builder, image->name);
    return result != FILE_FAILED;
}

static struct texture_options options_of(const struct asset_builder *builder, const struct image_use *use)
{
    bool uses_alpha = builder->asset->materials.items[use->material].mode != MODE_OPAQUE;
    return (struct texture_options){
        .decode_srgb = builder->options->linear && use->property->type == PROPERTY_COLOR_TEXTURE,
        .alpha_is_coverage = property_has_coverage(use->property, uses_alpha),
        .max_side = builder->options->max_texture_side,
    };
}

static struct image_order **order_of(const struct asset_builder *builder, const struct image_use *use)
{
    struct texture_options options = options_of(builder, use);
    return &builder->images->images.items[use->image].orders[options.decode_srgb][options.alpha_is_coverage];
}

/* Adds an order, and a place in asset->textures, for each distinct texture that is drawn. */
static bool order_textures(struct asset_builder *builder, struct image_order *orders)
{
    struct asset *asset = builder->asset;
    struct asset_images *all = builder->images;
    bool *drawn = SCRATCH_NEW(&builder->scratch, bool, (size_t)asset->materials.count);
    if (!drawn)
        return false;
    for (int i = 0; i < asset->parts.count; i++)
        drawn[asset->parts.items[i].material] = true;
    for (int i = 0; i < all->uses.count; i++) {
        const struct image_use *use = &all->uses.items[i];
        struct image *image = &all->images.items[use->image];
        if (!drawn[use->material] || *order_of(builder, use))
            continue;
        if (!read_image(builder, image))
            return false;
        if (image->state == IMAGE_MISSING)
            continue;
        int index = LIST_ADD(builder, asset->textures, NULL);
        if (index < 0)
            return false;
        orders[index] = (struct image_order){
            .name = image->name, .content = image->content, .options = options_of(builder, use)};
        *order_of(builder, use) = &orders[index];
    }
    return true;
}

bool asset_decode_images(struct asset_builder *builder)
{
    struct asset *asset = builder->asset;
    struct asset_images *all = builder->images;
    if (!all || !all->uses.count)
        return true;
    struct image_order *orders = SCRATCH_NEW(&builder->scratch, struct image_order, (size_t)all->uses.count);
    if (!orders || !order_textures(builder, orders) ||
        !image_decode_textures(builder->load, orders, (size_t)asset->textures.count))
        return false;
    for (int i = 0; i < asset->textures.count; i++) {
        asset->textures.items[i] = orders[i].texture;
        asset->size_bytes += orders[i].texture->size_bytes;
    }
    for (int i = 0; i < all->uses.count; i++) {
        const struct image_use *use = &all->uses.items[i];
        const struct image_order *order = *order_of(builder, use);
        if (order) {
            *use->target = use->sampler;
            use->target->texture = order->texture;
        }
    }
    return true;
}

void asset_release_images(struct asset_builder *builder)
{
    struct asset_images *all = builder->images;
    if (!all)
        return;
    free(all->images.items);
    free(all->uses.items);
    json_decref(all->by_name);
}
