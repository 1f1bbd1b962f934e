/* Decoded files, shared between renders. An entry is counted by reference; those that no render holds wait in
 * order of last use, and the oldest go once they outweigh the capacity. Thread-safe, under one lock that is
 * never held while an item is destroyed. */
#pragma once

#include "api/files/load.h"

#include <sys/queue.h>

struct cache;

struct cache_entry {
    struct cache_key key; /* first, so that an entry serves as its key */
    void *item;
    /* The rest is the cache's own. */
    void (*destroy)(void *item);
    struct cache *cache;
    size_t size_bytes, holders;
    bool indexed;
    TAILQ_ENTRY(cache_entry) link;
};

struct cache *cache_create(size_t capacity_bytes);
/* No entry may still be held. */
void cache_destroy(struct cache *cache);

/* These return a held entry. cache_insert owns the item even if it fails. */
struct cache_entry *cache_find(struct cache *cache, const struct cache_key *key);
struct cache_entry *cache_insert(struct cache *cache, const struct cache_key *key, void *item,
                                 size_t size_bytes, void (*destroy)(void *item));
void cache_release(struct cache_entry *entry);

/* One render's turn at a key. */
struct cache_claim {
    const struct cache_key *key;
    LIST_ENTRY(cache_claim) link;
};

/* Waits until no other render has claimed the key. False if this one is stopped meanwhile. */
bool cache_claim(struct cache *cache, struct cache_claim *claim, const struct workspace *work);
void cache_unclaim(struct cache *cache, struct cache_claim *claim);

int cache_key_compare(const void *a, const void *b);
struct api_stats cache_stats(struct cache *cache);
