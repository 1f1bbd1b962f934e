/* Chooses and compiles one variant of a pass's program. Thread-safe. */
#pragma once

#include "api/shaderlab/data/shader.h"
#include "renderer/ssa/module.h"

enum { LAB_MAX_KEYWORD_SETS = 512 };

/* What is on for one draw. */
struct lab_keywords {
    /* The material's own, and those of its properties (lab_property_keyword). NULLs are skipped. */
    const char *const *names;
    int count;
    unsigned engine; /* KEYWORD() bits */
    bool gamma;      /* the colour space */
};

/* It borrows the shader. */
struct lab_variant {
    const struct lab_program *program;
    bool gamma;
    uint8_t choices[LAB_MAX_KEYWORD_SETS]; /* one keyword of each multi_compile or shader_feature */
};

/* The KEYWORD() bits that can change the program's variant. */
unsigned lab_program_engine_keywords(const struct lab_program *program);

void lab_variant_choose(struct lab_variant *variant, const struct lab_program *program,
                        const struct lab_keywords *keywords);
/* Gives the keywords that are on in it, and returns how many. */
int lab_variant_keywords(const struct lab_variant *variant, const char *names[LAB_MAX_KEYWORD_SETS]);
/* Equal for variants that compile alike, in any request. */
void lab_variant_key(const struct lab_variant *variant, uint8_t key[LAB_DIGEST_BYTES]);
/* The caller destroys the module, which borrows nothing. NULL on failure. */
struct ssa_module *lab_variant_compile(const struct lab_variant *variant, const struct lab_context *context);
