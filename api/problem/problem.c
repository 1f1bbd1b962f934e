#include "api/problem/problem.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define FAULT_ROW(constant, name, status, title) [constant] = {name, title, status},
static const struct {
    const char *name, *title;
    int status;
} faults[] = {[FAULT_NONE] = {"none", "No error", 200}, FAULTS(FAULT_ROW)};

bool problem_set(struct problem *problem, enum fault fault, const char *format, ...)
{
    if (problem->fault != FAULT_NONE)
        return false;
    problem->fault = fault;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->detail, sizeof problem->detail, format, arguments);
    va_end(arguments);
    return false;
}

bool problem_out_of_memory(struct problem *problem)
{
    return problem_set(problem, FAULT_UNAVAILABLE, "the system is out of memory");
}

bool problem_prefix(struct problem *problem, const char *format, ...)
{
    char context[256], joined[sizeof context + sizeof problem->detail + 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    size_t length = strlen(context);
    const char *separator = length == 0 || context[length - 1] == ' ' ? "" : ": ";
    snprintf(joined, sizeof joined, "%s%s%s", context, separator, problem->detail);
    joined[sizeof problem->detail - 1] = '\0';
    memcpy(problem->detail, joined, strlen(joined) + 1);
    return false;
}

int fault_status(enum fault fault)
{
    return faults[fault].status;
}

const char *fault_name(enum fault fault)
{
    return faults[fault].name;
}

/* The length of the UTF-8 character that starts `text`, or 0 if it is malformed. */
static size_t character_length(const char *text)
{
    unsigned char lead = (unsigned char)*text;
    if (lead < 0x80)
        return 1;
    size_t length = strnlen(text, lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
    json_t *checked = json_stringn(text, length);
    bool valid = checked != NULL;
    json_decref(checked);
    return valid ? length : 0;
}

/* Details quote users' bytes and may be cut inside a character; jansson takes only valid UTF-8. */
static json_t *repaired_string(const char *text)
{
    char repaired[sizeof((struct problem *)0)->detail];
    size_t size = 0;
    while (text[size] && size + 4 < sizeof repaired) {
        size_t length = character_length(text + size);
        memcpy(repaired + size, length ? text + size : "?", length ? length : 1);
        size += length ? length : 1;
    }
    return json_stringn(repaired, size);
}

char *problem_to_json(const struct problem *problem)
{
    const char *name = fault_name(problem->fault);
    json_t *document = json_pack("{s:s+, s:s, s:i, s:s, s:o}", "type", "urn:rasterd:problem:", name, "title",
                                 faults[problem->fault].title, "status", fault_status(problem->fault), "code",
                                 name, "detail", repaired_string(problem->detail));
    if (!document)
        return NULL;
    if (problem->has_pointer)
        json_object_set_new(document, "pointer", repaired_string(problem->pointer));
    if (problem->file[0])
        json_object_set_new(document, "file", repaired_string(problem->file));
    if (problem->line > 0) {
        json_object_set_new(document, "line", json_integer(problem->line));
        json_object_set_new(document, "column", json_integer(problem->column));
    }
    char *text = json_dumps(document, 0);
    json_decref(document);
    return text;
}

/* Percent-encodes what is not printable ASCII, and ends with "..." if it does not all fit. */
static void make_printable(char line[WARNING_MAX_BYTES], const char *text)
{
    size_t size = 0;
    for (; *text && size + sizeof "%00..." <= WARNING_MAX_BYTES; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte >= ' ' && byte <= '~')
            line[size++] = *text;
        else
            size += (size_t)snprintf(line + size, sizeof "%00", "%%%02X", byte);
    }
    snprintf(line + size, WARNING_MAX_BYTES - size, "%s", *text ? "..." : "");
}

void warnings_add(struct warnings *warnings, const char *format, ...)
{
    if (warnings->count == WARNINGS_MAX)
        return;
    char text[WARNING_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char *line = warnings->texts[warnings->count];
    make_printable(line, text);
    for (int i = 0; i < warnings->count; i++)
        if (strcmp(warnings->texts[i], line) == 0)
            return;
    if (++warnings->count == WARNINGS_MAX)
        make_printable(line, "there are more warnings than these");
}
