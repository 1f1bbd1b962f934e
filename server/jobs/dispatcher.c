/* Polling is the only channel between daemons, so no message can be lost: a few cheap questions to the store
 * per tick, and ticks are frequent only while a job runs or a client waits here. Lock order: the store's, the
 * dispatcher's, an attempt's. */
#include "server/jobs/dispatcher.h"

#include "server/base/clock.h"
#include "server/base/thread.h"
#include "server/http/exchange.h"
#include "server/jobs/attempt.h"
#include "server/jobs/health.h"
#include "server/jobs/recovery.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { BUSY_TICK_MS = 25, IDLE_TICK_MS = 250, PROGRESS_PERIOD_MS = 100, RENEWAL_PERIOD_MS = 1000 };

/* Other jobs pass those that wait for room, until this many do: each has cost a render in vain. */
enum { MOST_WANTING = 8 };

struct slot {
    struct attempt *attempt;
    struct job_record record;
    int64_t renewed_ns;
};

struct dispatcher {
    struct jobs *jobs;
    pthread_t thread;
    /* Any job may take the first half of the slots. The second is for urgent and abandoned ones. */
    size_t slot_count;
    int64_t claimed_ns;
    _Atomic int64_t drain_until_ns; /* 0 until draining */
    /* Guards the rest. Only the dispatcher's thread adds and removes attempts, so it reads them freely. */
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    bool woken;
    int64_t watch_until_ns;
    size_t busy_count;
    struct slot slots[];
};

void dispatcher_wake(struct dispatcher *dispatcher)
{
    pthread_mutex_lock(&dispatcher->mutex);
    dispatcher->woken = true;
    pthread_cond_signal(&dispatcher->changed);
    pthread_mutex_unlock(&dispatcher->mutex);
}

void dispatcher_watch(struct dispatcher *dispatcher, int64_t span_ms)
{
    int64_t now_ns = clock_now_ns(), until_ns = now_ns + span_ms * NS_PER_MS;
    pthread_mutex_lock(&dispatcher->mutex);
    if (dispatcher->watch_until_ns < now_ns)
        pthread_cond_signal(&dispatcher->changed);
    if (dispatcher->watch_until_ns < until_ns)
        dispatcher->watch_until_ns = until_ns;
    pthread_mutex_unlock(&dispatcher->mutex);
}

void dispatcher_notice_ending(struct dispatcher *dispatcher, const struct job_id *id)
{
    pthread_mutex_lock(&dispatcher->mutex);
    for (size_t i = 0; i < dispatcher->busy_count; i++)
        if (strcmp(dispatcher->slots[i].record.id.text, id->text) == 0)
            attempt_stop(dispatcher->slots[i].attempt, ATTEMPT_ABANDON);
    pthread_mutex_unlock(&dispatcher->mutex);
}

static void pass_on_ending(void *context, const struct job_id *id)
{
    dispatcher_notice_ending(context, id);
    exchange_wake(id->text);
}

static void free_finished_slots(struct dispatcher *dispatcher)
{
    for (size_t i = dispatcher->busy_count; i-- > 0;) {
        struct attempt *attempt = dispatcher->slots[i].attempt;
        if (!attempt_is_over(attempt))
            continue;
        pthread_mutex_lock(&dispatcher->mutex);
        dispatcher->slots[i] = dispatcher->slots[--dispatcher->busy_count];
        pthread_mutex_unlock(&dispatcher->mutex);
        attempt_destroy(attempt);
    }
}

static void renew_claim(struct job_store *store, struct slot *slot)
{
    int progress = attempt_progress_permille(slot->attempt);
    int64_t period_ms = progress == slot->record.progress_permille ? RENEWAL_PERIOD_MS : PROGRESS_PERIOD_MS;
    if (clock_now_ns() - slot->renewed_ns < period_ms * NS_PER_MS)
        return;
    slot->record.progress_permille = progress;
    slot->renewed_ns = clock_now_ns();
    struct problem ignored = {0};
    if (store->renew(store, &slot->record, &ignored) == STORE_NO)
        attempt_stop(slot->attempt, ATTEMPT_ABANDON);
}

/* A job that crashes the daemon takes its neighbours with it. So that they are not failed for it, a job's
 * last attempt never runs beside another job that has been through a crash. */
static int most_attempts_to_take_over(const struct dispatcher *dispatcher)
{
    int last = (int)dispatcher->jobs->service->settings->job_attempts, most = INT_MAX;
    for (size_t i = 0; i < dispatcher->busy_count; i++) {
        int attempts = dispatcher->slots[i].record.attempts;
        if (attempts > 1 && attempts >= last)
            return 0;
        if (attempts > 1)
            most = last - 2;
    }
    return most;
}

