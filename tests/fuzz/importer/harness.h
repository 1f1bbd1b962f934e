/* Runs one of the importer's readers in this process. Side files are missing, unless one is given. */
#pragma once

#include "api/importer/common/readers.h"
#include "renderer/texture/texture.h"

/* The next run gets this for the first side file that it reads, and then finds all its images. */
void fuzz_side_file(const uint8_t *data, size_t size);
void fuzz_reader(format_reader *reader, const uint8_t *data, size_t size);
