#include "server/disk/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

struct path path_join(const char *folder, const char *name)
{
    struct path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

/* Closes `file` and passes on `succeeded` with its errno. */
static bool close_after(int file, bool succeeded)
{
    int reason = errno;
    close(file);
    errno = reason;
    return succeeded;
}

bool disk_sync_folder(const char *folder)
{
    int file = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some network file systems answer EINVAL: their folder changes are synchronous already. */
    return file >= 0 && close_after(file, fsync(file) == 0 || errno == EINVAL);
}

bool disk_make_folder(const char *folder)
{
    if (access(folder, F_OK) == 0)
        return true;
    if (errno != ENOENT || !folder[0])
        return false;
    struct path copy = path_join(folder, "");
    const char *parent = dirname(copy.text);
    return disk_make_folder(parent) && (mkdir(folder, 0770) == 0 || errno == EEXIST) &&
           disk_sync_folder(parent);
}

bool disk_clear_folder(const char *folder, bool (*spare)(const char *name))
{
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOENT;
    int reason = 0;
    /* The names with a dot are the folder, its parent, and what NFS keeps of a file that is still open. */
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.' && !(spare && spare(entry->d_name)) &&
            unlinkat(dirfd(listing), entry->d_name, 0) != 0 && errno != ENOENT)
            reason = errno;
    closedir(listing);
    rmdir(folder);
    errno = reason;
    return !reason;
}

bool disk_has_room(const char *folder, uint64_t size)
{
    if (access(path_join(folder, "").text, W_OK | X_OK) != 0) {
        struct path copy = path_join(folder, "");
        return errno == ENOENT && copy.text[0] && disk_has_room(dirname(copy.text), size);
    }
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0)
        return false;
    /* A file system that keeps no count of blocks or of files gives 0 for its total. */
    uint64_t free_bytes = (uint64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
    errno = ENOSPC;
    return (!disk.f_blocks || size <= free_bytes) && (!disk.f_files || disk.f_favail > 1);
}

bool disk_try_room(const char *folder, const char *temporary, uint64_t size)
{
    struct path path = path_join(folder, temporary);
    int file = disk_has_room(folder, size) ? open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0660) : -1;
    if (file < 0)
        return false;
    int reason = posix_fallocate(file, 0, (off_t)size);
    close(file);
    unlink(path.text);
    errno = reason;
    return !reason;
}

uint64_t disk_in_blocks(uint64_t size)
{
    return size ? (size + DISK_BLOCK_BYTES - 1) / DISK_BLOCK_BYTES * DISK_BLOCK_BYTES : DISK_BLOCK_BYTES;
}

static bool write_pieces(int file, const struct bytes *pieces, size_t piece_count)
{
    for (const struct bytes *piece = pieces; piece < pieces + piece_count; piece++) {
        for (size_t done = 0; done < piece->size;) {
            ssize_t written = write(file, piece->data + done, piece->size - done);
            if (written < 0 && errno != EINTR)
                return false;
            done += written > 0 ? (size_t)written : 0;
        }
    }
    return true;
}

bool disk_write(const char *temporary, const char *folder, const char *name, const struct bytes *pieces,
                size_t piece_count)
{
    int file = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0660);
    if (file < 0)
        return false;
    if (close_after(file, write_pieces(file, pieces, piece_count) && fsync(file) == 0) &&
        rename(temporary, path_join(folder, name).text) == 0)
        return disk_sync_folder(folder);
    int reason = errno;
    unlink(temporary);
    errno = reason;
    return false;
}

bool disk_read(int file, uint64_t offset, void *buffer, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (count == 0)
            errno = EBADMSG;
        if (count <= 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool disk_problem(struct problem *problem, const char *action)
{
    char buffer[128];
    int reason = errno;
    const char *text = strerror_r(reason, buffer, sizeof buffer);
    if (reason == ENOSPC || reason == EDQUOT || reason == EFBIG)
        return problem_set(problem, FAULT_STORAGE_FULL, "cannot %s: the disk under data-dir is full (%s)",
                           action, text);
    return problem_set(problem, FAULT_UNAVAILABLE, "cannot %s in data-dir: %s", action, text);
}

bool is_hex_name(const char *text, size_t digits)
{
    return strspn(text, "0123456789abcdef") == digits && !text[digits];
}
