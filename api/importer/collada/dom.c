#include "api/importer/collada/dom.h"

#include "api/importer/common/text.h"
#include "api/importer/common/xml_line.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistr.h>

enum { MAX_DEPTH = 2000, PIECE_BYTES = 1 << 20, KEY_BYTES = 1024 };

struct building {
    struct dom *document;
    XML_Parser parser;
    struct dom_element *current;
    int depth;
    bool closed;
};

static size_t key_of(char key[KEY_BYTES], const char *name, const char *id)
{
    snprintf(key, KEY_BYTES, "%s %s", name, id);
    return strlen(key);
}

static void note_id(struct dom *document, struct dom_element *element)
{
    const char *id = dom_attribute(element, "id"), *names[] = {element->name, ""};
    if (!*id)
        return;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char key[KEY_BYTES];
        int *number = lookup_entry(&document->by_id, key, key_of(key, names[i], id));
        *number = *number == NOT_FOUND ? (int)document->identified.count : *number;
    }
    *LIST_ADD(document->identified) = element;
}

static void open_element(void *context, const char *name, const char **attributes)
{
    struct building *building = context;
    if (++building->depth > MAX_DEPTH)
        fail("its elements nest more than %d deep", MAX_DEPTH);
    size_t count = 0;
    while (attributes[count])
        count++;
    struct dom_element *element = allocate(1, sizeof *element + (count + 1) * sizeof(char *));
    struct dom_element *parent = element->parent = building->current;
    element->name = copy_text(strchr(name, ':') ? strchr(name, ':') + 1 : name);
    element->attributes = (char **)(element + 1);
    for (size_t i = 0; i < count; i++)
        element->attributes[i] = text_trimmed(copy_text(attributes[i]));
    if (parent) {
        *(parent->last_child ? &parent->last_child->next : &parent->first_child) = element;
        parent->last_child = element;
    } else {
        building->document->root = element;
    }
    note_id(building->document, building->current = element);
}

static void take_text(void *context, const char *text, int length)
{
    struct dom_element *element = ((struct building *)context)->current;
    for (; !element->text.count && length && isspace((unsigned char)*text); length--)
        text++;
    if (length)
        memcpy(LIST_EXTEND(element->text, (size_t)length), text, (size_t)length);
}

static void close_element(void *context, const char *name)
{
    (void)name;
    struct building *building = context;
    struct dom_element *element = building->current;
    if (element->text.count) {
        LIST_ADD(element->text);
        text_trimmed(element->text.items);
    }
    building->current = element->parent;
    building->closed = !--building->depth;
}

/* Whatever follows the root element is passed over. */
static void feed(struct building *building, const char *text, size_t size, bool last)
{
    if (building->closed || XML_Parse(building->parser, text, (int)size, last) == XML_STATUS_OK ||
        building->closed)
        return;
    enum XML_Error error = XML_GetErrorCode(building->parser);
    if (error == XML_ERROR_NO_MEMORY)
        fail_for_memory();
    fail("line %llu: %s", xml_line(building->parser), last ? "it ends early" : XML_ErrorString(error));
}

