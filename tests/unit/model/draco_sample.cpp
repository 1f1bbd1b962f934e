#include "tests/unit/model/draco_sample.h"

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>

static size_t encode(draco::Encoder *encoder, draco::TriangleSoupMeshBuilder *builder, uint8_t *packed,
                     size_t room)
{
    encoder->SetAttributeQuantization(draco::GeometryAttribute::POSITION, 16);
    encoder->SetAttributeQuantization(draco::GeometryAttribute::TEX_COORD, 12);
    draco::EncoderBuffer buffer;
    if (!encoder->EncodeMeshToBuffer(*builder->Finalize(), &buffer).ok() || buffer.size() > room)
        return 0;
    memcpy(packed, buffer.data(), buffer.size());
    return buffer.size();
}

size_t draco_sample_encode(const float positions[9], int method, uint8_t *packed, size_t room)
{
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(1);
    const int attribute = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    builder.SetAttributeValuesForFace(attribute, draco::FaceIndex(0), positions, positions + 3,
                                      positions + 6);
    draco::Encoder encoder;
    encoder.SetEncodingMethod(method);
    return encode(&encoder, &builder, packed, room);
}

size_t draco_sample_encode_grid(int side, uint8_t *packed, size_t room)
{
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(2 * side * side);
    builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    builder.AddAttribute(draco::GeometryAttribute::TEX_COORD, 2, draco::DT_FLOAT32);
    for (int face = 0; face < 2 * side * side; face++) {
        const int column = face / 2 % side, row = face / 2 / side;
        const float x = column + face % 2, y = row + face % 2, step = face % 2 ? -1 : 1;
        const float corners[3][3] = {{x, y, 0}, {x + step, y, 0}, {x, y + step, 0}};
        for (int attribute = 0; attribute < 2; attribute++)
            builder.SetAttributeValuesForFace(attribute, draco::FaceIndex(face), corners[0], corners[1],
                                              corners[2]);
    }
    draco::Encoder encoder;
    encoder.SetSpeedOptions(0, 0);
    return encode(&encoder, &builder, packed, room);
}
