#include "api/child/child.h"

#include "api/child/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The process is charged for more than it has, by more than it can touch between two looks. */
enum { MEMORY_POLL_MS = 1, STOP_POLL_MS = 20, HEADROOM_BYTES = 6 << 20, CHARGE_STEP_BYTES = 2 << 20 };

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool find_program(char path[PATH_MAX])
{
    static const char *const places[] = {"rasterd-import", "../libexec/rasterd/rasterd-import"};
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    for (size_t i = 0; slash && i < sizeof places / sizeof *places; i++) {
        int room = (int)(path + PATH_MAX - slash);
        if (snprintf(slash, (size_t)room, "/%s", places[i]) < room && access(path, X_OK) == 0)
            return true;
    }
    return false;
}

/* The child gets no variable and no descriptor of ours. In a group of its own, it outlives a Ctrl-C that only
 * starts the daemon's drain. Returns an error number. */
static int spawn(pid_t *pid, char *path, int channel)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int error = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    error = error ? error : posix_spawn_file_actions_adddup2(&actions, channel, IMPORT_CHANNEL);
    for (int stream = 0; stream < IMPORT_CHANNEL; stream++)
        error = error ? error : posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    error = error ? error : posix_spawn_file_actions_addclosefrom_np(&actions, IMPORT_CHANNEL + 1);
    char *arguments[] = {path, NULL}, *variables[] = {NULL};
    error = error ? error : posix_spawn(pid, path, &actions, &attributes, arguments, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static bool cannot_start(struct child *child, int error)
{
    char text[128];
    if (error == ENOMEM)
        return problem_out_of_memory(child->problem);
    return problem_set(child->problem, FAULT_INTERNAL, "rasterd-import could not start: %s",
                       strerror_r(error, text, sizeof text));
}

bool child_start(struct child *child, uint32_t format, const char *name, struct bytes content)
{
    child->pid = 0;
    child->channel = child->memory_file = -1;
    child->deadline_seconds = seconds_now() + (double)child->limits->max_import_seconds;
    char path[PATH_MAX];
    if (!find_program(path))
        return problem_set(child->problem, FAULT_INTERNAL,
                           "%s files need rasterd-import, which is neither beside rasterd nor in "
                           "../libexec/rasterd/",
                           child->format_name);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_start(child, errno);
    child->channel = ends[0];
    pid_t pid;
    int error = spawn(&pid, path, ends[1]);
    close(ends[1]);
    if (error)
        return cannot_start(child, error);
    child->pid = pid;
    snprintf(path, sizeof path, "/proc/%d/statm", (int)pid);
    if ((child->memory_file = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return cannot_start(child, errno);
    struct import_request request = {.version = IMPORT_VERSION,
                                     .format = format,
                                     .memory_bytes = (uint64_t)child->limits->max_import_mib << 20,
                                     .seconds = (uint64_t)child->limits->max_import_seconds,
                                     .file_bytes = content.size};
    snprintf(request.name, sizeof request.name, "%s", name);
    return child_send(child, &request, sizeof request) && child_send(child, content.data, content.size);
}

bool child_lacks_memory(struct child *child)
{
    return problem_set(child->problem, FAULT_OVER_LIMIT,
                       "reading it as %s needs more memory than max_import_mib, which is %lld",
                       child->format_name, (long long)child->limits->max_import_mib);
}

void child_end(struct child *child)
{
    if (child->pid) {
        kill(child->pid, SIGKILL);
        while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
            ;
    }
    if (child->channel >= 0)
        close(child->channel);
    if (child->memory_file >= 0)
        close(child->memory_file);
    arena_refund(child->work->arena, child->charged_bytes);
    child->pid = 0;
    child->channel = child->memory_file = -1;
    child->charged_bytes = 0;
}

static size_t uncounted_bytes(const struct child *child)
{
    char text[128] = "";
    const char *resident = pread(child->memory_file, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
    size_t needed = HEADROOM_BYTES + (resident ? strtoull(resident, NULL, 10) * (size_t)getpagesize() : 0);
    size_t counted = child->reserved_bytes + child->charged_bytes;
    return needed > counted ? needed - counted + CHARGE_STEP_BYTES : 0;
}

/* The render may have to wait here, for memory or for its turn. Meanwhile the process and its clock stand
 * still.
 */
static bool ask_to_go_on(struct child *child, size_t more_bytes)
{
    kill(child->pid, SIGSTOP);
    if (workspace_stopped(child->work) || (more_bytes && !arena_charge(child->work->arena, more_bytes)))
        return work_failed(child->work, child->problem);
    kill(child->pid, SIGCONT);
    child->charged_bytes += more_bytes;
    child->asked_seconds = seconds_now();
    child->deadline_seconds += child->asked_seconds - child->measured_seconds;
    return true;
}

static bool may_go_on(struct child *child)
{
    double now_seconds = seconds_now();
    if (now_seconds - child->measured_seconds < MEMORY_POLL_MS * 1e-3)
        return true;
    child->measured_seconds = now_seconds;
    size_t more_bytes = uncounted_bytes(child);
    if ((more_bytes || now_seconds - child->asked_seconds >= STOP_POLL_MS * 1e-3) &&
        !ask_to_go_on(child, more_bytes))
        return false;
    return seconds_now() < child->deadline_seconds ||
           problem_set(child->problem, FAULT_OVER_LIMIT,
                       "reading it as %s took longer than max_import_seconds, which is %lld",
                       child->format_name, (long long)child->limits->max_import_seconds);
}

static bool transfer(struct child *child, char *bytes, size_t size, short direction)
{
    while (size) {
        if (!may_go_on(child))
            return false;
        ssize_t moved = direction == POLLIN ? recv(child->channel, bytes, size, MSG_DONTWAIT)
                                            : send(child->channel, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved > 0) {
            bytes += moved;
            size -= (size_t)moved;
        } else if (moved < 0 && (errno == EAGAIN || errno == EINTR)) {
            poll(&(struct pollfd){.fd = child->channel, .events = direction}, 1, MEMORY_POLL_MS);
        } else {
            /* If it left before reading all, its reason is waiting to be received. */
            return direction == POLLOUT ||
                   problem_set(child->problem, FAULT_BAD_FILE,
                               "the %s reader crashed; the file is probably damaged", child->format_name);
        }
    }
    return true;
}

bool child_send(struct child *child, const void *bytes, size_t size)
{
    return transfer(child, (char *)bytes, size, POLLOUT);
}

bool child_receive(struct child *child, void *bytes, size_t size)
{
    return transfer(child, bytes, size, POLLIN);
}
