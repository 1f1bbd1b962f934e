#include "api/shaderlab/program/sources.h"

#include "api/shaderlab/program/keywords.h"

#include <stdlib.h>

static size_t put_utf8(uint8_t *to, unsigned unit)
{
    if (unit < 0x80) {
        to[0] = (uint8_t)unit;
        return 1;
    }
    size_t length = unit < 0x800 ? 2 : 3;
    for (size_t i = length - 1; i > 0; i--, unit >>= 6)
        to[i] = 0x80 | (unit & 0x3f);
    to[0] = (uint8_t)((length == 2 ? 0xc0 : 0xe0) | unit);
    return length;
}

/* Drops a byte-order mark. Other encodings agree with ASCII and stay as they are, but UTF-16 does not. */
static bool copy_bytes(struct lab_builder *builder, struct bytes from, struct bytes *to)
{
    bool big_endian = bytes_start_with(from, "\xfe\xff");
    if (!big_endian && !bytes_start_with(from, "\xff\xfe")) {
        size_t mark = bytes_start_with(from, "\xef\xbb\xbf") ? 3 : 0;
        to->size = from.size - mark;
        to->data = (const uint8_t *)lab_copy(builder, mark ? from.data + mark : from.data, to->size);
        return to->data != NULL;
    }
    uint8_t *text = lab_take(builder, from.size / 2, 3);
    *to = (struct bytes){text, 0};
    for (size_t at = 2; text && at + 1 < from.size; at += 2)
        to->size += put_utf8(text + to->size,
                             (unsigned)from.data[at + !big_endian] << 8 | from.data[at + big_endian]);
    return text != NULL;
}

static void hash_bytes(struct lab_sources *sources, const void *data, size_t size)
{
    sha256_update(&sources->hash, sizeof size, (const uint8_t *)&size);
    sha256_update(&sources->hash, size, data);
}

static bool copy_file(struct lab_sources *sources, const struct source_text *file, struct source_text *copy)
{
    struct lab_builder *builder = sources->builder;
    const char *name = file->start.file ? file->start.file : "";
    sources->size_bytes += file->text.size;
    *copy = *file;
    copy->start = (struct place){lab_copy(builder, name, strlen(name)), 1, 1};
    if (!copy->start.file)
        return false;
    if (!LIMIT_CHECK(builder->context->limits, max_shader_kib, (sources->size_bytes + 1023) >> 10,
                     builder->problem))
        return shader_fault_place(builder->problem, copy->start);
    if (!copy_bytes(builder, file->text, &copy->text))
        return false;
    hash_bytes(sources, copy->text.data, copy->text.size);
    return true;
}

bool lab_sources_start(struct lab_sources *sources, struct lab_builder *builder,
                       const struct source_text *file, const struct lab_finder *finder)
{
    *sources = (struct lab_sources){.builder = builder, .finder = finder};
    sha256_init(&sources->hash);
    return copy_file(sources, file, &sources->file);
}

static struct lab_source *append(struct lab_sources *sources, const struct source_text *text,
                                 const void *finder_origin, bool is_block)
{
    struct lab_builder *builder = sources->builder;
    if (!lab_within(builder, text->start, ++sources->source_count, LAB_MAX_SOURCES, "include files"))
        return NULL;
    struct lab_source *source = LAB_NEW(builder, struct lab_source, 1);
    if (!source)
        return NULL;
    *source = (struct lab_source){
        .text = *text, .is_block = is_block, .has_pragmas = is_block, .finder_origin = finder_origin};
    source->text.origin = source;
    source->index = sources->source_count;
    *(sources->last ? &sources->last->next : &sources->first) = source;
    sources->last = source;
    return lab_read_directives(builder, source, &sources->directive_count) ? source : NULL;
}

static struct lab_source *include_file(struct lab_sources *sources, const struct source_text *found)
{
    for (struct lab_source *source = sources->first; source; source = source->next)
        if (!source->is_block && strcmp(source->text.start.file, found->start.file) == 0)
            return source;
    struct source_text copy;
    return copy_file(sources, found, &copy) ? append(sources, &copy, found->origin, false) : NULL;
}

