/* Finds vertices with equal positions, in a hash table that all threads fill at once. A slot keeps the lowest
 * vertex of its position, so the result depends on neither timing nor the hash. */
#include "renderer/base/block.h"
#include "renderer/mesh/builder.h"

#include <stdatomic.h>
#include <string.h>

enum { PREFETCH_DISTANCE = 16 };

struct weld {
    const struct mesh_source *source;
    _Atomic uint32_t *slots; /* a vertex + 1, or 0 */
    uint32_t slot_count;
    uint64_t seed;
    uint32_t *first;
};

static uint64_t mix(uint64_t x)
{
    x *= 0x9e3779b97f4a7c15;
    return x ^ x >> 32;
}

static uint32_t home_slot(const struct weld *weld, uint32_t vertex)
{
    /* Adding zero turns -0 into 0. */
    vec3 position = vec3_add(vec3_at(weld->source->positions, vertex), (vec3){0, 0, 0});
    uint32_t bits[3];
    memcpy(bits, &position, sizeof bits);
    uint64_t hash = mix(mix(mix(weld->seed ^ bits[0]) + bits[1]) + bits[2]);
    return (uint32_t)((mix(hash) >> 32) * weld->slot_count >> 32);
}

/* Returns the slot of the vertex's position. */
static uint32_t insert(const struct weld *weld, uint32_t vertex, uint32_t slot)
{
    vec3 own = vec3_at(weld->source->positions, vertex);
    for (;; slot = slot + 1 < weld->slot_count ? slot + 1 : 0) {
        uint32_t held = atomic_load_explicit(&weld->slots[slot], memory_order_relaxed);
        if (!held && atomic_compare_exchange_strong(&weld->slots[slot], &held, vertex + 1))
            return slot;
        vec3 other = vec3_at(weld->source->positions, held - 1);
        if (own.x != other.x || own.y != other.y || own.z != other.z)
            continue;
        while (vertex + 1 < held && !atomic_compare_exchange_weak(&weld->slots[slot], &held, vertex + 1))
            ;
        return slot;
    }
}

static void insert_batch(void *context, size_t batch, int slot)
{
    (void)slot;
    const struct weld *weld = context;
    uint32_t start = batch * MESH_BATCH, end = batch_end(batch, weld->source->vertex_count);
    for (uint32_t i = start; i < end; i++)
        weld->first[i] = home_slot(weld, i);
    for (uint32_t i = start; i < end; i++) {
        if (i + PREFETCH_DISTANCE < end)
            __builtin_prefetch(&weld->slots[weld->first[i + PREFETCH_DISTANCE]]);
        weld->first[i] = insert(weld, i, weld->first[i]);
    }
}

static void resolve_batch(void *context, size_t batch, int slot)
{
    (void)slot;
    const struct weld *weld = context;
    for (uint32_t i = batch * MESH_BATCH, end = batch_end(batch, weld->source->vertex_count); i < end; i++)
        weld->first[i] = atomic_load_explicit(&weld->slots[weld->first[i]], memory_order_relaxed) - 1;
}

bool mesh_weld(const struct mesh_source *source, uint32_t *first, const struct workspace *work)
{
    struct weld weld = {.source = source, .slot_count = 2 * source->vertex_count + 1, .first = first};
    size_t size_bytes = weld.slot_count * sizeof *weld.slots, batches = batch_count(source->vertex_count);
    void *table = block_create(size_bytes, work);
    if (!table)
        return false;
    weld.slots = memset(table, 0, size_bytes);
    /* Randomized addresses keep a file from choosing positions that all collide. */
    weld.seed = mix((uintptr_t)table) ^ (uintptr_t)&weld;
    bool done = workspace_run(work, batches, insert_batch, &weld) &&
                workspace_run(work, batches, resolve_batch, &weld);
    block_refund(table, size_bytes, work);
    return done;
}
