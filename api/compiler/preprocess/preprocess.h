/* The C preprocessor, as shader compilers have it: a macro may be defined again, and pasting never fails. */
#pragma once

#include "api/compiler/preprocess/token.h"

/* The request's texts as one array of tokens, the last of which is TOKEN_END. */
const struct token *preprocess(struct compilation *compilation);
