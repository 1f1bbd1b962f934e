/* From a request to a stored job. The store is asked twice: first so that a repeat or a full queue costs no
 * parsing and no writing, then for real, once the job's files are on the disk. */
#include "server/jobs/dispatcher.h"
#include "server/jobs/job_files.h"
#include "server/jobs/lifecycle.h"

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
    finish_hash(&hash, fingerprint);
    return true;
}

/* Parses the scene for its priority, its deadline and its assets, and writes the job's files. */
static bool prepare_job(const struct service *service, const struct api_request *request,
                        struct job_record *record, struct problem *problem)
{
    const struct settings *settings = service->settings;
    struct parsed_scene scene;
    bool prepared = service_parse_scene(service, request, &scene, problem) &&
                    job_files_create(service, &record->id, request, scene.request, problem);
    const struct api_outline outline = scene.outline;
    service_forget_scene(service, &scene);

    bool has_own_timeout = outline.timeout_ms > 0 && outline.timeout_ms < settings->max_job_timeout_ms;
    record->priority = outline.priority;
    record->due_ms =
        record->created_ms + (has_own_timeout ? outline.timeout_ms : settings->max_job_timeout_ms);
    return prepared;
}

static enum store_result add_job(struct jobs *jobs, const struct api_request *request,
                                 struct job_record *record, const struct job_admission *admission,
                                 struct problem *problem)
{
    const struct job_id id = record->id;
    if (!prepare_job(jobs->service, request, record, problem))
        return STORE_FAILED;
    enum store_result result = jobs->store->add(jobs->store, record, admission, problem);
    if (result == STORE_YES) {
        metrics_add(METRIC_JOBS_ACCEPTED, 1);
        dispatcher_wake(jobs->dispatcher);
    } else if (problem->fault != FAULT_UNAVAILABLE) {
        /* A store that fell silent may have added the job, which then needs its files. */
        job_files_remove(jobs->service, &id);
    }
    return result;
}

static int64_t queue_limit(const struct settings *settings)
{
    int64_t limit = settings->max_queued_jobs ? settings->max_queued_jobs : settings->queue_size;
    return limit > 0 ? limit : 1;
}

bool job_admit(struct jobs *jobs, const struct api_request *request, const char *key,
               struct job_record *record, struct problem *problem)
{
    char key_digest[JOB_DIGEST_DIGITS + 1] = "";
    struct job_record fresh = {.created_ms = job_clock_ms()};
    if (key && !digest_key(key, request, key_digest, fresh.fingerprint, problem))
        return false;
    if (!job_id_generate(&fresh.id))
        return problem_set(problem, FAULT_UNAVAILABLE, "cannot make a job id: %m");
    *record = fresh;
    struct job_admission admission = {key_digest, queue_limit(jobs->service->settings), .dry_run = true};
    enum store_result result = jobs->store->add(jobs->store, record, &admission, problem);
    if (result == STORE_NO && job_has_ended(record) && record->due_ms <= fresh.created_ms) {
        /* The key's job has expired, and the sweeper has not come by yet. */
        result = job_forget(jobs, &record->id, problem) == STORE_FAILED ? STORE_FAILED : STORE_YES;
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
