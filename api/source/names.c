#include "api/source/names.h"

#include "api/files/nearby.h"
#include "api/files/packed.h"
#include "api/files/path.h"
#include "api/shaderlab/shaderlab.h"
#include "api/source/parsed.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>

enum { NAME_BYTES = 256 };

enum entry_kind { ENTRY_FILE, ENTRY_STOCK, ENTRY_ANNOUNCED, ENTRY_PART, ENTRY_FOLDER };

struct index_entry {
    enum entry_kind kind;
    const char *name;
    uint8_t identity[32]; /* of a file */
    const void *value;
};

struct source_index {
    void *tree;
    bool has_parts;
};

/* The declared names of the shaders in a folder, in the order of its listing. It is cached. */
typedef char declared_name[NAME_BYTES];

struct folder {
    struct listing listing;
    const declared_name *names;
};

bool source_is_file_name(const char *name)
{
    return path_ends_with(name, SOURCE_SUFFIX) || strncasecmp(name, "sha256:", strlen("sha256:")) == 0 ||
           strncasecmp(name, "data:", strlen("data:")) == 0;
}

/* Reads ASCII from UTF-16 too. */
struct cursor {
    struct bytes text;
    size_t at, step;
};

static int peek(const struct cursor *cursor, size_t ahead)
{
    size_t at = cursor->at + ahead * cursor->step;
    return at < cursor->text.size ? cursor->text.data[at] : -1;
}

static bool accept(struct cursor *cursor, const char *word)
{
    size_t length = 0;
    while (word[length] && tolower(peek(cursor, length)) == (unsigned char)word[length])
        length++;
    cursor->at += word[length] ? 0 : length * cursor->step;
    return !word[length];
}

static void skip_blanks(struct cursor *cursor)
{
    for (;;) {
        if (accept(cursor, "//"))
            while (peek(cursor, 0) >= 0 && !accept(cursor, "\n") && !accept(cursor, "\r"))
                cursor->at += cursor->step;
        else if (accept(cursor, "/*"))
            while (peek(cursor, 0) >= 0 && !accept(cursor, "*/"))
                cursor->at += cursor->step;
        else if (isspace(peek(cursor, 0)))
            cursor->at += cursor->step;
        else if (!accept(cursor, "\xef\xbb\xbf"))
            return;
    }
}

bool source_recognize(struct bytes text, char *name, size_t size)
{
    struct cursor cursor = {text, 0, 1};
    if (bytes_start_with(text, "\xff\xfe") || bytes_start_with(text, "\xfe\xff"))
        cursor = (struct cursor){text, text.data[0] == 0xff ? 2 : 3, 2};
    skip_blanks(&cursor);
    if (!accept(&cursor, "shader"))
        return false;
    skip_blanks(&cursor);
    bool quoted = accept(&cursor, "\"");
    size_t length = 0;
    for (int c; quoted && length + 1 < size && (c = peek(&cursor, length)) > 0 && c != '"';)
        name[length++] = (char)c;
    if (name)
        name[length] = '\0';
    return quoted || peek(&cursor, 0) == '{';
}

static int compare_entries(const void *left, const void *right)
{
    const struct index_entry *a = left, *b = right;
    int order = a->kind != b->kind ? (int)a->kind - (int)b->kind : memcmp(a->identity, b->identity, 32);
    if (order)
        return order;
    return a->kind == ENTRY_FILE || a->kind == ENTRY_FOLDER ? strcmp(a->name, b->name)
                                                            : strcasecmp(a->name, b->name);
}

static void destroy_index(void *index)
{
    load_destroy_tree(((struct source_index *)index)->tree);
    free(index);
}

static const void *recall(const struct source_set *set, struct index_entry key)
{
    struct index_entry **found = set->index ? tfind(&key, &set->index->tree, compare_entries) : NULL;
    return found ? (*found)->value : NULL;
}

