/* What the compiler's two fuzz targets share. */
#pragma once

#include "api/compiler/source/source.h"

#include <assert.h>
#include <stdlib.h>

/* A text up to its first form feed. What follows is every include; "ours" is built in. */
struct fuzzed_source {
    struct source_text text;
    struct bytes included;
    struct limits limits;
    struct runner runner;
    struct workspace work;
    struct problem problem;
    struct warnings warnings;
    struct compile_request request;
};

static inline enum include_result find_fuzzed(void *context, const char *name, const struct source_text *from,
                                              struct source_text *found)
{
    (void)from;
    const struct fuzzed_source *source = context;
    bool is_ours = strcmp(name, "ours") == 0;
    *found = (struct source_text){source->included, {is_ours ? "ours" : "mine", 1, 1}, is_ours, NULL};
    return source->included.size ? INCLUDE_FOUND : INCLUDE_MISSING;
}

static inline void open_fuzzed(struct fuzzed_source *source, const uint8_t *data, size_t size)
{
    static const char *const defines[] = {"KEYWORD", "COUNT=3"};
    const uint8_t *feed = size ? memchr(data, '\f', size) : NULL;
    size_t length = feed ? (size_t)(feed - data) : size;
    *source = (struct fuzzed_source){.text = {{data, length}, {"main", 1, 1}, false, NULL},
                                     .included = {feed, size - length},
                                     .limits = limits_default(),
                                     .runner = runner_serial(),
                                     .work.runner = &source->runner};
    source->limits.max_shader_kib = 256;
    source->limits.max_shader_tokens = 50000;
    source->limits.max_shader_instructions = 10000;
    source->limits.max_shader_nesting = size % 2 ? 1000 : source->limits.max_shader_nesting;
    source->request = (struct compile_request){.texts = &source->text,
                                               .text_count = 1,
                                               .defines = defines,
                                               .define_count = 2,
                                               .find_include = find_fuzzed,
                                               .context = source,
                                               .limits = &source->limits,
                                               .work = &source->work,
                                               .problem = &source->problem,
                                               .warnings = &source->warnings};
}

static inline void check_outcome(const struct fuzzed_source *source, bool succeeded)
{
    const struct problem *problem = &source->problem;
    assert(succeeded == (problem->fault == FAULT_NONE));
    assert(succeeded || !getenv("FUZZ_MUST_RENDER"));
    assert(succeeded || problem->fault == FAULT_BAD_SHADER || problem->fault == FAULT_OVER_LIMIT);
    assert(succeeded || (problem->detail[0] && problem->column > 0));
}
