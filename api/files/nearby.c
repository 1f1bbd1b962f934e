#include "api/files/nearby.h"

#include "api/files/library.h"
#include "api/files/parts.h"

#include <fcntl.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static enum file_result find_exactly(struct load *load, const char *beside, const char *name,
                                     struct file_source **source)
{
    char path[PATH_BYTES];
    if (!path_resolve(path, beside, name) || !*path)
        return FILE_MISSING;
    enum file_result result = parts_find(load, path, false, source);
    return result == FILE_MISSING ? library_recall(load, path, source) : result;
}

/* "a/b/c" becomes "a/b", which path_resolve takes for a file in "a". */
static bool climb(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
    return slash && strchr(path, '/');
}

enum file_result load_find_include(struct load *load, const char *name, const struct file *from,
                                   bool forgiving, struct file *file)
{
    static const char assets[] = "Assets/";
    if (workspace_stopped(load->work)) {
        load_failed(load);
        return FILE_FAILED;
    }
    char above[PATH_BYTES];
    snprintf(above, sizeof above, "%s", from ? from->name : "");
    struct file_source *source = NULL;
    enum file_result result = FILE_MISSING;
    if (!path_is_absolute(name) && !path_is_url(name)) {
        result = find_exactly(load, above, name, &source);
        if (result == FILE_MISSING && strchr(above, '/'))
            result = find_exactly(load, "", name, &source);
        while (result == FILE_MISSING && forgiving && climb(above))
            result = find_exactly(load, above, name, &source);
        if (result == FILE_MISSING && strncasecmp(name, assets, sizeof assets - 1) == 0)
            result = find_exactly(load, "", name + sizeof assets - 1, &source);
    }
    if (result == FILE_FOUND)
        *file = source->file;
    /* With a colon it could be an asset, which a stored job would not know to keep. */
    if (result == FILE_MISSING && forgiving && (!strchr(name, ':') || path_is_absolute(name)))
        result = load_find(load, name, from ? from : &(struct file){.name = ""}, file);
    return result;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool add_path(struct load *load, struct listing *listing, const char *folder, const char *name)
{
    if ((listing->count & (listing->count - 1)) == 0) {
        char **larger = LOAD_NEW(load, char *, 2 * listing->count + 1);
        if (!larger)
            return false;
        if (listing->count)
            memcpy(larger, listing->paths, listing->count * sizeof *larger);
        listing->paths = larger;
    }
    char *path = LOAD_NEW(load, char, strlen(folder) + strlen(name) + 1);
    if (path)
        stpcpy(stpcpy(listing->paths[listing->count++] = path, folder), name);
    return path != NULL;
}

bool load_list_beside(struct load *load, const struct file *file, const char *suffix, struct listing *listing)
{
    *listing = (struct listing){0};
    char folder[PATH_BYTES];
    snprintf(folder, sizeof folder, "%.*s", (int)(path_base(file->name) - file->name), file->name);
    DIR *entries = file->source->kind == SOURCE_LIBRARY ? library_open_folder(load, folder) : NULL;
    if (!entries)
        return true;
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, strlen(folder) + 1, (const uint8_t *)folder);
    bool whole = true;
    for (const struct dirent *entry; whole && (entry = readdir(entries));) {
        struct stat status;
        if (!path_ends_with(entry->d_name, suffix) ||
            fstatat(dirfd(entries), entry->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode))
            continue;
        const uint64_t facts[] = {status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                                  status.st_ctim.tv_nsec};
        sha256_update(&hash, strlen(entry->d_name) + 1, (const uint8_t *)entry->d_name);
        sha256_update(&hash, sizeof facts, (const uint8_t *)facts);
        whole = add_path(load, listing, folder, entry->d_name);
    }
    closedir(entries);
    sha256_digest(&hash, sizeof listing->identity, listing->identity);
    if (listing->count)
        qsort(listing->paths, listing->count, sizeof *listing->paths, compare_paths);
    return whole;
}
