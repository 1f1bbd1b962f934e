#include "server/jobs/job_files.h"

#include "server/assets/asset_store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define REQUEST_NAME "request"
#define RESULT_NAME "result"

struct path job_files_root(const struct service *service)
{
    return path_join(service->settings->data_dir, "jobs");
}

struct path job_files_folder(const struct service *service, const struct job_id *id)
{
    return path_join(job_files_root(service).text, id->text);
}

void job_files_remove(const struct service *service, const struct job_id *id)
{
    disk_clear_folder(job_files_folder(service, id).text, NULL);
}

void job_files_keep_only_result(const struct service *service, const struct job_id *id)
{
    disk_clear_folder(job_files_folder(service, id).text, RESULT_NAME);
}

static struct archive_entry text_entry(enum entry_kind kind, const char *name, const char *text)
{
    return (struct archive_entry){kind, name, {(const uint8_t *)text, text ? strlen(text) : 0}};
}

static bool copy_file(const char *source_path, const char *copy_path)
{
    int source = open(source_path, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return false;
    int copy = open(copy_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0660);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(copy, source, NULL, INT_MAX);
    bool copied = sent == 0 && fsync(copy) == 0;
    int reason = errno;
    close(source);
    if (copy >= 0)
        close(copy);
    errno = reason;
    return copied;
}

struct pinning {
    const char *asset_dir, *folder;
    struct problem *problem;
};

/* Some volumes have no hard links, and get a copy. A missing asset is left for the render to report. */
static void pin_asset(void *context, const char *hex)
{
    const struct pinning *pinning = context;
    if (pinning->problem->fault || !is_hex_name(hex, ASSET_HEX_DIGITS))
        return;
    struct path asset = path_join(pinning->asset_dir, hex), pin = path_join(pinning->folder, hex);
    if (link(asset.text, pin.text) != 0 && !copy_file(asset.text, pin.text) && errno != ENOENT &&
        errno != EEXIST)
        disk_problem(pinning->problem, "keep the job's assets");
}

static bool write_request(const char *folder, const struct api_request *request)
{
    struct archive_entry *entries = calloc(request->part_count + request->option_count + 1, sizeof *entries);
    if (!entries)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < request->part_count; i++)
        entries[count++] =
            (struct archive_entry){ENTRY_PART, request->parts[i].name, request->parts[i].content};
    for (size_t i = 0; i < request->option_count; i++)
        entries[count++] = text_entry(ENTRY_OPTION, request->options[i].name, request->options[i].value);
    bool written = archive_write(folder, REQUEST_NAME, request->body, entries, count);
    free(entries);
    return written;
}

bool job_files_create(const struct service *service, const struct job_id *id,
                      const struct api_request *request, const struct api_job *parsed,
                      struct problem *problem)
{
    struct path folder = job_files_folder(service, id);
    if (disk_make_folder(folder.text)) {
        /* Writing the request syncs the folder, and so the links too. */
        api_job_assets(parsed, pin_asset, &(struct pinning){service->asset_dir, folder.text, problem});
        if (!problem->fault && write_request(folder.text, request))
            return true;
    }
    disk_problem(problem, "store the job");
    job_files_remove(service, id);
    return false;
}

static bool read_problem(struct problem *problem, const char *what)
{
    return problem_set(problem, FAULT_UNAVAILABLE, "cannot read the job's %s in data-dir: %m%s", what,
                       errno == ENOENT ? "; daemons that share jobs must share that folder too" : "");
}

static bool list_request_entries(struct stored_request *stored)
{
    const struct archive *archive = &stored->archive;
    struct api_request *request = &stored->request;
    request->parts = stored->parts = calloc(archive->entry_count + 1, sizeof *stored->parts);
    request->options = stored->options = calloc(archive->entry_count + 1, sizeof *stored->options);
    if (!stored->parts || !stored->options)
        return false;
    for (size_t i = 0; i < archive->entry_count; i++) {
        const struct archive_entry *entry = &archive->entries[i];
        if (entry->kind == ENTRY_PART)
            stored->parts[request->part_count++] = (struct api_part){entry->name, entry->content};
        else if (entry->kind == ENTRY_OPTION)
            stored->options[request->option_count++] =
                (struct api_option){entry->name, (const char *)entry->content.data};
    }
    request->body = archive->body;
    return true;
}

