#include "api/compiler/source/names.h"

enum { FIRST_BUCKETS = 4096, MAX_OFFERS = 10000, MAX_LENGTH_GAP = 8 };

/* Seeded by an address, so that a text cannot be written to collide. */
static uint32_t hash_of(const struct compilation *compilation, const char *text, size_t length)
{
    uint64_t hash = (uintptr_t)compilation;
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ (unsigned char)text[i]) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    return (uint32_t)(hash >> 32);
}

static void add_to_bucket(struct compilation *compilation, struct name *name)
{
    struct name **bucket = &compilation->buckets[name->hash & (compilation->bucket_count - 1)];
    name->next_in_bucket = *bucket;
    *bucket = name;
}

static struct name *find(const struct compilation *compilation, const char *text, size_t length,
                         uint32_t hash)
{
    if (!compilation->buckets)
        return NULL;
    struct name *name = compilation->buckets[hash & (compilation->bucket_count - 1)];
    while (name && (name->hash != hash || name->length != length || memcmp(name->text, text, length) != 0))
        name = name->next_in_bucket;
    return name;
}

struct name *name_find(const struct compilation *compilation, const char *text)
{
    size_t length = strlen(text);
    return find(compilation, text, length, hash_of(compilation, text, length));
}

struct name *name_intern(struct compilation *compilation, const char *text, size_t length)
{
    uint32_t hash = hash_of(compilation, text, length);
    struct name *name = find(compilation, text, length, hash);
    if (name)
        return name;
    if (compilation->name_count == compilation->bucket_count) {
        size_t count = compilation->bucket_count ? 4 * compilation->bucket_count : FIRST_BUCKETS;
        compilation->buckets = NEW_ARRAY(compilation, struct name *, count);
        compilation->bucket_count = count;
        for (struct name *old = compilation->newest_name; old; old = old->older)
            add_to_bucket(compilation, old);
    }
    name = compilation_take(compilation, 1, sizeof *name + length + 1);
    name->hash = hash;
    name->length = (uint32_t)length;
    name->older = compilation->newest_name;
    memcpy(name->text, text, length);
    compilation->newest_name = name;
    compilation->name_count++;
    add_to_bucket(compilation, name);
    return name;
}

void names_suggest(const struct compilation *compilation, struct suggestion *suggestion,
                   bool (*fits)(const struct name *name, const void *context), const void *context)
{
    size_t length = strlen(suggestion->wrong);
    int offers = 0;
    for (const struct name *name = compilation->newest_name; name && offers < MAX_OFFERS;
         name = name->older) {
        /* Every long name begins with some one-letter name. */
        bool is_near = name->length + MAX_LENGTH_GAP >= length && name->length <= length + MAX_LENGTH_GAP &&
                       2 * (size_t)name->length > length && 2 * length > name->length;
        if (is_near && !name_is(name, suggestion->wrong) && fits(name, context)) {
            suggestion_offer(suggestion, name->text);
            offers++;
        }
    }
}