/* The first under a key stays. A NULL value is a failure's. */
static bool remember(struct source_set *set, struct index_entry key, const void *value)
{
    struct load *load = set->load;
    if (value && !set->index)
        set->index = load_own(load, calloc(1, sizeof *set->index), destroy_index);
    struct index_entry *entry = value && set->index ? LOAD_NEW(load, struct index_entry, 1) : NULL;
    if (!entry)
        return false;
    *entry = key;
    entry->value = value;
    entry->name = arena_copy(load->work->arena, key.name, strlen(key.name));
    return (entry->name && tsearch(entry, &set->index->tree, compare_entries)) || load_failed(load);
}

static struct source_shader *create(struct source_set *set, const struct parsed_source *parsed,
                                    const char *name)
{
    struct source_shader *source = parsed ? LOAD_NEW(set->load, struct source_shader, 1) : NULL;
    if (source)
        *source = (struct source_shader){.shader = {.name = name, .mode = MODE_UNSET, .source = source},
                                         .set = set,
                                         .parsed = parsed,
                                         .lab = parsed->lab};
    return source;
}

struct source_shader *source_open(struct source_set *set, const struct file *file)
{
    struct index_entry key = {.kind = ENTRY_FILE, .name = file->name};
    memcpy(key.identity, file->identity, sizeof key.identity);
    struct source_shader *source = (struct source_shader *)recall(set, key);
    if (source)
        return source;
    source = create(set, parsed_of_file(set, file, true), file->name);
    if (!remember(set, key, source))
        return NULL;
    source->file = *file;
    return source;
}

struct source_shader *source_open_text(struct source_set *set, const char *name, struct bytes text)
{
    struct file file;
    return load_wrap(set->load, name, text, &file) ? create(set, parsed_of_file(set, &file, false), name)
                                                   : NULL;
}

struct source_shader *source_open_stock(struct source_set *set, const char *name)
{
    struct index_entry key = {.kind = ENTRY_STOCK, .name = name};
    struct source_shader *source = (struct source_shader *)recall(set, key);
    if (source)
        return source;
    source = create(set, parsed_of_stock(set, name), name);
    return remember(set, key, source) ? source : NULL;
}

bool source_announce(struct source_shader *source)
{
    return remember(source->set, (struct index_entry){.kind = ENTRY_ANNOUNCED, .name = source->lab->name},
                    source);
}

struct source_shader *source_announced(struct source_set *set, const char *name)
{
    return (struct source_shader *)recall(set, (struct index_entry){.kind = ENTRY_ANNOUNCED, .name = name});
}

static bool index_parts(struct source_set *set)
{
    struct file_list uploads;
    if (set->index && set->index->has_parts)
        return true;
    if (!load_uploads(set->load, &uploads))
        return false;
    for (const struct file *file = uploads.files; file < uploads.files + uploads.count; file++) {
        declared_name name;
        struct bytes text;
        if (!path_ends_with(file->name, SOURCE_SUFFIX) && !path_ends_with(file->name, SOURCE_SUFFIX ".gz"))
            continue;
        if (!load_read(set->load, file, &text))
            return false;
        bool declares = source_recognize(text, name, sizeof name);
        load_forget(set->load, file);
        if (declares && !remember(set, (struct index_entry){.kind = ENTRY_PART, .name = name}, file->name))
            return false;
    }
    if (set->index)
        set->index->has_parts = true;
    return true;
}

/* A file that cannot be read is no fault of the shader beside it. */
static bool read_name(struct load *load, const char *path, declared_name name)
{
    struct file file;
    struct bytes text;
    if (load_find(load, path, NULL, &file) == FILE_FOUND && load_read(load, &file, &text)) {
        source_recognize(text, name, NAME_BYTES);
        load_forget(load, &file);
    }
    if (load->problem->fault == FAULT_BAD_FILE)
        *load->problem = (struct problem){0};
    return load->problem->fault == FAULT_NONE;
}

static const declared_name *names_in(struct load *load, const struct listing *listing)
{
    struct cache_key key = {.variant = "shader names"};
    memcpy(key.identity, listing->identity, sizeof key.identity);
    /* A part would stand in for a file of its name, in this request alone. */
    bool shared = load->request->part_count == 0 && !load_body_is_archive(load);
    const declared_name *cached = load_cached(load, &key);
    if (cached)
        return cached;
    declared_name *names = calloc(listing->count + 1, sizeof *names);
    for (size_t i = 0; names && i < listing->count; i++)
        if (!read_name(load, listing->paths[i], names[i])) {
            free(names);
            return NULL;
        }
    return shared ? load_cache(load, &key, names, listing->count * sizeof *names, free)
                  : load_own(load, names, free);
}

