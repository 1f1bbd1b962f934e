#include "api/importer/confine.h"

#include "api/child/protocol.h"

#include <errno.h>
#include <linux/futex.h>
#include <seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* A call is allowed if its argument, under the mask, has the value. */
static const struct {
    int call;
    unsigned argument;
    uint64_t mask, value;
} allowed[] = {
    {SCMP_SYS(read), 0, UINT32_MAX, IMPORT_CHANNEL},
    {SCMP_SYS(write), 0, UINT32_MAX, IMPORT_CHANNEL},
    {SCMP_SYS(mmap), 2, PROT_EXEC, 0},
    {SCMP_SYS(mprotect), 2, PROT_EXEC, 0},
    {SCMP_SYS(futex), 1, UINT32_MAX, FUTEX_WAKE_PRIVATE}, /* pthread_once, when C++ first throws */
    {.call = SCMP_SYS(mremap)},
    {.call = SCMP_SYS(munmap)},
    {.call = SCMP_SYS(brk)},
    {.call = SCMP_SYS(sysinfo)},   /* qsort */
    {.call = SCMP_SYS(getrandom)}, /* expat salts its hash tables */
    {.call = SCMP_SYS(exit_group)},
};

static bool lower_limit(int resource, uint64_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = most < limit.rlim_max ? most : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

static bool filter_calls(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    bool done = filter;
    for (size_t i = 0; done && i < sizeof allowed / sizeof *allowed; i++)
        done = seccomp_rule_add(
                   filter, SCMP_ACT_ALLOW, allowed[i].call, allowed[i].mask != 0,
                   SCMP_CMP(allowed[i].argument, SCMP_CMP_MASKED_EQ, allowed[i].mask, allowed[i].value)) == 0;
    done = done && seccomp_load(filter) == 0;
    seccomp_release(filter);
    return done;
}

bool confine(uint64_t memory_bytes, uint64_t seconds)
{
    /* The daemon keeps the time. The CPU limit is for when it cannot. */
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && lower_limit(RLIMIT_CPU, seconds + 1) &&
           lower_limit(RLIMIT_CORE, 0) && lower_limit(RLIMIT_AS, memory_bytes) && filter_calls();
}