/* A name that cannot be read may be in dead text, so its fault waits until the compiler asks for it. */
static bool defer_failure(struct lab_builder *builder, struct directive *directive)
{
    struct problem problem = *builder->problem;
    if (fault_status(problem.fault) != fault_status(FAULT_BAD_SHADER))
        return false;
    *builder->problem = (struct problem){0};
    struct problem *kept = LAB_NEW(builder, struct problem, 1);
    if (kept)
        *kept = problem;
    directive->failure = kept;
    return kept != NULL;
}

static bool resolve(struct lab_sources *sources, const struct lab_source *source, struct directive *directive)
{
    struct source_text from = source->text, found = {0};
    from.origin = source->finder_origin;
    from.built_in = false;
    enum include_result result =
        sources->finder->find(sources->finder->context, directive->words[0].text, &from, &found);
    if (result == INCLUDE_FAILED && !defer_failure(sources->builder, directive))
        return false;
    if (result == INCLUDE_FOUND && !(directive->file = include_file(sources, &found)))
        return false;
    if (directive->file && directive->kind == DIRECTIVE_INCLUDE_WITH_PRAGMAS)
        directive->file->has_pragmas = true;
    int outcome = directive->file ? directive->file->index : -(int)result;
    hash_bytes(sources, &outcome, sizeof outcome);
    return true;
}

struct lab_source *lab_sources_add(struct lab_sources *sources, const struct source_text *text)
{
    struct lab_source *added = append(sources, text, sources->file.origin, true);
    for (struct lab_source *source = added; source && sources->finder; source = source->next)
        for (struct directive *directive = source->directives; directive; directive = directive->next)
            if (directive->kind <= DIRECTIVE_INCLUDE_WITH_PRAGMAS && !resolve(sources, source, directive))
                return NULL;
    return added;
}

int lab_sources_reach(struct lab_sources *sources, struct lab_source *list[LAB_MAX_SOURCES], int count,
                      bool only_with_pragmas)
{
    int visit = ++sources->visit;
    for (int i = 0; i < count; i++) {
        for (struct directive *directive = list[i]->directives; directive; directive = directive->next) {
            struct lab_source *file = directive->file;
            if (file && file->visit != visit &&
                (!only_with_pragmas || directive->kind == DIRECTIVE_INCLUDE_WITH_PRAGMAS)) {
                file->visit = visit;
                list[count++] = file;
            }
        }
    }
    return count;
}

static int add_keyword(const char **list, int count, const char *keyword)
{
    if (!keyword || lab_is_no_keyword(keyword))
        return count;
    if (list)
        list[count] = keyword;
    return count + 1;
}

/* Counts them, and lists them too if there is a list. */
static int list_keywords(const struct lab_sources *sources, const char **list)
{
    const struct lab_shader *shader = sources->builder->shader;
    int count = 0;
    for (int property = 0; property < shader->property_count; property++)
        for (int i = 0; i < shader->properties[property].keyword_count; i++)
            count = add_keyword(list, count, shader->properties[property].keywords[i]);
    for (const struct lab_source *source = sources->first; source; source = source->next) {
        for (const struct directive *line = source->directives; line && source->has_pragmas;
             line = line->next) {
            if (line->kind == PRAGMA_SHORTCUT)
                count = add_keyword(list, count, lab_shortcut_material_keyword(line->words[0].text));
            for (int i = 1; i < line->word_count; i++)
                if (line->kind >= PRAGMA_MULTI_COMPILE && line->kind <= PRAGMA_DYNAMIC_BRANCH)
                    count = add_keyword(list, count, line->words[i].text);
        }
    }
    return count;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool lab_sources_finish(struct lab_sources *sources)
{
    struct lab_shader *shader = sources->builder->shader;
    sha256_digest(&sources->hash, sizeof shader->digest, shader->digest);
    int count = list_keywords(sources, NULL);
    const char **keywords = LAB_NEW(sources->builder, const char *, count);
    if (!keywords)
        return false;
    list_keywords(sources, keywords);
    qsort(keywords, (size_t)count, sizeof *keywords, compare_names);
    for (int i = 0; i < count; i++)
        if (i == 0 || strcmp(keywords[i], keywords[shader->keyword_count - 1]) != 0)
            keywords[shader->keyword_count++] = keywords[i];
    shader->keywords = keywords;
    return true;
}
