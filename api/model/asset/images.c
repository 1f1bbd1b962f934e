/* An asset's images. Readers only note which image goes where; the images that drawn materials
 * use are decoded together at the end, each once for each colour encoding. */
#include "api/image/image.h"
#include "api/model/asset/asset.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In a model's height map, white stands this much of its side above black. */
#define BUMP_RELIEF 0.01f

enum image_state { IMAGE_UNREAD, IMAGE_READ, IMAGE_MISSING };

struct image {
    const char *name, *label;
    enum image_state state;
    bool embedded, listed;
    struct bytes content;
    struct image_order *orders[2][2]; /* by decode_srgb and alpha_is_coverage */
};

struct image_use {
    int material, image;
    const struct property *property;
    const struct image_order *order; /* NULL unless it is drawn and its image is there */
    struct sampler *target;
    struct number_map map; /* with no role, only its sampler counts */
    struct sampler made;   /* from a number map, with the mode that it needs */
    enum mode mode;
};

struct asset_images {
    LIST_OF(struct image) images;
    LIST_OF(struct image_use) uses;
    json_t *by_name;   /* side images' indices */
    json_t *by_recipe; /* the first use that made each texture from a number map */
};

/* The property, and the channel of it, that each role goes to. */
static const struct {
    const char *property;
    int channel;
} roles[] = {
    [ROLE_OPACITY] = {"_MainTex", 3},
    [ROLE_ROUGHNESS] = {"_MetallicRoughnessMap", 1},
    [ROLE_METALNESS] = {"_MetallicRoughnessMap", 2},
    [ROLE_BUMP] = {"_BumpMap", 0},
};

