/* From a file to a model: picks the format's reader, keeps the decoded asset in the cache, and poses it. A
 * cache hit reads no file; it only looks for the side files again, in case one has changed. */
#include "api/model/model.h"

#include "api/model/choose.h"
#include "api/model/gltf/gltf.h"
#include "api/model/import/import.h"
#include "api/model/pose.h"
#include "api/model/unseen.h"

#include <nettle/sha2.h>
#include <stdio.h>
#include <string.h>

/* The first row that recognizes a file reads it. */
static const struct format {
    bool (*recognize)(const char *name, struct bytes content);
    asset_reader *decode;
    bool has_variants;
} formats[] = {
    {gltf_recognize_content, gltf_decode, true},
    {import_recognize, import_decode, false},
    {gltf_recognize_name, gltf_decode, true},
};

static const struct format *find_format(const char *name, struct bytes content)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].recognize(name ? name : "", content))
            return &formats[i];
    return NULL;
}

bool model_recognize(const char *name, struct bytes content)
{
    return find_format(name, content) != NULL;
}

static bool decode_any_format(struct asset_builder *builder, struct bytes content)
{
    static const char lfs_pointer[] = "version https://git-lfs";
    if (!content.size)
        return ASSET_FAIL(builder, "the file is empty, so it is not a model");
    if (content.size >= sizeof lfs_pointer && memcmp(content.data, lfs_pointer, sizeof lfs_pointer - 1) == 0)
        return ASSET_FAIL(builder, "this is a Git LFS pointer, not a model; fetch it with `git lfs pull`");
    const struct format *format = find_format(builder->file->name, content);
    if (!format)
        return ASSET_FAIL(builder,
                          "this is not a model in a known format (glTF, GLB, OBJ, STL, PLY, OFF, FBX, "
                          "Collada or 3MF), by its content or its name");
    if (builder->options->variant && !format->has_variants)
        return ASSET_FAIL(builder, "there is no variant \"%.100s\": only glTF has variants",
                          builder->options->variant);
    return format->decode(builder, content);
}

static struct cache_key key_of(const struct file *file, const struct model_options *options)
{
    struct cache_key key = {0};
    memcpy(key.identity, file->identity, sizeof key.identity);
    if (options->variant) {
        struct sha256_ctx hash;
        sha256_init(&hash);
        sha256_update(&hash, sizeof key.identity, key.identity);
        sha256_update(&hash, strlen(options->variant), (const uint8_t *)options->variant);
        sha256_digest(&hash, sizeof key.identity, key.identity);
    }
    /* The suffix may decide the format. */
    const char *suffix = file->name ? strrchr(file->name, '.') : NULL;
    snprintf(key.variant, sizeof key.variant, "model %d %d %.8s", options->linear,
             options->geometry_only ? -1 : options->max_texture_side, suffix ? suffix : "");
    return key;
}

static bool side_files_unchanged(struct load *load, const struct file *file, const struct asset *asset)
{
    for (int i = 0; i < asset->side_files.count; i++) {
        const struct asset_side_file *side = &asset->side_files.items[i];
        struct file now;
        if (load_find(load, side->name, file, &now) != (side->found ? FILE_FOUND : FILE_MISSING) ||
            (side->found && memcmp(now.identity, side->identity, sizeof now.identity) != 0))
            return false;
    }
    return true;
}

/* Decoding counts texels against the scene's limit, so a cached model must too. */
static bool count_texels(struct load *load, const struct asset *asset)
{
    double texels = 0;
    for (int i = 0; i < asset->textures.count; i++)
        texels += (double)asset->textures.items[i]->width * asset->textures.items[i]->height;
    return load_count_texels(load, texels);
}

static void destroy_asset(void *asset)
{
    asset_destroy(asset);
}

/* A ZIP archive stands for its only model. */
static struct asset *decode_file(struct load *load, const struct file *file,
                                 const struct model_options *options)
{
    struct bytes content;
    if (!load_read(load, file, &content)) /* once for all that follows */
        return NULL;
    struct file_list members;
    struct file chosen = *file, plain;
    struct asset *asset = NULL;
    enum file_result zipped = load_members(load, file, &members);
    if (zipped == FILE_MISSING ||
        (zipped == FILE_FOUND &&
         model_choose(load, (struct file_list){file, 1},
                      " are models; name one after the archive and a slash, as in pack.zip/chair.obj",
                      &chosen))) {
        asset = load_without_gz(load, &chosen, &plain)
                    ? asset_create(load, &plain, options, decode_any_format)
                    : NULL;
        if (!asset && zipped == FILE_FOUND)
            problem_prefix(load->problem, "%.200s", chosen.name);
    }
    load_forget(load, file);
    return asset;
}

static const struct asset *load_asset(struct load *load, const struct file *file,
                                      const struct model_options *options)
{
    struct cache_key key = key_of(file, options);
    const struct asset *held = load_held(load, &key), *cached = held ? held : load_cached(load, &key);
    if (cached && side_files_unchanged(load, file, cached))
        return held || count_texels(load, cached) ? cached : NULL;
    if (load->problem->fault != FAULT_NONE)
        return NULL;
    struct asset *asset = decode_file(load, file, options);
    return asset ? load_cache(load, &key, asset, asset->size_bytes, destroy_asset) : NULL;
}

static const char *name_of(const struct file *file)
{
    return file->name && *file->name ? file->name : "model";
}

const struct asset *model_load_asset(struct load *load, const struct file *file,
                                     const struct model_options *options)
{
    const struct asset *asset = load_asset(load, file, options);
    if (!asset)
        problem_prefix(load->problem, "%.200s: ", name_of(file));
    for (int i = 0; asset && i < asset->warnings.count; i++)
        warnings_add(load->warnings, "%.80s: %s", name_of(file), asset->warnings.texts[i]);
    return asset;
}

const struct model *model_load(struct load *load, const struct file *file,
                               const struct model_options *options)
{
    const char *name = name_of(file);
    const struct asset *asset = model_load_asset(load, file, options);
    if (!asset)
        return NULL;
    const struct model *model = pose_asset(load, asset, options);
    if (!model) {
        problem_prefix(load->problem, "%.200s: ", name);
        return NULL;
    }
    /* An animation may well begin with nothing to see. */
    const char *cause =
        options->animation_name || options->animation_index >= 0 ? NULL : model_unseen_cause(model);
    if (cause)
        warnings_add(load->warnings, "%.80s: nothing of it shows, since %s", name, cause);
    return model;
}
