#include "api/shaderlab/embedded/stock.h"

#include "api/problem/suggest.h"
#include "api/shaderlab/data/builder.h"
#include "api/shaderlab/embedded/embed.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

EMBED(stock_lit, "stock/Lit.shader")
EMBED(stock_mirror, "stock/Mirror.shader")
EMBED(stock_sprite, "stock/Sprite.shader")
EMBED(stock_standard, "stock/Standard.shader")
EMBED(stock_unlit, "stock/Unlit.shader")
EMBED(stock_vertex_lit, "stock/VertexLit.shader")

/* A file serves many names. In it, $NAME, $STATE, $OPTIONS, $DEFINES and $FALLBACK stand for a row's own. */
struct stock {
    const char *name, *file;
    const struct family *family;
    const char *defines; /* words */
};

struct family {
    const char *state, *options, *define, *fallback;
};

#define TRANSPARENT_TAGS \
    "Tags { \"Queue\" = \"Transparent\" \"RenderType\" = \"Transparent\" \"IgnoreProjector\" = \"True\" } "
#define BLENDED(factors) TRANSPARENT_TAGS "ZWrite Off Blend " factors

static const struct family opaque = {"Tags { \"RenderType\" = \"Opaque\" }", "", "OPAQUE", "\"VertexLit\""};
static const struct family cutout = {"Tags { \"Queue\" = \"AlphaTest\" \"RenderType\" = "
                                     "\"TransparentCutout\" \"IgnoreProjector\" = \"True\" }",
                                     "alphatest:_Cutoff", "CUTOUT", "\"Transparent/Cutout/VertexLit\""};
static const struct family blended = {BLENDED("SrcAlpha OneMinusSrcAlpha"), "alpha:fade", "BLENDED", "Off"};
static const struct family plain = {"Tags { \"RenderType\" = \"Opaque\" }", "", "OPAQUE", "Off"};
static const struct family plain_cutout = {
    "Tags { \"Queue\" = \"AlphaTest\" \"RenderType\" = \"TransparentCutout\" }", "", "CUTOUT", "Off"};
static const struct family particles = {BLENDED("SrcAlpha OneMinusSrcAlpha Cull Off"), "", "BLENDED", "Off"};
static const struct family glow = {BLENDED("SrcAlpha One Cull Off"), "", "ADDITIVE", "Off"};

#define LIT_MODELS(folder, family, defines)                                                \
    {folder "Diffuse", stock_lit, family, defines},                                        \
        {folder "Specular", stock_lit, family, defines " SPECULAR"},                       \
        {folder "Bumped Diffuse", stock_lit, family, defines " BUMPED"},                   \
        {folder "Bumped Specular", stock_lit, family, defines " BUMPED SPECULAR"},         \
        {folder "Parallax Diffuse", stock_lit, family, defines " BUMPED PARALLAX"},        \
    {                                                                                      \
        folder "Parallax Specular", stock_lit, family, defines " BUMPED PARALLAX SPECULAR" \
    }

