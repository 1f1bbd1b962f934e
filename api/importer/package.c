#include "api/importer/package.h"

#include <ctype.h>
#include <minizip/unzip.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { IGNORE_CASE = 2 };

struct package {
    unzFile archive;
};

static voidpf open_stream(voidpf stream, const void *name, int mode)
{
    (void)name;
    (void)mode;
    return stream;
}

struct package *package_open(struct content file)
{
    struct package *package = allocate(1, sizeof *package);
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = open_stream;
    functions.opaque = fmemopen(file.data, file.size, "rb");
    package->archive = unzOpen2_64("", &functions);
    if (!package->archive)
        fail("it is not a whole zip archive");
    return package;
}

static bool locate(struct package *package, const char *path)
{
    char plain[IMPORT_NAME_BYTES] = "";
    path += *path == '/';
    if (unzLocateFile(package->archive, path, IGNORE_CASE) == UNZ_OK)
        return true;
    for (size_t length = 0; *path && length + 1 < sizeof plain; length++) {
        bool escape = path[0] == '%' && isxdigit((unsigned char)path[1]) && isxdigit((unsigned char)path[2]);
        plain[length] = escape ? (char)strtol((char[]){path[1], path[2], '\0'}, NULL, 16) : *path;
        path += escape ? 3 : 1;
    }
    return unzLocateFile(package->archive, plain, IGNORE_CASE) == UNZ_OK;
}

bool package_read(struct package *package, const char *path,
                  void (*take)(void *context, const char *bytes, size_t size), void *context)
{
    if (!locate(package, path))
        return false;
    char piece[1 << 16];
    int size = unzOpenCurrentFile(package->archive) == UNZ_OK ? 0 : -1;
    while (size >= 0 && (size = unzReadCurrentFile(package->archive, piece, sizeof piece)) > 0)
        take(context, piece, (size_t)size);
    if (size < 0 || unzCloseCurrentFile(package->archive) != UNZ_OK)
        fail("%s is damaged or encrypted", path);
    return true;
}
