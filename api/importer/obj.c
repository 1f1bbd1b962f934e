/* Wavefront OBJ. The model and its material libraries are first rewritten in the plain form that assimp reads
 * correctly: one library, named on the first line, with no stray blanks, comments or undefined materials. */
#include "api/importer/assimp.h"
#include "api/importer/common/readers.h"
#include "api/importer/common/text.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct obj {
    const char *name;
    struct output_text model, library;
    void *library_names, *material_names; /* search trees */
    LIST(char *) lines;
    bool library_missing;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Keeps the pointer. Returns whether the name is new. */
static bool add_name(void **tree, const char *name)
{
    const char **found = tsearch(name, tree, compare_names);
    if (!found)
        fail_for_memory();
    return *found == name;
}

static char *unquoted(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || text[0] != '"' || strchr(text + 1, '"') != text + length - 1)
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

/* A number that is a whole word, unlike the start of "2k.png". */
static bool read_option_number(char **cursor, double *number)
{
    char *after = *cursor;
    if (!text_number(&after, number) || (*after != ' ' && *after != '\t'))
        return false;
    *cursor = after + strspn(after, " \t");
    return true;
}

static void copy_map(struct obj *obj, const char *library, const char *keyword, char *rest)
{
    double placing[4] = {0, 0, 1, 1}, number;
    bool clamped = false;
    while (*rest == '-' && strpbrk(rest, " \t")) {
        const char *option = text_word(&rest);
        int first = strcmp(option, "-o") == 0 ? 0 : strcmp(option, "-s") == 0 ? 2 : -1, count = 0;
        int most = strlen(option) == 2 ? 3 : strcmp(option, "-mm") == 0 ? 2 : 1;
        for (; count < most && read_option_number(&rest, &number); count++)
            if (first >= 0 && count < 2)
                placing[first + count] = number;
        if (!count)
            clamped |= strcmp(text_word(&rest), "on") == 0 && strcmp(option, "-clamp") == 0;
    }
    char mark[128] = "";
    if (placing[0] != 0 || placing[1] != 0 || placing[2] != 1 || placing[3] != 1)
        snprintf(mark, sizeof mark, "%c%.9g %.9g %.9g %.9g%c", MAP_PLACING_MARK, placing[0], placing[1],
                 placing[2], placing[3], MAP_PLACING_MARK);
    /* A relative path starts at the library's folder. */
    char folder[IMPORT_NAME_BYTES] = "", *path = unquoted(rest);
    if (!strchr("/\\", *path) && !strchr(path, ':'))
        snprintf(folder, sizeof folder, "%.*s", (int)(text_file_name(library) - library), library);
    const char *pieces[] = {keyword, clamped ? " -clamp on " : " ", mark, folder, path, "\n"};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        text_append(&obj->library, pieces[i]);
}

static bool copy_library(struct obj *obj, const char *name)
{
    struct content file = receive_side_file(name);
    if (!file.data)
        return false;
    bool has_dissolve = false, in_material = false;
    for (char *cursor = text_start(file), *line; (line = text_line(&cursor));) {
        const char *keyword = text_word(&line);
        if (strcasecmp(keyword, "newmtl") == 0) {
            add_name(&obj->material_names, line);
            text_append_line(&obj->library, "newmtl", line);
            has_dissolve = false;
            in_material = true;
        } else if (!in_material || *keyword == '#' || !*line) {
            continue;
        } else if (strncasecmp(keyword, "map_", 4) == 0 || strcasecmp(keyword, "bump") == 0 ||
                   strcasecmp(keyword, "norm") == 0) {
            copy_map(obj, name, keyword, line);
        } else if (!has_dissolve || strcasecmp(keyword, "Tr") != 0) { /* `d` is sure where Tr is not */
            has_dissolve |= strcmp(keyword, "d") == 0;
            text_append_line(&obj->library, keyword, line);
        }
    }
    return true;
}

