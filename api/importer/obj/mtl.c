/* Wavefront MTL, with the usual extensions for physically based shading. A statement that is not drawn, or
 * not understood, is passed over. */
#include "api/importer/obj/mtl.h"

#include "api/importer/common/material.h"
#include "api/importer/common/text.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

struct mtl_material {
    struct phong_material phong;
    const char *library;
    char *maps[MAP_COUNT], *gloss_map; /* each statement's options and path, or NULL */
    bool has_dissolve, sent;
    int number;
};

static const struct {
    const char *keyword;
    enum material_map map;
} map_statements[] = {
    {"map_Kd", MAP_COLOR},     {"map_Ke", MAP_EMISSION},     {"map_emissive", MAP_EMISSION},
    {"map_d", MAP_OPACITY},    {"map_opacity", MAP_OPACITY}, {"map_Pr", MAP_ROUGHNESS},
    {"map_Pm", MAP_METALNESS}, {"norm", MAP_NORMAL},         {"map_Kn", MAP_NORMAL},
    {"map_norm", MAP_NORMAL},  {"bump", MAP_HEIGHT},         {"map_bump", MAP_HEIGHT},
};

char *mtl_unquoted(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || text[0] != '"' || strchr(text + 1, '"') != text + length - 1)
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

/* Exporters in some languages write decimal commas. Returns how many numbers there were. */
static int read_numbers(char *text, float *numbers, int most)
{
    char stand_in = strchr(text, '.') || strstr(text, ", ") ? ' ' : '.';
    for (char *comma = text; (comma = strchr(comma, ','));)
        *comma = stand_in;
    int count = 0;
    for (double number; count < most && text_number(&text, &number) && isfinite((float)number);)
        numbers[count++] = (float)number;
    return count;
}

/* Green and blue default to red. */
static void read_color(char *text, vec3 *color)
{
    bool cie = strncasecmp(text, "xyz", 3) == 0;
    float numbers[3];
    int count = read_numbers(text + (cie ? 3 : 0), numbers, 3);
    if (!count)
        return;
    *color =
        count < 3 ? (vec3){numbers[0], numbers[0], numbers[0]} : (vec3){numbers[0], numbers[1], numbers[2]};
    if (cie)
        *color = (vec3){vec3_dot(*color, (vec3){3.2406f, -1.5372f, -0.4986f}),
                        vec3_dot(*color, (vec3){-0.9689f, 1.8758f, 0.0415f}),
                        vec3_dot(*color, (vec3){0.0557f, -0.204f, 1.057f})};
}

static void read_statement(struct mtl_material *material, const char *keyword, char *rest, bool from_blender)
{
    struct phong_material *phong = &material->phong;
    for (size_t i = 0; i < COUNT_OF(map_statements); i++)
        if (strcasecmp(keyword, map_statements[i].keyword) == 0)
            material->maps[map_statements[i].map] = rest;
    float clear;
    if (strcasecmp(keyword, "map_Ns") == 0) /* Blender puts its roughness here, and its metalness in refl */
        *(from_blender ? &material->maps[MAP_ROUGHNESS] : &material->gloss_map) = rest;
    else if (from_blender && (strcasecmp(keyword, "refl") == 0 || strcasecmp(keyword, "map_refl") == 0))
        material->maps[MAP_METALNESS] = rest;
    else if (strcasecmp(keyword, "Kd") == 0)
        read_color(rest, &phong->diffuse);
    else if (strcasecmp(keyword, "Ks") == 0)
        read_color(rest, &phong->specular);
    else if (strcasecmp(keyword, "Ke") == 0)
        read_color(rest, &phong->emission);
    else if (strcasecmp(keyword, "Ns") == 0)
        read_numbers(rest, &phong->exponent, 1);
    else if (strcasecmp(keyword, "Pr") == 0)
        read_numbers(rest, &phong->roughness, 1);
    else if (strcasecmp(keyword, "Pm") == 0)
        read_numbers(rest, &phong->metallic, 1);
    else if (strcasecmp(keyword, "d") == 0)
        material->has_dissolve |=
            read_numbers(rest + (strncasecmp(rest, "-halo", 5) ? 0 : 5), &phong->opacity, 1);
    else if (strcasecmp(keyword, "Tr") == 0 && !material->has_dissolve && read_numbers(rest, &clear, 1))
        phong->opacity = 1 - clear; /* `d` is sure where Tr is not */
}

static struct mtl_material *add_material(struct mtl *mtl, const char *name, const char *library)
{
    *lookup_entry(&mtl->by_name, name, strlen(name)) = (int)mtl->materials.count;
    struct mtl_material *material = LIST_ADD(mtl->materials);
    *material = (struct mtl_material){.phong = phong_material_default(name), .library = library};
    return material;
}

static bool read_library(struct mtl *mtl, const char *name)
{
    struct content file = receive_side_file(name);
    if (!file.data)
        return false;
    char *cursor = text_start(text_decoded(file));
    const char *library = copy_text(name);
    bool from_blender = strncmp(cursor, "# Blender", 9) == 0;
    struct mtl_material *material = NULL;
    for (char *line; (line = text_line(&cursor));) {
        const char *keyword = text_word(&line);
        if (strcasecmp(keyword, "newmtl") == 0)
            material = add_material(mtl, mtl_unquoted(line), library);
        else if (material && *line)
            read_statement(material, keyword, line, from_blender);
    }
    return true;
}

/* Finds the library of a model that was renamed along with it. */
static bool read_namesake_library(struct mtl *mtl, const char *model_name)
{
    const char *base = text_file_name(model_name), *dot = strrchr(base, '.');
    char name[IMPORT_NAME_BYTES];
    snprintf(name, sizeof name, "%.*s.mtl", dot ? (int)(dot - base) : 0, base);
    return dot && read_library(mtl, name);
}

