/* The importer's memory. The process reads one file and ends, so running out reports itself and exits, and
 * only large blocks are worth freeing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

_Noreturn void fail_for_memory(void);

/* Zeroed; never NULL. */
void *allocate(size_t count, size_t item_bytes);
char *copy_text(const char *text);

/* A growing array, which starts zeroed. */
#define LIST(type)              \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }
/* Gives `more` zeroed items at the list's end, and may move the others. */
#define LIST_EXTEND(list, more)                                                                    \
    ((__typeof__((list).items))list_extend(&(list).items, &(list).count, &(list).capacity, (more), \
                                           sizeof *(list).items))
#define LIST_ADD(list) LIST_EXTEND(list, 1)
#define LIST_FREE(list) (free((list).items), (list).items = NULL, (list).count = (list).capacity = 0)

void *list_reserve(void *items, size_t count, size_t *capacity, size_t more, size_t item_bytes);

static inline void *list_extend(void *place, size_t *count, size_t *capacity, size_t more, size_t item_bytes)
{
    char *items;
    memcpy(&items, place, sizeof items);
    if (more > *capacity - *count || !items) {
        items = list_reserve(items, *count, capacity, more, item_bytes);
        memcpy(place, &items, sizeof items);
    }
    items += *count * item_bytes;
    *count += more;
    return memset(items, 0, more * item_bytes);
}

/* Numbers by keys, in logarithmic time whatever the keys are. Starts zeroed. */
struct lookup {
    void *tree;
};

enum { NOT_FOUND = -1 };

/* The key's number, to read or set; NOT_FOUND in a new entry. The key is copied, and the place stays valid.
 */
int *lookup_entry(struct lookup *lookup, const void *key, size_t key_bytes);
int lookup_find(const struct lookup *lookup, const void *key, size_t key_bytes);
void lookup_free(struct lookup *lookup);
