/* The input is a 3MF package, or else the members below with a NUL after each. Those are packed here, since a
 * mutated archive would seldom get past its checksums. */
#include "tests/fuzz/importer/harness.h"

#include <stdlib.h>
#include <zlib.h>

static const char *const names[] = {"3D/3dmodel.model", "Metadata/model_settings.config", "3D/a.model",
                                    "t.png"};

enum { HEADER_ROOM = 1024 };

static uint8_t *put(uint8_t *at, uint64_t number, size_t bytes)
{
    return mempcpy(at, &number, bytes);
}

/* What a member's own header and its entry in the directory have in common. */
static uint8_t *put_facts(uint8_t *at, const char *name, const uint8_t *data, size_t size)
{
    at = put(put(at, 20, 2), 0, 8); /* the version; then flags, method and time */
    at = put(put(put(at, crc32(0, data, (unsigned)size), 4), size, 4), size, 4);
    return put(at, strlen(name), 4);
}

static size_t pack(uint8_t *archive, const uint8_t *data, const uint8_t *end)
{
    uint8_t directory[HEADER_ROOM], *entry = directory, *at = archive;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t size = strnlen((const char *)data, (size_t)(end - data)), length = strlen(names[i]);
        entry = put_facts(put(put(entry, 0x02014b50, 4), 20, 2), names[i], data, size);
        entry = mempcpy(put(put(put(entry, 0, 2), 0, 8), (uint64_t)(at - archive), 4), names[i], length);
        at = mempcpy(mempcpy(put_facts(put(at, 0x04034b50, 4), names[i], data, size), names[i], length), data,
                     size);
        data += size + (data + size < end);
    }
    size_t start = (size_t)(at - archive), directory_size = (size_t)(entry - directory);
    at = put(mempcpy(at, directory, directory_size), 0x06054b50, 8);
    at = put(put(put(put(at, COUNT_OF(names), 2), COUNT_OF(names), 2), directory_size, 4), start, 6);
    return (size_t)(at - archive);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *archive = size && *data != 'P' ? malloc(size + HEADER_ROOM) : NULL;
    fuzz_reader(threemf_read, archive ? archive : data, archive ? pack(archive, data, data + size) : size);
    free(archive);
    return 0;
}
