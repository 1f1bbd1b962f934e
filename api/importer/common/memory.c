#include "api/importer/common/memory.h"

#include <search.h>
#include <stdlib.h>

void *allocate(size_t count, size_t item_bytes)
{
    void *memory = calloc(count ? count : 1, item_bytes);
    if (!memory)
        fail_for_memory();
    return memory;
}

char *copy_text(const char *text)
{
    return memcpy(allocate(strlen(text) + 1, 1), text, strlen(text) + 1);
}

void *list_reserve(void *items, size_t count, size_t *capacity, size_t more, size_t item_bytes)
{
    if (__builtin_add_overflow(count + count / 2 + 2, more, capacity))
        fail_for_memory();
    items = reallocarray(items, *capacity, item_bytes);
    if (!items)
        fail_for_memory();
    return items;
}

struct lookup_entry {
    const void *key;
    size_t key_bytes;
    int number;
};

static int compare_entries(const void *one, const void *other)
{
    const struct lookup_entry *a = one, *b = other;
    return a->key_bytes != b->key_bytes ? (a->key_bytes > b->key_bytes ? 1 : -1)
                                        : memcmp(a->key, b->key, a->key_bytes);
}

int *lookup_entry(struct lookup *lookup, const void *key, size_t key_bytes)
{
    struct lookup_entry wanted = {key, key_bytes, NOT_FOUND};
    struct lookup_entry **found = tsearch(&wanted, &lookup->tree, compare_entries);
    if (!found)
        fail_for_memory();
    if (*found == &wanted) {
        struct lookup_entry *entry = allocate(1, sizeof *entry + key_bytes);
        *entry = (struct lookup_entry){memcpy(entry + 1, key, key_bytes), key_bytes, NOT_FOUND};
        *found = entry;
    }
    return &(*found)->number;
}

int lookup_find(const struct lookup *lookup, const void *key, size_t key_bytes)
{
    struct lookup_entry **found =
        tfind(&(struct lookup_entry){key, key_bytes, 0}, &lookup->tree, compare_entries);
    return found ? (*found)->number : NOT_FOUND;
}

void lookup_free(struct lookup *lookup)
{
    tdestroy(lookup->tree, free);
    lookup->tree = NULL;
}