static bool claim_job(struct dispatcher *dispatcher, const struct store_totals *totals)
{
    struct job_store *store = dispatcher->jobs->store;
    struct job_claim room = {
        .lowest_priority = dispatcher->busy_count < dispatcher->slot_count / 2 ? PRIORITY_LOW : PRIORITY_HIGH,
        .most_attempts = most_attempts_to_take_over(dispatcher),
        .only_retries = totals->wanting >= MOST_WANTING,
        .now_ms = job_clock_ms(),
    };
    struct problem ignored = {0};
    struct slot slot = {.renewed_ns = clock_now_ns()};
    dispatcher->claimed_ns = slot.renewed_ns;
    if (store->claim(store, &room, &slot.record, &ignored) != STORE_YES)
        return false;
    job_record_clear(&slot.record);
    slot.attempt = attempt_start(dispatcher->jobs, &slot.record);
    if (!slot.attempt) {
        store->release(store, &slot.record, 0, &ignored);
        return false;
    }
    pthread_mutex_lock(&dispatcher->mutex);
    dispatcher->slots[dispatcher->busy_count++] = slot;
    pthread_mutex_unlock(&dispatcher->mutex);
    return true;
}

static void claim_jobs(struct dispatcher *dispatcher, struct store_totals *totals, bool woken)
{
    bool may_find_work = woken || clock_now_ns() - dispatcher->claimed_ns >= IDLE_TICK_MS * NS_PER_MS ||
                         (totals->queued > 0 && dispatcher->busy_count < dispatcher->slot_count / 2);
    while (may_find_work && !dispatcher->drain_until_ns && dispatcher->busy_count < dispatcher->slot_count &&
           claim_job(dispatcher, totals))
        totals->queued -= totals->queued > 0;
}

static void work_with_store(struct dispatcher *dispatcher, bool woken)
{
    struct jobs *jobs = dispatcher->jobs;
    struct job_store *store = jobs->store;
    struct problem problem = {0};
    struct store_totals totals;
    if (store->poll(store, pass_on_ending, dispatcher, &problem) == STORE_YES)
        for (size_t i = 0; i < dispatcher->busy_count; i++)
            renew_claim(store, &dispatcher->slots[i]);
    if (recovery_attach(jobs, false, &problem) && store->totals(store, &totals, &problem) == STORE_YES) {
        health_has_room(jobs, &totals, &problem);
        if (health_can_write(jobs))
            claim_jobs(dispatcher, &totals, woken);
        metrics_set(METRIC_JOBS_QUEUED, totals.queued);
        metrics_set(METRIC_JOB_BYTES, totals.bytes);
    }
    health_report(jobs, &problem);
}

/* Returns whether the dispatcher was woken. */
static bool wait_for_tick(struct dispatcher *dispatcher)
{
    pthread_mutex_lock(&dispatcher->mutex);
    int64_t now_ns = clock_now_ns();
    int64_t tick_ms =
        dispatcher->busy_count || now_ns < dispatcher->watch_until_ns ? BUSY_TICK_MS : IDLE_TICK_MS;
    if (!dispatcher->woken)
        clock_wait(&dispatcher->changed, &dispatcher->mutex, now_ns + tick_ms * NS_PER_MS);
    bool woken = dispatcher->woken;
    dispatcher->woken = false;
    pthread_mutex_unlock(&dispatcher->mutex);
    return woken;
}

static void *dispatch(void *context)
{
    struct dispatcher *dispatcher = context;
    for (bool woken = true;; woken = wait_for_tick(dispatcher)) {
        free_finished_slots(dispatcher);
        int64_t drain_until_ns = dispatcher->drain_until_ns;
        if (drain_until_ns && !dispatcher->busy_count)
            return NULL;
        if (drain_until_ns && clock_now_ns() >= drain_until_ns)
            for (size_t i = 0; i < dispatcher->busy_count; i++)
                attempt_stop(dispatcher->slots[i].attempt, ATTEMPT_HAND_BACK);
        work_with_store(dispatcher, woken);
    }
}

bool dispatcher_start(struct jobs *jobs)
{
    /* One more than the cores, so that they stay busy while a job's files are read or written. */
    size_t slot_count = 2 * (jobs->service->settings->threads + 1);
    struct dispatcher *dispatcher = malloc(sizeof *dispatcher + slot_count * sizeof(struct slot));
    if (!dispatcher)
        return false;
    *dispatcher = (struct dispatcher){.jobs = jobs,
                                      .slot_count = slot_count,
                                      .mutex = PTHREAD_MUTEX_INITIALIZER,
                                      .changed = PTHREAD_COND_INITIALIZER};
    jobs->dispatcher = dispatcher;
    if (thread_start(&dispatcher->thread, "job-dispatcher", dispatch, dispatcher))
        return true;
    free(dispatcher);
    jobs->dispatcher = NULL;
    return false;
}

void dispatcher_drain(struct dispatcher *dispatcher)
{
    if (!dispatcher->drain_until_ns)
        dispatcher->drain_until_ns =
            clock_now_ns() + dispatcher->jobs->service->settings->drain_seconds * NS_PER_SECOND;
    dispatcher_wake(dispatcher);
}

void dispatcher_destroy(struct dispatcher *dispatcher)
{
    if (!dispatcher)
        return;
    dispatcher_drain(dispatcher);
    pthread_join(dispatcher->thread, NULL);
    pthread_mutex_destroy(&dispatcher->mutex);
    pthread_cond_destroy(&dispatcher->changed);
    free(dispatcher);
}
