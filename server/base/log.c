#include "server/base/log.h"

#include "server/base/log_writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* Values are cut, so that a long path leaves room for the fields after it. */
enum { VALUE_BYTES = 1024, FIELD_OVERHEAD = 64 };

static enum log_level least_level;

const char *log_level_name(enum log_level level)
{
    static const char *const names[] = {"info", "warning", "error"};
    return names[level];
}

void log_set_level(enum log_level level)
{
    least_level = level;
}

static void append(struct log_line *line, const char *text)
{
    line->size = (size_t)(stpcpy(line->text + line->size, text) - line->text);
}

static bool begin_field(struct log_line *line, const char *key)
{
    if (!line->wanted || line->size + strlen(key) + FIELD_OVERHEAD > sizeof line->text)
        return false;
    append(line, line->size ? ",\"" : "{\"");
    append(line, key);
    append(line, "\":");
    return true;
}

/* Escapes byte by byte, since a request's text need not be UTF-8, which a JSON library would insist on. */
void log_text(struct log_line *line, const char *key, const char *value)
{
    if (!value || !begin_field(line, key))
        return;
    size_t end = line->size + VALUE_BYTES, last = sizeof line->text - FIELD_OVERHEAD / 2;
    append(line, "\"");
    for (const unsigned char *at = (const unsigned char *)value; *at && line->size < end && line->size < last;
         at++) {
        if (*at == '"' || *at == '\\')
            line->text[line->size++] = '\\';
        if (*at >= ' ' && *at <= '~')
            line->text[line->size++] = (char)*at;
        else
            line->size += (size_t)sprintf(line->text + line->size, "\\u%04x", *at);
    }
    append(line, "\"");
}

void log_number(struct log_line *line, const char *key, double value)
{
    if (begin_field(line, key))
        line->size +=
            (size_t)sprintf(line->text + line->size, value == (long long)value ? "%.0f" : "%.3f", value);
}

void log_begin(struct log_line *line, enum log_level level, const char *message)
{
    line->wanted = level >= least_level;
    line->level = level;
    line->size = 0;
    if (!line->wanted)
        return;
    struct timespec now;
    struct tm parts;
    char stamp[64];
    clock_gettime(CLOCK_REALTIME, &now);
    size_t size = strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
    snprintf(stamp + size, sizeof stamp - size, ".%03ldZ", now.tv_nsec / 1000000);
    log_text(line, "time", stamp);
    log_text(line, "level", log_level_name(level));
    log_text(line, "message", message);
}

static void report_losses(size_t count)
{
    struct log_line line;
    log_begin(&line, LOG_LEVEL_ERROR, "log lines were dropped, as standard error did not take them");
    log_number(&line, "lines", (double)count);
    append(&line, "}\n");
    log_writer_add(line.text, line.size, true);
}

void log_end(struct log_line *line)
{
    if (!line->wanted)
        return;
    append(line, "}\n");
    size_t lost = log_writer_take_losses();
    if (lost)
        report_losses(lost);
    log_writer_add(line->text, line->size, line->level > LOG_LEVEL_INFO);
}

void log_message(enum log_level level, const char *format, ...)
{
    char message[VALUE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct log_line line;
    log_begin(&line, level, message);
    log_end(&line);
}
