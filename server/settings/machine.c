/* A limit may stand on the process's own cgroup or on any above it, in version 1 or 2. Inside a container the
 * path in /proc may not exist under the mount, whose top is then the container's own group; climbing finds
 * it. */
#include "server/settings/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The file's first or second number; infinity if there is none, or it is "max" or -1. */
static double read_number(const char *folder, const char *name, bool second)
{
    char path[PATH_MAX + 32], text[64] = "", *rest;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    double number = fgets(text, sizeof text, file) ? strtod(text, &rest) : 0;
    if (second && number > 0)
        number = strtod(rest, NULL);
    fclose(file);
    return number > 0 ? number : INFINITY;
}

static double cpu_limit(const char *folder)
{
    double version_1 =
        read_number(folder, "cpu.cfs_quota_us", false) / read_number(folder, "cpu.cfs_period_us", false);
    double version_2 = read_number(folder, "cpu.max", false) / read_number(folder, "cpu.max", true);
    return fmin(version_1, version_2); /* a missing pair gives NaN, which fmin ignores */
}

static double memory_limit(const char *folder)
{
    /* Past memory.high the kernel slows a process to a crawl. */
    return fmin(read_number(folder, "memory.limit_in_bytes", false),
                fmin(read_number(folder, "memory.max", false), read_number(folder, "memory.high", false)));
}

static bool lists(char *controllers, const char *wanted)
{
    for (char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

static double least_limit(const char *root, const char *controller, double (*limit_of)(const char *folder))
{
    char line[PATH_MAX / 2], folder[PATH_MAX];
    double least = INFINITY;
    snprintf(folder, sizeof folder, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(folder, "re");
    if (!groups)
        return least;
    while (fgets(line, sizeof line, groups)) { /* NUMBER:CONTROLLERS:PATH, with no controllers in version 2 */
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        bool unified = !*controllers;
        if (!unified && !lists(controllers, controller))
            continue;
        group[strcspn(group, "\n")] = '\0';
        for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
            *end = '\0';
            snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, unified ? "" : controller, group);
            least = fmin(least, limit_of(folder));
        }
    }
    fclose(groups);
    return least;
}

int machine_cores(const char *root)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(1, fmin((double)count, ceil(least_limit(root, "cpu", cpu_limit))));
}

int64_t machine_memory_bytes(const char *root)
{
    double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (int64_t)fmin(physical, least_limit(root, "memory", memory_limit));
}

static double room_under(int resource, double used_bytes)
{
    struct rlimit limit;
    bool limited = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return limited ? fmax(0, (double)limit.rlim_cur - used_bytes) : INFINITY;
}

int64_t machine_address_bytes(const char *root)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/proc/self", root);
    double mapped = read_number(folder, "statm", false) * (double)sysconf(_SC_PAGESIZE);
    double room = fmin(room_under(RLIMIT_AS, isfinite(mapped) ? mapped : 0), room_under(RLIMIT_DATA, 0));
    return room < 0x1p62 ? (int64_t)room : INT64_MAX;
}

bool machine_overcommits(const char *root)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/proc/sys/vm", root);
    return read_number(folder, "overcommit_memory", false) != 2;
}
