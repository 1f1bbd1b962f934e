#include "server/jobs/record_file.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int64_t in_ns(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

struct archive_entry record_entry(const struct job_record *record, struct packed_record *packed)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *packed = (struct packed_record){
        .status = htole64(job_has_ended(record) ? record->status : JOB_QUEUED),
        .priority = htole64(record->priority),
        .attempts = htole64(record->attempts - (record->status == JOB_RUNNING)),
        .progress_permille = htole64(job_has_ended(record) ? record->progress_permille : 0),
        .created_ms = htole64(record->created_ms),
        .started_ms = htole64(job_has_ended(record) ? record->started_ms : 0),
        .ended_ms = htole64(record->ended_ms),
        .due_ms = htole64(record->due_ms),
        .written_ns = htole64(in_ns(now)),
    };
    memcpy(packed->key, record->key, strlen(record->key));
    memcpy(packed->fingerprint, record->fingerprint, strlen(record->fingerprint));
    return (struct archive_entry){ENTRY_RECORD, record->id.text, {(const uint8_t *)packed, sizeof *packed}};
}

static bool unpack(const struct packed_record *packed, struct job_record *record, int64_t *written_ns)
{
    uint64_t status = le64toh(packed->status), priority = le64toh(packed->priority);
    if (status >= JOB_STATUS_COUNT || status == JOB_RUNNING || priority > PRIORITY_HIGH ||
        le64toh(packed->created_ms) > JOB_NEVER_DUE || le64toh(packed->due_ms) > JOB_NEVER_DUE)
        return false;
    record->status = status;
    record->priority = priority;
    record->attempts = (int)le64toh(packed->attempts);
    record->progress_permille = (int)le64toh(packed->progress_permille);
    record->created_ms = (int64_t)le64toh(packed->created_ms);
    record->started_ms = (int64_t)le64toh(packed->started_ms);
    record->ended_ms = (int64_t)le64toh(packed->ended_ms);
    record->due_ms = (int64_t)le64toh(packed->due_ms);
    memcpy(record->key, packed->key, sizeof packed->key);
    memcpy(record->fingerprint, packed->fingerprint, sizeof packed->fingerprint);
    *written_ns = (int64_t)le64toh(packed->written_ns);
    return true;
}

static enum record_source read_archive(struct archive *archive, struct job_record *record,
                                       int64_t *written_ns)
{
    struct packed_record packed;
    struct stat status;
    if (!archive_read_last(archive, ENTRY_RECORD, record->id.text, &packed, sizeof packed)) {
        if (errno != ENODATA || fstat(archive->file, &status) != 0)
            return RECORD_UNREADABLE;
        *written_ns = in_ns(status.st_mtim);
        return RECORD_GUESSED;
    }
    if (!unpack(&packed, record, written_ns))
        return RECORD_ABSENT;
    if (record->status != JOB_FAILED || !archive->body_size)
        return RECORD_READ;
    if (archive_load(archive, true))
        record->error = strndup((const char *)archive->body.data, archive->body.size);
    return record->error ? RECORD_READ : RECORD_UNREADABLE;
}

/* Changes the record only if it gives RECORD_READ. */
static enum record_source read_file(const char *folder, const char *name, struct job_record *record,
                                    int64_t *written_ns)
{
    struct archive archive;
    enum record_source source = archive_open(&archive, path_join(folder, name).text)
                                    ? read_archive(&archive, record, written_ns)
                                    : RECORD_UNREADABLE;
    int reason = errno;
    archive_close(&archive);
    errno = reason;
    bool is_absent = reason == ENOENT || reason == ENOTDIR || reason == EBADMSG;
    return source == RECORD_UNREADABLE && is_absent ? RECORD_ABSENT : source;
}

static enum record_source read_folder(const struct service *service, struct job_record *record,
                                      int64_t *written_ns)
{
    struct path folder = job_files_folder(service, &record->id);
    enum record_source own = read_file(folder.text, JOB_RECORD_NAME, record, written_ns);
    if (own == RECORD_UNREADABLE || job_has_ended(record))
        return own;
    enum record_source source = read_file(folder.text, JOB_RESULT_NAME, record, written_ns);
    if (source == RECORD_GUESSED) {
        record->status = JOB_DONE;
        record->attempts++;
        record->started_ms = record->ended_ms = *written_ns / 1000000;
        record->due_ms = record->ended_ms + 1000 * service->settings->job_expiry_seconds;
    } else if (source == RECORD_ABSENT) {
        source = own == RECORD_READ ? own : read_file(folder.text, JOB_REQUEST_NAME, record, written_ns);
    }
    if (source == RECORD_GUESSED && own != RECORD_READ)
        record->created_ms = *written_ns / 1000000;
    return source;
}

enum record_source record_file_read_timed(const struct service *service, const struct job_id *id,
                                          struct job_record *record, int64_t *written_ns)
{
    *record = (struct job_record){.id = *id, .priority = PRIORITY_NORMAL, .due_ms = JOB_NEVER_DUE};
    *written_ns = 0;
    enum record_source source = read_folder(service, record, written_ns);
    if (source >= RECORD_GUESSED)
        record->bytes = job_files_measure(service, id);
    return source;
}

enum record_source record_file_read(const struct service *service, const struct job_id *id,
                                    struct job_record *record)
{
    return record_file_read_timed(service, id, record, &(int64_t){0});
}

bool record_file_write(const struct service *service, const struct job_record *record)
{
    struct packed_record packed;
    struct archive_entry entry = record_entry(record, &packed);
    struct bytes body = {(const uint8_t *)record->error, record->error ? strlen(record->error) : 0};
    return archive_write(job_files_folder(service, &record->id).text, JOB_RECORD_NAME, body, &entry, 1);
}

/* A cancellation is how room is made, so it must need none: the request becomes the record. */
static bool cancel_in_place(const char *folder, const struct job_record *ended)
{
    struct path request = path_join(folder, JOB_REQUEST_NAME);
    struct packed_record packed;
    struct archive_entry entry = record_entry(ended, &packed);
    return archive_overwrite_last(request.text, &entry) &&
           rename(request.text, path_join(folder, JOB_RECORD_NAME).text) == 0 && disk_sync_folder(folder);
}

static bool save_on_full_disk(const struct service *service, const struct job_record *ended)
{
    struct path folder = job_files_folder(service, &ended->id);
    if (ended->status == JOB_CANCELLED && cancel_in_place(folder.text, ended)) {
        /* If it now fits, a plain record frees the request's room. */
        record_file_write(service, ended);
        return true;
    }
    /* The job's own files are the only room that we may free. Trimming may take the folder along. */
    job_files_trim(service, &ended->id, ended->status);
    return disk_make_folder(folder.text) && record_file_write(service, ended);
}

bool record_file_save_ending(const struct service *service, const struct job_record *ended)
{
    struct job_record found;
    bool saved =
        record_file_read(service, &ended->id, &found) == RECORD_READ && found.status == ended->status &&
        (ended->status == JOB_DONE ||
         access(path_join(job_files_folder(service, &ended->id).text, JOB_RECORD_NAME).text, F_OK) == 0);
    job_record_clear(&found);
    saved = saved || record_file_write(service, ended) ||
            ((errno == ENOSPC || errno == EDQUOT) && save_on_full_disk(service, ended));
    if (saved)
        job_files_trim(service, &ended->id, ended->status);
    return saved;
}
