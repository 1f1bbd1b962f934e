/* Every daemon sweeps; the store's atomic operations make that harmless. A failure waits for the next round.
 */
#include "server/jobs/sweeper.h"

#include "server/base/clock.h"
#include "server/base/thread.h"
#include "server/jobs/job_files.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { BATCH_SIZE = 64, ROUNDS_PER_STRAY_SEARCH = 3600 };

struct sweeper {
    struct jobs *jobs;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    _Atomic bool stopping;
};

/* Returns whether more may be due. */
static bool settle_batch(struct jobs *jobs)
{
    struct job_id ids[BATCH_SIZE];
    size_t count = BATCH_SIZE;
    struct problem problem = {0};
    jobs->store->list_due(jobs->store, job_clock_ms(), ids, &count, &problem);
    for (size_t i = 0; i < count && !problem.fault; i++) {
        struct job_record record = {0};
        /* Redis may have evicted a record and kept its place in the list. */
        if (job_find(jobs, &ids[i], &record, &problem) == STORE_NO)
            job_forget(jobs, &ids[i], &problem);
        job_record_clear(&record);
    }
    return count == BATCH_SIZE && !problem.fault;
}

/* A folder with no record may be a job that is being added, or one of another store on the same volume, so
 * it goes only when it is older than any job can get. */
static void remove_stray_folders(struct sweeper *sweeper)
{
    struct jobs *jobs = sweeper->jobs;
    const struct settings *settings = jobs->service->settings;
    int64_t cutoff_s = (job_clock_ms() - settings->max_job_timeout_ms) / 1000 - settings->job_expiry_seconds;
    DIR *listing = opendir(job_files_root(jobs->service).text);
    if (!listing)
        return;
    struct problem problem = {0};
    for (const struct dirent *entry; !sweeper->stopping && !problem.fault && (entry = readdir(listing));) {
        struct job_id id;
        struct stat status;
        struct job_record record = {0};
        if (job_id_parse(entry->d_name, &id) && fstatat(dirfd(listing), id.text, &status, 0) == 0 &&
            status.st_mtime < cutoff_s && jobs->store->get(jobs->store, &id, &record, &problem) == STORE_NO)
            job_files_remove(jobs->service, &id);
        job_record_clear(&record);
    }
    closedir(listing);
}

static bool wait_for_round(struct sweeper *sweeper)
{
    pthread_mutex_lock(&sweeper->mutex);
    if (!sweeper->stopping)
        clock_wait(&sweeper->changed, &sweeper->mutex, clock_now_ns() + NS_PER_SECOND);
    pthread_mutex_unlock(&sweeper->mutex);
    return !sweeper->stopping;
}

static void *sweep(void *context)
{
    struct sweeper *sweeper = context;
    for (uint64_t round = 0; wait_for_round(sweeper); round++) {
        while (!sweeper->stopping && settle_batch(sweeper->jobs))
            continue;
        if (round % ROUNDS_PER_STRAY_SEARCH == 0)
            remove_stray_folders(sweeper);
    }
    return NULL;
}

struct sweeper *sweeper_start(struct jobs *jobs)
{
    struct sweeper *sweeper = malloc(sizeof *sweeper);
    if (!sweeper)
        return NULL;
    *sweeper = (struct sweeper){
        .jobs = jobs, .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (thread_start(&sweeper->thread, "job-sweeper", sweep, sweeper))
        return sweeper;
    free(sweeper);
    return NULL;
}

void sweeper_destroy(struct sweeper *sweeper)
{
    if (!sweeper)
        return;
    pthread_mutex_lock(&sweeper->mutex);
    sweeper->stopping = true;
    pthread_cond_signal(&sweeper->changed);
    pthread_mutex_unlock(&sweeper->mutex);
    pthread_join(sweeper->thread, NULL);
    pthread_mutex_destroy(&sweeper->mutex);
    pthread_cond_destroy(&sweeper->changed);
    free(sweeper);
}
