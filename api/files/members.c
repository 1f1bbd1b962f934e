/* Opening an archive reads only its directory, whose sizes count against the limits at once. */
#include "api/files/members.h"

#include "api/archive/gzip.h"
#include "api/files/index.h"
#include "api/files/packed.h"
#include "api/files/path.h"
#include "api/files/unpack.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Marketplaces put an author's archive into one of their own. Some archives hold themselves. */
enum { MAX_NESTING = 3, MAX_MEMBERS = 65536 };

bool bytes_are_packed(struct bytes bytes)
{
    return gzip_recognize(bytes.data, bytes.size) || zip_recognize(bytes.data, bytes.size);
}

struct bytes bytes_peek(struct bytes bytes, uint8_t *room, size_t room_bytes)
{
    struct gzip_reader *reader = gzip_recognize(bytes.data, bytes.size) ? gzip_reader_create() : NULL;
    if (!reader)
        return bytes;
    struct bytes head = {room, 0};
    gzip_feed(reader, bytes.data, bytes.size);
    gzip_read(reader, room, room_bytes, &head.size); /* reading it whole reports any damage */
    gzip_reader_destroy(reader);
    return head;
}

static bool is_hidden(const char *name)
{
    for (size_t length; *name; name += length + (name[length] != '\0')) {
        length = strcspn(name, "/\\");
        if ((name[0] == '.' && strspn(name, ".") < length) ||
            (length == strlen("__MACOSX") && strncmp(name, "__MACOSX", length) == 0))
            return true;
    }
    return false;
}

/* False for an entry that is passed over. A name that climbs out keeps its last step. */
static bool path_of(const struct zip_entry *entry, char path[PATH_BYTES])
{
    return entry->is_file && !is_hidden(entry->name) &&
           (path_resolve(path, "", entry->name) || path_resolve(path, "", path_base(entry->name))) && *path;
}

static bool marks_package(const char *name)
{
    char path[PATH_BYTES];
    return path_resolve(path, "", name) &&
           (strcasecmp(path, "[Content_Types].xml") == 0 || strcasecmp(path, "_rels/.rels") == 0 ||
            (strncasecmp(path, "3D/", 3) == 0 && path_ends_with(path, ".model")));
}

struct opening {
    struct load *load;
    struct file_source *archive;
    struct file_index *index;
    size_t count;
    double bytes;
    bool is_package;
};

static bool survey_entry(void *context, const struct zip_entry *entry)
{
    struct opening *opening = context;
    char path[PATH_BYTES];
    opening->is_package |= marks_package(entry->name);
    if (path_of(entry, path)) {
        opening->count++;
        opening->bytes += (double)entry->member.size;
    }
    return !workspace_stopped(opening->load->work) || load_failed(opening->load);
}

static bool add_entry(void *context, const struct zip_entry *entry)
{
    struct opening *opening = context;
    struct load *load = opening->load;
    char path[PATH_BYTES];
    if (!path_of(entry, path))
        return true;
    struct file_source *source = load_reserve(load, sizeof *source + strlen(path))
                                     ? source_create(load, SOURCE_MEMBER, path, "")
                                     : NULL;
    if (!source)
        return false;
    source->archive = opening->archive;
    source->member = entry->member;
    uint8_t facts[sizeof source->file.identity + sizeof entry->member.number];
    memcpy(mempcpy(facts, opening->archive->file.identity, sizeof source->file.identity),
           &entry->member.number, sizeof entry->member.number);
    return source_identify(load, source, (struct bytes){facts, sizeof facts}) &&
           index_add(load, opening->index, source, entry->raw_name);
}

static bool check_shape(const struct opening *opening)
{
    struct load *load = opening->load;
    int depth = 0;
    for (const struct file_source *source = opening->archive; source; source = source->archive)
        depth++;
    if (depth > MAX_NESTING)
        return problem_set(load->problem, FAULT_OVER_LIMIT, "zip archives may nest %d deep", MAX_NESTING);
    size_t max_parts = load->request->max_parts;
    if (max_parts && source_outermost(opening->archive)->kind == SOURCE_MEMORY &&
        (load->state->uploaded_members += opening->count) > max_parts)
        return problem_set(load->problem, FAULT_TOO_LARGE,
                           "more than %zu files are zipped (the setting max_parts, or --max-parts)",
                           max_parts);
    return opening->count <= MAX_MEMBERS ||
           problem_set(load->problem, FAULT_OVER_LIMIT, "a zip archive may hold %d files", MAX_MEMBERS);
}

static void destroy_zip(void *zip)
{
    zip_destroy(zip);
}

static enum file_result open_archive(struct load *load, struct file_source *archive, struct bytes content)
{
    if (!zip_recognize(content.data, content.size))
        return FILE_MISSING;
    struct opening opening = {.load = load, .archive = archive};
    archive->zip = load_own(load, zip_create(content.data, content.size, load->problem), destroy_zip);
    if (!archive->zip || !zip_visit(archive->zip, survey_entry, &opening, load->problem))
        return FILE_FAILED;
    if (opening.is_package)
        return FILE_MISSING;
    if (!check_shape(&opening) || !unpack_count(load, archive, opening.bytes) ||
        !(opening.index = index_create(load, opening.count)) ||
        !zip_visit(archive->zip, add_entry, &opening, load->problem))
        return FILE_FAILED;
    index_finish(opening.index);
    archive->members = opening.index;
    return FILE_FOUND;
}

