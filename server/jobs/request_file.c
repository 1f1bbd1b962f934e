#include "server/jobs/request_file.h"

#include "server/jobs/record_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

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
    if (pinning->problem->fault || !is_hex_name(hex, JOB_DIGEST_DIGITS))
        return;
    struct path asset = path_join(pinning->asset_dir, hex), pin = path_join(pinning->folder, hex);
    if (link(asset.text, pin.text) != 0 && !copy_file(asset.text, pin.text) && errno != ENOENT &&
        errno != EEXIST)
        disk_problem(pinning->problem, "keep the job's assets");
}

const char *stored_action_name(enum api_action action)
{
    return action == API_PREVIEW ? "preview" : action == API_INSPECT ? "inspect" : NULL;
}

static bool write_request(const char *folder, const struct job_record *record,
                          const struct api_request *request)
{
    struct archive_entry *entries = calloc(request->part_count + request->option_count + 2, sizeof *entries);
    if (!entries)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < request->part_count; i++)
        entries[count++] =
            (struct archive_entry){ENTRY_PART, request->parts[i].name, request->parts[i].content};
    for (size_t i = 0; i < request->option_count; i++)
        entries[count++] =
            archive_text_entry(ENTRY_OPTION, request->options[i].name, request->options[i].value);
    if (stored_action_name(request->action))
        entries[count++] = archive_text_entry(ENTRY_ACTION, stored_action_name(request->action), NULL);
    struct packed_record packed;
    entries[count++] = record_entry(record, &packed);
    bool written = archive_write(folder, JOB_REQUEST_NAME, request->body, entries, count);
    free(entries);
    return written;
}

bool request_file_create(const struct service *service, const struct job_record *record,
                         const struct api_request *request, const struct api_parsed *parsed,
                         struct problem *problem)
{
    struct path folder = job_files_folder(service, &record->id);
    if (disk_make_folder(folder.text)) {
        /* Writing the request syncs the folder, and so the links too. */
        api_parsed_assets(parsed, pin_asset, &(struct pinning){service->asset_dir, folder.text, problem});
        if (!problem->fault && write_request(folder.text, record, request))
            return true;
    }
    disk_problem(problem, "store the job");
    job_files_remove(service, &record->id);
    return false;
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
        else if (entry->kind == ENTRY_ACTION)
            request->action =
                strcmp(entry->name, stored_action_name(API_INSPECT)) == 0 ? API_INSPECT : API_PREVIEW;
    }
    request->body = archive->body;
    return true;
}

bool stored_request_load(struct stored_request *stored, const struct service *service,
                         const struct job_id *id, struct problem *problem)
{
    *stored = (struct stored_request){.request = service_request(service, API_RENDER),
                                      .folder = job_files_folder(service, id)};
    stored->request.pinned_dir = stored->folder.text;
    if (!archive_open(&stored->archive, path_join(stored->folder.text, JOB_REQUEST_NAME).text))
        return job_files_read_problem(problem, JOB_REQUEST_NAME);
    size_t size = stored->archive.size;
    if (!pool_hold(service->pool, size))
        return problem_set(
            problem, size <= pool_hold_limit(service->pool) ? FAULT_QUEUE_FULL : FAULT_OVER_LIMIT,
            "the job's request does not fit in memory (%s)", setting_mention("memory_limit").text);
    stored->held_bytes = size;
    return (archive_load(&stored->archive, true) && list_request_entries(stored)) ||
           job_files_read_problem(problem, JOB_REQUEST_NAME);
}

void stored_request_free(struct stored_request *stored, const struct service *service)
{
    archive_close(&stored->archive);
    free(stored->parts);
    free(stored->options);
    pool_release(service->pool, stored->held_bytes);
}
