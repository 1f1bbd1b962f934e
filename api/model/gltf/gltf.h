/* glTF 2.0, as JSON or as a binary .glb. The content may be hostile. */
#pragma once

#include "api/model/asset/asset.h"

bool gltf_recognize_content(const char *name, struct bytes content);
bool gltf_recognize_name(const char *name, struct bytes content);
bool gltf_decode(struct asset_builder *builder, struct bytes content);