/* Finds the library of a model that was renamed along with it. */
static bool copy_namesake_library(struct obj *obj)
{
    const char *base = text_file_name(obj->name), *dot = strrchr(base, '.');
    char name[IMPORT_NAME_BYTES];
    snprintf(name, sizeof name, "%.*s.mtl", dot ? (int)(dot - base) : 0, base);
    return dot && copy_library(obj, name);
}

/* A line holds one name with spaces in it, or several names, so it is cut after each ".mtl". */
static void copy_libraries(struct obj *obj, char *names)
{
    while (*names) {
        char *name = names, *end = strcasestr(name, ".mtl ");
        names = end ? end + strlen(".mtl") : name + strlen(name);
        if (end) {
            *names++ = '\0';
            names += strspn(names, " \t");
        }
        name = unquoted(name);
        if (!add_name(&obj->library_names, name) || copy_library(obj, name))
            continue;
        if (obj->library_missing || !copy_namesake_library(obj))
            warn("the material library %s is missing", name);
        obj->library_missing = true;
    }
}

static void copy_statement(struct obj *obj, const char *keyword, char *rest, const double origin[3])
{
    if (strcmp(keyword, "usemtl") == 0) {
        bool known = tfind(rest, &obj->material_names, compare_names);
        if (!known && obj->library_names && !obj->library_missing && *rest && strcmp(rest, "(null)") != 0 &&
            strcmp(rest, "None") != 0)
            warn("the material %s is in no material library", rest);
        text_append_line(&obj->model, keyword, known ? rest : AI_DEFAULT_MATERIAL_NAME);
        return;
    }
    rest[strcspn(rest, "#")] = '\0';
    if (*keyword == 'v' && strchr(rest, ','))
        fail("\"%s %.60s\" has a comma; numbers need decimal points", keyword, rest);
    if (strcmp(keyword, "v") == 0)
        text_append_point(&obj->model, keyword, rest, origin);
    else if (strcmp(keyword, "vt") == 0 || strcmp(keyword, "vn") == 0 ||
             (strchr("flp", *keyword) && !keyword[1]))
        text_append_line(&obj->model, keyword, rest);
    else if (strcmp(keyword, "cstype") == 0)
        warn("the OBJ file's free-form curves and surfaces are not drawn");
}

/* A backslash at the end of a line continues it. */
static void join_lines(char *text)
{
    for (char *slash = text; (slash = strchr(slash, '\\')); slash++)
        if (slash[1] == '\r' || slash[1] == '\n')
            memset(slash, ' ', slash[1] == '\r' && slash[2] == '\n' ? 3 : 2);
}

void obj_read(struct content file, const char *name)
{
    struct obj obj = {.name = name};
    struct assimp_source source = {.format = FORMAT_OBJ};
    char *cursor = text_start(file);
    join_lines(cursor);
    text_choose_origin(cursor, "v", source.origin);
    /* A library may be named after its materials are used. */
    for (char *line; (line = text_line(&cursor));) {
        if (strncasecmp(line, "mtllib", strlen("mtllib")) == 0 && text_word(&line))
            copy_libraries(&obj, line);
        else if (*line != '#')
            *LIST_ADD(obj.lines) = line;
    }
    text_append(&obj.library, "# assimp refuses a file of only a few bytes\n");
    text_append_line(&obj.model, "mtllib", MATERIAL_LIBRARY_NAME);
    text_append_line(&obj.model, "usemtl", AI_DEFAULT_MATERIAL_NAME);
    for (size_t i = 0; i < obj.lines.count; i++) {
        char *rest = obj.lines.items[i], *keyword = text_word(&rest);
        copy_statement(&obj, keyword, rest, source.origin);
    }
    free(obj.lines.items);
    free(file.data);
    source.model = (struct content){obj.model.data, obj.model.size};
    source.library = (struct content){obj.library.data, obj.library.size};
    assimp_send(assimp_parse(&source), &source);
}
