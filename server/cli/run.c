#include "server/cli/run.h"

#include "server/base/clock.h"

#include <stdio.h>
#include <unistd.h>

#define PROGRESS_PERIOD_NS (250 * NS_PER_MS)

struct ending {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool reached;
};

static void note_ending(struct render_task *task)
{
    struct ending *ending = task->context;
    pthread_mutex_lock(&ending->lock);
    ending->reached = true;
    pthread_cond_signal(&ending->changed);
    pthread_mutex_unlock(&ending->lock);
}

static void wait_showing_progress(struct render_task *task, struct ending *ending)
{
    bool shown = false;
    pthread_mutex_lock(&ending->lock);
    while (!ending->reached) {
        clock_wait(&ending->changed, &ending->lock, clock_now_ns() + PROGRESS_PERIOD_NS);
        if (!ending->reached && isatty(STDERR_FILENO)) {
            float share = pool_render_progress(task->render);
            fprintf(stderr, "\rrendering %3d%%", share > 0 ? (int)(share * 100) : 0);
            shown = true;
        }
    }
    pthread_mutex_unlock(&ending->lock);
    if (shown)
        fputs("\r\033[K", stderr);
}

void run_task(struct render_task *task, struct service *service)
{
    struct ending ending = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false};
    task->done = note_ending;
    task->context = &ending;
    if (render_task_create(task, service) && render_task_submit(task))
        wait_showing_progress(task, &ending);
    task->context = NULL;
}
