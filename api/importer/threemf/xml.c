#include "api/importer/threemf/xml.h"

#include "api/importer/common/text.h"
#include "api/importer/common/xml_line.h"

#include <stdlib.h>

enum { NAME_BYTES = 256 };

struct declaration {
    char *address;
    size_t depth;
    int *current, hidden; /* where its prefix's declaration is noted, and the one that it hides */
};

struct full_name {
    char text[NAME_BYTES];
};

struct stream {
    XML_Parser parser;
    const char *path;
    const struct xml_handlers *handlers;
    void *context;
    size_t depth, skipped_depth;
    struct lookup prefixes;
    LIST(struct declaration) declarations;
    LIST(struct full_name) names; /* of the current attributes */
    LIST(const char *) attributes;
    bool broken;
};

static void declare(struct stream *stream, const char *prefix, const char *address)
{
    int *current = lookup_entry(&stream->prefixes, prefix, strlen(prefix));
    *LIST_ADD(stream->declarations) =
        (struct declaration){copy_text(address), stream->depth, current, *current};
    *current = (int)stream->declarations.count - 1;
    if (stream->handlers->declare)
        stream->handlers->declare(stream->context, prefix, address);
}

static const char *expanded(const struct stream *stream, const char *name, struct full_name *room)
{
    const char *colon = strchr(name, ':'), *local = colon ? colon + 1 : name;
    int number = lookup_find(&stream->prefixes, name, colon ? (size_t)(colon - name) : 0);
    if (number == NOT_FOUND)
        return local;
    const char *address = stream->declarations.items[number].address;
    size_t length = strnlen(address, NAME_BYTES / 2), local_length = strnlen(local, NAME_BYTES / 2 - 2);
    char *end = mempcpy(room->text, address, length);
    *end++ = NAMESPACE_END;
    *(char *)mempcpy(end, local, local_length) = '\0';
    return room->text;
}

static void open_element(void *context, const char *name, const char **attributes)
{
    struct stream *stream = context;
    stream->depth++;
    if (stream->skipped_depth) {
        stream->skipped_depth++;
        return;
    }
    size_t count = 0, prefixed = 0;
    for (; attributes[count]; count += 2) {
        const char *key = attributes[count];
        if (strncmp(key, "xmlns", 5) == 0)
            declare(stream, key[5] ? key + 6 : "", attributes[count + 1]);
        prefixed += strchr(key, ':') != NULL;
    }
    stream->names.count = stream->attributes.count = 0;
    struct full_name own, *room = LIST_EXTEND(stream->names, prefixed);
    const char **full = LIST_EXTEND(stream->attributes, count + 1);
    for (size_t i = 0; i < count; i++)
        full[i] = i % 2 == 0 && strchr(attributes[i], ':') ? expanded(stream, attributes[i], room++)
                                                           : attributes[i];
    stream->skipped_depth = !stream->handlers->open(stream->context, expanded(stream, name, &own), full);
}

static void close_element(void *context, const char *name)
{
    (void)name;
    struct stream *stream = context;
    stream->skipped_depth -= stream->skipped_depth > 0;
    for (; stream->declarations.count; stream->declarations.count--) {
        struct declaration *last = &stream->declarations.items[stream->declarations.count - 1];
        if (last->depth < stream->depth)
            break;
        *last->current = last->hidden;
        free(last->address);
    }
    stream->depth--;
}

static void take_text(void *context, const char *text, int length)
{
    struct stream *stream = context;
    if (!stream->skipped_depth && stream->handlers->text)
        stream->handlers->text(stream->context, text, length);
}

/* An empty piece ends the document. */
static void parse_piece(void *context, const char *bytes, size_t size)
{
    struct stream *stream = context;
    if (stream->broken || XML_Parse(stream->parser, bytes, (int)size, !size) == XML_STATUS_OK)
        return;
    if (XML_GetErrorCode(stream->parser) == XML_ERROR_NO_MEMORY)
        fail_for_memory();
    stream->broken = true;
    (stream->handlers->optional ? warn : fail)("%s, line %llu: %s", stream->path, xml_line(stream->parser),
                                               XML_ErrorString(XML_GetErrorCode(stream->parser)));
}

bool xml_read_part(struct package *package, const char *path, const struct xml_handlers *handlers,
                   void *context)
{
    struct stream stream = {
        .parser = XML_ParserCreate(NULL), .path = path, .handlers = handlers, .context = context};
    if (!stream.parser)
        fail_for_memory();
    XML_SetUserData(stream.parser, &stream);
    XML_SetElementHandler(stream.parser, open_element, close_element);
    XML_SetCharacterDataHandler(stream.parser, take_text);
    bool found = package_read(package, path, parse_piece, &stream);
    if (found)
        parse_piece(&stream, "", 0);
    XML_ParserFree(stream.parser);
    lookup_free(&stream.prefixes);
    free(stream.declarations.items);
    free(stream.names.items);
    free(stream.attributes.items);
    return found;
}

const char *xml_local_name(const char *name)
{
    const char *end = strrchr(name, NAMESPACE_END);
    return end ? end + 1 : name;
}

const char *xml_text(const char **attributes, const char *name, const char *otherwise)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return otherwise;
}

double xml_number(const char **attributes, const char *name)
{
    char *text = (char *)xml_text(attributes, name, "");
    double number;
    if (!text_lone_number(&text, &number))
        fail("the attribute %s is missing or is not a number", name);
    return number;
}

int32_t xml_whole(const char **attributes, const char *name, int32_t otherwise)
{
    const char *text = xml_text(attributes, name, NULL);
    long whole = text ? strtol(text, NULL, 10) : otherwise;
    return whole < 0 ? -1 : whole > INT32_MAX ? INT32_MAX : (int32_t)whole;
}