/* A line holds one name with spaces in it, or several names, so it is cut after each ".mtl". */
static char *next_library(char **names)
{
    char *name = *names, *end = name;
    while (*end && !(isspace((unsigned char)*end) && end - name >= 5 &&
                     strncasecmp(end - 4 - (end[-1] == '"'), ".mtl", 4) == 0))
        end++;
    *names = text_skip_blanks(end);
    *end = '\0';
    return mtl_unquoted(name);
}

void mtl_read_libraries(struct mtl *mtl, char *names, const char *model_name)
{
    while (*names && *names != '#') {
        const char *name = next_library(&names);
        int *seen = lookup_entry(&mtl->libraries, name, strlen(name));
        if (*seen != NOT_FOUND)
            continue;
        *seen = 0;
        if (read_library(mtl, name))
            continue;
        if (mtl->library_missing || !read_namesake_library(mtl, model_name))
            warn("the material library %s is missing", name);
        mtl->library_missing = true;
    }
}

/* A relative path starts at the library's folder. */
static int send_image_at(const char *library, char *path)
{
    char whole[IMPORT_NAME_BYTES];
    path = mtl_unquoted(text_trimmed(path));
    bool relative = !strchr("/\\", *path) && !strchr(path, ':');
    snprintf(whole, sizeof whole, "%.*s%s", relative ? (int)(text_file_name(library) - library) : 0, library,
             path);
    return *text_file_name(path) && strcmp(path, ".") != 0 ? send_side_image(whole) : NO_IMAGE;
}

struct map_options {
    double offset[3], scale[3], bump_scale;
    bool clamped;
    enum image_channel channel;
};

static enum image_channel channel_named(const char *name)
{
    static const char letters[] = "rgbml"; /* in the order of the channels, with m for the matte */
    const char *letter = *name ? strchr(letters, tolower((unsigned char)*name)) : NULL;
    return letter ? (enum image_channel)(IMAGE_RED + (letter - letters)) : IMAGE_BY_DEFAULT;
}

/* Returns what follows them. */
static char *read_map_options(char *text, struct map_options *options)
{
    while (*text == '-' && strpbrk(text, " \t")) {
        const char *option = text_word(&text);
        double unused[3], *numbers = strcasecmp(option, "-o") == 0    ? options->offset
                                     : strcasecmp(option, "-s") == 0  ? options->scale
                                     : strcasecmp(option, "-bm") == 0 ? &options->bump_scale
                                                                      : unused;
        int count = 0, most = strlen(option) == 2 ? 3 : strcasecmp(option, "-mm") == 0 ? 2 : 1;
        for (double number; count < most && text_lone_number(&text, &number);)
            numbers[count++] = number;
        const char *word = count ? "" : text_word(&text);
        if (strcasecmp(option, "-clamp") == 0)
            options->clamped = strcasecmp(word, "on") == 0;
        else if (strcasecmp(option, "-imfchan") == 0)
            options->channel = channel_named(word);
    }
    return text;
}

static void read_map(struct mtl_material *material, enum material_map slot, char *text)
{
    struct map_options options = {.scale = {1, 1, 1}, .bump_scale = 1};
    char *path = read_map_options(text, &options);
    /* Some writers put a comment, or options, after the name. */
    for (char *dot = path; (dot = strchr(dot, '.')); dot++) {
        char *end = dot + 1;
        while (isalnum((unsigned char)*end))
            end++;
        char *after = text_skip_blanks(end);
        if (after > end && (*after == '#' || (*after == '-' && isalpha((unsigned char)after[1])))) {
            *end = '\0';
            read_map_options(after, &options);
        }
    }
    struct map_record *map = &material->phong.maps[slot];
    *map = map_of(send_image_at(material->library, path));
    map_place(map, options.offset, options.scale, 0);
    map->wrap_u = map->wrap_v = options.clamped ? WRAP_CLAMP : WRAP_REPEAT;
    map->channel = options.channel;
    if (slot == MAP_NORMAL || slot == MAP_HEIGHT)
        material->phong.bump_scale = (float)options.bump_scale;
}

static int send_mtl_material(struct mtl_material *material)
{
    struct phong_material *phong = &material->phong;
    for (int slot = MAP_COUNT; slot--;)
        if (material->maps[slot])
            read_map(material, slot, material->maps[slot]);
    if (material->gloss_map && !material->maps[MAP_ROUGHNESS] && phong->roughness < 0) {
        read_map(material, MAP_ROUGHNESS, material->gloss_map);
        phong->maps[MAP_ROUGHNESS].inverted = true;
    }
    /* Beside a texture, a grey is an exporter's default, and black stands for no colour at all. */
    phong->tinted = phong->diffuse.x != phong->diffuse.y || phong->diffuse.y != phong->diffuse.z;
    if (material->maps[MAP_COLOR] && vec3_length(phong->diffuse) == 0)
        phong->diffuse = phong_material_default("").diffuse;
    return phong_material_send(phong);
}

int mtl_use(struct mtl *mtl, const char *name)
{
    int index = lookup_find(&mtl->by_name, name, strlen(name));
    if (index == NOT_FOUND) {
        if (mtl->libraries.tree && !mtl->library_missing && *name && strcmp(name, "(null)") != 0 &&
            strcmp(name, "None") != 0)
            warn("the material %s is in no material library", name);
        struct mtl_material *unknown = add_material(mtl, name, "");
        unknown->sent = true;
        return unknown->number = NO_MATERIAL;
    }
    struct mtl_material *material = &mtl->materials.items[index];
    if (!material->sent)
        material->number = send_mtl_material(material);
    material->sent = true;
    return material->number;
}
