/* Takes the log's lines to standard error. Once started, it does so on a thread of its own, so that a reader
 * who stalls costs lines and never stops the daemon. Thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool log_writer_start(void);
/* Waits for the lines that are left, unless the reader takes none for a second. */
void log_writer_stop(void);

/* One whole line, of at most PIPE_BUF bytes. With no room it is dropped; the important ones have more room.
 */
void log_writer_add(const char *line, size_t size, bool important);
/* How many lines were dropped since this last gave a count. 0 until there is room again. */
size_t log_writer_take_losses(void);
