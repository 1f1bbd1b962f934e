/* Texture files that the daemon does not decode itself. */
#pragma once

#include "api/importer/common/channel.h"
#include "renderer/texture/texture.h"

/* Sends the size and the pixels of an enum import_image. */
void image_read(uint32_t format, struct content file);
