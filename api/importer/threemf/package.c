#include "api/importer/threemf/package.h"

#include "api/importer/common/memory_file.h"
#include "api/importer/common/text.h"

#include <ctype.h>
#include <minizip/unzip.h>
#include <stdio.h>
#include <string.h>

struct package {
    struct memory_file file;
    unzFile archive;
    LIST(unz64_file_pos) members;
    struct lookup by_name;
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

void package_plain_path(char plain[IMPORT_NAME_BYTES], const char *path)
{
    snprintf(plain, IMPORT_NAME_BYTES, "%s", path + (*path == '/'));
    for (char *at = text_unescaped(plain); *at; at++)
        *at = *at == '\\' ? '/' : (char)tolower((unsigned char)*at);
}

static void list_members(struct package *package)
{
    unzFile archive = package->archive;
    for (int result = unzGoToFirstFile(archive); result == UNZ_OK; result = unzGoToNextFile(archive)) {
        char name[IMPORT_NAME_BYTES] = "", plain[IMPORT_NAME_BYTES];
        unzGetCurrentFileInfo64(archive, NULL, name, sizeof name - 1, NULL, 0, NULL, 0);
        package_plain_path(plain, name);
        *lookup_entry(&package->by_name, plain, strlen(plain)) = (int)package->members.count;
        unzGetFilePos64(archive, LIST_ADD(package->members));
    }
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
    list_members(package);
    return package;
}

static bool locate(struct package *package, const char *path)
{
    char plain[IMPORT_NAME_BYTES];
    package_plain_path(plain, path);
    int member = lookup_find(&package->by_name, plain, strlen(plain));
    return member != NOT_FOUND &&
           unzGoToFilePos64(package->archive, &package->members.items[member]) == UNZ_OK;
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
