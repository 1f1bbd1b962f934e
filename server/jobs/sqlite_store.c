/* Jobs in data-dir/jobs.db, which the first job creates. Daemons of one machine may share it: each holds a
 * lock on one byte of jobs.lock, at a random offset that also marks its running jobs. The kernel drops that
 * lock when the daemon dies, so its jobs are known to be abandoned at once, with no lease to wait out. */
#include "server/jobs/store.h"

#include "server/assets/disk.h"

#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 5000, BUSY_PAUSE_MS = 2 };

/* The numbers in these statements are those of enum job_status. */
static const char schema[] =
    "BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS jobs (id TEXT NOT NULL UNIQUE, status INTEGER NOT NULL DEFAULT 0,"
    "  priority INTEGER NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, progress INTEGER NOT NULL DEFAULT 0,"
    "  created INTEGER NOT NULL, started INTEGER, ended INTEGER, due INTEGER NOT NULL,"
    "  fingerprint TEXT NOT NULL, error TEXT, rank INTEGER NOT NULL, key TEXT UNIQUE, owner INTEGER);"
    "CREATE INDEX IF NOT EXISTS jobs_in_line ON jobs (status, rank);"
    "CREATE INDEX IF NOT EXISTS jobs_by_due ON jobs (due);"
    "CREATE TABLE IF NOT EXISTS endings (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL);"
    "CREATE TRIGGER IF NOT EXISTS note_ending AFTER UPDATE OF ended ON jobs BEGIN"
    "  INSERT INTO endings (id) VALUES (new.id);"
    "  DELETE FROM endings WHERE sequence < (SELECT max(sequence) FROM endings) - 10000; END;"
    "PRAGMA user_version = 1;"
    "COMMIT;";
_Static_assert(JOB_STORE_FORMAT == 1, "the schema records the format");

#define RECORD_COLUMNS \
    "id, status, priority, attempts, progress, created, started, ended, due, fingerprint, error"
#define OUR_ATTEMPT "(status = 1 AND owner = this_daemon() AND attempts = ?2)"

struct sqlite_store {
    struct job_store interface;
    struct path folder, database_path, lock_path;
    int64_t owner;
    pthread_mutex_t mutex; /* held from enter to leave; guards the rest */
    sqlite3 *database;
    int lock_file;
    int64_t format, last_ending;
    struct problem *problem;
    bool failed; /* after which an operation's remaining statements do nothing */
};

/* What an operation needs of the database. Only a durable commit waits for the disk; the others survive the
 * daemon's death but perhaps not the machine's. */
enum access { ACCESS_READ, ACCESS_WRITE, ACCESS_DURABLE, ACCESS_CREATE };

static void fail(struct sqlite_store *store)
{
    if (store->failed)
        return;
    store->failed = true;
    int code = sqlite3_extended_errcode(store->database);
    /* SQLite reports a file system's quota as a failed write. */
    if (code == SQLITE_FULL || code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_SHMSIZE)
        problem_set(store->problem, FAULT_STORAGE_FULL,
                    "cannot update jobs.db: the disk under data-dir is full, or takes no more writes");
    else
        problem_set(store->problem, FAULT_UNAVAILABLE, "cannot use jobs.db in data-dir: %s",
                    sqlite3_errmsg(store->database));
}

static void execute(struct sqlite_store *store, const char *sql)
{
    if (!store->failed && sqlite3_exec(store->database, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail(store);
}

/* `types` has a letter for each parameter: t for text, i for int, l for int64_t. */
static sqlite3_stmt *prepare(struct sqlite_store *store, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = NULL;
    if (store->failed || sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL) != SQLITE_OK) {
        fail(store);
        return NULL;
    }
    va_list values;
    va_start(values, types);
    for (int i = 0; types[i]; i++) {
        if (types[i] == 't')
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC);
        else if (types[i] == 'i')
            sqlite3_bind_int(statement, i + 1, va_arg(values, int));
        else
            sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
    }
    va_end(values);
    return statement;
}

/* Steps to the next row, or finalizes the statement and returns false. */
static bool next_row(struct sqlite_store *store, sqlite3_stmt *statement)
{
    int code = statement ? sqlite3_step(statement) : SQLITE_DONE;
    if (code == SQLITE_ROW)
        return true;
    if (code != SQLITE_DONE)
        fail(store);
    sqlite3_finalize(statement);
    return false;
}