static const struct stock stocks[] = {
    LIT_MODELS("", &opaque, ""),
    LIT_MODELS("Transparent/", &blended, ""),
    LIT_MODELS("Transparent/Cutout/", &cutout, ""),
    LIT_MODELS("Reflective/", &opaque, "REFLECTIVE"),
    LIT_MODELS("Self-Illumin/", &opaque, "ILLUMINATED"),
    LIT_MODELS("Lightmapped/", &opaque, ""),
    {"Decal", stock_lit, &opaque, ""},
    {"Diffuse Detail", stock_lit, &opaque, ""},
    {"Nature/Terrain/Diffuse", stock_lit, &opaque, ""},
    {"Sprites/Diffuse", stock_lit, &particles, ""},
    {"Reflective/Bumped Unlit", stock_mirror, &opaque, ""},
    {"Reflective/Bumped VertexLit", stock_vertex_lit, &plain, "REFLECTIVE"},
    {"VertexLit", stock_vertex_lit, &plain, ""},
    {"Diffuse Fast", stock_vertex_lit, &plain, ""},
    {"VertexLit (Only Directional Lights)", stock_vertex_lit, &plain, ""},
    {"Lightmapped/VertexLit", stock_vertex_lit, &plain, ""},
    {"Reflective/VertexLit", stock_vertex_lit, &plain, "REFLECTIVE"},
    {"Self-Illumin/VertexLit", stock_vertex_lit, &plain, "ILLUMINATED"},
    {"Transparent/VertexLit", stock_vertex_lit, &blended, ""},
    {"Transparent/Cutout/VertexLit", stock_vertex_lit, &plain_cutout, ""},
    {"Standard", stock_standard, &opaque, ""},
    {"Standard (Specular setup)", stock_standard, &opaque, "SPECULAR"},
    {"Unlit/Color", stock_unlit, &plain, "TINTED"},
    {"Unlit/Texture", stock_unlit, &plain, "TEXTURED"},
    {"Unlit (Supports Lightmap)", stock_unlit, &opaque, "TEXTURED"},
    {"Unlit/Transparent", stock_unlit, &blended, "TEXTURED"},
    {"Unlit/Transparent Cutout", stock_unlit, &plain_cutout, "TEXTURED"},
    {"Transparent/Cutout/Soft Edge Unlit", stock_unlit, &plain_cutout, "TEXTURED TINTED"},
    {"Particles/Additive", stock_unlit, &glow, "TEXTURED PARTICLE"},
    {"Particles/Alpha Blended", stock_unlit, &particles, "TEXTURED PARTICLE"},
    {"Sprites/Default", stock_sprite, &particles, ""},
    {"UI/Default", stock_sprite, &particles, ""},
};

/* Unity moved its older shaders to these folders, and still finds them by their old names. */
static const char *without_folder(const char *name)
{
    static const char *const folders[] = {"Legacy Shaders/", "Mobile/"};
    for (int i = 0; i < LAB_COUNT(folders); i++)
        if (strncasecmp(name, folders[i], strlen(folders[i])) == 0)
            return name + strlen(folders[i]);
    return name;
}

const struct stock *stock_find(const char *name)
{
    for (int i = 0; i < LAB_COUNT(stocks); i++)
        if (strcasecmp(without_folder(name), stocks[i].name) == 0)
            return &stocks[i];
    return NULL;
}

const char *stock_added_pass_name(const struct stock *stock)
{
    return stock->file == stock_standard ? "FORWARD_DELTA" : "FORWARD";
}

const char *stock_nearest(const char *wrong)
{
    struct suggestion suggestion = {.wrong = without_folder(wrong)};
    for (int i = 0; i < LAB_COUNT(stocks); i++)
        suggestion_offer(&suggestion, stocks[i].name);
    return suggestion.best;
}

static void write_defines(FILE *out, const struct stock *stock)
{
    fprintf(out, "#define %s\n", stock->family->define);
    for (const char *at = stock->defines; *(at += strspn(at, " ")); at += strcspn(at, " "))
        fprintf(out, "#define %.*s\n", (int)strcspn(at, " "), at);
}

/* Pragmas and passes do not heed #if, so a line that starts with "?WORD " is kept only where WORD is defined,
 * and one with "!WORD " only where it is not. Gives what is kept of the line, or NULL. */
static const char *kept_part(const struct stock *stock, const char *line)
{
    if (*line != '?' && *line != '!')
        return line;
    char word[32];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(line + 1, " "), line + 1);
    bool is_defined = strstr(stock->defines, word) || strcmp(stock->family->define, word) == 0;
    return is_defined == (*line == '?') ? line + 1 + strlen(word) : NULL;
}

static void write_line(FILE *out, const struct stock *stock, const char *at)
{
    const char *const values[][2] = {{"$NAME", stock->name},
                                     {"$STATE", stock->family->state},
                                     {"$OPTIONS", stock->family->options},
                                     {"$FALLBACK", stock->family->fallback}};
    while (*at != '\n') {
        size_t length = *at == '$' ? 1 + strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") : 0;
        if (length == 0)
            fputc(*at++, out);
        else if (strncmp(at, "$DEFINES", length) == 0)
            write_defines(out, stock);
        for (int i = 0; i < LAB_COUNT(values) && length > 0; i++)
            if (strncmp(at, values[i][0], length) == 0)
                fputs(values[i][1], out);
        at += length;
    }
    fputc('\n', out);
}

char *stock_text(const struct stock *stock)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (const char *line = stock->file; *line; line = strchr(line, '\n') + 1)
        if (kept_part(stock, line))
            write_line(out, stock, kept_part(stock, line));
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
