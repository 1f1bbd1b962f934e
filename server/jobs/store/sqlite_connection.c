/* Daemons of one machine may share the database: each holds a lock on one byte of jobs.lock, at a random
 * offset that also marks its running jobs. The kernel drops that lock when the daemon dies, so its jobs are
 * known to be abandoned at once, with no lease to wait out. */
#include "server/jobs/store/sqlite_connection.h"

#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#define DATABASE_NAME "jobs.db"
#define LOCK_NAME "jobs.lock"

enum { BUSY_TIMEOUT_MS = 5000, BUSY_PAUSE_MS = 2, EXCLUSIVE_TIMEOUT_MS = 250 };

/* What 0.1.0 created. The numbers in all statements are those of enum job_status. */
static const char first_schema[] =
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
    "PRAGMA user_version = 1;";
_Static_assert(JOB_STORE_FORMAT == 1, "the schema records the format");

/* Only additions, which leave the format at 1. */
static const char added_schema[] =
    "ALTER TABLE jobs ADD bytes INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD wanted INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD retry INTEGER NOT NULL DEFAULT 0;"
    "CREATE INDEX jobs_queued ON jobs (priority, rank) WHERE status = 0;"
    "CREATE INDEX jobs_wanting ON jobs (rank) WHERE wanted > 0;"
    "CREATE INDEX jobs_by_age ON jobs (created, id);"
    "CREATE INDEX jobs_by_status ON jobs (status, created, id);"
    "CREATE TABLE totals (queued INTEGER NOT NULL, bytes INTEGER NOT NULL, rebuilt INTEGER NOT NULL);"
    "INSERT INTO totals SELECT count(*) FILTER (WHERE status = 0), 0, count(*) > 0 FROM jobs;"
    "CREATE TRIGGER count_added AFTER INSERT ON jobs BEGIN"
    "  UPDATE totals SET queued = queued + (new.status = 0), bytes = bytes + new.bytes; END;"
    "CREATE TRIGGER count_changed AFTER UPDATE OF status, bytes ON jobs BEGIN"
    "  UPDATE totals SET queued = queued + (new.status = 0) - (old.status = 0),"
    "    bytes = bytes + new.bytes - old.bytes; END;"
    "CREATE TRIGGER count_removed AFTER DELETE ON jobs BEGIN"
    "  UPDATE totals SET queued = queued - (old.status = 0), bytes = bytes - old.bytes; END;";

static const char is_complete[] = "SELECT count(*) FROM sqlite_master WHERE name = 'totals'";

static void fail(struct sqlite_connection *connection)
{
    if (connection->failed)
        return;
    connection->failed = true;
    int code = sqlite3_extended_errcode(connection->database);
    /* SQLite reports a file system's quota as a failed write. */
    if (code == SQLITE_FULL || code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_SHMSIZE)
        problem_set(connection->problem, FAULT_STORAGE_FULL,
                    "cannot update jobs.db: the disk under data-dir is full, or takes no more writes");
    else
        problem_set(connection->problem, FAULT_UNAVAILABLE, "cannot use jobs.db in data-dir: %s",
                    sqlite3_errmsg(connection->database));
}

