/* What the code relies on, checked in the builds that tests run under a sanitizer. */
#pragma once

#include <assert.h>

#ifdef RASTERD_CHECKS
#define INVARIANT(condition) assert(condition)
#else
#define INVARIANT(condition) ((void)sizeof(condition))
#endif
