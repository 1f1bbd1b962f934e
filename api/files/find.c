/* From a file's name to its source. */
#include "api/files/library.h"
#include "api/files/members.h"
#include "api/files/parts.h"

#include <limits.h>
#include <nettle/base16.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define ASSET_PREFIX "sha256:"

/* More of an exporter's folders than this are not tried one by one. */
enum { MAX_FOREIGN_FOLDERS = 3 };

static bool has_prefix(const char *name, const char *prefix)
{
    return strncasecmp(name, prefix, strlen(prefix)) == 0;
}

bool asset_name_parse(const char *name, char hex[ASSET_HEX_DIGITS + 1])
{
    if (!has_prefix(name, ASSET_PREFIX))
        return false;
    const char *digits = name + strlen(ASSET_PREFIX);
    if (strspn(digits, "0123456789abcdefABCDEF") != ASSET_HEX_DIGITS ||
        (digits[ASSET_HEX_DIGITS] && digits[ASSET_HEX_DIGITS] != '/'))
        return false;
    for (int i = 0; i < ASSET_HEX_DIGITS; i++)
        hex[i] = (char)(digits[i] | 0x20); /* lowers letters and leaves digits */
    hex[ASSET_HEX_DIGITS] = '\0';
    return true;
}

static enum file_result refuse(struct load *load, const char *name, const char *reason)
{
    problem_set(load->problem, FAULT_BAD_FILE, "\"%.300s\" %s", name, reason);
    return FILE_FAILED;
}

static int compare_sources(const void *a, const void *b)
{
    const struct file_source *one = a, *other = b;
    return one->kind != other->kind ? (int)one->kind - (int)other->kind
                                    : strcmp(one->file.name, other->file.name);
}

/* A file on disk is looked up once, so a render sees one version of it however often it is named. */
static struct file_source *recall(struct load *load, enum source_kind kind, const char *name)
{
    struct file_source wanted = {.file.name = name, .kind = kind};
    struct file_source **node = tfind(&wanted, &load->state->found, compare_sources);
    return node ? *node : NULL;
}

static bool holds_asset(const char *folder, const char *hex, char path[PATH_MAX])
{
    return folder && snprintf(path, PATH_MAX, "%s/%s", folder, hex) < PATH_MAX && access(path, F_OK) == 0;
}

static enum file_result find_whole_asset(struct load *load, const char *name, struct file_source **source)
{
    char hex[ASSET_HEX_DIGITS + 1], path[PATH_MAX];
    if (!asset_name_parse(name, hex))
        return refuse(load, name, "is not an asset's name, which is \"sha256:\" and 64 hexadecimal digits");
    if ((*source = recall(load, SOURCE_ASSET, name)))
        return FILE_FOUND;
    if (!holds_asset(load->request->pinned_dir, hex, path) &&
        !holds_asset(load->state->api->asset_dir, hex, path))
        return FILE_MISSING;
    if (!(*source = source_create(load, SOURCE_ASSET, name, path)))
        return FILE_FAILED;
    struct base16_decode_ctx decoder;
    size_t size = 0;
    base16_decode_init(&decoder);
    base16_decode_update(&decoder, &size, (*source)->file.identity, ASSET_HEX_DIGITS, hex);
    tsearch(*source, &load->state->found, compare_sources);
    return FILE_FOUND;
}

/* Goes on from an archive to the file at `path` in it. */
static enum file_result enter(struct load *load, const char *path, struct file_source **source)
{
    char plain[PATH_BYTES];
    return path_resolve(plain, "", path) ? members_find(load, *source, plain, true, source)
                                         : refuse(load, path, "leads outside its archive");
}

static enum file_result find_asset(struct load *load, const char *name, struct file_source **source)
{
    char own[sizeof ASSET_PREFIX + ASSET_HEX_DIGITS];
    if (strcspn(name, "/") != sizeof own - 1 || !name[sizeof own - 1])
        return find_whole_asset(load, name, source);
    snprintf(own, sizeof own, "%s", name);
    enum file_result result = find_whole_asset(load, own, source);
    return result == FILE_FOUND ? enter(load, name + sizeof own, source) : result;
}

/* The identity comes from the text, so a cache hit decodes nothing. */
static enum file_result find_data_uri(struct load *load, const char *uri, struct file_source **source)
{
    if (!(*source = source_create(load, SOURCE_DATA_URI, "data URI", "")))
        return FILE_FAILED;
    (*source)->location = uri;
    return source_identify(load, *source, (struct bytes){(const uint8_t *)uri, strlen(uri)}) ? FILE_FOUND
                                                                                             : FILE_FAILED;
}

enum file_result library_recall(struct load *load, const char *path, struct file_source **source)
{
    if ((*source = recall(load, SOURCE_LIBRARY, path)))
        return FILE_FOUND;
    enum file_result result = library_find(load, path, source);
    if (result == FILE_FOUND)
        tsearch(*source, &load->state->found, compare_sources);
    return result;
}

static enum file_result find_named(struct load *load, const char *name, struct file_source **source);

/* Such as "chairs.zip/oak/chair.obj". */
static enum file_result find_through_archive(struct load *load, const char *path, struct file_source **source)
{
    const char *last = NULL;
    for (const char *at = path; (at = strcasestr(at, ".zip/")); at++)
        last = at;
    if (!last)
        return FILE_MISSING;
    char archive[PATH_BYTES];
    snprintf(archive, sizeof archive, "%.*s", (int)(last - path + strlen(".zip")), path);
    enum file_result result = find_named(load, archive, source);
    return result == FILE_FOUND ? enter(load, last + strlen(".zip/"), source) : result;
}