static void execute(struct sqlite_connection *connection, const char *sql)
{
    if (!connection->failed && sqlite3_exec(connection->database, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail(connection);
}

sqlite3_stmt *sqlite_prepare(struct sqlite_connection *connection, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = NULL;
    if (connection->failed ||
        sqlite3_prepare_v2(connection->database, sql, -1, &statement, NULL) != SQLITE_OK) {
        fail(connection);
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

bool sqlite_next_row(struct sqlite_connection *connection, sqlite3_stmt *statement)
{
    int code = statement ? sqlite3_step(statement) : SQLITE_DONE;
    if (code == SQLITE_ROW)
        return true;
    if (code != SQLITE_DONE)
        fail(connection);
    sqlite3_finalize(statement);
    return false;
}

bool sqlite_change_row(struct sqlite_connection *connection, sqlite3_stmt *statement)
{
    sqlite_next_row(connection, statement);
    return !connection->failed && sqlite3_changes(connection->database) > 0;
}

int64_t sqlite_number(struct sqlite_connection *connection, sqlite3_stmt *statement)
{
    int64_t number = 0;
    while (sqlite_next_row(connection, statement))
        number = sqlite3_column_int64(statement, 0);
    return number;
}

static int64_t read_number(struct sqlite_connection *connection, const char *sql)
{
    return sqlite_number(connection, sqlite_prepare(connection, sql, ""));
}

static void this_daemon(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    sqlite3_result_int64(call, ((const struct sqlite_connection *)sqlite3_user_data(call))->owner);
}

static void is_alive(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct sqlite_connection *connection = sqlite3_user_data(call);
    struct flock byte = {.l_type = F_WRLCK, .l_start = sqlite3_value_int64(arguments[0]), .l_len = 1};
    sqlite3_result_int(call, byte.l_start == connection->owner ||
                                 fcntl(connection->lock_file, F_OFD_GETLK, &byte) != 0 ||
                                 byte.l_type != F_UNLCK);
}

static void disconnect(struct sqlite_connection *connection)
{
    sqlite3_close(connection->database);
    connection->database = NULL;
    if (connection->lock_file >= 0)
        close(connection->lock_file);
    connection->lock_file = -1;
}

/* SQLite does not wait for other connections while it changes the journal mode. */
static void use_write_ahead_log(struct sqlite_connection *connection)
{
    const char sql[] = "PRAGMA journal_mode = WAL";
    for (int waited_ms = 0; !connection->failed && waited_ms < BUSY_TIMEOUT_MS; waited_ms += BUSY_PAUSE_MS) {
        if (sqlite3_exec(connection->database, sql, NULL, NULL, NULL) != SQLITE_BUSY)
            break;
        sqlite3_sleep(BUSY_PAUSE_MS);
    }
    execute(connection, sql);
}

static void complete_schema(struct sqlite_connection *connection)
{
    if (read_number(connection, is_complete))
        return;
    execute(connection, "BEGIN IMMEDIATE");
    if (!read_number(connection, is_complete)) {
        execute(connection, first_schema);
        execute(connection, added_schema);
    }
    execute(connection, "COMMIT");
}

static void open_database(struct sqlite_connection *connection, const char *path)
{
    struct flock byte = {.l_type = F_WRLCK, .l_start = connection->owner, .l_len = 1};
    if (disk_make_folder(connection->data_dir))
        connection->lock_file =
            open(path_join(connection->data_dir, LOCK_NAME).text, O_RDWR | O_CREAT | O_CLOEXEC, 0660);
    if (connection->lock_file < 0 ||
        (connection->owner && fcntl(connection->lock_file, F_OFD_SETLK, &byte) != 0)) {
        connection->failed = !disk_problem(connection->problem, "keep jobs");
        return;
    }
    if (sqlite3_open(path, &connection->database) != SQLITE_OK || stat(path, &connection->opened) != 0) {
        fail(connection);
        return;
    }
    sqlite3 *database = connection->database;
    sqlite3_busy_timeout(database, BUSY_TIMEOUT_MS);
    sqlite3_create_function(database, "this_daemon", 0, SQLITE_UTF8, connection, this_daemon, NULL, NULL);
    sqlite3_create_function(database, "is_alive", 1, SQLITE_UTF8, connection, is_alive, NULL, NULL);
    connection->format = read_number(connection, "PRAGMA user_version");
    if (connection->format > JOB_STORE_FORMAT) {
        store_too_new(path, connection->format, connection->problem);
        connection->failed = true;
    }
    use_write_ahead_log(connection);
    execute(connection, "PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 200");
    complete_schema(connection);
    connection->last_ending = read_number(connection, "SELECT max(sequence) FROM endings");
}

/* A connection that has the database to itself needs no shared index of the log, and so no room on the disk.
 * It lasts for one operation. The view stands in for columns that there was no room to add. */
static void open_exclusively(struct sqlite_connection *connection, const char *path)
{
    *connection->problem = (struct problem){0};
    connection->failed = false;
    connection->is_exclusive = true;
    if (sqlite3_open_v2(path, &connection->database, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK)
        fail(connection);
    sqlite3_busy_timeout(connection->database, EXCLUSIVE_TIMEOUT_MS);
    execute(connection, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY");
    if (!read_number(connection, is_complete))
        execute(connection, "CREATE TEMP VIEW jobs AS SELECT *, 0 AS bytes, 0 AS wanted FROM main.jobs");
}

static bool is_same_file(const char *path, const struct stat *known)
{
    struct stat now;
    return stat(path, &now) == 0 && now.st_dev == known->st_dev && now.st_ino == known->st_ino;
}

/* An open database goes on working wherever its file is. If the folder was moved or covered, it may come
 * back. If the database was deleted or replaced, what is at the path now is the store. */
static void follow_path(struct sqlite_connection *connection, const char *path)
{
    struct stat lock;
    if (!connection->database || is_same_file(path, &connection->opened))
        return;
    connection->has_moved = access(path, F_OK) != 0 && fstat(connection->lock_file, &lock) == 0 &&
                            lock.st_nlink > 0 &&
                            !is_same_file(path_join(connection->data_dir, LOCK_NAME).text, &lock);
    if (connection->has_moved)
        connection->failed = !problem_set(connection->problem, FAULT_UNAVAILABLE,
                                          "data-dir is no longer the folder that holds the jobs: it was "
                                          "moved, unmounted or made unreadable");
    else
        disconnect(connection);
}

bool sqlite_enter(struct sqlite_connection *connection, enum sqlite_access needed, struct problem *problem)
{
    struct path path = path_join(connection->data_dir, DATABASE_NAME);
    pthread_mutex_lock(&connection->mutex);
    connection->problem = problem;
    connection->failed = connection->has_moved = connection->is_exclusive = false;
    follow_path(connection, path.text);
    if (!connection->database && (needed == ACCESS_CREATE || access(path.text, F_OK) == 0)) {
        open_database(connection, path.text);
        if (connection->failed)
            disconnect(connection);
        if (needed == ACCESS_RECORDS && connection->failed && problem->fault == FAULT_STORAGE_FULL)
            open_exclusively(connection, path.text);
    }
    if (connection->database && needed >= ACCESS_WRITE)
        execute(connection, needed == ACCESS_WRITE ? "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE"
                                                   : "PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
    return connection->database && !connection->failed;
}

enum store_result sqlite_leave(struct sqlite_connection *connection, bool yes)
{
    if (connection->database && !sqlite3_get_autocommit(connection->database))
        execute(connection, "COMMIT");
    /* After a checkpoint the log is overwritten from its start, which needs no room on a full disk. */
    if (connection->database && connection->failed && !connection->has_moved) {
        sqlite3_exec(connection->database, "ROLLBACK", NULL, NULL, NULL);
        sqlite3_wal_checkpoint(connection->database, NULL);
    }
    if (connection->is_exclusive)
        disconnect(connection);
    enum store_result result = connection->failed ? STORE_FAILED : yes ? STORE_YES : STORE_NO;
    pthread_mutex_unlock(&connection->mutex);
    return result;
}

void sqlite_init(struct sqlite_connection *connection, const char *data_dir, int64_t owner)
{
    *connection = (struct sqlite_connection){
        .data_dir = data_dir, .owner = owner, .mutex = PTHREAD_MUTEX_INITIALIZER, .lock_file = -1};
}

void sqlite_destroy(struct sqlite_connection *connection)
{
    disconnect(connection);
    pthread_mutex_destroy(&connection->mutex);
}
