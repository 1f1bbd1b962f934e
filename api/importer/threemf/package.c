#include "api/importer/threemf/package.h"

#include "api/importer/common/memory_file.h"

#include <ctype.h>
#include <minizip/unzip.h>
#include <stdlib.h>
#include <string.h>

enum { IGNORE_CASE = 2 };

struct package {
    struct memory_file file;
    unzFile archive;
};

static voidpf open_stream(voidpf file, const void *name, int mode)
{
    (void)name, (void)mode;
    return file;
}

static uLong read_stream(voidpf file, voidpf stream, void *bytes, uLong size)
{
    (void)stream;
    return memory_file_read(file, bytes, 1, size);
}

static ZPOS64_T tell_stream(voidpf file, voidpf stream)
{
    (void)stream;
    return ((struct memory_file *)file)->position;
}

static long seek_stream(voidpf file, voidpf stream, ZPOS64_T offset, int origin)
{
    (void)stream;
    return memory_file_seek(file, offset, origin) ? 0 : -1;
}

static int succeed(voidpf file, voidpf stream)
{
    (void)file, (void)stream;
    return 0;
}

struct package *package_open(struct content file)
{
    struct package *package = allocate(1, sizeof *package);
    package->file.content = file;
    zlib_filefunc64_def functions = {
        .zopen64_file = open_stream,
        .zread_file = read_stream,
        .ztell64_file = tell_stream,
        .zseek64_file = seek_stream,
        .zclose_file = succeed,
        .zerror_file = succeed,
        .opaque = &package->file,
    };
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
