/* One reader for each format. It takes over the file's content and sends the model. */
#pragma once

#include "api/importer/common/channel.h"

typedef void format_reader(struct content file, const char *name);

format_reader obj_read, stl_read, fbx_read, collada_read, ply_read, off_read, threemf_read;