static enum file_result find_named(struct load *load, const char *name, struct file_source **source)
{
    char path[PATH_BYTES];
    if (path_is_url(name))
        return refuse(load, name,
                      "is a URL, and nothing is fetched: send the file with the request or as an asset");
    if (path_is_absolute(name))
        return refuse(load, name,
                      "is an absolute path: name a part of the request or a file under the library");
    if (strlen(name) >= PATH_BYTES - 1)
        return refuse(load, name, "is too long for a file's name");
    const struct file_source *scene = load->state->main_member;
    enum file_result zipped = scene && path_resolve(path, scene->file.name, name)
                                  ? members_find(load, scene->archive, path, false, source)
                                  : FILE_MISSING;
    if (zipped != FILE_MISSING)
        return zipped;
    if (!path_resolve(path, "", name))
        return refuse(load, name, "leads outside the library");
    if (!*path)
        return refuse(load, name, "is not a file's name");
    enum file_result result = parts_find(load, path, false, source);
    if (result == FILE_MISSING)
        result = library_recall(load, path, source);
    if (result == FILE_MISSING)
        result = find_through_archive(load, path, source);
    if (result == FILE_MISSING && (result = parts_find(load, path, true, source)) == FILE_FOUND &&
        !(*source)->archive)
        warnings_add(load->warnings, "the part \"%.100s\" stands for \"%.100s\"", (*source)->file.name, name);
    return result;
}

static enum file_result find_near(struct load *load, const char *beside, const char *name,
                                  struct file_source **source)
{
    char path[PATH_BYTES];
    if (!path_resolve(path, beside, name) || !*path)
        return FILE_MISSING;
    enum file_result result = library_recall(load, path, source);
    return result == FILE_MISSING && library_respell(load, path) ? library_recall(load, path, source)
                                                                 : result;
}

/* Exporters write paths of their own machines, and archives then put the files beside the model or in
 * "textures". */
static enum file_result find_moved(struct load *load, const char *beside, const char *name,
                                   struct file_source **source)
{
    const char *tails[MAX_FOREIGN_FOLDERS + 1] = {path_base(name)};
    int count = 1;
    while (count <= MAX_FOREIGN_FOLDERS && tails[count - 1] > name) {
        const char *tail = tails[count - 1] - 1;
        while (tail > name && tail[-1] != '/' && tail[-1] != '\\')
            tail--;
        tails[count++] = tail;
    }
    enum file_result result = FILE_MISSING;
    while (count-- && result == FILE_MISSING)
        result = find_near(load, beside, tails[count], source);
    char usual[PATH_BYTES];
    if (result == FILE_MISSING && snprintf(usual, sizeof usual, "textures/%s", tails[0]) < (int)sizeof usual)
        result = find_near(load, beside, usual, source);
    return result;
}

/* A name that points elsewhere is not an error here: the model's author wrote it, not the user. */
static enum file_result find_side_file(struct load *load, const char *name, const struct file *beside,
                                       struct file_source **source)
{
    const char *base = path_base(name);
    if (!*base || strcmp(base, ".") == 0 || strcmp(base, "..") == 0)
        return FILE_MISSING;
    char path[PATH_BYTES];
    bool relative = !path_is_url(name) && !path_is_absolute(name) && path_resolve(path, beside->name, name);
    bool stored = beside->source && beside->source->kind == SOURCE_LIBRARY;
    enum file_result result = relative ? parts_find(load, path, false, source) : FILE_MISSING;
    if (result == FILE_MISSING && relative && stored)
        result = library_recall(load, path, source);
    if (result == FILE_MISSING)
        result = parts_find(load, relative || path_resolve(path, "", name) ? path : base, true, source);
    if (result == FILE_MISSING && relative)
        result = find_near(load, beside->name, name, source);
    return result == FILE_MISSING ? find_moved(load, beside->name, name, source) : result;
}

/* A zipped file looks in its archive, then in those around that, and then as the outermost would. */
static enum file_result find_beside(struct load *load, const char *name, const struct file *beside,
                                    struct file_source **source)
{
    for (; beside->source && beside->source->archive; beside = &beside->source->archive->file) {
        char path[PATH_BYTES];
        bool resolved = (!path_is_absolute(name) && path_resolve(path, beside->name, name)) ||
                        path_resolve(path, "", name);
        enum file_result result =
            members_find(load, beside->source->archive, resolved ? path : path_base(name), true, source);
        if (result != FILE_MISSING)
            return result;
    }
    return find_side_file(load, name, beside, source);
}

enum file_result load_find(struct load *load, const char *name, const struct file *beside, struct file *file)
{
    if (workspace_stopped(load->work)) {
        load_failed(load);
        return FILE_FAILED;
    }
    struct file_source *source = NULL;
    enum file_result result = has_prefix(name, "data:")        ? find_data_uri(load, name, &source)
                              : has_prefix(name, ASSET_PREFIX) ? find_asset(load, name, &source)
                              : beside                         ? find_beside(load, name, beside, &source)
                                                               : find_named(load, name, &source);
    if (result == FILE_FOUND)
        *file = source->file;
    return result;
}
