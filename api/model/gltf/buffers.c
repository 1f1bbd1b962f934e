/* Buffers and their views, which EXT_meshopt_compression may have packed. */
#include "api/model/gltf/reader.h"

#include <ctype.h>
#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool gltf_count_unpacked(struct gltf *gltf, double bytes)
{
    double mib = ceil(((double)gltf->unpacked_bytes + bytes) / (1 << 20));
    if (!LIMIT_CHECK(gltf->load->limits, max_file_mib, mib, gltf->load->problem))
        return false;
    gltf->unpacked_bytes += (size_t)bytes;
    return true;
}

const char *gltf_uri_name(struct gltf *gltf, const char *uri)
{
    if (strncasecmp(uri, "data:", 5) == 0 || !strchr(uri, '%'))
        return uri;
    char *name = scratch_take(&gltf->builder->scratch, strlen(uri) + 1, 1), *end = name;
    if (!name)
        return NULL;
    for (const char *at = uri; *at; at++) {
        bool escape = *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        long code = escape ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : 0;
        *end++ = code ? (char)code : *at;
        at += code ? 2 : 0;
    }
    /* Some exporters write a name that has a percent sign without escaping it. */
    struct file file;
    if (asset_find_side_file(gltf->builder, name, &file) == FILE_MISSING &&
        asset_find_side_file(gltf->builder, uri, &file) == FILE_FOUND)
        return uri;
    return gltf_ok(gltf) ? name : NULL;
}

static bool read_buffer(struct gltf *gltf, int index, struct bytes *content)
{
    const char *uri = gltf_text(gltf, gltf_item(gltf, "buffers", index), "uri", NULL);
    if (!uri) {
        if (index > 0 || !gltf->binary_chunk.data)
            return GLTF_FAIL(gltf, "it has no \"uri\", and is not the binary chunk of a GLB file");
        *content = gltf->binary_chunk;
        return true;
    }
    const char *name = gltf_uri_name(gltf, uri);
    enum file_result result = name ? asset_read_side_file(gltf->builder, name, content) : FILE_FAILED;
    if (result == FILE_MISSING)
        return GLTF_FAIL(gltf, "the file \"%.200s\" is missing; send it along with the model", name);
    gltf->known_bytes += content->size;
    return result == FILE_FOUND;
}

/* The range that an object's buffer, byteOffset and byteLength name. */
static bool read_range(struct gltf *gltf, const json_t *object, struct bytes *range)
{
    int index = gltf_required_index(gltf, object, "buffer", "buffers");
    size_t offset = gltf_whole(gltf, object, "byteOffset", 0),
           size = gltf_whole(gltf, object, "byteLength", 0);
    if (!gltf_ok(gltf))
        return false;
    struct bytes *buffer = &gltf->buffers[index];
    if (!buffer->data && !read_buffer(gltf, index, buffer))
        return gltf_ok_at(gltf, "buffers", index);
    if (!size)
        return GLTF_FAIL(gltf, "\"byteLength\" must be at least 1");
    if (offset + size > buffer->size)
        return GLTF_FAIL(gltf, "it ends at byte %zu, but buffers[%d] has only %zu", offset + size, index,
                         buffer->size);
    *range = (struct bytes){buffer->data + offset, size};
    return true;
}

enum meshopt_mode { MESHOPT_ATTRIBUTES, MESHOPT_TRIANGLES, MESHOPT_INDICES };
enum meshopt_filter { MESHOPT_NONE, MESHOPT_OCTAHEDRAL, MESHOPT_QUATERNION, MESHOPT_EXPONENTIAL };

struct packing {
    enum meshopt_mode mode;
    enum meshopt_filter filter;
    size_t count, stride;
};

/* The library asserts all of these. */
static bool is_valid_packing(struct packing packing)
{
    size_t stride = packing.stride;
    if (packing.mode != MESHOPT_ATTRIBUTES)
        return (stride == 2 || stride == 4) && packing.filter == MESHOPT_NONE &&
               (packing.mode == MESHOPT_INDICES || packing.count % 3 == 0);
    if (packing.filter == MESHOPT_OCTAHEDRAL)
        return stride == 4 || stride == 8;
    if (packing.filter == MESHOPT_QUATERNION)
        return stride == 8;
    return stride >= 4 && stride <= 256 && stride % 4 == 0;
}

static bool unpack(struct packing packing, struct bytes packed, void *data)
{
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const filters[])(void *, size_t, size_t) = {
        NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp};
    if (decoders[packing.mode](data, packing.count, packing.stride, packed.data, packed.size) != 0)
        return false;
    if (filters[packing.filter])
        filters[packing.filter](data, packing.count, packing.stride);
    return true;
}

static bool read_meshopt(struct gltf *gltf, const json_t *extension, struct bytes *content)
{
    /* At best the codec spends two bits on sixteen bytes. */
    enum { BEST_RATIO = 64 };
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    struct packing packing = {
        .mode = gltf_choice(gltf, extension, "mode", modes),
        .filter = gltf_choice(gltf, extension, "filter", filters),
        .count = gltf_whole(gltf, extension, "count", 0),
        .stride = gltf_whole(gltf, extension, "byteStride", 0),
    };
    struct bytes packed = {0};
    if (!read_range(gltf, extension, &packed))
        return false;
    if (!is_valid_packing(packing))
        return GLTF_FAIL(gltf, "the meshopt mode, filter, count and byteStride do not go together");
    size_t size = packing.count * packing.stride;
    if (size / BEST_RATIO > packed.size)
        return GLTF_FAIL(gltf, "%zu bytes of meshopt data cannot hold %zu elements", packed.size,
                         packing.count);
    uint8_t *data =
        gltf_count_unpacked(gltf, (double)size) ? scratch_take(&gltf->builder->scratch, size, 1) : NULL;
    if (!data)
        return false;
    if (!unpack(packing, packed, data))
        return GLTF_FAIL(gltf, "the meshopt data is damaged, or newer than EXT_meshopt_compression allows");
    gltf->known_bytes += size;
    *content = (struct bytes){data, size};
    return true;
}

bool gltf_view(struct gltf *gltf, int index, struct bytes *content)
{
    if (!gltf->views[index].data) {
        const json_t *view = gltf_item(gltf, "bufferViews", index);
        const json_t *packed = gltf_extension(gltf, view, "EXT_meshopt_compression");
        if (packed)
            read_meshopt(gltf, packed, &gltf->views[index]);
        else
            read_range(gltf, view, &gltf->views[index]);
    }
    *content = gltf->views[index];
    return gltf_ok_at(gltf, "bufferViews", index);
}
