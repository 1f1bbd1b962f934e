/* What a load's result depends on, beside the request's own bytes. */
#pragma once

#include "api/files/load.h"

enum { FINGERPRINT_DIGITS = 32 };

/* Sums up the program's version, the options in any order, and the assets and library files found so far. */
void load_fingerprint(const struct load *load, char hex[FINGERPRINT_DIGITS + 1]);
/* Whether anything was looked for in the library, which may change. */
bool load_used_library(const struct load *load);
