/* A unit's insides, for compiler.c and query.c. */
#pragma once

#include "api/compiler/compiler.h"
#include "api/compiler/types/check.h"

struct unit {
    struct compile_request request;
    struct compilation compilation;
    struct checker *checker;
    bool has_failed; /* midway through a stage, so that nothing more can be asked of it */
};

/* Runs work that may fail, and says whether it did not. */
bool unit_attempt(struct unit *unit, void (*work)(struct unit *unit, void *context), void *context);
