#include "server/jobs/result_file.h"

#include <stdlib.h>
#include <string.h>

void result_file_prepare(struct result_file *result, const struct render_task *task,
                         const struct job_record *ended)
{
    const struct api_reply *reply = &task->reply;
    struct archive_entry *entries = result->entries;
    size_t count = 0;
    entries[count++] = archive_text_entry(ENTRY_CONTENT_TYPE, "", reply->content_type);
    entries[count++] = archive_text_entry(ENTRY_TAG, "", task->tag);
    for (int i = 0; i < reply->header_count; i++)
        entries[count++] = archive_text_entry(ENTRY_HEADER, reply->headers[i].name, reply->headers[i].value);
    for (int i = 0; i < reply->warnings.count; i++)
        entries[count++] = archive_text_entry(ENTRY_HEADER, "Rasterd-Warning", reply->warnings.texts[i]);
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        snprintf(result->durations[phase], sizeof result->durations[phase], "%.3f", task->phase_ms[phase]);
        entries[count++] = archive_text_entry(ENTRY_PHASE_MS, phase_name(phase), result->durations[phase]);
    }
    entries[count++] = record_entry(ended, &result->record);
    result->entry_count = count;
    result->body = reply->body;
    result->size = archive_size(reply->body, entries, count);
}

bool result_file_save(const struct result_file *result, const struct service *service,
                      const struct job_id *id)
{
    return archive_write(job_files_folder(service, id).text, JOB_RESULT_NAME, result->body, result->entries,
                         result->entry_count);
}

/* Returns the content type. */
static const char *add_result_headers(const struct archive *result, struct exchange *exchange)
{
    const char *content_type = NULL;
    double phase_ms[PHASE_COUNT] = {0};
    for (size_t i = 0; i < result->entry_count; i++) {
        const struct archive_entry *entry = &result->entries[i];
        const char *text = (const char *)entry->content.data;
        if (entry->kind == ENTRY_CONTENT_TYPE)
            content_type = text;
        else if (entry->kind == ENTRY_TAG)
            exchange_add_etag(exchange, text);
        else if (entry->kind == ENTRY_HEADER)
            exchange_add_header(exchange, entry->name, text);
        for (int phase = 0; entry->kind == ENTRY_PHASE_MS && phase < PHASE_COUNT; phase++)
            if (strcmp(entry->name, phase_name(phase)) == 0)
                phase_ms[phase] = strtod(text, NULL);
    }
    exchange_add_timing(exchange, phase_ms);
    return content_type;
}

bool result_file_send(const struct service *service, const struct job_id *id, struct exchange *exchange,
                      struct problem *problem)
{
    struct archive result;
    bool found =
        (archive_open(&result, path_join(job_files_folder(service, id).text, JOB_RESULT_NAME).text) &&
         archive_load(&result, false)) ||
        job_files_read_problem(problem, JOB_RESULT_NAME);
    if (found) {
        exchange_reply_file(exchange, add_result_headers(&result, exchange), result.file, result.body_size);
        result.file = -1;
    }
    archive_close(&result);
    return found;
}
