/* realpath decides whether a name stays inside. The file is then opened step by step without following links,
 * so one that is swapped in after the check leads nowhere. */
#include "api/files/library.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { KEY_BYTES = 2 * PATH_BYTES };

struct library {
    char root[PATH_MAX + 1]; /* without links, and ending in a slash */
    /* tsearch trees: the folders that were listed, and the paths in them by their caseless spelling. */
    void *listed, *spellings;
};

static void library_destroy(void *item)
{
    struct library *library = item;
    tdestroy(library->listed, free);
    tdestroy(library->spellings, free);
    free(library);
}

static struct library *library_of(struct load *load)
{
    if (load->state->library || !load->request->library)
        return load->state->library;
    struct library *library = calloc(1, sizeof *library);
    if (!library || !realpath(*load->request->library ? load->request->library : ".", library->root)) {
        free(library);
        return NULL;
    }
    size_t length = strlen(library->root);
    if (library->root[length - 1] != '/')
        memcpy(library->root + length, "/", sizeof "/");
    return load->state->library = load_own(load, library, library_destroy);
}

/* The path from the root once links are followed, kept in `real`. NULL with errno, EXDEV if it is outside. */
static const char *follow_links(const struct library *library, const char *path, char real[PATH_MAX])
{
    char joined[sizeof library->root + PATH_BYTES];
    snprintf(joined, sizeof joined, "%s%s", library->root, path);
    if (!realpath(joined, real))
        return NULL;
    size_t length = strlen(library->root);
    if (strncmp(real, library->root, length - 1) == 0 && real[length - 1] == '\0')
        return "";
    errno = EXDEV;
    return strncmp(real, library->root, length) == 0 ? real + length : NULL;
}

/* File times advance in ticks, so a second change within one would go unseen. Letting the tick pass means
 * that what is read afterwards is the last content to bear these times. */
static void outlast_tick(const struct timespec *changed)
{
    struct timespec now, tick;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    double ahead_ns =
        ((double)changed->tv_sec - (double)now.tv_sec) * 1e9 + (double)(changed->tv_nsec - now.tv_nsec);
    if (ahead_ns >= 0 && ahead_ns < 2.0 * (double)tick.tv_nsec)
        nanosleep(&tick, NULL);
}

static enum file_result refuse(struct load *load, const char *path, const char *reason)
{
    problem_set(load->problem, FAULT_BAD_FILE, "\"%.300s\" cannot be read: %s", path, reason);
    return FILE_FAILED;
}

enum file_result library_find(struct load *load, const char *path, struct file_source **source)
{
    const struct library *library = library_of(load);
    if (!library)
        return FILE_MISSING;
    load->state->used_library = true;
    char real[PATH_MAX];
    struct stat status;
    const char *location = follow_links(library, path, real);
    if (!location || lstat(real, &status) != 0) {
        if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG)
            return FILE_MISSING;
        return refuse(load, path,
                      errno == EXDEV ? "it is a link that leads outside the library" : strerror(errno));
    }
    if (!S_ISREG(status.st_mode))
        return refuse(load, path, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file");
    outlast_tick(&status.st_ctim);
    const uint64_t facts[] = {status.st_dev,         status.st_ino,          status.st_size,
                              status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                              status.st_ctim.tv_nsec};
    *source = source_create(load, SOURCE_LIBRARY, path, location);
    return *source && source_identify(load, *source, (struct bytes){(const uint8_t *)facts, sizeof facts})
               ? FILE_FOUND
               : FILE_FAILED;
}

int library_open(struct load *load, const char *location)
{
    char steps[PATH_MAX], *rest = steps;
    snprintf(steps, sizeof steps, "%s", location);
    int descriptor = open(load->state->library->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    while (descriptor >= 0 && rest) {
        const char *step = strsep(&rest, "/");
        int folder = descriptor, mode = rest ? O_PATH | O_DIRECTORY : O_RDONLY | O_NONBLOCK | O_NOCTTY;
        descriptor = openat(folder, step, mode | O_NOFOLLOW | O_CLOEXEC);
        int error = errno;
        close(folder);
        errno = error;
    }
    return descriptor;
}

static int compare_exactly(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Keeps a key, followed by a folder and a name, and returns whether the key was new. */
static bool remember(void **tree, const char *key, const char *folder, const char *name)
{
    char *entry;
    if (asprintf(&entry, "%s%c%s%s", key, 0, folder, name) < 0)
        return false;
    char **node = tsearch(entry, tree, compare_exactly);
    if (node && *node == entry)
        return true;
    free(entry);
    return false;
}

/* The folder as it is, and then the name's caseless spelling. */
static bool key_of(char key[KEY_BYTES], const char *folder, const char *name)
{
    char *caseless = path_caseless(name);
    bool fits = caseless && snprintf(key, KEY_BYTES, "%s%s", folder, caseless) < KEY_BYTES;
    free(caseless);
    return fits;
}

DIR *library_open_folder(struct load *load, const char *folder)
{
    const struct library *library = library_of(load);
    char real[PATH_MAX];
    return library && follow_links(library, folder, real) ? opendir(real) : NULL;
}

/* Each folder is read once in a load, however many names miss. `folder` is empty or ends in a slash. */
static void list_folder(struct library *library, const char *folder)
{
    char real[PATH_MAX];
    if (!remember(&library->listed, folder, "", "") || !follow_links(library, folder, real))
        return;
    DIR *listing = opendir(real);
    if (!listing)
        return;
    char key[KEY_BYTES];
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (key_of(key, folder, entry->d_name))
            remember(&library->spellings, key, folder, entry->d_name);
    closedir(listing);
}

bool library_respell(struct load *load, char path[PATH_BYTES])
{
    struct library *library = library_of(load);
    char steps[PATH_BYTES], folder[PATH_BYTES] = "", key[KEY_BYTES];
    snprintf(steps, sizeof steps, "%s", path);
    for (char *rest = steps; library;) {
        list_folder(library, folder);
        char **entry =
            key_of(key, folder, strsep(&rest, "/")) ? tfind(key, &library->spellings, compare_exactly) : NULL;
        if (!entry || snprintf(rest ? folder : path, PATH_BYTES, rest ? "%s/" : "%s",
                               *entry + strlen(*entry) + 1) >= PATH_BYTES)
            break;
        if (!rest)
            return true;
    }
    return false;
}
