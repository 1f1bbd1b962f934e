#include "api/files/cache.h"

#include "tests/unit/base/load_bench.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

TestSuite(cache, .init = load_bench_open, .fini = load_bench_close);

/* Three fit in the bench's cache, and four do not. */
enum { ITEM_BYTES = 300 << 10 };

static atomic_int items_alive;

static int *item_create(int value)
{
    int *item = malloc(sizeof *item);
    *item = value;
    items_alive++;
    return item;
}

static void item_destroy(void *item)
{
    items_alive--;
    free(item);
}

static const int *put(uint8_t name, int value, size_t size_bytes)
{
    return load_cache(load_bench.load, &(struct cache_key){.identity = {name}}, item_create(value),
                      size_bytes, item_destroy);
}

static int get(uint8_t name)
{
    const int *item = load_cached(load_bench.load, &(struct cache_key){.identity = {name}});
    return item ? *item : -1;
}

Test(cache, the_least_recently_used_goes_first)
{
    for (uint8_t name = 1; name <= 3; name++) {
        put(name, name, ITEM_BYTES);
        load_bench_next();
    }
    cr_expect_eq(get(1), 1);
    load_bench_next();
    put(4, 4, ITEM_BYTES);
    load_bench_next();
    cr_expect_eq(items_alive, 3);
    cr_expect(get(2) == -1 && get(1) == 1 && get(3) == 3 && get(4) == 4);
    struct api_stats stats = api_stats(load_bench.api);
    cr_expect(stats.cache_hits == 4 && stats.cache_misses == 1);
    cr_expect_eq(stats.cache_bytes / ITEM_BYTES, 3);
}

Test(cache, what_is_held_stays_past_the_capacity)
{
    for (uint8_t name = 1; name <= 10; name++)
        put(name, name, ITEM_BYTES);
    cr_expect_eq(items_alive, 10);
    load_bench_next();
    cr_expect_eq(items_alive, 3);
}

Test(cache, an_oversized_item_evicts_only_itself)
{
    put(1, 1, ITEM_BYTES);
    load_bench_next();
    put(2, 2, 10 * ITEM_BYTES);
    load_bench_next();
    cr_expect(get(1) == 1 && get(2) == -1);
}

Test(cache, a_replaced_item_lasts_while_it_is_held)
{
    const int *old = put(1, 10, 1);
    put(1, 11, 1);
    cr_expect(*old == 10 && get(1) == 11 && items_alive == 2);
    load_bench_next();
    cr_expect_eq(items_alive, 1);
    put(1, 12, 1);
    cr_expect(items_alive == 1 && get(1) == 12);
}

Test(cache, variants_are_distinct_and_null_is_a_failure)
{
    put(1, 1, 1);
    struct cache_key other = {.identity = {1}, .variant = "other"};
    cr_expect_null(load_cached(load_bench.load, &other));
    cr_expect_null(load_cache(load_bench.load, &other, NULL, 1, item_destroy));
    expect_problem(FAULT_UNAVAILABLE, "memory");
}

static void *churn(void *cache)
{
    static atomic_uint seeds;
    unsigned seed = ++seeds;
    for (int turn = 0; turn < 20000; turn++) {
        struct cache_key key = {.identity = {(uint8_t)(rand_r(&seed) % 8)}};
        struct cache_entry *entry = cache_find(cache, &key);
        if (!entry)
            entry = cache_insert(cache, &key, item_create(key.identity[0]), ITEM_BYTES, item_destroy);
        if (*(int *)entry->item != key.identity[0])
            return cache;
        cache_release(entry);
    }
    return NULL;
}

Test(cache, threads_share_it_without_loss)
{
    struct cache *cache = cache_create(1 << 20);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, churn, cache), 0);
    for (int i = 0; i < 4; i++) {
        void *mismatch;
        pthread_join(threads[i], &mismatch);
        cr_expect_null(mismatch);
    }
    cr_expect_eq(items_alive, 3);
    cache_destroy(cache);
    cr_expect_eq(items_alive, 0);
}
