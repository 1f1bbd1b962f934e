/* From a request to a stored job. The store is asked twice: first so that a repeat or a full queue costs no
 * parsing and no writing, then for real, once the job's files are on the disk. */
#include "server/base/metrics.h"
#include "server/jobs/dispatcher.h"
#include "server/jobs/health.h"
#include "server/jobs/outline.h"
#include "server/jobs/recovery.h"
#include "server/jobs/request_file.h"

#include <endian.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <string.h>

enum { MAX_KEY_BYTES = 255 };

static void hash_field(struct sha256_ctx *hash, const void *data, size_t size)
{
    uint64_t length = htole64(size);
    sha256_update(hash, sizeof length, (const uint8_t *)&length);
    if (size)
        sha256_update(hash, size, data);
}

static void hash_text(struct sha256_ctx *hash, const char *text)
{
    hash_field(hash, text, text ? strlen(text) : 0);
}

/* Also readies `hash` for new input. */
static void finish_hash(struct sha256_ctx *hash, char hex[JOB_DIGEST_DIGITS + 1])
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(hash, sizeof digest, digest);
    base16_encode_update(hex, sizeof digest, digest);
    hex[JOB_DIGEST_DIGITS] = '\0';
}

/* A form's boundary, which differs with each retry, is no part of the fingerprint. */
static bool digest_key(const char *key, const struct api_request *request, char *key_digest,
                       char *fingerprint, struct problem *problem)
{
    if (!key[0] || strlen(key) > MAX_KEY_BYTES)
        return problem_set(problem, FAULT_BAD_REQUEST, "an Idempotency-Key has 1 to %d characters",
                           MAX_KEY_BYTES);
    struct sha256_ctx hash;
    sha256_init(&hash);
    hash_text(&hash, key);
    finish_hash(&hash, key_digest);
    hash_field(&hash, request->body.data, request->body.size);
    for (size_t i = 0; i < request->part_count; i++) {
        hash_text(&hash, request->parts[i].name);
        hash_field(&hash, request->parts[i].content.data, request->parts[i].content.size);
    }
    hash_text(&hash, "");
    for (size_t i = 0; i < request->option_count; i++) {
        hash_text(&hash, request->options[i].name);
        hash_text(&hash, request->options[i].value);
    }
    if (stored_action_name(request->action))
        hash_text(&hash, stored_action_name(request->action));
    finish_hash(&hash, fingerprint);
    return true;
}

struct new_job {
    const struct service *service;
    const struct api_request *request;
    struct job_record *record;
};

static bool write_files(void *context, const struct api_parsed *parsed, struct problem *problem)
{
    const struct new_job *job = context;
    return request_file_create(job->service, job->record, job->request, parsed, problem);
}

static enum store_result add_job(struct jobs *jobs, const struct api_request *request,
                                 struct job_record *record, struct job_admission *admission,
                                 struct problem *problem)
{
    const struct service *service = jobs->service;
    const struct job_id id = record->id;
    struct store_totals totals;
    if (jobs->store->totals(jobs->store, &totals, problem) == STORE_FAILED ||
        !health_has_room(jobs, &totals, problem) ||
        !job_outline(service, request, record, write_files, &(struct new_job){service, request, record},
                     problem))
        return STORE_FAILED;
    record->bytes = job_files_measure(service, &id);
    enum store_result result = jobs->store->add(jobs->store, record, admission, problem);
    if (result == STORE_YES) {
        metrics_add(METRIC_JOBS_ACCEPTED, 1);
        dispatcher_wake(jobs->dispatcher);
    } else if (!admission->unanswered) {
        job_files_remove(service, &id);
    }
    return result;
}

static int64_t least_bytes(const struct api_request *request)
{
    size_t size = request->body.size;
    for (size_t i = 0; i < request->part_count; i++)
        size += request->parts[i].content.size;
    return job_files_bytes(size);
}

static int64_t queue_limit(const struct settings *settings)
{
    int64_t limit = settings->max_queued_jobs ? settings->max_queued_jobs : settings->queue_size;
    return limit > 0 ? limit : 1;
}

bool job_admit(struct jobs *jobs, const struct api_request *request, const char *key,
               struct job_record *record, struct problem *problem)
{
    const struct settings *settings = jobs->service->settings;
    struct job_record fresh = {.created_ms = job_clock_ms(), .bytes = least_bytes(request)};
    if (key && !digest_key(key, request, fresh.key, fresh.fingerprint, problem))
        return false;
    if (!job_id_generate(&fresh.id))
        return problem_set(problem, FAULT_UNAVAILABLE, "cannot make a job id: %m");
    if (!recovery_attach(jobs, true, problem))
        return false;
    *record = fresh;
    struct job_admission admission = {queue_limit(settings), settings->job_quota_mib << 20, .dry_run = true};
    enum store_result result = jobs->store->add(jobs->store, record, &admission, problem);
    if (result == STORE_NO && job_is_gone(jobs, record)) {
        /* The sweeper has not come by yet. */
        result = job_forget(jobs, record, problem) ? STORE_YES : STORE_FAILED;
        job_record_clear(record);
        *record = fresh;
    }
    admission.dry_run = false;
    if (result == STORE_YES)
        result = add_job(jobs, request, record, &admission, problem);
    if (result == STORE_NO && strcmp(record->fingerprint, fresh.fingerprint) != 0)
        return problem_set(
            problem, FAULT_CONFLICT,
            "this Idempotency-Key was used for a different request; use a new key for each job");
    return result != STORE_FAILED;
}
