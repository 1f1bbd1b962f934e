#include "api/model/posed_meshes.h"

#include <nettle/sha2.h>
#include <stdio.h>
#include <stdlib.h>

struct posed_meshes {
    int count;
    struct mesh **own; /* for each item, or NULL if its mesh is the asset's */
    struct asset_mesh items[];
};

static void destroy_posed_meshes(void *item)
{
    struct posed_meshes *posed = item;
    for (int i = 0; i < posed->count; i++)
        mesh_destroy(posed->own[i]);
    free(posed);
}

static bool pose_mesh(struct load *load, const struct model_options *options, const struct stance *stance,
                      struct asset_mesh *item, struct mesh **own)
{
    const struct deformation *deformation = item->deformation;
    if (deformation) {
        if (!rig_deform(load, deformation, stance->nodes, stance->to_model, options->linear, item))
            return false;
        item->deformation = deformation;
        *own = item->mesh;
    }
    if (!options->want_tangents || !item->mesh || !mesh_lacks_tangents(item->mesh))
        return true;
    item->mesh = mesh_create_with_tangents(item->mesh, load->work);
    mesh_destroy(*own);
    *own = item->mesh;
    return item->mesh || load_failed(load);
}

static const struct posed_meshes *create_posed_meshes(struct load *load, const struct asset *asset,
                                                      const struct model_options *options,
                                                      const struct stance *stance,
                                                      const struct cache_key *key)
{
    size_t count = (size_t)asset->meshes.count;
    size_t size = sizeof(struct posed_meshes) + count * (sizeof(struct asset_mesh) + sizeof(struct mesh *));
    struct posed_meshes *posed = calloc(1, size);
    if (!posed) {
        load_failed(load);
        return NULL;
    }
    *posed = (struct posed_meshes){asset->meshes.count, (struct mesh **)(posed->items + count)};
    for (size_t i = 0; i < count; i++) {
        posed->items[i] = asset->meshes.items[i];
        if (!pose_mesh(load, options, stance, &posed->items[i], &posed->own[i])) {
            destroy_posed_meshes(posed);
            return NULL;
        }
        size += posed->own[i] ? posed->own[i]->size_bytes : 0;
    }
    return load_cache(load, key, posed, size, destroy_posed_meshes);
}

const struct asset_mesh *posed_meshes_load(struct load *load, const struct asset *asset,
                                           const struct model_options *options, const struct stance *stance)
{
    static const struct stance at_rest = {.animation = -1};
    bool deforms = asset->rig && asset->rig->deforms;
    if (!deforms && !options->want_tangents)
        return asset->meshes.items;
    stance = deforms ? stance : &at_rest;
    struct cache_key key = {0};
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, sizeof asset->serial, (const uint8_t *)&asset->serial);
    sha256_update(&hash, sizeof stance->moves, stance->moves);
    sha256_digest(&hash, sizeof key.identity, key.identity);
    snprintf(key.variant, sizeof key.variant, "pose %d %a %d", stance->animation, stance->time,
             options->want_tangents);
    const struct posed_meshes *posed = load_cached(load, &key);
    if (!posed)
        posed = create_posed_meshes(load, asset, options, stance, &key);
    return posed ? posed->items : NULL;
}
