/* An asset's life: its memory, its nodes and parts, and the side files that it came from. */
#include "api/model/asset/asset.h"

#include "api/files/packed.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void *asset_grow(struct asset_builder *builder, void *items, int count, int *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    size_t more = (size_t)count + 4;
    void *grown = count <= INT_MAX / 4 && load_reserve(builder->load, more * item_bytes)
                      ? reallocarray(items, (size_t)count + more, item_bytes)
                      : NULL;
    if (!grown) {
        load_failed(builder->load);
        return NULL;
    }
    *capacity = count + (int)more;
    builder->asset->size_bytes += more * item_bytes;
    return grown;
}

void *asset_take(struct asset_builder *builder, size_t count, size_t item_bytes)
{
    struct asset *asset = builder->asset;
    size_t size;
    if (__builtin_mul_overflow(count, item_bytes, &size))
        size = SIZE_MAX / 2;
    int index = load_reserve(builder->load, size) ? LIST_ADD(builder, asset->blocks, NULL) : -1;
    if (index < 0)
        return NULL;
    asset->blocks.items[index] = calloc(1, size + 1);
    if (!asset->blocks.items[index])
        load_failed(builder->load);
    asset->size_bytes += size;
    return asset->blocks.items[index];
}

const char *asset_copy_text(struct asset_builder *builder, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = asset_take(builder, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

enum file_result asset_find_side_file(struct asset_builder *builder, const char *name, struct file *file)
{
    enum file_result result = load_find(builder->load, name, builder->file, file);
    /* A data URI is part of the file that holds it, and so cannot change; nor can the rest of its archive. */
    if (result == FILE_FAILED || strncasecmp(name, "data:", 5) == 0 ||
        (result == FILE_FOUND && files_share_archive(file, builder->file)))
        return result;
    struct asset_side_file side = {.name = asset_copy_text(builder, name), .found = result == FILE_FOUND};
    if (side.found)
        memcpy(side.identity, file->identity, sizeof side.identity);
    return side.name && LIST_ADD(builder, builder->asset->side_files, side) >= 0 ? result : FILE_FAILED;
}

static bool read_file(struct asset_builder *builder, const struct file *file, struct bytes *content)
{
    return load_read(builder->load, file, content) && LIST_ADD(builder, builder->files_read, *file) >= 0;
}

enum file_result asset_read_side_file(struct asset_builder *builder, const char *name, struct bytes *content)
{
    struct file file;
    enum file_result result = asset_find_side_file(builder, name, &file);
    return result == FILE_FOUND && !read_file(builder, &file, content) ? FILE_FAILED : result;
}

int asset_add_node(struct asset_builder *builder, int parent, const struct affine *to_parent,
                   const char *name)
{
    struct asset_node node = {parent, *to_parent, name && *name ? asset_copy_text(builder, name) : NULL};
    return name && *name && !node.name ? -1 : LIST_ADD(builder, builder->asset->nodes, node);
}

bool asset_add_part(struct asset_builder *builder, int node, int mesh, int material)
{
    struct asset *asset = builder->asset;
    struct load *load = builder->load;
    builder->triangle_count += asset->meshes.items[mesh].primitive_count;
    return LIMIT_CHECK(load->limits, max_objects, asset->parts.count + 1, load->problem) &&
           LIMIT_CHECK(load->limits, max_triangles, builder->triangle_count, load->problem) &&
           LIST_ADD(builder, asset->parts, (struct asset_part){node, mesh, material}) >= 0;
}

bool asset_fail_empty(struct asset_builder *builder, const char *message)
{
    const struct warnings *warnings = &builder->asset->warnings;
    char reasons[2 * WARNING_MAX_BYTES] = "";
    for (size_t i = 0, length = 0; i < (size_t)warnings->count && length < sizeof reasons; i++)
        length += (size_t)snprintf(reasons + length, sizeof reasons - length, "%s %s", i ? ";" : ":",
                                   warnings->texts[i]);
    return ASSET_FAIL(builder, "%s%s", message, reasons);
}

static bool check_not_empty(struct asset_builder *builder)
{
    const struct asset *asset = builder->asset;
    if (builder->triangle_count > 0)
        return true;
    if (!asset->lights.count && !asset->cameras.count)
        return asset_fail_empty(builder, "the model has nothing to draw");
    ASSET_WARN(builder, "the model has nothing to draw");
    return true;
}

static struct asset *build(struct asset_builder *builder, asset_reader *reader)
{
    static atomic_uint_fast64_t created;
    struct load *load = builder->load;
    struct asset *asset = builder->asset = calloc(1, sizeof *asset);
    if (!asset) {
        load_failed(load);
        return NULL;
    }
    asset->up = UP_Y;
    asset->serial = atomic_fetch_add(&created, 1);
    asset->size_bytes = sizeof *asset;
    if (builder->first_try)
        asset->warnings = builder->first_try->warnings;

    struct bytes content;
    bool complete = read_file(builder, builder->file, &content) && reader(builder, content) &&
                    check_not_empty(builder) && asset_decode_images(builder);

    asset_release_images(builder);
    scratch_release(&builder->scratch);
    for (int i = 0; i < builder->files_read.count; i++)
        load_forget(load, &builder->files_read.items[i]);
    free(builder->files_read.items);
    if (complete)
        return asset;
    asset_destroy(asset);
    return NULL;
}

static bool has_unreadable_image(const struct asset *asset, const char *name)
{
    for (int i = 0; asset && i < asset->images.count; i++)
        if (asset->images.items[i].status == ASSET_IMAGE_UNREADABLE &&
            (!name || strcmp(asset->images.items[i].name, name) == 0))
            return true;
    return false;
}

bool asset_image_is_unreadable(const struct asset_builder *builder, const char *name)
{
    return has_unreadable_image(builder->first_try, name);
}

/* The second try needs only its names and warnings. */
static void empty_first_try(struct load *load, struct asset *asset)
{
    for (int i = 0; i < asset->meshes.count; i++) {
        load_refund(load, asset->meshes.items[i].mesh ? asset->meshes.items[i].mesh->size_bytes : 0);
        mesh_destroy(asset->meshes.items[i].mesh);
    }
    for (int i = 0; i < asset->textures.count; i++) {
        struct texture *texture = asset->textures.items[i];
        load_refund(load, texture->size_bytes);
        load_count_texels(load, -(double)texture->width * texture->height);
        texture_destroy(texture);
    }
    asset->meshes.count = asset->textures.count = 0;
}

struct asset *asset_create(struct load *load, const struct file *file, const struct model_options *options,
                           asset_reader *reader)
{
    struct asset_builder first = {.load = load, .file = file, .options = options, .scratch = {.load = load}};
    struct asset_builder second = first;
    struct asset *asset = build(&first, reader);
    if (!first.counts_on_images || !has_unreadable_image(asset, NULL))
        return asset;
    empty_first_try(load, asset);
    second.first_try = asset;
    struct asset *again = build(&second, reader);
    asset_destroy(asset);
    return again;
}

void asset_destroy(struct asset *asset)
{
    if (!asset)
        return;
    for (int i = 0; i < asset->meshes.count; i++)
        mesh_destroy(asset->meshes.items[i].mesh);
    for (int i = 0; i < asset->textures.count; i++)
        texture_destroy(asset->textures.items[i]);
    for (int i = 0; i < asset->blocks.count; i++)
        free(asset->blocks.items[i]);
    free(asset->nodes.items);
    free(asset->meshes.items);
    free(asset->parts.items);
    free(asset->materials.items);
    free(asset->textures.items);
    free(asset->lights.items);
    free(asset->cameras.items);
    free(asset->side_files.items);
    free(asset->images.items);
    free(asset->variants.items);
    free(asset->blocks.items);
    free(asset);
}
