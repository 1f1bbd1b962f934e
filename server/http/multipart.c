#include "server/http/multipart.h"

#include "server/settings/settings.h"

#include <ctype.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_BYTES = 4096, BOUNDARY_BYTES = 256 };

/* Copies the value that starts `text`, quoted or not, and returns what follows it. A backslash escapes only a
 * quote or itself, since Windows paths are sent with theirs bare. */
static const char *read_value(const char *text, char value[HEADER_BYTES])
{
    size_t size = 0;
    bool quoted = *text == '"';
    for (text += quoted; *text && *text != (quoted ? '"' : ';'); text++) {
        if (quoted && text[0] == '\\' && (text[1] == '"' || text[1] == '\\'))
            text++;
        if (size < HEADER_BYTES - 1)
            value[size++] = *text;
    }
    while (!quoted && size && isblank((unsigned char)value[size - 1]))
        size--;
    value[size] = '\0';
    return text;
}

/* Finds `; name=value` in a header's value. */
static bool find_parameter(const char *header, const char *name, char value[HEADER_BYTES])
{
    while ((header = strchr(header, ';'))) {
        header += 1 + strspn(header + 1, " \t");
        size_t length = strcspn(header, "=; \t");
        bool wanted = length == strlen(name) && strncasecmp(header, name, length) == 0;
        header += length + strspn(header + length, " \t");
        if (*header != '=')
            continue;
        header = read_value(header + 1 + strspn(header + 1, " \t"), value);
        if (wanted)
            return true;
    }
    return false;
}

static bool find_file_name(const char *disposition, char name[HEADER_BYTES])
{
    const char *quote = find_parameter(disposition, "filename*", name) ? strchr(name, '\'') : NULL;
    if (quote && (quote = strchr(quote + 1, '\''))) { /* CHARSET'LANGUAGE'PERCENT-ENCODED */
        memmove(name, quote + 1, strlen(quote + 1) + 1);
        MHD_http_unescape(name);
        return true;
    }
    if (!find_parameter(disposition, "filename", name))
        return false;
    for (char *at = name; (at = strstr(at, "%22"));) { /* how browsers and curl send a quote */
        *at = '"';
        memmove(at + 1, at + 3, strlen(at + 2));
    }
    return true;
}

static bool malformed(struct problem *problem, const char *why)
{
    return problem_set(problem, FAULT_BAD_REQUEST, "the multipart body is malformed: %s", why);
}

static void skip(struct bytes *rest, size_t size)
{
    rest->data += size;
    rest->size -= size;
}

/* Takes a line that ends in LF or CRLF. False if there is none, or it is too long for a header. */
static bool take_line(struct bytes *rest, char line[HEADER_BYTES])
{
    const uint8_t *end = memchr(rest->data, '\n', rest->size < HEADER_BYTES ? rest->size : HEADER_BYTES);
    if (!end)
        return false;
    size_t size = (size_t)(end - rest->data);
    memcpy(line, rest->data, size);
    line[size && line[size - 1] == '\r' ? size - 1 : size] = '\0';
    skip(rest, size + 1);
    return true;
}

static bool is_header(const char *line, const char *name_and_colon)
{
    return strncasecmp(line, name_and_colon, strlen(name_and_colon)) == 0;
}

static bool read_headers(struct bytes *rest, struct form_field *field, struct problem *problem)
{
    enum { MAX_HEADERS = 32 };
    char line[HEADER_BYTES], value[HEADER_BYTES];
    for (int count = 0; count < MAX_HEADERS && take_line(rest, line); count++) {
        if (!*line)
            return field->name || malformed(problem, "a part has no Content-Disposition");
        if (is_header(line, "Content-Transfer-Encoding:") &&
            (strcasestr(line, "base64") || strcasestr(line, "quoted-printable")))
            return malformed(problem, "a part has a Content-Transfer-Encoding; send its bytes as they are");
        if (!is_header(line, "Content-Disposition:") || field->name)
            continue;
        field->name = strdup(find_parameter(line, "name", value) ? value : "");
        bool is_file = find_file_name(line, value) && *value;
        field->file_name = is_file ? strdup(value) : NULL;
        if (!field->name || (is_file && !field->file_name))
            return problem_out_of_memory(problem);
    }
    return malformed(problem, "a part's headers are cut short or too long");
}

/* Whether the bytes after a boundary make it a whole line, and not the start of some content. */
static bool ends_delimiter(const uint8_t *at, const uint8_t *end)
{
    if (end - at >= 2 && memcmp(at, "--", 2) == 0)
        return true;
    while (at < end && isblank(*at))
        at++;
    return at < end && (*at == '\r' || *at == '\n');
}

/* Moves past the next delimiter, which is LF, two dashes and the boundary, and gives what came before it. */
static bool take_until(struct bytes *rest, const char *delimiter, struct bytes *before)
{
    size_t length = strlen(delimiter);
    const uint8_t *end = rest->data + rest->size, *at = rest->data;
    *before = (struct bytes){rest->data, 0};
    if (rest->size >= length - 1 && memcmp(at, delimiter + 1, length - 1) == 0 &&
        ends_delimiter(at + length - 1, end)) {
        skip(rest, length - 1);
        return true;
    }
    for (; (at = memmem(at, (size_t)(end - at), delimiter, length)); at += length) {
        if (ends_delimiter(at + length, end)) {
            before->size = (size_t)(at - rest->data);
            skip(rest, before->size + length);
            return true;
        }
    }
    return false;
}

static struct form_field *add_field(struct form *form)
{
    if ((form->count & (form->count - 1)) == 0) { /* the capacity doubles at each power of two */
        struct form_field *fields =
            reallocarray(form->fields, form->count ? 2 * form->count : 1, sizeof *fields);
        if (!fields)
            return NULL;
        form->fields = fields;
    }
    form->fields[form->count] = (struct form_field){0};
    return &form->fields[form->count++];
}

bool form_parse(struct form *form, const char *content_type, struct bytes body, size_t max_fields,
                struct problem *problem)
{
    char line[HEADER_BYTES], delimiter[BOUNDARY_BYTES];
    struct bytes preamble;
    *form = (struct form){0};
    if (!find_parameter(content_type, "boundary", line) || !*line ||
        snprintf(delimiter, sizeof delimiter, "\n--%s", line) >= (int)sizeof delimiter)
        return malformed(problem, "Content-Type names no usable boundary");
    if (!body.size || !take_until(&body, delimiter, &preamble))
        return malformed(problem, "the boundary that Content-Type names is not in it");

    while (body.size < 2 || memcmp(body.data, "--", 2) != 0) {
        if (form->count == max_fields)
            return problem_set(problem, FAULT_TOO_LARGE, "the body has more than %zu parts (%s)", max_fields,
                               setting_mention("max_parts").text);
        struct form_field *field = add_field(form);
        if (!field)
            return problem_out_of_memory(problem);
        if (!take_line(&body, line))
            return malformed(problem, "it is cut short");
        bool uses_crlf = body.data[-2] == '\r'; /* if not, a CR that ends the content is the file's own */
        if (!read_headers(&body, field, problem))
            return false;
        if (!take_until(&body, delimiter, &field->content))
            return malformed(problem, "it is cut short, with no closing boundary");
        if (uses_crlf && field->content.size && field->content.data[field->content.size - 1] == '\r')
            field->content.size--;
    }
    return true;
}

void form_free(struct form *form)
{
    for (size_t i = 0; i < form->count; i++) {
        free(form->fields[i].name);
        free(form->fields[i].file_name);
    }
    free(form->fields);
    *form = (struct form){0};
}
