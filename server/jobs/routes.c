/* The routes of a single job. A long poll holds no thread: it is deferred, and its handler starts over. */
#include "server/jobs/dispatcher.h"
#include "server/jobs/document.h"
#include "server/jobs/jobs.h"
#include "server/jobs/result_file.h"

#include <math.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

/* The delay is short enough for a long poll to notice that the store has gone. */
enum { LONGEST_DELAY_MS = 1000 };

static void reply_with_record(const struct service *service, struct exchange *exchange, int status,
                              const struct job_record *record)
{
    job_reply_with_document(exchange, status, job_document(service->settings, record));
}

static void submit(struct service *service, struct exchange *exchange, enum api_action action)
{
    struct problem problem = {0};
    struct api_request request;
    struct job_record record = {0};
    if (exchange_api_request(exchange, action, &request, &problem) &&
        job_admit(service->jobs, &request, exchange_header(exchange, "Idempotency-Key"), &record, &problem)) {
        exchange_add_header(exchange, "Location", path_join("/v1/jobs", record.id.text).text);
        reply_with_record(service, exchange, MHD_HTTP_ACCEPTED, &record);
    } else {
        exchange_reply_problem(exchange, &problem);
    }
    job_record_clear(&record);
}

void jobs_handle_submit(struct service *service, struct exchange *exchange)
{
    submit(service, exchange, API_RENDER);
}

void jobs_handle_preview(struct service *service, struct exchange *exchange)
{
    submit(service, exchange, API_PREVIEW);
}

void jobs_handle_inspect(struct service *service, struct exchange *exchange)
{
    submit(service, exchange, API_INSPECT);
}

/* Each of these replies or defers if it returns false. */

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
    int64_t delay_ms = job_has_ended(record) ? 0 : exchange_wait_left_ms(exchange, wait_ms);
    if (delay_ms <= 0)
        return true;
    int64_t until_deadline_ms = record->due_ms - job_clock_ms();
    delay_ms = (int64_t)fmax(1, fmin(fmin(delay_ms, LONGEST_DELAY_MS), until_deadline_ms));
    dispatcher_watch(service->jobs->dispatcher, delay_ms);
    exchange_defer(exchange, record->id.text, delay_ms);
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
    else if (!result_file_send(service, &record.id, exchange, &problem))
        exchange_reply_problem(exchange, &problem);
    job_record_clear(&record);
}

void jobs_handle_delete(struct service *service, struct exchange *exchange)
{
    struct job_record record = {0};
    struct problem problem = {0};
    if (!find_job(service, exchange, &record))
        return;
    bool succeeded = job_has_ended(&record) || job_cancel(service->jobs, &record, &problem);
    if (succeeded && record.status == JOB_CANCELLED)
        reply_with_record(service, exchange, MHD_HTTP_OK, &record);
    else if (succeeded && job_forget(service->jobs, &record, &problem))
        exchange_reply(exchange, MHD_HTTP_NO_CONTENT, NULL, (struct bytes){0}, NULL, NULL);
    else
        exchange_reply_problem(exchange, &problem);
    job_record_clear(&record);
}
