/* Jobs in data-dir/jobs.db, which the first job creates. The numbers in the statements are those of enum
 * job_status. */
#include "server/jobs/store/sqlite_connection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define RECORD_COLUMNS                                                                             \
    "id, status, priority, attempts, progress, created, started, ended, due, fingerprint, error, " \
    "coalesce(key, ''), bytes, wanted"
#define OUR_ATTEMPT "(status = 1 AND owner = this_daemon() AND attempts = ?2)"

struct sqlite_store {
    struct job_store interface;
    /* Apart, so that no read waits behind a write that waits for another process. */
    struct sqlite_connection reader, writer;
};

static struct sqlite_connection *reader(struct job_store *self)
{
    return &((struct sqlite_store *)self)->reader;
}

static struct sqlite_connection *writer(struct job_store *self)
{
    return &((struct sqlite_store *)self)->writer;
}

static const char *column_text(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

/* Runs a statement that gives rows of RECORD_COLUMNS, no more than `records` holds. */
static size_t read_records(struct sqlite_connection *db, sqlite3_stmt *statement, struct job_record *records)
{
    size_t count = 0;
    for (struct job_id id; sqlite_next_row(db, statement);) {
        if (!job_id_parse(column_text(statement, 0), &id))
            continue;
        const char *error = column_text(statement, 10);
        struct job_record *record = &records[count++];
        *record = (struct job_record){
            .id = id,
            .status = sqlite3_column_int(statement, 1),
            .priority = sqlite3_column_int(statement, 2),
            .attempts = sqlite3_column_int(statement, 3),
            .progress_permille = sqlite3_column_int(statement, 4),
            .created_ms = sqlite3_column_int64(statement, 5),
            .started_ms = sqlite3_column_int64(statement, 6),
            .ended_ms = sqlite3_column_int64(statement, 7),
            .due_ms = sqlite3_column_int64(statement, 8),
            .error = error ? strdup(error) : NULL,
            .bytes = sqlite3_column_int64(statement, 12),
            .wanted_bytes = sqlite3_column_int64(statement, 13),
        };
        snprintf(record->fingerprint, sizeof record->fingerprint, "%s", column_text(statement, 9));
        snprintf(record->key, sizeof record->key, "%s", column_text(statement, 11));
    }
    return count;
}

static enum store_result check(struct job_store *self, struct problem *problem)
{
    struct sqlite_connection *db = reader(self);
    sqlite_enter(db, ACCESS_READ, problem);
    bool too_new = db->format > JOB_STORE_FORMAT;
    enum store_result result = sqlite_leave(db, true);
    return too_new ? STORE_NO : result;
}

static enum store_result attach(struct job_store *self, bool create, struct problem *problem)
{
    struct sqlite_connection *db = reader(self);
    bool has_folders = access(path_join(db->data_dir, JOB_FOLDERS_NAME).text, F_OK) == 0;
    bool is_open = sqlite_enter(db, create || has_folders ? ACCESS_CREATE : ACCESS_READ, problem);
    bool is_whole = !is_open || sqlite_number(db, sqlite_prepare(db, "SELECT rebuilt FROM totals", ""));
    bool lacks_folders = is_open && !has_folders &&
                         sqlite_number(db, sqlite_prepare(db, "SELECT 1 FROM jobs LIMIT 1", "")) &&
                         !store_finds_folders(db->data_dir, problem);
    self->lacks_volume = db->has_moved || lacks_folders;
    enum store_result result = sqlite_leave(db, is_whole);
    return lacks_folders ? STORE_FAILED : result;
}

static enum store_result mark_rebuilt(struct job_store *self, struct problem *problem)
{
    struct sqlite_connection *db = writer(self);
    return sqlite_leave(db,
                        sqlite_enter(db, ACCESS_WRITE, problem) &&
                            sqlite_change_row(db, sqlite_prepare(db, "UPDATE totals SET rebuilt = 1", "")));
}

/* Indexes and triggers follow every writer. */
static enum store_result reindex(struct job_store *self, struct problem *problem)
{
    (void)self, (void)problem;
    return STORE_YES;
}

static void read_totals(struct sqlite_connection *db, struct store_totals *totals)
{
    const char sql[] = "SELECT * FROM (SELECT queued, bytes FROM totals),"
                       " (SELECT count(*), sum(wanted) FROM jobs INDEXED BY jobs_wanting WHERE wanted > 0)";
    for (sqlite3_stmt *statement = sqlite_prepare(db, sql, ""); sqlite_next_row(db, statement);) {
        totals->queued = sqlite3_column_int64(statement, 0);
        totals->bytes = sqlite3_column_int64(statement, 1);
        totals->wanting = sqlite3_column_int64(statement, 2);
        totals->wanted_bytes = sqlite3_column_int64(statement, 3);
    }
}

/* Leaves out a key that is taken. */
static bool insert(struct sqlite_connection *db, const struct job_record *record)
{
    const char sql[] =
        "INSERT INTO jobs (id, status, priority, attempts, progress, created, started, ended,"
        "  due, fingerprint, error, rank, bytes, key)"
        " SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, nullif(iif(taken, '', ?14), '')"
        " FROM (SELECT EXISTS (SELECT 1 FROM jobs WHERE key = ?14) AS taken)"
        " WHERE ?2 >= 2 OR NOT taken ON CONFLICT (id) DO NOTHING";
    return sqlite_change_row(db, sqlite_prepare(db, sql, "tiiiillllttllt", record->id.text, record->status,
                                                record->priority, record->attempts, record->progress_permille,
                                                record->created_ms, record->started_ms, record->ended_ms,
                                                record->due_ms, record->fingerprint, record->error,
                                                job_rank(record), record->bytes, record->key));
}

static enum store_result add(struct job_store *self, struct job_record *record,
                             struct job_admission *admission, struct problem *problem)
{
    struct sqlite_connection *db = admission->dry_run ? reader(self) : writer(self);
    if (!sqlite_enter(db, admission->dry_run ? ACCESS_READ : ACCESS_DURABLE, problem)) {
        sqlite_leave(db, false);
        problem_set(problem, FAULT_UNAVAILABLE, "jobs.db is gone from data-dir");
        return STORE_FAILED;
    }
    /* Another daemon may have restored it from its files. */
    if (sqlite_number(db, sqlite_prepare(db, "SELECT 1 FROM jobs WHERE id = ?", "t", record->id.text)))
        return sqlite_leave(db, true);
    if (read_records(
            db, sqlite_prepare(db, "SELECT " RECORD_COLUMNS " FROM jobs WHERE key = ?", "t", record->key),
            record))
        return sqlite_leave(db, false);
    struct store_totals totals = {0};
    read_totals(db, &totals);
    bool is_over_quota = totals.bytes + totals.wanted_bytes + record->bytes > admission->quota_bytes;
    bool is_full = totals.queued >= admission->queue_limit;
    if (!is_over_quota && !is_full && !admission->dry_run)
        insert(db, record);
    enum store_result result = sqlite_leave(db, true);
    return is_over_quota ? store_over_quota(admission, problem)
           : is_full     ? store_queue_full(admission, problem)
                         : result;
}

static enum store_result restore(struct job_store *self, const struct job_record *record,
                                 struct problem *problem)
{
    struct sqlite_connection *db = writer(self);
    return sqlite_leave(db, sqlite_enter(db, ACCESS_WRITE, problem) && insert(db, record));
}

static enum store_result get(struct job_store *self, const struct job_id *id, struct job_record *record,
                             struct problem *problem)
{
    struct sqlite_connection *db = reader(self);
    const char sql[] = "SELECT " RECORD_COLUMNS " FROM jobs WHERE id = ?";
    return sqlite_leave(db, sqlite_enter(db, ACCESS_RECORDS, problem) &&
                                read_records(db, sqlite_prepare(db, sql, "t", id->text), record));
}

/* An operation that is one statement, and says YES if that changes a row. */
#define CHANGE(self, access, problem, ...)                      \
    sqlite_leave(writer(self),                                  \
                 sqlite_enter(writer(self), access, problem) && \
                     sqlite_change_row(writer(self), sqlite_prepare(writer(self), __VA_ARGS__)))

static enum store_result update(struct job_store *self, const struct job_record *record,
                                struct problem *problem)
{
    return CHANGE(self, ACCESS_WRITE, problem,
                  "UPDATE jobs SET due = ?, bytes = ? WHERE id = ? AND status = ?", "llti", record->due_ms,
                  record->bytes, record->id.text, record->status);
}

static enum store_result claim(struct job_store *self, const struct job_claim *room,
                               struct job_record *record, struct problem *problem)
{
    struct sqlite_connection *db = writer(self);
    const char sql[] =
        "UPDATE jobs SET status = 1, attempts = attempts + 1, progress = 0, owner = this_daemon(), started = "
        "?3"
        " WHERE rowid = coalesce("
        "  (SELECT rowid FROM jobs WHERE status = 1 AND attempts <= ?2 AND NOT is_alive(owner) ORDER BY "
        "rank),"
        "  (SELECT rowid FROM jobs INDEXED BY jobs_wanting"
        "   WHERE wanted > 0 AND status = 0 AND priority >= ?1 AND retry <= ?3 ORDER BY rank),"
        /* The first of each priority, so that no search passes over the others. */
        "  (SELECT rowid FROM jobs WHERE rowid IN ("
        "    SELECT (SELECT rowid FROM jobs INDEXED BY jobs_queued"
        "            WHERE status = 0 AND priority = column1 AND retry <= ?3 ORDER BY rank, rowid)"
        "    FROM (VALUES (0), (1), (2)) WHERE column1 >= ?1 AND NOT ?4) ORDER BY rank, rowid))"
        " RETURNING " RECORD_COLUMNS;
    return sqlite_leave(
        db, sqlite_enter(db, ACCESS_WRITE, problem) &&
                read_records(db,
                             sqlite_prepare(db, sql, "iili", room->lowest_priority, room->most_attempts,
                                            room->now_ms, room->only_retries),
                             record));
}

static enum store_result renew(struct job_store *self, const struct job_record *record,
                               struct problem *problem)
{
    return CHANGE(self, ACCESS_WRITE, problem, "UPDATE jobs SET progress = ?3 WHERE id = ?1 AND " OUR_ATTEMPT,
                  "tii", record->id.text, record->attempts, record->progress_permille);
}

static enum store_result reserve(struct job_store *self, const struct job_record *record, int64_t bytes,
                                 int64_t quota_bytes, struct problem *problem)
{
    const char sql[] = "UPDATE jobs SET bytes = max(bytes, ?3), wanted = 0 WHERE id = ?1 AND " OUR_ATTEMPT
                       " AND (?3 <= bytes OR (SELECT bytes FROM totals) - bytes + ?3 <= ?4 OR"
                       "  NOT EXISTS (SELECT 1 FROM jobs WHERE status = 2) AND"
                       "  ?1 = (SELECT id FROM jobs WHERE status = 1 ORDER BY created, id))";
    return CHANGE(self, ACCESS_WRITE, problem, sql, "till", record->id.text, record->attempts, bytes,
                  quota_bytes);
}

static enum store_result release(struct job_store *self, const struct job_record *record, int64_t retry_ms,
                                 struct problem *problem)
{
    const char sql[] = "UPDATE jobs SET status = 0, attempts = attempts - 1, progress = 0, started = NULL,"
                       " bytes = ?3, wanted = ?4, retry = ?5 WHERE id = ?1 AND " OUR_ATTEMPT;
    return CHANGE(self, ACCESS_WRITE, problem, sql, "tilll", record->id.text, record->attempts, record->bytes,
                  record->wanted_bytes, retry_ms);
}

static enum store_result end(struct job_store *self, const struct job_record *ended, int attempt,
                             struct problem *problem)
{
    const char sql[] = "UPDATE jobs SET status = ?3, error = ?4, ended = ?5, due = ?6, bytes = ?7, wanted = 0"
                       " WHERE id = ?1 AND status < 2 AND (?2 = 0 OR " OUR_ATTEMPT ")";
    return CHANGE(self, ACCESS_DURABLE, problem, sql, "tiitlll", ended->id.text, attempt, ended->status,
                  ended->error, ended->ended_ms, ended->due_ms, ended->bytes);
}

static enum store_result remove_job(struct job_store *self, const struct job_id *id, struct problem *problem)
{
    return CHANGE(self, ACCESS_WRITE, problem, "DELETE FROM jobs WHERE id = ?", "t", id->text);
}

static enum store_result list(struct job_store *self, const struct job_page *page, struct job_record *records,
                              size_t *count, struct problem *problem)
{
#define PAGE_WHERE(condition)                              \
    "SELECT " RECORD_COLUMNS " FROM jobs WHERE " condition \
    "(created, id) > (?2, ?3) ORDER BY created, id LIMIT ?4"
    struct sqlite_connection *db = reader(self);
    const char *sql = page->status < 0 ? PAGE_WHERE("") : PAGE_WHERE("status = ?1 AND ");
    int64_t most = (int64_t)*count;
    *count = 0;
    if (sqlite_enter(db, ACCESS_RECORDS, problem))
        *count = read_records(
            db, sqlite_prepare(db, sql, "iltl", page->status, page->after_ms, page->after_id.text, most),
            records);
    return sqlite_leave(db, true);
}

static enum store_result list_due(struct job_store *self, int64_t now_ms, struct job_id *ids, size_t *count,
                                  struct problem *problem)
{
    struct sqlite_connection *db = reader(self);
    const char sql[] = "SELECT id FROM jobs WHERE due <= ? ORDER BY due LIMIT ?";
    int64_t most = (int64_t)*count;
    *count = 0;
    if (sqlite_enter(db, ACCESS_RECORDS, problem))
        for (sqlite3_stmt *statement = sqlite_prepare(db, sql, "ll", now_ms, most);
             sqlite_next_row(db, statement);)
            *count += job_id_parse(column_text(statement, 0), &ids[*count]);
    return sqlite_leave(db, true);
}

static enum store_result get_totals(struct job_store *self, struct store_totals *totals,
                                    struct problem *problem)
{
    struct sqlite_connection *db = reader(self);
    *totals = (struct store_totals){0};
    if (sqlite_enter(db, ACCESS_READ, problem))
        read_totals(db, totals);
    return sqlite_leave(db, true);
}

static enum store_result poll_store(struct job_store *self, job_visitor *visit, void *context,
                                    struct problem *problem)
{
    struct sqlite_connection *db = reader(self);
    const char sql[] = "SELECT sequence, id FROM endings WHERE sequence > ? ORDER BY sequence";
    if (!sqlite_enter(db, ACCESS_READ, problem))
        return sqlite_leave(db, true);
    for (sqlite3_stmt *statement = sqlite_prepare(db, sql, "l", db->last_ending);
         sqlite_next_row(db, statement);) {
        struct job_id id;
        db->last_ending = sqlite3_column_int64(statement, 0);
        if (job_id_parse(column_text(statement, 1), &id))
            visit(context, &id);
    }
    return sqlite_leave(db, true);
}

static void destroy(struct job_store *self)
{
    sqlite_destroy(reader(self));
    sqlite_destroy(writer(self));
    free(self);
}

struct job_store *sqlite_store_create(const char *data_dir, struct problem *problem)
{
    uint64_t bits;
    struct sqlite_store *store =
        getrandom(&bits, sizeof bits, 0) == sizeof bits ? malloc(sizeof *store) : NULL;
    if (!store) {
        problem_set(problem, FAULT_INTERNAL, "cannot set up the job store: %m");
        return NULL;
    }
    store->interface = (struct job_store){check,
                                          attach,
                                          mark_rebuilt,
                                          reindex,
                                          add,
                                          restore,
                                          get,
                                          update,
                                          claim,
                                          renew,
                                          reserve,
                                          release,
                                          end,
                                          remove_job,
                                          list,
                                          list_due,
                                          get_totals,
                                          poll_store,
                                          destroy,
                                          .is_on_volume = true,
                                          .has_found_volume = true};
    sqlite_init(&store->reader, data_dir, 0);
    sqlite_init(&store->writer, data_dir, (int64_t)(bits >> 2) + 1);
    return &store->interface;
}