/* An archive stays read until the load ends. */
enum file_result load_members(struct load *load, const struct file *file, struct file_list *members)
{
    struct file_source *source = file->source;
    if (!source->members && !source->is_no_archive) {
        struct bytes content;
        enum file_result result =
            load_read(load, file, &content) ? open_archive(load, source, content) : FILE_FAILED;
        if (result == FILE_FAILED)
            return result;
        if ((source->is_no_archive = result == FILE_MISSING))
            load_forget(load, file);
    }
    if (!source->members)
        return FILE_MISSING;
    *members = (struct file_list){source->members->files, source->members->count};
    return FILE_FOUND;
}

enum file_result load_upload_members(struct load *load, const struct file *file, struct file_list *members)
{
    struct bytes sent = file->source->wrapped;
    return zip_recognize(sent.data, sent.size) ? load_members(load, file, members) : FILE_MISSING;
}

enum file_result members_find(struct load *load, struct file_source *archive, const char *path, bool loosely,
                              struct file_source **source)
{
    struct file_list members;
    enum file_result result = load_members(load, &archive->file, &members);
    return result == FILE_FOUND ? index_find(load, &archive->members, 1, path, loosely, source) : result;
}

enum file_result load_find_member(struct load *load, const struct file *archive, const char *name,
                                  struct file *file)
{
    char path[PATH_BYTES];
    struct file_source *source = NULL;
    enum file_result result = path_resolve(path, "", name)
                                  ? members_find(load, archive->source, path, true, &source)
                                  : FILE_MISSING;
    if (result == FILE_FOUND)
        *file = source->file;
    return result;
}

bool files_share_archive(const struct file *one, const struct file *other)
{
    return one->source && other->source && one->source->archive && other->source->archive &&
           source_outermost(one->source) == source_outermost(other->source);
}

bool refuse_listing(struct load *load, const char *before, struct file_list list, const char *after)
{
    enum { NAME_ROOM = 160 };
    char names[560] = "";
    size_t length = 0, shown = 0;
    for (; shown < list.count && length + NAME_ROOM < sizeof names; shown++)
        length += (size_t)snprintf(names + length, sizeof names - length, "%s\"%.120s\"",
                                   !shown                    ? ""
                                   : shown == list.count - 1 ? " and "
                                                             : ", ",
                                   list.files[shown].name);
    if (shown < list.count)
        snprintf(names + length, sizeof names - length, " and %zu more", list.count - shown);
    return problem_set(load->problem, FAULT_BAD_FILE, "%s%s%s", before, names, after);
}

static size_t folder_count(const char *path)
{
    size_t count = 0;
    for (; *path; path++)
        count += *path == '/';
    return count;
}

/* Lower is likelier; SIZE_MAX for a file of another kind. */
static size_t rank_of(const char *path, const char *usual, const char *suffix)
{
    if (usual && strcasecmp(path_base(path), usual) == 0)
        return folder_count(path);
    return path_ends_with(path, suffix) ? PATH_BYTES : SIZE_MAX;
}

enum file_result load_main_member(struct load *load, const char *usual, const char *suffix, struct file *file)
{
    struct file body;
    struct file_list members;
    if (!zip_recognize(load->request->body.data, load->request->body.size))
        return FILE_MISSING;
    enum file_result result = load_body(load, &body) ? load_members(load, &body, &members) : FILE_FAILED;
    if (result != FILE_FOUND)
        return result;
    struct file *best = LOAD_NEW(load, struct file, members.count + 1);
    size_t best_rank = SIZE_MAX - 1, count = 0;
    for (size_t i = 0; best && i < members.count; i++) {
        size_t rank = rank_of(members.files[i].name, usual, suffix);
        if (rank < best_rank) {
            best_rank = rank;
            count = 0;
        }
        if (rank == best_rank)
            best[count++] = members.files[i];
    }
    if (count == 1) {
        *file = *best;
        load->state->main_member = file->source;
        return FILE_FOUND;
    }
    char advice[96];
    snprintf(advice, sizeof advice, usual ? "; name just one of them %s" : "; leave one %s file in it",
             usual ? usual : suffix);
    if (count)
        refuse_listing(load, "the zip archive holds ", (struct file_list){best, count}, advice);
    problem_set(load->problem, FAULT_BAD_FILE, "the zip archive holds no %s file", suffix);
    return FILE_FAILED;
}

bool load_scene_file(struct load *load, struct file *scene)
{
    enum file_result result = load_main_member(load, "scene.json", ".json", scene);
    return result == FILE_MISSING ? load_body(load, scene) : result == FILE_FOUND;
}

bool load_without_gz(struct load *load, const struct file *file, struct file *plain)
{
    *plain = *file;
    if (file->name && path_ends_with(file->name, ".gz"))
        return (plain->name = load_own(load, strndup(file->name, strlen(file->name) - strlen(".gz")), free));
    return true;
}
