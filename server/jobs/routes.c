/* The routes under /v1/jobs. A long poll holds no thread: it naps, and its handler starts over. */
#include "server/jobs/dispatcher.h"
#include "server/jobs/job_files.h"
#include "server/jobs/jobs.h"

#include <jansson.h>
#include <math.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A nap is short enough for a long poll to notice that the store has gone. */
enum { LONGEST_NAP_MS = 1000 };

static void add_time(json_t *document, const char *key, int64_t time_ms)
{
    if (!time_ms)
        return;
    struct tm parts;
    char text[32];
    strftime(text, sizeof text, "%FT%T", gmtime_r(&(time_t){time_ms / 1000}, &parts));
    json_object_set_new(document, key, json_sprintf("%s.%03dZ", text, (int)(time_ms % 1000)));
}

static void reply_with_record(const struct service *service, struct exchange *exchange, int status,
                              const struct job_record *record)
{
    static const char *const priorities[] = {
        [PRIORITY_LOW] = "low", [PRIORITY_NORMAL] = "normal", [PRIORITY_HIGH] = "high"};
    /* The claim that finds a job out of attempts is counted in its record, but starts nothing. */
    int attempts = record->attempts - (record->attempts > service->settings->job_attempts);
    double progress = record->status == JOB_DONE ? 1 : record->progress_permille / 1000.0;
    json_t *document =
        json_pack("{ss ss sf ss si}", "id", record->id.text, "status", job_status_name(record->status),
                  "progress", progress, "priority", priorities[record->priority], "attempts", attempts);
    add_time(document, "created_at", record->created_ms);
    add_time(document, "started_at", record->started_ms);
    add_time(document, "finished_at", record->ended_ms);
    add_time(document, "expires_at", job_has_ended(record) ? record->due_ms : 0);
    if (record->status == JOB_DONE)
        json_object_set_new(document, "result", json_sprintf("/v1/jobs/%s/result", record->id.text));
    if (record->error)
        json_object_set_new(document, "error", json_loads(record->error, 0, NULL));
    exchange_add_header(exchange, "Cache-Control", "no-store");
    exchange_reply_json(exchange, status, json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(3)));
    json_decref(document);
}

void jobs_handle_submit(struct service *service, struct exchange *exchange)
{
    struct problem problem = {0};
    struct api_request request;
    struct job_record record = {0};
    if (exchange_api_request(exchange, API_RENDER, &request, &problem) &&
        job_admit(service->jobs, &request, exchange_header(exchange, "Idempotency-Key"), &record, &problem)) {
        exchange_add_header(exchange, "Location", path_join("/v1/jobs", record.id.text).text);
        reply_with_record(service, exchange, MHD_HTTP_ACCEPTED, &record);
    } else {
        exchange_reply_problem(exchange, &problem);
    }
    job_record_clear(&record);
}

/* Each of these replies or naps if it returns false. */

static bool find_job(struct service *service, struct exchange *exchange, struct job_record *record)
{
    struct problem problem = {0};
    struct job_id id;
    if (job_id_parse(exchange_subject(exchange), &id) &&
        job_find(service->jobs, &id, record, &problem) == STORE_YES)
        return true;
    problem_set(&problem, FAULT_NOT_FOUND,
                "no job has this id; one that has ended is kept for job-expiry-seconds");
    exchange_reply_problem(exchange, &problem);
    return false;
}

static bool read_wait(const struct settings *settings, struct exchange *exchange, int64_t *wait_ms)
{
    const char *text = exchange_query(exchange, "wait");
    char *end = NULL;
    double seconds = text ? strtod(text, &end) : 0;
    if (text && (end == text || *end || !(seconds >= 0))) {
        exchange_reply_fault(exchange, FAULT_BAD_REQUEST, "wait must be a number of seconds, not \"%.40s\"",
                             text);
        return false;
    }
    *wait_ms = (int64_t)(1000 * fmin(seconds, settings->max_wait_seconds));
    return true;
}

static bool await_job(struct service *service, struct exchange *exchange, struct job_record *record)
{
    int64_t wait_ms;
    if (!read_wait(service->settings, exchange, &wait_ms) || !find_job(service, exchange, record))
        return false;
    int64_t nap_ms = job_has_ended(record) ? 0 : exchange_patience_ms(exchange, wait_ms);
    if (nap_ms <= 0)
        return true;
    int64_t until_deadline_ms = record->due_ms - job_clock_ms();
    nap_ms = (int64_t)fmax(1, fmin(fmin(nap_ms, LONGEST_NAP_MS), until_deadline_ms));
    dispatcher_watch(service->jobs->dispatcher, nap_ms);
    exchange_nap(exchange, record->id.text, nap_ms);
    return false;
}

void jobs_handle_status(struct service *service, struct exchange *exchange)
{
    struct job_record record = {0};
    if (await_job(service, exchange, &record))
        reply_with_record(service, exchange, MHD_HTTP_OK, &record);
    job_record_clear(&record);
}

/* Sends the document as it was stored, and takes it from the record. */
static void reply_with_error(struct exchange *exchange, struct job_record *record)
{
    char *error = record->error;
    json_t *document = json_loads(error, 0, NULL);
    int status = (int)json_integer_value(json_object_get(document, "status"));
    json_decref(document);
    if (!status) {
        exchange_reply_fault(exchange, FAULT_INTERNAL, "the job failed, and the reason was lost");
        return;
    }
    record->error = NULL;
    exchange_reply(exchange, status, "application/problem+json",
                   (struct bytes){(uint8_t *)error, strlen(error)}, free, error);
}

void jobs_handle_result(struct service *service, struct exchange *exchange)
{
    struct job_record record = {0};
    struct problem problem = {0};
    if (!await_job(service, exchange, &record))
        return;
    if (record.status == JOB_FAILED)
        reply_with_error(exchange, &record);
    else if (record.status == JOB_CANCELLED)
        exchange_reply_fault(exchange, FAULT_CANCELLED, "the job was cancelled, so it has no result");
    else if (record.status != JOB_DONE)
        exchange_reply_fault(exchange, FAULT_CONFLICT,
                             "the job is still %s; add ?wait=SECONDS to wait for it",
                             job_status_name(record.status));
    else if (!job_files_send_result(service, &record.id, exchange, &problem))
        exchange_reply_problem(exchange, &problem);
    job_record_clear(&record);
}

void jobs_handle_delete(struct service *service, struct exchange *exchange)
{
    struct job_record record = {0};
    struct problem problem = {0};
    struct job_id id;
    if (job_id_parse(exchange_subject(exchange), &id) &&
        job_end(service->jobs, &id, 0, &(struct problem){.fault = FAULT_CANCELLED}, &problem) ==
            STORE_FAILED) {
        exchange_reply_problem(exchange, &problem);
        return;
    }
    if (!find_job(service, exchange, &record))
        return;
    if (record.status == JOB_CANCELLED)
        reply_with_record(service, exchange, MHD_HTTP_OK, &record);
    else if (job_forget(service->jobs, &record.id, &problem) == STORE_FAILED)
        exchange_reply_problem(exchange, &problem);
    else
        exchange_reply(exchange, MHD_HTTP_NO_CONTENT, NULL, (struct bytes){0}, NULL, NULL);
    job_record_clear(&record);
}
