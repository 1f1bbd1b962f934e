/* The input is shader text, which is only preprocessed. */
#include "api/compiler/preprocess/preprocess.h"
#include "tests/fuzz/source.h"

static bool attempt(struct compilation *compilation)
{
    jmp_buf escape;
    compilation_resume(compilation, &escape);
    if (setjmp(escape) != 0)
        return false;
    for (const struct token *token = preprocess(compilation); token->kind != TOKEN_END; token++)
        assert(token->name->length > 0 && token->site.origin && token->site.column > 0);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fuzzed_source source;
    open_fuzzed(&source, data, size);
    struct compilation compilation = {.request = &source.request};
    check_outcome(&source, attempt(&compilation));
    compilation_release(&compilation);
    return 0;
}
