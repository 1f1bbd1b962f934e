#include "api/model/gltf/draco.h"

#include "api/model/gltf/draco_memory.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <future>
#include <thread>

/* The most that a mesh of this size could need at once. */
static size_t largest_allocation(size_t packed_bytes, draco_counts counts)
{
    const size_t table_bytes = 8 << 20, widest_value_bytes = 64;
    return table_bytes + 16 * packed_bytes +
           widest_value_bytes * (3 * static_cast<size_t>(counts.triangles) + counts.vertices);
}

struct draco_mesh {
    draco::Mesh geometry;
};

static bool skip_metadata(draco::DecoderBuffer *buffer)
{
    try {
        allowance allowed = {largest_allocation(buffer->remaining_size(), {}), nullptr, false};
        const allowance_scope scope(&allowed);
        draco::GeometryMetadata metadata;
        return draco::MetadataDecoder().DecodeGeometryMetadata(buffer, &metadata);
    } catch (const std::exception &) {
        return false;
    }
}

bool draco_peek(const uint8_t *data, size_t size, draco_counts *counts)
{
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    draco::DracoHeader header;
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() || header.version_major != 2 ||
        header.version_minor != 2 || header.encoder_type != draco::TRIANGULAR_MESH)
        return false;
    if ((header.flags & METADATA_FLAG_MASK) && !skip_metadata(&buffer))
        return false;
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
        return draco::DecodeVarint(&counts->triangles, &buffer) &&
               draco::DecodeVarint(&counts->vertices, &buffer);
    uint8_t traversal;
    return buffer.Decode(&traversal) && draco::DecodeVarint(&counts->vertices, &buffer) &&
           draco::DecodeVarint(&counts->triangles, &buffer);
}

/* The library cannot be interrupted. So a large mesh is decoded on a thread that its caller can leave behind,
 * which then ends at its next allocation. Until then its memory is in no budget, so no other such thread
 * starts.
 */
static std::atomic<int> threads_left_behind;

struct decoding {
    std::vector<char> packed;
    draco_counts counts = {};
    std::unique_ptr<draco_mesh> mesh = std::make_unique<draco_mesh>();
    std::atomic<bool> given_up = false;
};

static void end_decoding(decoding *work)
{
    const bool left_behind = work->given_up;
    delete work;
    threads_left_behind -= left_behind;
}

static draco_result decode(decoding &work)
{
    allowance allowed = {largest_allocation(work.packed.size(), work.counts), &work.given_up, false};
    try {
        const allowance_scope scope(&allowed);
        draco::DecoderBuffer buffer;
        buffer.Init(work.packed.data(), work.packed.size());
        return draco::Decoder().DecodeBufferToGeometry(&buffer, &work.mesh->geometry).ok() ? DRACO_DECODED
                                                                                           : DRACO_DAMAGED;
    } catch (const std::exception &) {
        return allowed.system_refused ? DRACO_NO_MEMORY : DRACO_DAMAGED;
    }
}

static draco_result run_apart(const std::shared_ptr<decoding> &work, bool (*stopped)(const void *context),
                              const void *context)
{
    const std::chrono::milliseconds pause(2);
    for (; threads_left_behind; std::this_thread::sleep_for(pause))
        if (stopped(context))
            return DRACO_STOPPED;
    std::packaged_task<draco_result()> task([work] { return decode(*work); });
    std::future<draco_result> result = task.get_future();
    std::thread thread(std::move(task));
    while (result.wait_for(pause) != std::future_status::ready) {
        if (stopped(context)) {
            threads_left_behind++;
            work->given_up = true;
            thread.detach();
            return DRACO_STOPPED;
        }
    }
    thread.join();
    return result.get();
}

draco_result draco_create(const uint8_t *data, size_t size, draco_counts *counts,
                          bool (*stopped)(const void *context), const void *context, draco_mesh **mesh)
{
    const size_t most_brief_items = 20000, most_brief_bytes = 256 << 10;
    if (stopped(context))
        return DRACO_STOPPED;
    try {
        const std::shared_ptr<decoding> work(new decoding, end_decoding);
        work->packed.assign(data, data + size);
        work->counts = *counts;
        const bool brief =
            std::max(counts->triangles, counts->vertices) <= most_brief_items && size <= most_brief_bytes;
        const draco_result result = brief ? decode(*work) : run_apart(work, stopped, context);
        if (result == DRACO_DECODED) {
            *counts = {work->mesh->geometry.num_points(), work->mesh->geometry.num_faces()};
            *mesh = work->mesh.release();
        }
        return result;
    } catch (const std::exception &) { /* there was no memory, or no thread */
        return DRACO_NO_MEMORY;
    }
}

void draco_destroy(draco_mesh *mesh)
{
    delete mesh;
}

void draco_copy_indices(const draco_mesh *mesh, uint32_t *indices)
{
    for (uint32_t face = 0; face < mesh->geometry.num_faces(); face++)
        for (const draco::PointIndex &corner : mesh->geometry.face(draco::FaceIndex(face)))
            *indices++ = corner.value();
}

static uint32_t component_type_of(draco::DataType type)
{
    switch (type) {
    case draco::DT_INT8:
        return 5120;
    case draco::DT_UINT8:
        return 5121;
    case draco::DT_INT16:
        return 5122;
    case draco::DT_UINT16:
        return 5123;
    case draco::DT_UINT32:
        return 5125;
    case draco::DT_FLOAT32:
        return 5126;
    default:
        return 0;
    }
}

static size_t value_bytes(const draco::PointAttribute *attribute)
{
    return static_cast<size_t>(draco::DataTypeLength(attribute->data_type())) * attribute->num_components();
}

bool draco_describe_attribute(const draco_mesh *mesh, uint32_t id, draco_attribute *attribute)
{
    const draco::PointAttribute *source = mesh->geometry.GetAttributeByUniqueId(id);
    if (!source || !source->buffer() || !component_type_of(source->data_type()))
        return false;
    *attribute = {component_type_of(source->data_type()), source->num_components(), value_bytes(source)};
    return true;
}

bool draco_copy_attribute(const draco_mesh *mesh, uint32_t id, uint8_t *values)
{
    const draco::PointAttribute *source = mesh->geometry.GetAttributeByUniqueId(id);
    const size_t stride = value_bytes(source), count = mesh->geometry.num_points();
    if (!source->is_mapping_identity() && source->indices_map_size() < count)
        return false;
    for (uint32_t point = 0; point < count; point++) {
        const draco::AttributeValueIndex value = source->mapped_index(draco::PointIndex(point));
        if (static_cast<size_t>(source->GetBytePos(value)) + stride > source->buffer()->data_size())
            return false;
        memcpy(values + point * stride, source->GetAddress(value), stride);
    }
    return true;
}
