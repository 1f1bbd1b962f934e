#include "server/cli/output.h"

#include "server/base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *path, struct problem *problem)
{
    return problem_set(problem, FAULT_UNAVAILABLE, "cannot write %s: %s",
                       strcmp(path, "-") == 0 ? "to standard output" : path, strerror(errno));
}

static bool names_another_format(const char *path)
{
    static const char *const extensions[] = {".jpg", ".jpeg", ".webp", ".gif",
                                             ".bmp", ".tif",  ".tiff", ".exr"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof extensions / sizeof *extensions; i++)
        if (strcasecmp(extension, extensions[i]) == 0)
            return true;
    return false;
}

const char *output_format(const char *path)
{
    static const struct {
        const char *extension, *format;
    } formats[] = {{".png", "png"}, {".npz", "npz"}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof formats / sizeof *formats; i++)
        if (strcasecmp(extension, formats[i].extension) == 0)
            return formats[i].format;
    return NULL;
}

bool output_check(const char *path, const char *input_path, bool is_picture, struct problem *problem)
{
    if (strcmp(path, "-") == 0)
        return !is_picture || !isatty(STDOUT_FILENO) ||
               problem_set(problem, FAULT_BAD_REQUEST,
                           "standard output is a terminal; redirect it or name a file");
    if (names_another_format(path))
        return problem_set(problem, FAULT_BAD_REQUEST, "%s: pictures are written as PNG; name a .png file",
                           path);
    struct stat output, input;
    if (stat(path, &output) == 0)
        return stat(input_path, &input) != 0 || input.st_dev != output.st_dev ||
               input.st_ino != output.st_ino ||
               problem_set(problem, FAULT_BAD_REQUEST, "%s is the input; name another output", path);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    return access(dirname(folder), W_OK) == 0 || cannot_write(path, problem);
}

static bool write_and_close(int descriptor, struct bytes content)
{
    bool written = descriptor >= 0 && stream_write(descriptor, content.data, content.size);
    return descriptor >= 0 && close(descriptor) == 0 && written;
}

static bool replace_file(const char *path, mode_t mode, struct bytes content)
{
    char target[PATH_MAX], temporary[PATH_MAX + 32], folder[PATH_MAX];
    if (!realpath(path, target)) /* a link stays a link */
        snprintf(target, sizeof target, "%s", path);
    memcpy(folder, target, sizeof folder);
    snprintf(temporary, sizeof temporary, "%s/.rasterd-XXXXXX", dirname(folder));
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    fchmod(descriptor, mode);
    if (write_and_close(descriptor, content) && rename(temporary, target) == 0)
        return true;
    int error = errno;
    unlink(temporary);
    errno = error;
    return false;
}

bool output_write(const char *path, struct bytes content, struct problem *problem)
{
    struct stat existing;
    mode_t mask = umask(0);
    umask(mask);
    bool written;
    if (strcmp(path, "-") == 0)
        written = stream_write(STDOUT_FILENO, content.data, content.size);
    else if (stat(path, &existing) != 0)
        written = replace_file(path, DEFFILEMODE & ~mask, content);
    else if (S_ISREG(existing.st_mode))
        written = replace_file(path, existing.st_mode & ACCESSPERMS, content);
    else
        written = write_and_close(open(path, O_WRONLY | O_CLOEXEC), content);
    return written || cannot_write(path, problem);
}
