#include "tests/unit/model/draco_sample.h"

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>

size_t draco_sample_encode(const float positions[9], int method, uint8_t *packed, size_t room)
{
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(1);
    const int attribute = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    builder.SetAttributeValuesForFace(attribute, draco::FaceIndex(0), positions, positions + 3,
                                      positions + 6);
    draco::Encoder encoder;
    encoder.SetEncodingMethod(method);
    encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 16);
    draco::EncoderBuffer buffer;
    if (!encoder.EncodeMeshToBuffer(*builder.Finalize(), &buffer).ok() || buffer.size() > room)
        return 0;
    memcpy(packed, buffer.data(), buffer.size());
    return buffer.size();
}
