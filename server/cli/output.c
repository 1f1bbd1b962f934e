#include "server/cli/output.h"

#include "api/files/path.h"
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

/* Those with no format are refused, so that no file belies its name. */
static const struct extension {
    const char *suffix, *format;
} extensions[] = {{".png", "png"}, {".jpg", "jpeg"}, {".jpeg", "jpeg"}, {".webp", "webp"},
                  {".npz", "npz"}, {".gif", NULL},   {".bmp", NULL},    {".tif", NULL},
                  {".tiff", NULL}, {".exr", NULL},   {".avif", NULL}};

static const struct extension *extension_of(const char *path)
{
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (path_ends_with(path, extensions[i].suffix))
            return &extensions[i];
    return NULL;
}

const char *output_format(const char *path)
{
    const struct extension *extension = extension_of(path);
    return extension ? extension->format : NULL;
}

bool output_check(const char *path, const char *input_path, bool is_picture, struct problem *problem)
{
    if (strcmp(path, "-") == 0)
        return !is_picture || !isatty(STDOUT_FILENO) ||
               problem_set(problem, FAULT_BAD_REQUEST,
                           "standard output is a terminal; redirect it or name a file");
    if (extension_of(path) && !(is_picture && output_format(path)))
        return problem_set(
            problem, FAULT_BAD_REQUEST,
            is_picture ? "%s: pictures are written as PNG, JPEG or WebP; name a .png, .jpg or .webp file"
                       : "%s: the output is JSON, not a picture",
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
