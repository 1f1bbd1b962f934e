/* A file is cached under its own identity and name. Its includes may come from elsewhere in the next request,
 * so they are looked for again, which reads none of them, and the file is read anew if any differs. */
#include "api/source/parsed.h"

#include "api/files/nearby.h"
#include "api/shaderlab/embedded/includes.h"
#include "api/shaderlab/shaderlab.h"

#include <nettle/sha2.h>
#include <stdio.h>
#include <stdlib.h>

enum { FROM_THE_SHADER = -1 };

struct include_lookup {
    char *name;
    ptrdiff_t from; /* the lookup that found the including file */
    enum file_result result;
    struct cache_key found;
};

/* A source_text's origin. */
struct includer {
    struct file file;
    ptrdiff_t lookup;
};

struct gathering {
    struct load *load;
    struct parsed_source *parsed;
    size_t size_bytes;
};

/* The name is part of it, since messages have it. */
static struct cache_key key_of(const struct file *file)
{
    struct cache_key key = {.variant = "shader"};
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, sizeof file->identity, file->identity);
    sha256_update(&hash, strlen(file->name), (const uint8_t *)file->name);
    sha256_digest(&hash, sizeof key.identity, key.identity);
    return key;
}

/* One of our own names is not hunted for: nearly every shader has some, and nearly no user has the file. */
static enum file_result look_up(struct load *load, const char *name, const struct file *from,
                                struct file *file)
{
    struct source_text ours;
    return load_find_include(load, name, from->source ? from : NULL, !lab_include_find(name, &ours), file);
}

static bool record(struct gathering *gathering, const char *name, struct include_lookup lookup)
{
    struct parsed_source *parsed = gathering->parsed;
    if ((parsed->lookup_count & (parsed->lookup_count - 1)) == 0) {
        void *larger = reallocarray(parsed->lookups, 2 * parsed->lookup_count + 1, sizeof lookup);
        if (!larger)
            return false;
        parsed->lookups = larger;
    }
    if (!(lookup.name = strdup(name)))
        return false;
    parsed->lookups[parsed->lookup_count++] = lookup;
    gathering->size_bytes += 2 * sizeof lookup + strlen(name);
    return true;
}

static enum include_result find_include(void *context, const char *name, const struct source_text *from,
                                        struct source_text *found)
{
    struct gathering *gathering = context;
    struct load *load = gathering->load;
    const struct includer *parent = from->origin;
    struct includer *includer = LOAD_NEW(load, struct includer, 1);
    if (!includer)
        return INCLUDE_FAILED;
    includer->lookup = (ptrdiff_t)gathering->parsed->lookup_count;
    struct include_lookup lookup = {.from = parent->lookup,
                                    .result = look_up(load, name, &parent->file, &includer->file)};
    if (lookup.result == FILE_FOUND) {
        lookup.found = key_of(&includer->file);
        *found = (struct source_text){.start = {includer->file.name, 1, 1}, .origin = includer};
        lookup.result = load_read(load, &includer->file, &found->text) ? FILE_FOUND : FILE_FAILED;
    }
    if (!record(gathering, name, lookup)) {
        *load->problem = (struct problem){0};
        problem_out_of_memory(load->problem);
        return INCLUDE_FAILED;
    }
    return lookup.result == FILE_FOUND     ? INCLUDE_FOUND
           : lookup.result == FILE_MISSING ? INCLUDE_MISSING
                                           : INCLUDE_FAILED;
}

/* A failure here is met again as the file is read. */
static bool includes_are_unchanged(struct load *load, const struct parsed_source *parsed,
                                   const struct file *file)
{
    struct file *files = calloc(parsed->lookup_count + 1, sizeof *files);
    bool same = files != NULL;
    for (size_t i = 0; same && i < parsed->lookup_count; i++) {
        const struct include_lookup *lookup = &parsed->lookups[i];
        const struct file *from = lookup->from == FROM_THE_SHADER ? file : &files[lookup->from];
        same =
            lookup->result != FILE_FAILED && look_up(load, lookup->name, from, &files[i]) == lookup->result;
        if (same && lookup->result == FILE_FOUND) {
            struct cache_key key = key_of(&files[i]);
            same = memcmp(&key, &lookup->found, sizeof key) == 0;
        }
    }
    free(files);
    *load->problem = (struct problem){0};
    return same;
}

static void destroy_parsed(void *item)
{
    struct parsed_source *parsed = item;
    lab_shader_destroy(parsed->lab);
    for (size_t i = 0; i < parsed->lookup_count; i++)
        free(parsed->lookups[i].name);
    free(parsed->lookups);
    free(parsed->by_name);
    free(parsed);
}

static int compare_properties(const void *a, const void *b)
{
    return strcmp((*(const struct lab_property *const *)a)->name,
                  (*(const struct lab_property *const *)b)->name);
}

/* Takes the gathered source, whose `lab` is NULL after a failure. */
static const struct parsed_source *keep(struct gathering *gathering, const struct cache_key *key)
{
    struct parsed_source *parsed = gathering->parsed;
    size_t count = parsed->lab ? (size_t)parsed->lab->property_count : 0;
    if (!parsed->lab || !(parsed->by_name = calloc(count + 1, sizeof(void *)))) {
        destroy_parsed(parsed);
        load_failed(gathering->load);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        parsed->by_name[i] = &parsed->lab->properties[i];
    qsort(parsed->by_name, count, sizeof(void *), compare_properties);
    return load_cache(gathering->load, key, parsed,
                      gathering->size_bytes + parsed->lab->size_bytes + count * sizeof(void *),
                      destroy_parsed);
}

static bool start(struct gathering *gathering, struct load *load)
{
    *gathering = (struct gathering){load, calloc(1, sizeof *gathering->parsed), sizeof *gathering->parsed};
    return gathering->parsed || problem_out_of_memory(load->problem);
}

const struct parsed_source *parsed_of_file(struct source_set *set, const struct file *file, bool placed)
{
    struct load *load = set->load;
    struct cache_key key = key_of(file);
    struct includer root = {placed ? *file : (struct file){0}, FROM_THE_SHADER};
    const struct parsed_source *cached = load_cached(load, &key);
    if (cached && includes_are_unchanged(load, cached, &root.file))
        return cached;
    struct source_text text = {.start = {file->name, 1, 1}, .origin = &root};
    struct gathering gathering;
    if (!load_read(load, file, &text.text) || !start(&gathering, load))
        return NULL;
    struct lab_context context = source_context(set);
    gathering.parsed->lab = shaderlab_parse(&text, &(struct lab_finder){find_include, &gathering}, &context);
    load_forget(load, file);
    return keep(&gathering, &key);
}

const struct parsed_source *parsed_of_stock(struct source_set *set, const char *name)
{
    struct cache_key key = key_of(&(struct file){.name = name});
    const struct parsed_source *cached = load_cached(set->load, &key);
    struct gathering gathering;
    if (cached || !start(&gathering, set->load))
        return cached;
    struct lab_context context = source_context(set);
    gathering.parsed->lab = shaderlab_parse_stock(name, &context);
    return keep(&gathering, &key);
}

const struct lab_property *source_property(const struct source_shader *source, const char *name)
{
    const struct lab_property *wanted = &(struct lab_property){.name = name};
    const struct lab_property *const *found =
        bsearch(&wanted, source->parsed->by_name, (size_t)source->lab->property_count, sizeof(void *),
                compare_properties);
    return found ? *found : NULL;
}

struct lab_context source_context(const struct source_set *set)
{
    return (struct lab_context){set->load->limits, set->load->work, set->load->problem, NULL};
}