static const char *column_text(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

static int64_t read_number(struct sqlite_store *store, const char *sql)
{
    int64_t number = 0;
    for (sqlite3_stmt *statement = prepare(store, sql, ""); next_row(store, statement);)
        number = sqlite3_column_int64(statement, 0);
    return number;
}

/* Runs a statement that gives at most one row of RECORD_COLUMNS. */
static bool read_record(struct sqlite_store *store, sqlite3_stmt *statement, struct job_record *record)
{
    bool found = false;
    while (next_row(store, statement)) {
        const char *error = column_text(statement, 10);
        *record = (struct job_record){
            .status = sqlite3_column_int(statement, 1),
            .priority = sqlite3_column_int(statement, 2),
            .attempts = sqlite3_column_int(statement, 3),
            .progress_permille = sqlite3_column_int(statement, 4),
            .created_ms = sqlite3_column_int64(statement, 5),
            .started_ms = sqlite3_column_int64(statement, 6),
            .ended_ms = sqlite3_column_int64(statement, 7),
            .due_ms = sqlite3_column_int64(statement, 8),
            .error = error ? strdup(error) : NULL,
        };
        snprintf(record->fingerprint, sizeof record->fingerprint, "%s", column_text(statement, 9));
        found = job_id_parse(column_text(statement, 0), &record->id);
    }
    return found;
}

static bool change_row(struct sqlite_store *store, sqlite3_stmt *statement)
{
    next_row(store, statement);
    return !store->failed && sqlite3_changes(store->database) > 0;
}

static void this_daemon(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    sqlite3_result_int64(call, ((const struct sqlite_store *)sqlite3_user_data(call))->owner);
}

static void is_alive(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct sqlite_store *store = sqlite3_user_data(call);
    struct flock byte = {.l_type = F_WRLCK, .l_start = sqlite3_value_int64(arguments[0]), .l_len = 1};
    sqlite3_result_int(call, byte.l_start == store->owner ||
                                 fcntl(store->lock_file, F_OFD_GETLK, &byte) != 0 || byte.l_type != F_UNLCK);
}

static void disconnect(struct sqlite_store *store)
{
    sqlite3_close(store->database);
    store->database = NULL;
    if (store->lock_file >= 0)
        close(store->lock_file);
    store->lock_file = -1;
}

/* SQLite does not wait for other connections while it changes the journal mode. */
static void use_write_ahead_log(struct sqlite_store *store)
{
    const char sql[] = "PRAGMA journal_mode = WAL";
    for (int waited_ms = 0; !store->failed && waited_ms < BUSY_TIMEOUT_MS; waited_ms += BUSY_PAUSE_MS) {
        if (sqlite3_exec(store->database, sql, NULL, NULL, NULL) != SQLITE_BUSY)
            break;
        sqlite3_sleep(BUSY_PAUSE_MS);
    }
    execute(store, sql);
}

static void open_database(struct sqlite_store *store)
{
    struct flock byte = {.l_type = F_WRLCK, .l_start = store->owner, .l_len = 1};
    if (disk_make_folder(store->folder.text))
        store->lock_file = open(store->lock_path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0660);
    if (store->lock_file < 0 || fcntl(store->lock_file, F_OFD_SETLK, &byte) != 0) {
        store->failed = !disk_problem(store->problem, "keep jobs");
        return;
    }
    if (sqlite3_open(store->database_path.text, &store->database) != SQLITE_OK) {
        fail(store);
        return;
    }
    sqlite3_busy_timeout(store->database, BUSY_TIMEOUT_MS);
    sqlite3_create_function(store->database, "this_daemon", 0, SQLITE_UTF8, store, this_daemon, NULL, NULL);
    sqlite3_create_function(store->database, "is_alive", 1, SQLITE_UTF8, store, is_alive, NULL, NULL);
    store->format = read_number(store, "PRAGMA user_version");
    if (store->format > JOB_STORE_FORMAT) {
        store_too_new(store->database_path.text, store->format, store->problem);
        store->failed = true;
    }
    use_write_ahead_log(store);
    execute(store, "PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 200");
    if (store->format == 0)
        execute(store, schema);
    store->last_ending = read_number(store, "SELECT max(sequence) FROM endings");
}

/* Starts an operation. False if it failed, or if there is no database and so no job. Pair it with leave. */
static bool enter(struct sqlite_store *store, enum access access_needed, struct problem *problem)
{
    pthread_mutex_lock(&store->mutex);
    store->problem = problem;
    store->failed = false;
    if (!store->database &&
        (access_needed == ACCESS_CREATE || access(store->database_path.text, F_OK) == 0)) {
        open_database(store);
        if (store->failed)
            disconnect(store);
    }
    if (store->database && access_needed != ACCESS_READ)
        execute(store, access_needed == ACCESS_WRITE ? "PRAGMA synchronous = NORMAL; BEGIN"
                                                     : "PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
    return store->database && !store->failed;
}

static enum store_result leave(struct sqlite_store *store, bool yes)
{
    if (store->database && !sqlite3_get_autocommit(store->database))
        execute(store, "COMMIT");
    /* After a checkpoint the log is overwritten from its start, which needs no room on a full disk. */
    if (store->database && store->failed) {
        sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
        sqlite3_wal_checkpoint(store->database, NULL);
    }
    enum store_result result = store->failed ? STORE_FAILED : yes ? STORE_YES : STORE_NO;
    pthread_mutex_unlock(&store->mutex);
    return result;
}

static enum store_result check(struct job_store *self, struct problem *problem)
{
    struct sqlite_store *store = (struct sqlite_store *)self;
    enter(store, ACCESS_READ, problem);
    bool too_new = store->format > JOB_STORE_FORMAT;
    enum store_result result = leave(store, true);
    return too_new ? STORE_NO : result;
}

static int64_t count_queued(struct sqlite_store *store)
{
    return read_number(store, "SELECT count(*) FROM jobs WHERE status = 0");
}

static enum store_result add(struct job_store *self, struct job_record *record,
                             const struct job_admission *admission, struct problem *problem)
{
    struct sqlite_store *store = (struct sqlite_store *)self;
    if (!enter(store, admission->dry_run ? ACCESS_READ : ACCESS_CREATE, problem))
        return leave(store, true);
    if (read_record(store,
                    prepare(store, "SELECT " RECORD_COLUMNS " FROM jobs WHERE key = ?", "t", admission->key),
                    record))
        return leave(store, false);
    bool is_full = count_queued(store) >= admission->queue_limit;
    if (!is_full && !admission->dry_run)
        change_row(store, prepare(store,
                                  "INSERT INTO jobs (id, priority, created, due, fingerprint, rank, key)"
                                  " VALUES (?, ?, ?, ?, ?, ?, nullif(?, ''))",
                                  "tilltlt", record->id.text, record->priority, record->created_ms,
                                  record->due_ms, record->fingerprint, job_rank(record), admission->key));
    enum store_result result = leave(store, true);
    return is_full ? store_queue_full(admission, problem) : result;
}

static enum store_result get(struct job_store *self, const struct job_id *id, struct job_record *record,
                             struct problem *problem)
{
    struct sqlite_store *store = (struct sqlite_store *)self;
    const char sql[] = "SELECT " RECORD_COLUMNS " FROM jobs WHERE id = ?";
    return leave(store, enter(store, ACCESS_READ, problem) &&
                            read_record(store, prepare(store, sql, "t", id->text), record));
}

static enum store_result claim(struct job_store *self, const struct job_claim *room,
                               struct job_record *record, struct problem *problem)
{
    struct sqlite_store *store = (struct sqlite_store *)self;
    const char sql[] = "UPDATE jobs SET status = 1, attempts = attempts + 1, progress = 0, owner = "
                       "this_daemon(), started = ?3"
                       " WHERE rowid = coalesce("
                       "  (SELECT rowid FROM jobs WHERE status = 1 AND attempts <= ?2 AND NOT "
                       "is_alive(owner) ORDER BY rank),"
                       "  (SELECT rowid FROM jobs WHERE status = 0 AND priority >= ?1 ORDER BY rank, rowid))"
                       " RETURNING " RECORD_COLUMNS;
    return leave(store, enter(store, ACCESS_WRITE, problem) &&
                            read_record(store,
                                        prepare(store, sql, "iil", room->lowest_priority, room->most_attempts,
                                                room->now_ms),
                                        record));
}

static enum store_result renew(struct job_store *self, const struct job_record *record,
                               struct problem *problem)
{
    struct sqlite_store *store = (struct sqlite_store *)self;
    const char sql[] = "UPDATE jobs SET progress = ?3 WHERE id = ?1 AND " OUR_ATTEMPT;
    return leave(store, enter(store, ACCESS_WRITE, problem) &&
                            change_row(store, prepare(store, sql, "tii", record->id.text, record->attempts,
                                                      record->progress_permille)));
}

static enum store_result release(struct job_store *self, const struct job_record *record,
                                 struct problem *problem)
{
    struct sqlite_store *store = (struct sqlite_store *)self;
    const char sql[] = "UPDATE jobs SET status = 0, attempts = attempts - 1, progress = 0, started = NULL"
                       " WHERE id = ?1 AND " OUR_ATTEMPT;
    return leave(store, enter(store, ACCESS_WRITE, problem) &&
                            change_row(store, prepare(store, sql, "ti", record->id.text, record->attempts)));
}

static enum store_result end(struct job_store *self, const struct job_id *id, const struct job_ending *ending,
                             struct problem *problem)
{
    struct sqlite_store *store = (struct sqlite_store *)self;
    const char sql[] = "UPDATE jobs SET status = ?3, error = ?4, ended = ?5, due = ?6"
                       " WHERE id = ?1 AND status < 2 AND (?2 = 0 OR " OUR_ATTEMPT ")";
    return leave(
        store, enter(store, ACCESS_DURABLE, problem) &&
                   change_row(store, prepare(store, sql, "tiitll", id->text, ending->attempt, ending->status,
                                             ending->error, ending->now_ms, ending->expires_ms)));
}

static enum store_result remove_job(struct job_store *self, const struct job_id *id, struct problem *problem)
{
    struct sqlite_store *store = (struct sqlite_store *)self;
    const char sql[] = "DELETE FROM jobs WHERE id = ? AND status >= 2";
    return leave(store, enter(store, ACCESS_WRITE, problem) &&
                            change_row(store, prepare(store, sql, "t", id->text)));
}

static enum store_result list_due(struct job_store *self, int64_t now_ms, struct job_id *ids, size_t *count,
                                  struct problem *problem)
{
    struct sqlite_store *store = (struct sqlite_store *)self;
    const char sql[] = "SELECT id FROM jobs WHERE due <= ? ORDER BY due LIMIT ?";
    int64_t most = (int64_t)*count;
    *count = 0;
    if (enter(store, ACCESS_READ, problem))
        for (sqlite3_stmt *statement = prepare(store, sql, "ll", now_ms, most); next_row(store, statement);)
            *count += job_id_parse(column_text(statement, 0), &ids[*count]);
    return leave(store, true);
}

static enum store_result poll_store(struct job_store *self, job_visitor *visit, void *context,
                                    int64_t *queued, struct problem *problem)
{
    struct sqlite_store *store = (struct sqlite_store *)self;
    const char sql[] = "SELECT sequence, id FROM endings WHERE sequence > ? ORDER BY sequence";
    *queued = 0;
    if (!enter(store, ACCESS_READ, problem))
        return leave(store, true);
    for (sqlite3_stmt *statement = prepare(store, sql, "l", store->last_ending);
         next_row(store, statement);) {
        struct job_id id;
        store->last_ending = sqlite3_column_int64(statement, 0);
        if (job_id_parse(column_text(statement, 1), &id))
            visit(context, &id);
    }
    *queued = count_queued(store);
    return leave(store, true);
}

static void destroy(struct job_store *self)
{
    struct sqlite_store *store = (struct sqlite_store *)self;
    disconnect(store);
    pthread_mutex_destroy(&store->mutex);
    free(store);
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
    *store = (struct sqlite_store){
        .interface = {check, add, get, claim, renew, release, end, remove_job, list_due, poll_store, destroy},
        .folder = path_join(data_dir, ""),
        .database_path = path_join(data_dir, "jobs.db"),
        .lock_path = path_join(data_dir, "jobs.lock"),
        .owner = (int64_t)(bits >> 2),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .lock_file = -1,
    };
    return &store->interface;
}
