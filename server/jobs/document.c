#include "server/jobs/document.h"

#include <time.h>

static void add_time(json_t *document, const char *key, int64_t time_ms)
{
    if (!time_ms)
        return;
    struct tm parts;
    char text[32];
    strftime(text, sizeof text, "%FT%T", gmtime_r(&(time_t){time_ms / 1000}, &parts));
    json_object_set_new(document, key, json_sprintf("%s.%03dZ", text, (int)(time_ms % 1000)));
}

json_t *job_document(const struct settings *settings, const struct job_record *record)
{
    static const char *const priorities[] = {
        [PRIORITY_LOW] = "low", [PRIORITY_NORMAL] = "normal", [PRIORITY_HIGH] = "high"};
    /* The claim that finds a job out of attempts is counted in its record, but starts nothing. */
    int attempts = record->attempts - (record->attempts > settings->job_attempts);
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
    return document;
}

void job_reply_with_document(struct exchange *exchange, int status, json_t *document)
{
    exchange_add_header(exchange, "Cache-Control", "no-store");
    exchange_reply_json(exchange, status, json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(3)));
    json_decref(document);
}
