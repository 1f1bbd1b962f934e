#include "api/problem/limits.h"

#include <stdio.h>
#include <string.h>

#define LIMIT_INITIAL(name, initial, ceiling, summary) .name = (initial),
#define LIMIT_ROW(name, initial, ceiling, summary) {#name, summary},

/* In the order of the fields, which are all of one type. */
static const struct {
    const char *name, *summary;
} rows[] = {LIMITS(LIMIT_ROW)};

struct limits limits_default(void)
{
    return (struct limits){LIMITS(LIMIT_INITIAL)};
}

bool limit_check(const struct limits *limits, size_t offset, double amount, struct problem *problem)
{
    int64_t limit;
    memcpy(&limit, (const char *)limits + offset, sizeof limit);
    if (amount <= (double)limit)
        return true;
    size_t row = offset / sizeof limit;
    char flag[64];
    snprintf(flag, sizeof flag, "--%s", rows[row].name);
    for (char *mark = flag; (mark = strchr(mark, '_'));)
        *mark = '-';
    return problem_set(problem, FAULT_OVER_LIMIT, "%.12g %s: the limit is %lld (the setting %s, or %s)",
                       amount, rows[row].summary, (long long)limit, rows[row].name, flag);
}
