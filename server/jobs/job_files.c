#include "server/jobs/job_files.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct path job_files_root(const struct service *service)
{
    return path_join(service->settings->data_dir, JOB_FOLDERS_NAME);
}

struct path job_files_folder(const struct service *service, const struct job_id *id)
{
    return path_join(job_files_root(service).text, id->text);
}

bool job_files_exist(const struct service *service, const struct job_id *id)
{
    return access(job_files_folder(service, id).text, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

bool job_files_visit(const struct service *service, bool (*visit)(void *context, const struct job_id *id),
                     void *context)
{
    DIR *listing = opendir(job_files_root(service).text);
    if (!listing)
        return errno == ENOENT;
    const struct dirent *entry;
    struct job_id id;
    do {
        errno = 0;
        entry = readdir(listing);
    } while (entry && (!job_id_parse(entry->d_name, &id) || visit(context, &id)));
    int reason = errno;
    closedir(listing);
    errno = reason;
    return !entry && !reason;
}

int64_t job_files_bytes(size_t size)
{
    return DISK_BLOCK_BYTES + (int64_t)disk_in_blocks(size);
}

int64_t job_files_measure(const struct service *service, const struct job_id *id)
{
    int64_t bytes = DISK_BLOCK_BYTES;
    DIR *listing = opendir(job_files_folder(service, id).text);
    if (!listing)
        return bytes;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode) &&
            !(status.st_nlink > 1 && is_hex_name(entry->d_name, JOB_DIGEST_DIGITS)))
            bytes += (int64_t)disk_in_blocks(status.st_size);
    closedir(listing);
    return bytes;
}

bool job_files_remove(const struct service *service, const struct job_id *id)
{
    return disk_clear_folder(job_files_folder(service, id).text, NULL);
}

static bool is_record(const char *name)
{
    return strcmp(name, JOB_RECORD_NAME) == 0;
}

static bool is_record_or_result(const char *name)
{
    return is_record(name) || strcmp(name, JOB_RESULT_NAME) == 0;
}

void job_files_trim(const struct service *service, const struct job_id *id, enum job_status status)
{
    disk_clear_folder(job_files_folder(service, id).text,
                      status == JOB_DONE ? is_record_or_result : is_record);
}

static bool is_lasting(const char *name)
{
    return !is_hex_name(name, JOB_ID_DIGITS);
}

void job_files_remove_temporaries(const struct service *service, const struct job_id *id)
{
    disk_clear_folder(job_files_folder(service, id).text, is_lasting);
}

bool job_files_read_problem(struct problem *problem, const char *name)
{
    if (errno == EBADMSG)
        return problem_set(problem, FAULT_INTERNAL, "cannot read the job's %s in data-dir: it is damaged",
                           name);
    return problem_set(problem, FAULT_UNAVAILABLE, "cannot read the job's %s in data-dir: %m", name);
}
