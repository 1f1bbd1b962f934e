#include "api/model/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

/* While it lives, no allocation is larger than a mesh of this size could need. */
struct allowance {
    allowance(size_t packed_bytes, draco_counts counts)
    {
        const size_t table_bytes = 8 << 20, widest_value_bytes = 64;
        draco_limit_allocations(table_bytes + 16 * packed_bytes +
                                widest_value_bytes *
                                    (3 * static_cast<size_t>(counts.triangles) + counts.vertices));
    }
    ~allowance()
    {
        draco_limit_allocations(SIZE_MAX);
    }
};

struct draco_mesh {
    draco::Mesh geometry;
};

static bool skip_metadata(draco::DecoderBuffer *buffer)
{
    try {
        const allowance bound(buffer->remaining_size(), {});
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

draco_mesh *draco_create(const uint8_t *data, size_t size, draco_counts *counts)
{
    try {
        const allowance bound(size, *counts);
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        auto mesh = std::make_unique<draco_mesh>();
        if (!draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh->geometry).ok())
            return nullptr;
        *counts = {mesh->geometry.num_points(), mesh->geometry.num_faces()};
        return mesh.release();
    } catch (const std::exception &) {
        return nullptr;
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
