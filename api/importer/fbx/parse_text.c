/* Text FBX. An element is "Name: value, value", perhaps with its children in braces. Lines mean nothing, but
 * that a comment ends with its own. */
#include "api/importer/common/text.h"
#include "api/importer/fbx/tree.h"

#include <ctype.h>
#include <stdlib.h>

#define BLANKS " \t\r\n"
#define WORD_ENDS BLANKS ",:;{}\""

struct parser {
    char *at;
    const char *start, *end;
    struct values values;
};

_Noreturn static void fail_here(const struct parser *parser, const char *expected)
{
    if (parser->at == parser->end)
        fail("the file is cut short");
    size_t line = 1;
    for (const char *at = parser->start; at < parser->at; at++)
        line += *at == '\n';
    fail("line %zu: %s should come here", line, expected);
}

static void skip_blanks(struct parser *parser)
{
    while (*(parser->at += strspn(parser->at, BLANKS ",")) == ';')
        parser->at += strcspn(parser->at, "\r\n");
}

/* Where the colon is, if a word of this length is an element's name; otherwise NULL. */
static char *colon_after(char *word, size_t length)
{
    char *end = word + length + strspn(word + length, " \t");
    return length && *end == ':' ? end : NULL;
}

static void take_text(struct parser *parser)
{
    char *start = ++parser->at, *out = start;
    for (; *parser->at != '"'; out++) {
        if (parser->at == parser->end)
            fail_here(parser, "a quote");
        bool escaped = *parser->at == '&' && strncmp(parser->at, "&quot;", 6) == 0;
        *out = escaped ? '"' : *parser->at;
        parser->at += escaped ? 6 : 1;
    }
    parser->at++;
    *out = '\0';
    *LIST_ADD(parser->values.texts) = (struct content){start, (size_t)(out - start)};
}

/* What is neither a number nor a letter, such as Windows' 1.#QNAN, is not a number. */
static void take_number(struct parser *parser, size_t length)
{
    char *word = parser->at, *end = word;
    int64_t id = parser->values.numbers.count < 2 ? (int64_t)strtoull(word, NULL, 10) : 0;
    double number;
    text_number(&end, &number);
    parser->at += length;
    if (end != parser->at)
        number = length == 1 && isalpha((uint8_t)*word) ? (double)*word : NAN;
    values_add_number(&parser->values, number, id);
}

static void take_values(struct parser *parser)
{
    for (;;) {
        skip_blanks(parser);
        size_t length = strcspn(parser->at, WORD_ENDS);
        if (*parser->at == '"')
            take_text(parser);
        else if (length && !colon_after(parser->at, length))
            take_number(parser, length);
        else
            return;
    }
}

static void take_children(struct parser *parser, struct element *parent, int depth);

static struct element *take_element(struct parser *parser, int depth)
{
    char *name = parser->at;
    size_t length = strcspn(name, WORD_ENDS);
    char *colon = colon_after(name, length);
    if (!colon)
        fail_here(parser, "a name and a colon");
    name[length] = '\0';
    parser->at = colon + 1;
    skip_blanks(parser);
    bool is_array = *parser->at == '*';
    take_values(parser);
    struct element *element = element_create(name, &parser->values, depth);
    if (*parser->at == '{') {
        parser->at++;
        take_children(parser, element, depth + 1);
        if (*parser->at != '}')
            fail_here(parser, "a closing brace");
        parser->at++;
    }
    if (is_array) /* "Name: *count { a: numbers }" */
        element->numbers = child_numbers(element, "a");
    return element;
}

static void take_children(struct parser *parser, struct element *parent, int depth)
{
    for (struct element **last = &parent->children; skip_blanks(parser), *parser->at && *parser->at != '}';
         last = &(*last)->next)
        *last = take_element(parser, depth);
}

/* The header's, or else the first line's: "; FBX 7.4.0 project file". */
static uint32_t version_of(const struct tree *tree, const char *text)
{
    bool stated = strncmp(text, "; FBX ", 6) == 0 && isdigit((uint8_t)text[6]) && text[7] == '.' &&
                  isdigit((uint8_t)text[8]);
    double version = number_or(child_numbers(element_child(&tree->root, "FBXHeaderExtension"), "FBXVersion"),
                               0, stated ? 1000 * (text[6] - '0') + 100 * (text[8] - '0') : 7400);
    return (uint32_t)index_below(version, UINT16_MAX);
}

void tree_read_text(struct tree *tree, struct content file)
{
    char *start = text_start(file);
    struct parser parser = {.at = start, .start = start, .end = file.data + file.size};
    take_children(&parser, &tree->root, 1);
    for (; parser.at < parser.end; parser.at++)
        if (*parser.at && !isspace((uint8_t)*parser.at))
            fail_here(&parser, "a name and a colon");
    tree->is_text = true;
    tree->version = version_of(tree, start);
    LIST_FREE(parser.values.numbers);
    LIST_FREE(parser.values.texts);
}
