#include "api/importer/confine.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Sanitizers map far more than an importer may, so the limit here is only high enough to pass. */
#define ADDRESS_LIMIT ((uint64_t)1 << 46)

static bool refused(long result)
{
    return result == -1 && errno == EPERM;
}

static long map(size_t size, int protection)
{
    return syscall(SYS_mmap, NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
}

/* The number of the first expectation that fails, or 0. */
static int try_calls(int other_pipe)
{
    struct rlimit limit;
    const bool held[] = {
        confine(ADDRESS_LIMIT, 10),
        refused(syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY)),
        refused(syscall(SYS_socket, AF_UNIX, SOCK_STREAM, 0)),
        refused(syscall(SYS_execve, "", NULL, NULL)),
        refused(syscall(SYS_kill, 0, 0)),
        refused(syscall(SYS_prlimit64, 0, RLIMIT_AS, NULL, &limit)),
        refused(syscall(SYS_write, other_pipe, "x", 1)),
        refused(map(4096, PROT_READ | PROT_EXEC)),
        map(4096, PROT_READ | PROT_WRITE) != -1,
        map(ADDRESS_LIMIT, PROT_NONE) == -1 && errno == ENOMEM,
    };
    for (int i = 0; i < (int)(sizeof held / sizeof *held); i++)
        if (!held[i])
            return i + 1;
    return 0;
}

Test(confine, only_memory_and_the_channel_are_left)
{
    int ends[2], status;
    cr_assert_eq(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0)
        syscall(SYS_exit_group, try_calls(ends[1]));
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect(WIFEXITED(status) && WEXITSTATUS(status) == 0, "status %#x", status);
}
