#include "tests/unit/base/load_bench.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct load_bench load_bench;

static bool count_down(struct runner *self)
{
    struct load_bench *bench = (struct load_bench *)self;
    bench->polls_left -= bench->polls_left > 0;
    return bench->polls_left == 0;
}

static bool within_budget(void *context, size_t total_bytes)
{
    struct load_bench *bench = context;
    bench->peak_bytes = total_bytes > bench->peak_bytes ? total_bytes : bench->peak_bytes;
    return total_bytes <= bench->budget_bytes;
}

const char *load_bench_path(const char *name)
{
    static char path[512];
    snprintf(path, sizeof path, "%s/%s", load_bench.folder, name);
    return path;
}

void load_bench_write(const char *name, const char *text)
{
    char *path = (char *)load_bench_path(name);
    for (char *slash = path + strlen(load_bench.folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

struct load *load_bench_next(void)
{
    struct load_bench *bench = &load_bench;
    load_destroy(bench->load);
    arena_reset(bench->work.arena, 0);
    bench->problem = (struct problem){0};
    bench->warnings.count = 0;
    bench->polls_left = -1;
    bench->peak_bytes = 0;
    return bench->load =
               load_create(bench->api, &bench->request, &bench->work, &bench->warnings, &bench->problem);
}

void load_bench_configure(struct limits limits, size_t cache_bytes)
{
    load_destroy(load_bench.load);
    load_bench.load = NULL;
    api_destroy(load_bench.api);
    load_bench.api = api_create(&(struct api_config){limits, cache_bytes, load_bench_path("assets"), false});
    load_bench_next();
}

void load_bench_open(void)
{
    struct load_bench *bench = &load_bench;
    *bench = (struct load_bench){
        .runner = runner_serial(), .folder = "/tmp/rasterd-test-XXXXXX", .budget_bytes = SIZE_MAX};
    bench->runner.stopped = count_down;
    cr_assert(mkdtemp(bench->folder));
    snprintf(bench->library, sizeof bench->library, "%s/library", bench->folder);
    cr_assert(mkdir(bench->library, 0700) == 0);
    bench->request.library = bench->library;
    bench->work = (struct workspace){arena_create((size_t)1 << 30), &bench->runner, simd_detect()};
    arena_set_guard(bench->work.arena, within_budget, bench);
    load_bench_configure(limits_default(), 1 << 20);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void load_bench_close(void)
{
    load_destroy(load_bench.load);
    api_destroy(load_bench.api);
    arena_destroy(load_bench.work.arena);
    nftw(load_bench.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void expect_problem(enum fault fault, const char *words)
{
    struct problem *problem = &load_bench.problem;
    cr_expect(problem->fault == fault && strstr(problem->detail, words), "wanted %s with \"%s\", got %s: %s",
              fault_name(fault), words, fault_name(problem->fault), problem->detail);
    *problem = (struct problem){0};
}
