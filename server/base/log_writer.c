/* Lines gather in one buffer while the thread writes out the other. */
#include "server/base/log_writer.h"

#include "server/base/clock.h"
#include "server/base/metrics.h"
#include "server/base/thread.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 20, ORDINARY_BYTES = BUFFER_BYTES / 4 * 3, GATHER_MICROSECONDS = 2000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t lines_added = PTHREAD_COND_INITIALIZER, thread_ended = PTHREAD_COND_INITIALIZER;
static pthread_t thread;
static bool running, stopping;
static char buffers[2][BUFFER_BYTES];
static size_t gathering, gathered_bytes;
static atomic_size_t lost_count, write_count;

/* Each write is of whole lines and atomic, so that processes which share a pipe do not cut each other's. */
static void write_lines(const char *text, size_t size)
{
    while (size) {
        const char *last = size > PIPE_BUF ? memrchr(text, '\n', PIPE_BUF) : NULL;
        ssize_t count = write(STDERR_FILENO, text, last ? (size_t)(last + 1 - text) : size);
        if (count > 0) {
            text += count;
            size -= (size_t)count;
            write_count++;
        } else if (errno == EAGAIN || errno == EINTR) {
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        } else {
            return; /* there is nowhere else to report it */
        }
    }
}

static void *write_buffers(void *unused)
{
    pthread_mutex_lock(&lock);
    while (gathered_bytes || !stopping) {
        if (!gathered_bytes) {
            pthread_cond_wait(&lines_added, &lock);
            continue;
        }
        const char *text = buffers[gathering];
        size_t size = gathered_bytes;
        gathering = !gathering;
        gathered_bytes = 0;
        pthread_mutex_unlock(&lock);
        write_lines(text, size);
        usleep(GATHER_MICROSECONDS); /* so that under load a line costs no system call */
        pthread_mutex_lock(&lock);
    }
    running = false;
    pthread_cond_signal(&thread_ended);
    pthread_mutex_unlock(&lock);
    return unused;
}

bool log_writer_start(void)
{
    pthread_mutex_lock(&lock);
    bool started = running = thread_start(&thread, "log", write_buffers, NULL);
    pthread_mutex_unlock(&lock);
    return started;
}

void log_writer_stop(void)
{
    pthread_mutex_lock(&lock);
    stopping = true;
    pthread_cond_signal(&lines_added);
    for (size_t seen = write_count - 1; running && seen != write_count;) {
        seen = write_count;
        clock_wait(&thread_ended, &lock, clock_now_ns() + NS_PER_SECOND);
    }
    bool stalled = running;
    pthread_mutex_unlock(&lock);
    if (stalled)
        pthread_detach(thread);
    else
        pthread_join(thread, NULL);
}

void log_writer_add(const char *line, size_t size, bool important)
{
    pthread_mutex_lock(&lock);
    if (!running) {
        write_lines(line, size);
    } else if (gathered_bytes + size <= (important ? BUFFER_BYTES : ORDINARY_BYTES)) {
        memcpy(buffers[gathering] + gathered_bytes, line, size);
        gathered_bytes += size;
        pthread_cond_signal(&lines_added);
    } else {
        lost_count++;
        metrics_add(METRIC_LOG_LINES_DROPPED, 1);
    }
    pthread_mutex_unlock(&lock);
}

size_t log_writer_take_losses(void)
{
    if (!lost_count)
        return 0;
    pthread_mutex_lock(&lock);
    size_t count = gathered_bytes < ORDINARY_BYTES / 2 ? atomic_exchange(&lost_count, 0) : 0;
    pthread_mutex_unlock(&lock);
    return count;
}