static struct asset_images *images_of(struct asset_builder *builder)
{
    if (!builder->images) {
        builder->images = SCRATCH_NEW(&builder->scratch, struct asset_images, 1);
        if (builder->images)
            *builder->images = (struct asset_images){.by_name = json_object(), .by_recipe = json_object()};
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
    return add_image(builder, name,
                     (struct image){.state = IMAGE_READ, .embedded = true, .content = content});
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

int asset_label_image(struct asset_builder *builder, int image, const char *label)
{
    if (image < 0 || !label || !*label)
        return image;
    return (builder->images->images.items[image].label = asset_copy_text(builder, label)) ? image : -1;
}

static bool add_use(struct asset_builder *builder, int material, const char *property, int image,
                    struct number_map map)
{
    const struct property *found;
    union value *value = asset_find_value(builder, material, property, &found);
    if (!value)
        return true;
    map.sampler.constant = value->sampler.constant;
    struct image_use use = {
        .material = material, .image = image, .property = found, .target = &value->sampler, .map = map};
    return LIST_ADD(builder, builder->images->uses, use) >= 0;
}

bool asset_set_texture(struct asset_builder *builder, int material, const char *property, int image,
                       struct sampler sampler)
{
    return add_use(builder, material, property, image, (struct number_map){.sampler = sampler});
}

bool asset_set_number_map(struct asset_builder *builder, int material, int image, struct number_map map)
{
    return add_use(builder, material, roles[map.role].property, image, map);
}

static bool list_image(struct asset_builder *builder, struct asset_image image)
{
    return (image.name = asset_copy_text(builder, image.name)) &&
           LIST_ADD(builder, builder->asset->images, image) >= 0;
}

bool asset_miss_image(struct asset_builder *builder, const char *name)
{
    if (builder->options->geometry_only)
        return true;
    ASSET_WARN(builder, "the image \"%s\" is missing", name);
    return list_image(builder, (struct asset_image){.name = name, .status = ASSET_IMAGE_MISSING});
}

/* Those that were tried: now, or for the unreadable ones, in the first try. */
static bool list_images(struct asset_builder *builder)
{
    for (int i = 0; builder->first_try && i < builder->first_try->images.count; i++) {
        struct asset_image image = builder->first_try->images.items[i];
        image.label = NULL;
        if (image.status == ASSET_IMAGE_UNREADABLE && !list_image(builder, image))
            return false;
    }
    for (int i = 0; builder->images && i < builder->images->uses.count; i++) {
        const struct image_order *order = builder->images->uses.items[i].order;
        struct image *image = &builder->images->images.items[builder->images->uses.items[i].image];
        if (!order || image->listed)
            continue;
        image->listed = true;
        if (!list_image(builder,
                        (struct asset_image){image->name, image->label,
                                             order->texture ? ASSET_IMAGE_READ : ASSET_IMAGE_UNREADABLE,
                                             image->embedded, order->width, order->height}))
            return false;
    }
    return true;
}

static bool read_image(struct asset_builder *builder, struct image *image)
{
    if (image->state != IMAGE_UNREAD)
        return true;
    enum file_result result = asset_read_side_file(builder, image->name, &image->content);
    image->state = result == FILE_FOUND ? IMAGE_READ : IMAGE_MISSING;
    return result == FILE_MISSING ? asset_miss_image(builder, image->name) : result == FILE_FOUND;
}

/* An opacity map that is the colour map's alpha shares its texture. */
static struct texture_options options_of(const struct asset_builder *builder, const struct image_use *use,
                                         bool masked)
{
    bool uses_alpha = masked || builder->asset->materials.items[use->material].mode != MODE_OPAQUE;
    bool as_property = !use->map.role || (use->map.role == ROLE_OPACITY && use->map.channel == IMAGE_ALPHA);
    return (struct texture_options){
        .decode_srgb =
            as_property && builder->options->linear && use->property->type == PROPERTY_COLOR_TEXTURE,
        .alpha_is_coverage = as_property && property_has_coverage(use->property, uses_alpha),
        .max_side = builder->options->max_texture_side,
    };
}

/* Adds an order, and a place in asset->textures, for each distinct texture that is drawn. */
static bool order_textures(struct asset_builder *builder, struct image_order *orders)
{
    struct asset *asset = builder->asset;
    struct asset_images *all = builder->images;
    bool *drawn = SCRATCH_NEW(&builder->scratch, bool, (size_t)asset->materials.count);
    bool *masked = SCRATCH_NEW(&builder->scratch, bool, (size_t)asset->materials.count);
    if (!drawn || !masked)
        return false;
    for (int i = 0; i < asset->parts.count; i++)
        drawn[asset->parts.items[i].material] = true;
    for (const struct image_use *use = all->uses.items; use < all->uses.items + all->uses.count; use++)
        masked[use->material] |= use->map.role == ROLE_OPACITY && use->map.channel == IMAGE_ALPHA;
    for (struct image_use *use = all->uses.items; use < all->uses.items + all->uses.count; use++) {
        struct image *image = &all->images.items[use->image];
        if (!drawn[use->material])
            continue;
        if (!read_image(builder, image))
            return false;
        struct texture_options options = options_of(builder, use, masked[use->material]);
        struct image_order **order = &image->orders[options.decode_srgb][options.alpha_is_coverage];
        if (!*order && image->state == IMAGE_READ) {
            int index = LIST_ADD(builder, asset->textures, NULL);
            if (index < 0)
                return false;
            *order = &orders[index];
            **order = (struct image_order){.name = image->name,
                                           .content = image->content,
                                           .options = options,
                                           .warnings = &asset->warnings};
        }
        use->order = *order;
    }
    return true;
}

static bool make_from_number_map(struct asset_builder *builder, struct image_use *use)
{
    const struct number_map *map = &use->map;
    const struct texture *texture = map->sampler.texture;
    use->made = map->sampler;
    use->mode = map->role == ROLE_OPACITY ? map_mode(map) : MODE_OPAQUE;
    if (map->role == ROLE_BUMP && map_holds_normals(texture))
        return true;
    if (map->role == ROLE_OPACITY &&
        (use->mode == MODE_OPAQUE ||
         (texture == use->target->texture && map->channel == IMAGE_ALPHA && !map->inverted))) {
        use->made = *use->target;
        return true;
    }
    int index = LIST_ADD(builder, builder->asset->textures, NULL);
    const struct texture *source = map->sampler.texture;
    if (index < 0 ||
        (map->role == ROLE_BUMP && !load_count_texels(builder->load, (double)source->width * source->height)))
        return false;
    struct texture *made = map->role == ROLE_BUMP
                               ? map_slopes(builder->load, map, BUMP_RELIEF)
                               : map_merge(builder->load, use->target, map, roles[map->role].channel,
                                           builder->options->max_texture_side, &use->made);
    use->made.texture = builder->asset->textures.items[index] = made;
    builder->asset->size_bytes += made ? made->size_bytes : 0;
    return made;
}

static int describe_sampler(char *text, size_t room, const struct sampler *sampler)
{
    const float(*rows)[3] = sampler->transform;
    return snprintf(text, room, " %p %d %d %d %a %a %a %a %a %a", (const void *)sampler->texture,
                    sampler->wrap_u, sampler->wrap_v, sampler->second_uvs, rows[0][0], rows[0][1], rows[0][2],
                    rows[1][0], rows[1][1], rows[1][2]);
}

/* Materials that combine the same maps in the same way share the result. */
static bool apply_number_map(struct asset_builder *builder, int index)
{
    struct asset_images *all = builder->images;
    struct image_use *use = &all->uses.items[index];
    struct number_map *map = &use->map;
    if (use->target->texture && use->target->second_uvs != map->sampler.second_uvs) {
        ASSET_WARN(builder, "the map \"%s\" is left out, since it reads other uvs than the one that it joins",
                   all->images.items[use->image].name);
        return true;
    }
    if (map->role == ROLE_OPACITY && map->channel == IMAGE_BY_DEFAULT && !map->sampler.texture->opaque)
        map->channel = IMAGE_ALPHA;
    char recipe[512];
    size_t length =
        (size_t)snprintf(recipe, sizeof recipe, "%d %d %d", map->role, map->channel, map->inverted);
    length += (size_t)describe_sampler(recipe + length, sizeof recipe - length, &map->sampler);
    describe_sampler(recipe + length, sizeof recipe - length, use->target);
    const json_t *known = json_object_get(all->by_recipe, recipe);
    const struct image_use *first = known ? &all->uses.items[json_integer_value(known)] : use;
    if (!known && !make_from_number_map(builder, use))
        return false;
    if (!known)
        json_object_set_new_nocheck(all->by_recipe, recipe, json_integer(index));
    *use->target = first->made;
    struct model_material *material = &builder->asset->materials.items[use->material];
    material->mode = material->mode == MODE_OPAQUE ? first->mode : material->mode;
    return true;
}

static int compare_addresses(const void *one, const void *other)
{
    uintptr_t a = *(const uintptr_t *)one, b = *(const uintptr_t *)other;
    return (a > b) - (a < b);
}

/* Those that only went into others. */
static bool drop_unread_textures(struct asset_builder *builder)
{
    struct asset *asset = builder->asset;
    size_t count = (size_t)builder->images->uses.count;
    uintptr_t *read = SCRATCH_NEW(&builder->scratch, uintptr_t, count);
    if (!read)
        return false;
    for (size_t i = 0; i < count; i++)
        read[i] = (uintptr_t)builder->images->uses.items[i].target->texture;
    qsort(read, count, sizeof *read, compare_addresses);
    int kept = 0;
    for (int i = 0; i < asset->textures.count; i++) {
        struct texture *texture = asset->textures.items[i];
        if (!texture)
            continue;
        if (bsearch(&(uintptr_t){(uintptr_t)texture}, read, count, sizeof *read, compare_addresses)) {
            asset->textures.items[kept++] = texture;
            continue;
        }
        asset->size_bytes -= texture->size_bytes;
        load_refund(builder->load, texture->size_bytes);
        load_count_texels(builder->load, -(double)texture->width * texture->height);
        texture_destroy(texture);
    }
    asset->textures.count = kept;
    return true;
}

bool asset_decode_images(struct asset_builder *builder)
{
    struct asset *asset = builder->asset;
    struct asset_images *all = builder->images;
    if (!all || !all->uses.count)
        return list_images(builder);
    struct image_order *orders = SCRATCH_NEW(&builder->scratch, struct image_order, (size_t)all->uses.count);
    if (!orders || !order_textures(builder, orders) ||
        !image_decode_textures(builder->load, orders, (size_t)asset->textures.count))
        return false;
    for (int i = 0; i < asset->textures.count; i++) {
        asset->textures.items[i] = orders[i].texture;
        asset->size_bytes += orders[i].texture ? orders[i].texture->size_bytes : 0;
    }
    for (int i = 0; i < all->uses.count; i++) {
        struct image_use *use = &all->uses.items[i];
        if (!use->order || !use->order->texture)
            continue;
        use->map.sampler.texture = use->order->texture;
        if (!use->map.role)
            *use->target = use->map.sampler;
        else if (!apply_number_map(builder, i))
            return false;
    }
    return list_images(builder) && drop_unread_textures(builder);
}

void asset_release_images(struct asset_builder *builder)
{
    struct asset_images *all = builder->images;
    if (!all)
        return;
    free(all->images.items);
    free(all->uses.items);
    json_decref(all->by_name);
    json_decref(all->by_recipe);
}