/* Exporters paste names and paths into their XML without escaping them. */
static bool is_bare_ampersand(const char *text)
{
    static const char *const references[] = {"&#", "&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (size_t i = 0; i < COUNT_OF(references); i++)
        if (strncmp(text, references[i], strlen(references[i])) == 0)
            return false;
    return *text == '&';
}

void dom_parse(struct dom *document, struct content file)
{
    file = text_decoded(file);
    const char *text = text_skip_blanks(text_start(file)), *end = file.data + file.size;
    /* Declarations are often wrong, and only names depend on the encoding. */
    const char *encoding = u8_check((const uint8_t *)file.data, file.size) ? "ISO-8859-1" : "UTF-8";
    struct building building = {.document = document, .parser = XML_ParserCreate(encoding)};
    if (!building.parser)
        fail_for_memory();
    XML_SetUserData(building.parser, &building);
    XML_SetElementHandler(building.parser, open_element, close_element);
    XML_SetCharacterDataHandler(building.parser, take_text);
    while (text < end) {
        size_t size = end - text < PIECE_BYTES ? (size_t)(end - text) : PIECE_BYTES;
        const char *ampersand = memchr(text, '&', size);
        size = ampersand ? (size_t)(ampersand - text) + 1 : size;
        feed(&building, text, size, false);
        if (ampersand && is_bare_ampersand(ampersand))
            feed(&building, "amp;", strlen("amp;"), false);
        text += size;
    }
    feed(&building, "", 0, true);
    XML_ParserFree(building.parser);
    free(file.data);
    if (!dom_is(document->root, "COLLADA"))
        fail("its root element is not <COLLADA>");
}

struct dom_element *dom_find(const struct dom *document, const char *name, const char *url)
{
    char key[KEY_BYTES];
    url += *url == '#';
    int number = lookup_find(&document->by_id, key, key_of(key, name, url));
    if (number == NOT_FOUND)
        number = lookup_find(&document->by_id, key, strlen(text_unescaped(key)));
    if (number == NOT_FOUND)
        number = lookup_find(&document->by_id, key, key_of(key, "", url));
    return number == NOT_FOUND ? NULL : document->identified.items[number];
}

struct dom_element *dom_follow(const struct dom *document, const struct dom_element *element,
                               const char *attribute, const char *name)
{
    struct dom_element *found = dom_find(document, name, dom_attribute(element, attribute));
    return dom_is(found, name) ? found : NULL;
}

bool dom_is(const struct dom_element *element, const char *name)
{
    return element && strcmp(element->name, name) == 0;
}

struct dom_element *dom_seek(struct dom_element *element, const char *name)
{
    while (element && !dom_is(element, name))
        element = element->next;
    return element;
}

struct dom_element *dom_child(const struct dom_element *element, const char *name)
{
    return element ? dom_seek(element->first_child, name) : NULL;
}

struct dom_element *dom_walk(const struct dom_element *element, const struct dom_element *root)
{
    if (!element || element->first_child)
        return element ? element->first_child : NULL;
    while (element != root && !element->next)
        element = element->parent;
    return element == root ? NULL : element->next;
}

struct dom_element *dom_below(const struct dom_element *element, const char *name)
{
    struct dom_element *found = dom_walk(element, element);
    while (found && !dom_is(found, name))
        found = dom_walk(found, element);
    return found;
}

struct dom_element *dom_with(const struct dom_element *element, const char *name, const char *attribute,
                             const char *value)
{
    FOR_EACH_CHILD(child, element, name)
        if (strcmp(dom_attribute(child, attribute), value) == 0)
            return child;
    return NULL;
}

const char *dom_attribute(const struct dom_element *element, const char *name)
{
    for (char **pair = element ? element->attributes : NULL; pair && *pair; pair += 2)
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    return "";
}

size_t dom_whole(const struct dom_element *element, const char *attribute, size_t otherwise)
{
    char *text = (char *)dom_attribute(element, attribute);
    double number;
    return text_number(&text, &number) && number >= 0 && number <= INT32_MAX ? (size_t)number : otherwise;
}

char *dom_text(const struct dom_element *element)
{
    return element && element->text.items ? element->text.items : (char *)"";
}

struct numbers dom_numbers(struct dom_element *element)
{
    if (!element)
        return (struct numbers){0};
    char *text = dom_text(element);
    for (char *comma = text; (comma = strchr(comma, ','));) /* from exporters in some languages */
        *comma = isdigit((unsigned char)comma[1]) ? '.' : ' ';
    while (*(text = text_skip_blanks(text))) {
        double *number = LIST_ADD(element->numbers);
        if (!text_number(&text, number))
            fail("<%s> has \"%.20s\" where it needs a number", element->name, text_word(&text));
        text += strcspn(text, " \t\r\n"); /* the rest of "1.#IND" */
    }
    LIST_FREE(element->text);
    return (struct numbers){element->numbers.items, element->numbers.count};
}

double dom_number(struct dom_element *element, double otherwise)
{
    struct numbers numbers = dom_numbers(element);
    return numbers.count ? numbers.items[0] : otherwise;
}
