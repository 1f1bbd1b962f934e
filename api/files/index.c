#include "api/files/index.h"

#include "api/files/path.h"

#include <stdlib.h>
#include <string.h>

/* A name and its alias, each with and without ".gz". */
enum { SPELLINGS_PER_FILE = 4, BLOCK_OVERHEAD_BYTES = 128 };

struct spelling {
    struct file_source *source;
    const char *name;
    const char *caseless, *base; /* the whole name in its caseless spelling, and its last step */
};

struct file_index *index_create(struct load *load, size_t capacity)
{
    size_t size = sizeof(struct file_index) +
                  capacity * (sizeof(struct file) + SPELLINGS_PER_FILE * sizeof(struct spelling));
    struct file_index *index = load_reserve(load, size) ? load_own(load, malloc(size), free) : NULL;
    if (!index)
        return NULL;
    struct file *files = (struct file *)(index + 1);
    *index =
        (struct file_index){.files = files, .capacity = capacity, .spellings = (void *)(files + capacity)};
    return index;
}

static bool add_spelling(struct load *load, struct file_index *index, struct file_source *source,
                         const char *text, size_t length)
{
    if (!load_reserve(load, 3 * length + BLOCK_OVERHEAD_BYTES))
        return false;
    const char *name = load_own(load, strndup(text, length), free);
    const char *caseless = name ? load_own(load, path_caseless(name), free) : NULL;
    if (caseless)
        index->spellings[index->spelling_count++] =
            (struct spelling){source, name, caseless, path_base(caseless)};
    return caseless;
}

static bool add_name(struct load *load, struct file_index *index, struct file_source *source,
                     const char *name)
{
    return add_spelling(load, index, source, name, strlen(name)) &&
           (!path_ends_with(name, ".gz") ||
            add_spelling(load, index, source, name, strlen(name) - strlen(".gz")));
}

bool index_add(struct load *load, struct file_index *index, struct file_source *source, const char *alias)
{
    index->files[index->count++] = source->file;
    return add_name(load, index, source, source->file.name) &&
           (!alias || strcmp(alias, source->file.name) == 0 || add_name(load, index, source, alias));
}

static int compare_bases(const void *a, const void *b)
{
    return strcmp(((const struct spelling *)a)->base, ((const struct spelling *)b)->base);
}

void index_finish(struct file_index *index)
{
    qsort(index->spellings, index->spelling_count, sizeof *index->spellings, compare_bases);
}

static size_t first_with_base(const struct file_index *index, const char *base)
{
    size_t low = 0, high = index->spelling_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(index->spellings[middle].base, base) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

enum { MATCH_EXACT = 4 * PATH_BYTES, TIE_BREAKS = 4 };

/* Grows with the number of last steps that agree, then with an equal spelling. Always above 0. */
static int match_quality(const struct spelling *spelling, const char *wanted, const char *caseless)
{
    char path[PATH_BYTES];
    if (!path_resolve(path, "", spelling->name))
        return 1;
    if (strcmp(path, wanted) == 0)
        return MATCH_EXACT;
    int quality = 2 + (strcmp(path_base(path), path_base(wanted)) == 0);
    if (!path_resolve(path, "", spelling->caseless))
        return quality;
    size_t a = strlen(path), b = strlen(caseless);
    while (a && b && path[a - 1] == caseless[b - 1]) {
        a--, b--;
        bool whole_step = (a == 0 || path[a - 1] == '/') && (b == 0 || caseless[b - 1] == '/');
        quality += whole_step ? 2 : 0;
    }
    return quality;
}

/* A part wins over an archive's member, and a name as it was sent over another reading. */
static int tie_break(const struct spelling *spelling)
{
    return 2 * !spelling->source->archive + (strcmp(spelling->name, spelling->source->file.name) == 0);
}

static bool same_content(const struct file_source *one, const struct file_source *other)
{
    if (one->archive && other->archive)
        return one->member.size == other->member.size && one->member.crc == other->member.crc;
    return memcmp(one->file.identity, other->file.identity, sizeof one->file.identity) == 0;
}

struct match {
    const char *path, *caseless;
    struct file_source *best, *rival;
    int quality;
};

static void search(const struct file_index *index, struct match *match)
{
    const char *base = path_base(match->caseless);
    const struct spelling *end = index->spellings + index->spelling_count;
    for (const struct spelling *spelling = index->spellings + first_with_base(index, base);
         spelling < end && strcmp(spelling->base, base) == 0; spelling++) {
        int quality =
            TIE_BREAKS * match_quality(spelling, match->path, match->caseless) + tie_break(spelling);
        if (quality > match->quality)
            *match = (struct match){match->path, match->caseless, spelling->source, NULL, quality};
        else if (match->best && quality == match->quality && !same_content(match->best, spelling->source))
            match->rival = spelling->source;
    }
}

enum file_result index_find(struct load *load, struct file_index *const *indexes, size_t count,
                            const char *path, bool loosely, struct file_source **source)
{
    char *caseless = path_caseless(path);
    if (!caseless) {
        load_failed(load);
        return FILE_FAILED;
    }
    struct match match = {path, caseless, .quality = loosely ? 0 : TIE_BREAKS * MATCH_EXACT - 1};
    for (size_t i = 0; i < count; i++)
        search(indexes[i], &match);
    free(caseless);
    if (!match.best)
        return FILE_MISSING;
    if (match.rival) {
        problem_set(load->problem, FAULT_BAD_FILE,
                    "\"%.200s\" could be either of two different %s, \"%.200s\" and \"%.200s\"", path,
                    match.best->archive ? "zipped files" : "parts", match.best->file.name,
                    match.rival->file.name);
        return FILE_FAILED;
    }
    *source = match.best;
    source_note_use(match.best);
    return FILE_FOUND;
}
