/* GET /v1/jobs. A page starts after a job's time and id, not at a position, so jobs that come or go between
 * two pages make no other job repeat or drop out. */
#include "server/jobs/document.h"
#include "server/jobs/jobs.h"
#include "server/jobs/recovery.h"

#include <inttypes.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_LIMIT = 100, GREATEST_LIMIT = 1000, MOST_TIME_DIGITS = 15 };

static const char digits[] = "0123456789";

static bool read_status(const char *text, struct job_page *page, struct problem *problem)
{
    for (page->status = JOB_STATUS_COUNT - 1; page->status >= 0; page->status--)
        if (text && strcasecmp(text, job_status_name(page->status)) == 0)
            return true;
    return !text ||
           problem_set(problem, FAULT_BAD_REQUEST,
                       "status must be queued, running, done, failed or cancelled, not \"%.40s\"", text);
}

static bool read_limit(const char *text, size_t *limit, struct problem *problem)
{
    *limit = !text ? USUAL_LIMIT : text[strspn(text, digits)] ? 0 : strtoul(text, NULL, 10);
    return (*limit >= 1 && *limit <= GREATEST_LIMIT) ||
           problem_set(problem, FAULT_BAD_REQUEST, "limit must be a whole number from 1 to %d, not \"%.40s\"",
                       GREATEST_LIMIT, text);
}

static bool read_after(const char *text, struct job_page *page, struct problem *problem)
{
    if (!text)
        return true;
    size_t length = strspn(text, digits);
    page->after_ms = strtoll(text, NULL, 10);
    return (length >= 1 && length <= MOST_TIME_DIGITS && text[length] == '-' &&
            job_id_parse(text + length + 1, &page->after_id)) ||
           problem_set(problem, FAULT_BAD_REQUEST,
                       "after must be as an earlier page's \"next\" has it, not \"%.60s\"", text);
}

/* `records` holds one more than the limit if there is another page. */
static json_t *page_document(const struct jobs *jobs, const struct job_page *page, size_t limit,
                             const struct job_record *records, size_t count)
{
    json_t *list = json_array();
    for (const struct job_record *record = records; record < records + count && record < records + limit;
         record++)
        if (!job_is_gone(jobs, record) && (page->status < 0 || page->status == (int)record->status))
            json_array_append_new(list, job_document(jobs->service->settings, record));
    json_t *document = json_pack("{so}", "jobs", list);
    if (count > limit)
        json_object_set_new(
            document, "next",
            json_sprintf("/v1/jobs?%s%s%slimit=%zu&after=%" PRId64 "-%s", page->status < 0 ? "" : "status=",
                         page->status < 0 ? "" : job_status_name(page->status), page->status < 0 ? "" : "&",
                         limit, records[limit - 1].created_ms, records[limit - 1].id.text));
    return document;
}

static bool list_jobs(struct jobs *jobs, struct exchange *exchange, struct problem *problem)
{
    const struct settings *settings = jobs->service->settings;
    struct job_page page = {0};
    size_t limit;
    if (!settings->token && !settings->token_file)
        return problem_set(problem, FAULT_FORBIDDEN,
                           "jobs are listed only by a daemon that has a token, for without one an id is all "
                           "that keeps a job private (%s)",
                           setting_mention("token").text);
    if (!read_status(exchange_query(exchange, "status"), &page, problem) ||
        !read_limit(exchange_query(exchange, "limit"), &limit, problem) ||
        !read_after(exchange_query(exchange, "after"), &page, problem) ||
        !recovery_attach_to_read(jobs, problem))
        return false;
    size_t count = limit + 1;
    struct job_record *records = calloc(count, sizeof *records);
    if (!records)
        return problem_out_of_memory(problem);
    bool listed = jobs->store->list(jobs->store, &page, records, &count, problem) != STORE_FAILED;
    if (listed)
        job_reply_with_document(exchange, MHD_HTTP_OK, page_document(jobs, &page, limit, records, count));
    for (size_t i = 0; i < count; i++)
        job_record_clear(&records[i]);
    free(records);
    return listed;
}

void jobs_handle_list(struct service *service, struct exchange *exchange)
{
    struct problem problem = {0};
    if (!list_jobs(service->jobs, exchange, &problem))
        exchange_reply_problem(exchange, &problem);
}
