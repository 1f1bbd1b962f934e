/* A load with a scratch library and asset folder, for tests of what reads files. */
#pragma once

#include "api/files/load.h"

#include <criterion/criterion.h>

struct load_bench {
    struct runner runner; /* first, so that `stopped` finds the rest */
    long polls_left;      /* the job is stopped after this many looks; negative for never */
    char folder[64], library[80];
    struct api *api;
    struct api_request request;
    struct workspace work;
    struct warnings warnings;
    struct problem problem;
    struct load *load;
    size_t budget_bytes, peak_bytes;
};

/* Criterion runs each test in a process of its own. */
extern struct load_bench load_bench;

void load_bench_open(void);
void load_bench_close(void);
/* Starts again with an empty cache. */
void load_bench_configure(struct limits limits, size_t cache_bytes);
/* Ends the load and starts another, as the next request would. */
struct load *load_bench_next(void);

/* A path under the scratch folder, which holds "library" and "assets"; valid until the next call. */
const char *load_bench_path(const char *name);
/* Makes the folders on the way too. */
void load_bench_write(const char *name, const char *text);

#define TEXT_BYTES(literal) ((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

void expect_problem(enum fault fault, const char *words);