/* NULL on failure. */
static const struct folder *folder_of(struct source_shader *asker)
{
    static const struct folder empty;
    struct source_set *set = asker->set;
    if (!asker->file.source)
        return &empty;
    char path[PATH_BYTES];
    if (!path_resolve(path, asker->file.name, "."))
        return &empty;
    struct index_entry key = {.kind = ENTRY_FOLDER, .name = path};
    const struct folder *known = recall(set, key);
    struct folder *folder = known ? NULL : LOAD_NEW(set->load, struct folder, 1);
    if (!folder || !load_list_beside(set->load, &asker->file, SOURCE_SUFFIX, &folder->listing))
        return known;
    if (!folder->listing.count)
        return &empty;
    return (folder->names = names_in(set->load, &folder->listing)) && remember(set, key, folder) ? folder
                                                                                                 : NULL;
}

/* These leave `found` alone if the shader is the exception, or is not there. */

static bool offer(struct source_shader *source, const struct source_shader *except,
                  const struct shader **found)
{
    if (source && source != except && !(except && source->lab == except->lab))
        *found = &source->shader;
    return source != NULL;
}

static bool offer_file(struct source_shader *asker, const char *name, bool is_beside,
                       const struct source_shader *except, const struct shader **found)
{
    struct load *load = asker->set->load;
    struct file file;
    enum file_result result =
        is_beside ? load_find_include(load, name, asker->file.source ? &asker->file : NULL, true, &file)
                  : load_find(load, name, NULL, &file);
    return result == FILE_MISSING ||
           (result == FILE_FOUND && offer(source_open(asker->set, &file), except, found));
}

static bool find_in_scene(struct source_set *set, const char *name, const struct source_shader *except,
                          const struct shader **found)
{
    if (set->find_in_scene && !set->find_in_scene(set, name, found))
        return false;
    if (*found && except && (*found)->source == except)
        *found = NULL;
    if (!*found)
        offer(source_announced(set, name), except, found);
    return true;
}

bool source_find(struct source_shader *asker, const char *name, const struct source_shader *except,
                 const struct shader **found)
{
    struct source_set *set = asker->set;
    *found = NULL;
    offer(strcasecmp(asker->lab->name, name) == 0 ? asker : NULL, except, found);
    if (!*found && (!find_in_scene(set, name, except, found) || !index_parts(set)))
        return false;
    if (!*found && source_is_file_name(name))
        return offer_file(asker, name, true, except, found);
    const char *part = *found ? NULL : recall(set, (struct index_entry){.kind = ENTRY_PART, .name = name});
    if (part && !offer_file(asker, part, false, except, found))
        return false;
    const struct folder *folder = *found ? NULL : folder_of(asker);
    if (!folder)
        return *found != NULL;
    for (size_t i = 0; !*found && i < folder->listing.count; i++)
        if (strcasecmp(folder->names[i], name) == 0 &&
            !offer_file(asker, folder->listing.paths[i], false, except, found))
            return false;
    return *found || !shaderlab_is_stock(name) || offer(source_open_stock(set, name), except, found);
}

static void offer_entry(const void *node, VISIT visit, void *suggestion)
{
    const struct index_entry *entry = *(struct index_entry *const *)node;
    if ((visit == leaf || visit == postorder) &&
        (entry->kind == ENTRY_ANNOUNCED || entry->kind == ENTRY_PART))
        suggestion_offer(suggestion, entry->name);
}

const char *source_nearest(struct source_shader *asker, const char *wrong)
{
    struct suggestion nearest = {.wrong = wrong};
    const struct folder *folder = folder_of(asker);
    if (asker->set->index)
        twalk_r(asker->set->index->tree, offer_entry, &nearest);
    for (size_t i = 0; folder && i < folder->listing.count; i++)
        suggestion_offer(&nearest, folder->names[i]);
    return nearest.best && strcasecmp(nearest.best, wrong) != 0 ? nearest.best
                                                                : shaderlab_nearest_stock(wrong);
}
