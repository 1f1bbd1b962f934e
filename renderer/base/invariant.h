/* What the code relies on, checked in the builds that tests run under a sanitizer, and told to clang-tidy. */
#pragma once

#include <assert.h>

#if defined(RASTERD_CHECKS) || defined(__clang_analyzer__)
#define INVARIANT(condition) assert(condition)
#else
#define INVARIANT(condition) ((void)sizeof(condition))
#endif
