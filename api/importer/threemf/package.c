#include "api/importer/threemf/package.h"

#include "api/archive/zip_memory.h"
#include "api/importer/common/memory.h"
#include "api/importer/common/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct package {
    struct zip_memory file;
    unzFile archive;
    LIST(unz64_file_pos) members;
    struct lookup by_name;
};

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
    package->file = (struct zip_memory){.data = (const uint8_t *)file.data, .size = file.size};
    package->archive = zip_memory_open(&package->file);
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