bool stored_request_load(struct stored_request *stored, const struct service *service,
                         const struct job_id *id, struct problem *problem)
{
    *stored = (struct stored_request){
        .request = {.action = API_RENDER,
                    .library = service->settings->library,
                    .pinned_dir = stored->folder.text},
        .folder = job_files_folder(service, id),
    };
    if (!archive_open(&stored->archive, path_join(stored->folder.text, REQUEST_NAME).text))
        return read_problem(problem, REQUEST_NAME);
    size_t size = stored->archive.size;
    if (!pool_hold(service->pool, size))
        return problem_set(
            problem, size <= pool_hold_limit(service->pool) ? FAULT_QUEUE_FULL : FAULT_OVER_LIMIT,
            "the job's request does not fit in memory (%s)", setting_mention("memory_limit").text);
    stored->held_bytes = size;
    return (archive_load(&stored->archive, true) && list_request_entries(stored)) ||
           read_problem(problem, REQUEST_NAME);
}

void stored_request_free(struct stored_request *stored, const struct service *service)
{
    archive_close(&stored->archive);
    free(stored->parts);
    free(stored->options);
    pool_release(service->pool, stored->held_bytes);
}

bool job_files_save_result(const struct service *service, const struct job_id *id,
                           const struct render_task *task, struct problem *problem)
{
    const struct api_reply *reply = &task->reply;
    struct archive_entry entries[2 + API_MAX_HEADERS + WARNINGS_MAX + STAGE_COUNT];
    char durations[STAGE_COUNT][32];
    size_t count = 0;
    entries[count++] = text_entry(ENTRY_CONTENT_TYPE, "", reply->content_type);
    entries[count++] = text_entry(ENTRY_TAG, "", task->tag);
    for (int i = 0; i < reply->header_count; i++)
        entries[count++] = text_entry(ENTRY_HEADER, reply->headers[i].name, reply->headers[i].value);
    for (int i = 0; i < reply->warnings.count; i++)
        entries[count++] = text_entry(ENTRY_HEADER, "Rasterd-Warning", reply->warnings.texts[i]);
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        snprintf(durations[stage], sizeof durations[stage], "%.3f", task->stage_ms[stage]);
        entries[count++] = text_entry(ENTRY_STAGE_MS, stage_name(stage), durations[stage]);
    }
    return archive_write(job_files_folder(service, id).text, RESULT_NAME, reply->body, entries, count) ||
           disk_problem(problem, "store the job's result");
}

/* Returns the content type. */
static const char *add_result_headers(const struct archive *result, struct exchange *exchange)
{
    const char *content_type = NULL;
    double stage_ms[STAGE_COUNT] = {0};
    for (size_t i = 0; i < result->entry_count; i++) {
        const struct archive_entry *entry = &result->entries[i];
        const char *text = (const char *)entry->content.data;
        if (entry->kind == ENTRY_CONTENT_TYPE)
            content_type = text;
        else if (entry->kind == ENTRY_TAG)
            exchange_add_etag(exchange, text);
        else if (entry->kind == ENTRY_HEADER)
            exchange_add_header(exchange, entry->name, text);
        for (int stage = 0; entry->kind == ENTRY_STAGE_MS && stage < STAGE_COUNT; stage++)
            if (strcmp(entry->name, stage_name(stage)) == 0)
                stage_ms[stage] = strtod(text, NULL);
    }
    exchange_add_timing(exchange, stage_ms);
    return content_type;
}

bool job_files_send_result(const struct service *service, const struct job_id *id, struct exchange *exchange,
                           struct problem *problem)
{
    struct archive result;
    bool found = (archive_open(&result, path_join(job_files_folder(service, id).text, RESULT_NAME).text) &&
                  archive_load(&result, false)) ||
                 read_problem(problem, RESULT_NAME);
    if (found) {

        exchange_reply_file(exchange, add_result_headers(&result, exchange), result.file, result.body_size);
        result.file = -1;
    }
    archive_close(&result);
    return found;
}
