/* What the fuzz targets share. */
#pragma once

#include "api/api.h"

/* Runs a request under small limits, and aborts if the outcome breaks a promise of api.h. With
 * FUZZ_MUST_RENDER set, a refusal aborts too, which keeps the seeds from going stale. */
void fuzz_request(const struct api_request *request, size_t input_bytes);
