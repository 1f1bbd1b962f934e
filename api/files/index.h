/* Files by name: a request's parts, or an archive's members. */
#pragma once

#include "api/files/load_state.h"

struct file_index {
    struct file *files; /* in the order that they were added */
    size_t count, capacity;
    struct spelling *spellings; /* sorted by their caseless last steps, once the index is finished */
    size_t spelling_count;
};

struct file_index *index_create(struct load *load, size_t capacity);
/* `alias` is another reading of its name, or NULL. It is also found without a final ".gz". */
bool index_add(struct load *load, struct file_index *index, struct file_source *source, const char *alias);
void index_finish(struct file_index *index);

/* Finds the file at `path`, a result of path_resolve, in any of the indexes. If `loosely`, one with the same
 * last name in any letter case will do, the likeliest first. Two equally good files are an error. */
enum file_result index_find(struct load *load, struct file_index *const *indexes, size_t count,
                            const char *path, bool loosely, struct file_source **source);
