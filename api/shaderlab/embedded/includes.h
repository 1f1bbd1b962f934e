/* Our include files, which have Unity's names. Those under rasterd/ are their parts, and generated code's. */
#pragma once

#include "api/compiler/source/source.h"

/* In any letter case, as on Windows. */
bool lab_include_find(const char *name, struct source_text *found);
/* Records why there is no such file, without a place. */
void lab_include_missing(const char *name, struct problem *problem);
/* Whether it is in the URP or HDRP packages. */
bool lab_is_pipeline_include(const char *name);
