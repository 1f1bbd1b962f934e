#include "api/archive/unzip.h"

#include "api/archive/zip_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <uniconv.h>
#include <unistr.h>

enum { FLAG_ENCRYPTED = 1, METHOD_STORED = 0, MADE_ON_UNIX = 3, PIECE_BYTES = 2 << 20 };
/* This extra field has a version, the raw name's CRC and the name. */
enum { FIELD_UNICODE_PATH = 0x7075, UNICODE_HEAD_BYTES = 5 };

struct zip {
    struct zip_memory memory;
    unzFile archive;
};

bool zip_recognize(const uint8_t *data, size_t size)
{
    return size >= 4 && (memcmp(data, "PK\3\4", 4) == 0 || memcmp(data, "PK\5\6", 4) == 0);
}

static bool refuse_broken(struct problem *problem)
{
    return problem_set(problem, FAULT_BAD_FILE, "it is not a whole zip archive");
}

struct zip *zip_create(const uint8_t *data, size_t size, struct problem *problem)
{
    struct zip *zip = malloc(sizeof *zip);
    if (!zip) {
        problem_out_of_memory(problem);
        return NULL;
    }
    zip->memory = (struct zip_memory){.data = data, .size = size};
    if ((zip->archive = zip_memory_open(&zip->memory)))
        return zip;
    if (size >= 4 && memcmp(data, "PK\5\6", 4) == 0) /* it begins with its end */
        problem_set(problem, FAULT_BAD_FILE, "the zip archive is empty");
    refuse_broken(problem);
    free(zip);
    return NULL;
}

void zip_destroy(struct zip *zip)
{
    if (zip)
        unzClose(zip->archive);
    free(zip);
}

/* WinZip and WinRAR keep the name in the user's code page, and add its UTF-8 in a field. */
static bool take_unicode_path(struct zip_entry *entry, const uint8_t *fields, size_t size)
{
    const uint8_t *content = zip_field(fields, &size, FIELD_UNICODE_PATH);
    if (!content || size <= UNICODE_HEAD_BYTES ||
        zip_number(content + 1, 4) !=
            crc32(0, (const uint8_t *)entry->raw_name, (uInt)strlen(entry->raw_name)))
        return false;
    snprintf(entry->name, sizeof entry->name, "%.*s", (int)(size - UNICODE_HEAD_BYTES),
             (const char *)content + UNICODE_HEAD_BYTES);
    return true;
}

/* macOS writes UTF-8 without the flag for it, and CP437 is next to never valid as UTF-8. */
static void decode_name(struct zip_entry *entry)
{
    char *converted = u8_check((const uint8_t *)entry->raw_name, strlen(entry->raw_name))
                          ? (char *)u8_strconv_from_encoding(entry->raw_name, "CP437", iconveh_error)
                          : NULL;
    snprintf(entry->name, sizeof entry->name, "%s", converted ? converted : entry->raw_name);
    free(converted);
}

static bool read_entry(unzFile archive, struct zip_entry *entry)
{
    unz_file_info64 info;
    unz64_file_pos place;
    uint8_t fields[2 * ZIP_NAME_BYTES];
    entry->raw_name[sizeof entry->raw_name - 1] = '\0';
    if (unzGetCurrentFileInfo64(archive, &info, entry->raw_name, sizeof entry->raw_name - 1, fields,
                                sizeof fields, NULL, 0) != UNZ_OK ||
        unzGetFilePos64(archive, &place) != UNZ_OK)
        return false;
    if (!take_unicode_path(entry, fields, MIN(info.size_file_extra, sizeof fields)))
        decode_name(entry);
    size_t length = strlen(entry->name);
    bool is_link = info.version >> 8 == MADE_ON_UNIX && S_ISLNK(info.external_fa >> 16);
    entry->is_file =
        length && info.size_filename < ZIP_NAME_BYTES && !strchr("/\\", entry->name[length - 1]) && !is_link;
    entry->member = (struct zipped_file){info.uncompressed_size, (uint32_t)info.crc,
                                         place.pos_in_zip_directory, place.num_of_file};
    return true;
}

bool zip_visit(struct zip *zip, bool (*visit)(void *context, const struct zip_entry *entry), void *context,
               struct problem *problem)
{
    unz_global_info64 whole;
    unzGetGlobalInfo64(zip->archive, &whole);
    for (uint64_t i = 0; i < whole.number_entry; i++) {
        struct zip_entry entry;
        if ((i ? unzGoToNextFile : unzGoToFirstFile)(zip->archive) != UNZ_OK ||
            !read_entry(zip->archive, &entry))
            return refuse_broken(problem);
        if (!visit(context, &entry))
            return false;
    }
    return true;
}

static bool refuse_damaged(struct problem *problem)
{
    return problem_set(problem, FAULT_BAD_FILE, "it is damaged in its zip archive");
}

/* minizip would hand over the packed bytes of some members that it cannot unpack. */
static bool open_member(unzFile archive, const struct zipped_file *member, struct problem *problem)
{
    unz_file_info64 info;
    if (unzGoToFilePos64(archive, &(unz64_file_pos){member->directory_offset, member->number}) != UNZ_OK ||
        unzGetCurrentFileInfo64(archive, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK)
        return refuse_damaged(problem);
    if (info.flag & FLAG_ENCRYPTED)
        return problem_set(problem, FAULT_BAD_FILE, "it is encrypted; zip it without a password");
    if (info.compression_method != METHOD_STORED && info.compression_method != Z_DEFLATED)
        return problem_set(problem, FAULT_BAD_FILE,
                           "it is compressed by method %lu; zip it with Deflate, the usual one",
                           info.compression_method);
    return unzOpenCurrentFile(archive) == UNZ_OK || refuse_damaged(problem);
}

bool zip_unpack(struct zip *zip, const struct zipped_file *member, uint8_t *output,
                const struct workspace *work, struct problem *problem)
{
    if (!open_member(zip->archive, member, problem))
        return false;
    uint64_t done = 0;
    for (int count = 1; count > 0 && done < member->size && !workspace_stopped(work);) {
        count =
            unzReadCurrentFile(zip->archive, output + done, (unsigned)MIN(member->size - done, PIECE_BYTES));
        done += (uint64_t)MAX(count, 0);
    }
    bool whole =
        unzCloseCurrentFile(zip->archive) == UNZ_OK && done == member->size; /* closing checks the CRC */
    return whole || (!workspace_stopped(work) && refuse_damaged(problem));
}
