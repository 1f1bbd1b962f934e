/* A load's lifetime, its memory and its hold on the cache. */
#include "api/files/load_state.h"

#include <search.h>
#include <stdlib.h>

struct owned {
    struct owned *next;
    void *item;
    void (*destroy)(void *item);
};

struct load *load_create(struct api *api, const struct api_request *request, const struct workspace *work,
                         struct warnings *warnings, struct problem *problem)
{
    struct {
        struct load load;
        struct load_state state;
    } *both = malloc(sizeof *both);
    if (!both) {
        problem_out_of_memory(problem);
        return NULL;
    }
    both->state = (struct load_state){.api = api};
    both->load =
        (struct load){request, &api->limits, work, problem, warnings, &both->state, !api->interprets, false};
    return &both->load;
}

static void leave_alone(void *item)
{
    (void)item;
}

void load_destroy_tree(void *root)
{
    tdestroy(root, leave_alone);
}

void load_destroy(struct load *load)
{
    if (!load)
        return;
    load_destroy_tree(load->state->held);
    load_destroy_tree(load->state->found);
    for (struct owned *owned = load->state->owned, *next; owned; owned = next) {
        next = owned->next;
        owned->destroy(owned->item);
        free(owned);
    }
    free(load);
}

bool work_failed(const struct workspace *work, struct problem *problem)
{
    if (workspace_stopped(work))
        return problem_set(problem, FAULT_CANCELLED, "the job was stopped");
    if (!arena_exhausted(work->arena) || arena_starved(work->arena))
        return problem_out_of_memory(problem);
    return problem_set(
        problem, FAULT_OVER_LIMIT,
        "the job needs more memory than it may use (the setting memory_limit, or --memory-limit)");
}

bool load_failed(struct load *load)
{
    return work_failed(load->work, load->problem);
}

void *load_take(struct load *load, size_t count, size_t item_bytes)
{
    void *memory = arena_take(load->work->arena, count, item_bytes);
    if (!memory)
        load_failed(load);
    return memory;
}

bool load_reserve(struct load *load, size_t bytes)
{
    return arena_charge(load->work->arena, bytes) || load_failed(load);
}

void load_refund(struct load *load, size_t bytes)
{
    arena_refund(load->work->arena, bytes);
}

void *load_own(struct load *load, void *item, void (*destroy)(void *item))
{
    struct owned *owned = item ? malloc(sizeof *owned) : NULL;
    if (!owned) {
        if (item)
            destroy(item);
        load_failed(load);
        return NULL;
    }
    *owned = (struct owned){load->state->owned, item, destroy};
    load->state->owned = owned;
    return item;
}

bool load_count_texels(struct load *load, double texels)
{
    load->state->texels += texels;
    return LIMIT_CHECK(load->limits, max_texture_pixels, load->state->texels, load->problem);
}

static void release_entry(void *entry)
{
    cache_release(entry);
}

/* The load's own index spares repeated look-ups the shared lock, and keeps a render on one version of a file.
 */
static const void *hold(struct load *load, struct cache_entry *entry)
{
    if (!load_own(load, entry, release_entry))
        return NULL;
    struct cache_entry **node = tsearch(entry, &load->state->held, cache_key_compare);
    if (node)
        *node = entry;
    return entry->item;
}

const void *load_held(struct load *load, const struct cache_key *key)
{
    struct cache_entry **node = tfind(key, &load->state->held, cache_key_compare);
    return node ? (*node)->item : NULL;
}

const void *load_cached(struct load *load, const struct cache_key *key)
{
    const void *item = load_held(load, key);
    if (item)
        return item;
    struct cache_entry *entry = cache_find(load->state->api->cache, key);
    return entry ? hold(load, entry) : NULL;
}

const void *load_cache(struct load *load, const struct cache_key *key, void *item, size_t size_bytes,
                       void (*destroy)(void *item))
{
    return hold(load, item ? cache_insert(load->state->api->cache, key, item, size_bytes, destroy) : NULL);
}

const void *load_cached_or_made(struct load *load, const struct cache_key *key,
                                const void *(*make)(struct load *load, const struct cache_key *key,
                                                    void *context),
                                void *context)
{
    const void *item = load_held(load, key);
    struct cache_claim claim = {.key = key};
    if (item || !(cache_claim(load->state->api->cache, &claim, load->work) || load_failed(load)))
        return item;
    item = load_cached(load, key);
    item = item ? item : make(load, key, context);
    cache_unclaim(load->state->api->cache, &claim);
    return item;
}
