#include "api/files/cache.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* How often a waiting render sees whether it was stopped. */
enum { CLAIM_WAIT_NS = 10000000, NS_PER_SECOND = 1000000000 };

TAILQ_HEAD(entry_list, cache_entry);

struct cache {
    pthread_mutex_t lock;
    void *index;            /* a tsearch tree of entries */
    struct entry_list idle; /* oldest first */
    size_t idle_bytes, capacity_bytes;
    struct api_stats stats;
    LIST_HEAD(, cache_claim) claims;
    pthread_cond_t unclaimed;
};

int cache_key_compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct cache_key));
}

struct cache *cache_create(size_t capacity_bytes)
{
    struct cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->unclaimed, NULL);
    TAILQ_INIT(&cache->idle);
    cache->capacity_bytes = capacity_bytes;
    return cache;
}

static void entry_destroy(void *item)
{
    struct cache_entry *entry = item;
    entry->destroy(entry->item);
    free(entry);
}

void cache_destroy(struct cache *cache)
{
    if (!cache)
        return;
    tdestroy(cache->index, entry_destroy);
    pthread_cond_destroy(&cache->unclaimed);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static void hold(struct cache *cache, struct cache_entry *entry)
{
    if (entry->holders++ == 0) {
        TAILQ_REMOVE(&cache->idle, entry, link);
        cache->idle_bytes -= entry->size_bytes;
    }
}

struct cache_entry *cache_find(struct cache *cache, const struct cache_key *key)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_entry **node = tfind(key, &cache->index, cache_key_compare), *entry = node ? *node : NULL;
    if (entry)
        hold(cache, entry);
    ++*(entry ? &cache->stats.cache_hits : &cache->stats.cache_misses);
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

struct cache_entry *cache_insert(struct cache *cache, const struct cache_key *key, void *item,
                                 size_t size_bytes, void (*destroy)(void *item))
{
    struct cache_entry *entry = malloc(sizeof *entry), *replaced = NULL;
    if (!entry) {
        destroy(item);
        return NULL;
    }
    *entry = (struct cache_entry){.key = *key,
                                  .item = item,
                                  .destroy = destroy,
                                  .cache = cache,
                                  .size_bytes = size_bytes + sizeof *entry,
                                  .holders = 1};
    pthread_mutex_lock(&cache->lock);
    struct cache_entry **node = tsearch(entry, &cache->index, cache_key_compare);
    if (node && *node != entry) {
        replaced = *node;
        hold(cache, replaced);
        replaced->indexed = false;
        *node = entry;
    }
    entry->indexed = node != NULL;
    cache->stats.cache_bytes += entry->size_bytes;
    pthread_mutex_unlock(&cache->lock);
    if (replaced)
        cache_release(replaced);
    return entry;
}

static void evict(struct cache *cache, struct cache_entry *entry, struct entry_list *evicted)
{
    if (entry->indexed)
        tdelete(entry, &cache->index, cache_key_compare);
    cache->stats.cache_bytes -= entry->size_bytes;
    TAILQ_INSERT_TAIL(evicted, entry, link);
}

static void make_idle(struct cache *cache, struct cache_entry *entry, struct entry_list *evicted)
{
    /* An item that can never fit must not push out all the others. */
    if (!entry->indexed || entry->size_bytes > cache->capacity_bytes) {
        evict(cache, entry, evicted);
        return;
    }
    TAILQ_INSERT_TAIL(&cache->idle, entry, link);
    cache->idle_bytes += entry->size_bytes;
    while (cache->idle_bytes > cache->capacity_bytes) {
        struct cache_entry *oldest = TAILQ_FIRST(&cache->idle);
        hold(cache, oldest);
        evict(cache, oldest, evicted);
    }
}

void cache_release(struct cache_entry *entry)
{
    struct cache *cache = entry->cache;
    struct entry_list evicted = TAILQ_HEAD_INITIALIZER(evicted);
    pthread_mutex_lock(&cache->lock);
    if (--entry->holders == 0)
        make_idle(cache, entry, &evicted);
    pthread_mutex_unlock(&cache->lock);
    for (struct cache_entry *gone = TAILQ_FIRST(&evicted), *next; gone; gone = next) {
        next = TAILQ_NEXT(gone, link);
        entry_destroy(gone);
    }
}

static bool is_claimed(const struct cache *cache, const struct cache_key *key)
{
    const struct cache_claim *claim = LIST_FIRST(&cache->claims);
    while (claim && cache_key_compare(claim->key, key) != 0)
        claim = LIST_NEXT(claim, link);
    return claim != NULL;
}

bool cache_claim(struct cache *cache, struct cache_claim *claim, const struct workspace *work)
{
    bool claimed = false;
    while (!claimed && !workspace_stopped(work)) {
        pthread_mutex_lock(&cache->lock);
        if ((claimed = !is_claimed(cache, claim->key))) {
            LIST_INSERT_HEAD(&cache->claims, claim, link);
        } else {
            struct timespec until;
            clock_gettime(CLOCK_MONOTONIC, &until);
            until.tv_sec += (until.tv_nsec + CLAIM_WAIT_NS) / NS_PER_SECOND;
            until.tv_nsec = (until.tv_nsec + CLAIM_WAIT_NS) % NS_PER_SECOND;
            pthread_cond_clockwait(&cache->unclaimed, &cache->lock, CLOCK_MONOTONIC, &until);
        }
        pthread_mutex_unlock(&cache->lock);
    }
    return claimed;
}

void cache_unclaim(struct cache *cache, struct cache_claim *claim)
{
    pthread_mutex_lock(&cache->lock);
    LIST_REMOVE(claim, link);
    pthread_cond_broadcast(&cache->unclaimed);
    pthread_mutex_unlock(&cache->lock);
}

struct api_stats cache_stats(struct cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    struct api_stats stats = cache->stats;
    pthread_mutex_unlock(&cache->lock);
    return stats;
}
