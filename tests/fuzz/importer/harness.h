/* Runs one of the importer's readers in this process. Side files are all missing. */
#pragma once

#include "api/importer/common/readers.h"
#include "renderer/texture/texture.h"

void fuzz_reader(format_reader *reader, const uint8_t *data, size_t size);
