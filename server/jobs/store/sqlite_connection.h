/* A connection to data-dir/jobs.db, and the statements of one operation on it. After a failure the
 * operation's remaining statements do nothing, so only sqlite_leave's result needs a check. */
#pragma once

#include "server/disk/disk.h"
#include "server/jobs/store/store.h"

#include <pthread.h>
#include <sqlite3.h>
#include <sys/stat.h>

struct sqlite_connection {
    const char *data_dir;
    int64_t owner;         /* the byte of jobs.lock that it holds, or 0 if it claims no jobs */
    pthread_mutex_t mutex; /* held from enter to leave; guards the rest */
    sqlite3 *database;
    struct stat opened;
    int lock_file;
    int64_t format, last_ending;
    struct problem *problem;
    bool failed, has_moved, is_exclusive;
};

/* What an operation needs of the database. Only a durable commit waits for the disk; the others survive the
 * daemon's death but perhaps not the machine's. ACCESS_RECORDS reads the table of jobs alone, which it can
 * even on a full disk. */
enum sqlite_access { ACCESS_RECORDS, ACCESS_READ, ACCESS_CREATE, ACCESS_WRITE, ACCESS_DURABLE };

void sqlite_init(struct sqlite_connection *connection, const char *data_dir, int64_t owner);
void sqlite_destroy(struct sqlite_connection *connection);

/* Starts an operation. False if it failed, or if there is no database and so no job. Leave in either case. */
bool sqlite_enter(struct sqlite_connection *connection, enum sqlite_access access, struct problem *problem);
enum store_result sqlite_leave(struct sqlite_connection *connection, bool yes);

/* `types` has a letter for each parameter: t for text, i for int, l for int64_t. A statement may call
 * this_daemon() and is_alive(owner). Each of the three functions after this one finalizes it. */
sqlite3_stmt *sqlite_prepare(struct sqlite_connection *connection, const char *sql, const char *types, ...);
bool sqlite_next_row(struct sqlite_connection *connection, sqlite3_stmt *statement);
bool sqlite_change_row(struct sqlite_connection *connection, sqlite3_stmt *statement);
int64_t sqlite_number(struct sqlite_connection *connection, sqlite3_stmt *statement);
