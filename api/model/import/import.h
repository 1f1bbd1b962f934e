/* Model formats other than glTF: OBJ, STL, PLY, OFF, FBX, Collada and 3MF. They are parsed by rasterd-import,
 * a confined child process, and nothing that it sends back is trusted. */
#pragma once

#include "api/model/asset/asset.h"

/* Whether the content, or failing that the name (which may be NULL), is of one of these formats. */
bool import_recognize(const char *name, struct bytes content);

/* Fills the builder's asset from its file, whose bytes are `content`. */
bool import_decode(struct asset_builder *builder, struct bytes content);
