#include "api/files/parts.h"

#include "api/files/data_uri.h"
#include "api/files/path.h"

#include <stdlib.h>
#include <string.h>

struct indexed_part {
    const struct api_part *part;
    const char *name;
    const char *caseless, *base; /* the whole name in its caseless spelling, and its last step */
    struct file_source *source;  /* once it is found, so that it is hashed once */
};

/* Sorted by `base`. Some clients percent-encode a file's name and others send a percent
 * sign as it is, so such a part is here under both readings. */
struct part_index {
    size_t count;
    struct indexed_part parts[];
};

static int compare_bases(const void *a, const void *b)
{
    return strcmp(((const struct indexed_part *)a)->base, ((const struct indexed_part *)b)->base);
}

static bool add_part(struct load *load, struct part_index *index, const struct api_part *part,
                     const char *name)
{
    const char *caseless = load_own(load, path_caseless(name), free);
    if (caseless)
        index->parts[index->count++] = (struct indexed_part){part, name, caseless, path_base(caseless), NULL};
    return caseless;
}

static struct part_index *index_of(struct load *load)
{
    if (load->state->parts)
        return load->state->parts;
    size_t count = load->request->part_count;
    struct part_index *index =
        load_own(load, malloc(sizeof *index + 2 * count * sizeof index->parts[0]), free);
    if (!index)
        return NULL;
    index->count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct api_part *part = &load->request->parts[i];
        if (!add_part(load, index, part, part->name))
            return NULL;
        if (!strchr(part->name, '%'))
            continue;
        char *decoded = load_own(load, calloc(strlen(part->name) + 1, 1), free);
        if (!decoded)
            return NULL;
        if (percent_decode(part->name, (uint8_t *)decoded) == strlen(decoded) &&
            !add_part(load, index, part, decoded))
            return NULL;
    }
    qsort(index->parts, index->count, sizeof index->parts[0], compare_bases);
    return load->state->parts = index;
}

static size_t first_with_base(const struct part_index *index, const char *base)
{
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(index->parts[middle].base, base) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

enum { MATCH_EXACT = 4 * PATH_BYTES };

/* Grows with the number of last steps that agree, then with an equal spelling. Always above 0. */
static int match_quality(const struct indexed_part *part, const char *wanted, const char *caseless)
{
    char path[PATH_BYTES];
    if (!path_resolve(path, "", part->name))
        return 1;
    if (strcmp(path, wanted) == 0)
        return MATCH_EXACT;
    int quality = 2 + (strcmp(path_base(path), path_base(wanted)) == 0);
    if (!path_resolve(path, "", part->caseless))
        return quality;
    size_t a = strlen(path), b = strlen(caseless);
    while (a && b && path[a - 1] == caseless[b - 1]) {
        a--, b--;
        bool whole_step = (a == 0 || path[a - 1] == '/') && (b == 0 || caseless[b - 1] == '/');
        quality += whole_step ? 2 : 0;
    }
    return quality;
}

static bool same_content(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

enum file_result parts_find(struct load *load, const char *path, bool loosely, struct file_source **source)
{
    if (load->request->part_count == 0)
        return FILE_MISSING;
    struct part_index *index = index_of(load);
    char *caseless = index ? path_caseless(path) : NULL;
    if (!caseless) {
        load_failed(load);
        return FILE_FAILED;
    }
    const char *base = path_base(caseless);
    struct indexed_part *best = NULL, *rival = NULL;
    int best_quality = loosely ? 0 : 2 * MATCH_EXACT - 1;
    for (size_t i = first_with_base(index, base); i < index->count && !strcmp(index->parts[i].base, base);
         i++) {
        struct indexed_part *candidate = &index->parts[i];
        bool as_sent = candidate->name == candidate->part->name;
        int quality = 2 * match_quality(candidate, path, caseless) + as_sent;
        if (quality > best_quality) {
            best = candidate;
            best_quality = quality;
            rival = NULL;
        } else if (best && quality == best_quality &&
                   !same_content(best->part->content, candidate->part->content)) {
            rival = candidate;
        }
    }
    free(caseless);
    if (!best)
        return FILE_MISSING;
    if (rival) {
        problem_set(load->problem, FAULT_BAD_FILE,
                    "\"%.200s\" could be either of two different parts, \"%.200s\" and \"%.200s\"", path,
                    best->part->name, rival->part->name);
        return FILE_FAILED;
    }
    if (!best->source) {
        struct file file;
        if (!load_wrap(load, best->name, best->part->content, &file))
            return FILE_FAILED;
        best->source = file.source;
    }
    *source = best->source;
    return FILE_FOUND;
}

bool load_warn_of_unused_parts(struct load *load, const struct file *wrapped)
{
    size_t count = load->request->part_count;
    if (!count)
        return true;
    const struct api_part *parts = load->request->parts;
    const struct part_index *index = index_of(load);
    bool *used = index ? LOAD_NEW(load, bool, count) : NULL; /* under either reading of its name */
    for (size_t i = 0; used && i < index->count; i++)
        used[index->parts[i].part - parts] |= index->parts[i].source != NULL;
    for (size_t i = 0; used && i < count; i++)
        if (!used[i] && !(wrapped && wrapped->source->content.data == parts[i].content.data))
            warnings_add(load->warnings, "the part \"%.100s\" was not used", parts[i].name);
    return used;
}
