#include "api/model/import/format.h"

#include "renderer/base/linear.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* How far in a text format's mark is looked for. Licence comments may come first. */
enum { HEAD_BYTES = 1 << 16 };

static struct bytes after(struct bytes text, size_t count)
{
    return (struct bytes){text.data + count, text.size - count};
}

static bool starts_with(struct bytes text, const char *word)
{
    return text.size >= strlen(word) && strncasecmp((const char *)text.data, word, strlen(word)) == 0;
}

static bool starts_with_word(struct bytes text, const char *word)
{
    return starts_with(text, word) && text.size > strlen(word) && isspace(text.data[strlen(word)]);
}

static bool contains(struct bytes text, const char *word)
{
    return memmem(text.data, text.size, word, strlen(word)) != NULL;
}

static struct bytes after_line(struct bytes text)
{
    while (text.size && *text.data != '\n' && *text.data != '\r')
        text = after(text, 1);
    return text;
}

static struct bytes after_comments(struct bytes text)
{
    while (text.size && (isspace(*text.data) || *text.data == '#'))
        text = *text.data == '#' ? after_line(text) : after(text, 1);
    return text;
}

static struct bytes head_of(struct bytes content)
{
    struct bytes head = {content.data, content.size < HEAD_BYTES ? content.size : HEAD_BYTES};
    return after_comments(starts_with(head, "\xef\xbb\xbf") ? after(head, 3) : head);
}

static bool is_stl(struct bytes content)
{
    uint32_t count = 0;
    if (content.size >= 84)
        memcpy(&count, content.data + 80, sizeof count);
    uint64_t binary_size = 84 + 50 * (uint64_t)count;
    if (count && content.size >= binary_size && content.size - binary_size < 1024) /* some writers pad */
        return true;
    struct bytes head = head_of(content);
    return starts_with(head, "facet normal") ||
           (starts_with(head, "solid") &&
            (contains(head, "facet") || contains(head, "FACET") || contains(head, "Facet")));
}

static bool is_obj(struct bytes content)
{
    static const char *const openers[] = {"mtllib", "usemtl", "o",  "g",      "s",     "vn",
                                          "vt",     "vp",     "mg", "maplib", "usemap"};
    for (struct bytes text = head_of(content);; text = after_comments(after_line(text))) {
        bool opens = false;
        for (size_t i = 0; i < COUNT_OF(openers); i++)
            opens |= starts_with_word(text, openers[i]);
        if (!opens)
            return starts_with_word(text, "v");
    }
}

static bool is_ply(struct bytes content)
{
    return starts_with_word(head_of(content), "ply");
}

static bool is_off(struct bytes content)
{
    struct bytes text = head_of(content);
    static const char *const prefixes[] = {"ST", "C", "N"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(text, prefixes[i]))
            text = after(text, strlen(prefixes[i]));
    return starts_with(text, "OFF") && text.size > 3 && (isspace(text.data[3]) || isdigit(text.data[3]));
}

static bool is_fbx(struct bytes content)
{
    struct bytes head = head_of(content);
    return starts_with(head, "Kaydara FBX Binary") || starts_with(head, "FBXHeaderExtension") ||
           (starts_with(head, ";") && contains(head, "FBXHeaderExtension"));
}

static bool is_collada(struct bytes content)
{
    struct bytes head = head_of(content);
    return starts_with(head, "<") && contains(head, "<COLLADA");
}

/* A zip archive whose directory, at its end, lists a model part. */
static bool is_3mf(struct bytes content)
{
    return starts_with(content, "PK\3\4") &&
           contains(after(content, content.size > HEAD_BYTES ? content.size - HEAD_BYTES : 0), ".model");
}

/* STL comes first, because a binary one may begin with any text. */
static const struct format_row {
    enum import_format format;
    const char *name, *suffix;
    bool (*matches)(struct bytes content);
} formats[] = {
    {FORMAT_STL, "STL", ".stl", is_stl}, {FORMAT_PLY, "PLY", ".ply", is_ply},
    {FORMAT_OFF, "OFF", ".off", is_off}, {FORMAT_FBX, "FBX", ".fbx", is_fbx},
    {FORMAT_3MF, "3MF", ".3mf", is_3mf}, {FORMAT_COLLADA, "Collada", ".dae", is_collada},
    {FORMAT_OBJ, "OBJ", ".obj", is_obj},
};

/* The low bytes of UTF-16 text, which are enough to know it by. Other content is returned as it is. */
static struct bytes narrowed(struct bytes content, uint8_t room[HEAD_BYTES])
{
    bool big_endian = starts_with(content, "\xfe\xff");
    if (!big_endian && !starts_with(content, "\xff\xfe"))
        return content;
    size_t size = 0;
    for (; size < HEAD_BYTES && 2 * size + 3 < content.size; size++)
        room[size] = content.data[2 * size + 2 + big_endian];
    return (struct bytes){room, size};
}

bool import_format_of(const char *name, struct bytes content, enum import_format *format)
{
    uint8_t room[HEAD_BYTES];
    struct bytes text = narrowed(content, room);
    const struct format_row *found = NULL;
    for (size_t i = 0; content.size && !found && i < COUNT_OF(formats); i++)
        if (formats[i].matches(content) || formats[i].matches(text))
            found = &formats[i];
    const char *suffix = name ? strrchr(name, '.') : NULL;
    for (size_t i = 0; suffix && !found && i < COUNT_OF(formats); i++)
        if (strcasecmp(suffix, formats[i].suffix) == 0)
            found = &formats[i];
    if (found)
        *format = found->format;
    return found;
}

const char *import_format_name(enum import_format format)
{
    size_t i = 0;
    while (formats[i].format != format)
        i++;
    return formats[i].name;
}
