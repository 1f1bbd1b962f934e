/* The daemon's log: one JSON object a line on standard error, with "time", "level" and "message" first.
 * Thread-safe. Any bytes may go into a line; they are escaped. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum log_level { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };

const char *log_level_name(enum log_level level);

/* Drops lines below `level`. Call it before threads start. */
void log_set_level(enum log_level level);

/* A line with a message and no other field. */
void log_message(enum log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A line being built. It stays within one atomic write to a pipe: what does not fit is cut. */
struct log_line {
    enum log_level level;
    bool wanted;
    size_t size;
    char text[4096];
};

void log_begin(struct log_line *line, enum log_level level, const char *message);
/* `key` is trusted. A NULL value adds nothing. */
void log_text(struct log_line *line, const char *key, const char *value);
void log_number(struct log_line *line, const char *key, double value);
void log_end(struct log_line *line);
