#include "api/shaderlab/program/keywords.h"

#include "api/shaderlab/program/variant.h"
#include "renderer/scene/keywords.h"

enum { MAX_SHORTCUT_SETS = 8, MAX_SHORTCUT_KEYWORDS = 6 };

#define KEYWORD_NAME(name) #name,
static const char *const engine_names[] = {ENGINE_KEYWORDS(KEYWORD_NAME)};

/* Shaders of Unity 4 and 5 test the _OFF names. */
#define INDIRECT                                                                             \
    "LIGHTMAP_OFF LIGHTMAP_ON", "DIRLIGHTMAP_OFF", "DYNAMICLIGHTMAP_OFF", "_ LIGHTPROBE_SH", \
        "_ RASTERD_OCCLUSION"
#define FORWARD_BASE "DIRECTIONAL", INDIRECT, "SHADOWS_OFF SHADOWS_SCREEN", "_ VERTEXLIGHT_ON"
#define LIGHTS "POINT DIRECTIONAL SPOT POINT_COOKIE DIRECTIONAL_COOKIE"
#define SHADOWS "SHADOWS_OFF SHADOWS_DEPTH SHADOWS_SCREEN SHADOWS_CUBE", "_ SHADOWS_SOFT"

static const struct shortcut {
    const char *pragma, *sets[MAX_SHORTCUT_SETS], *material_keyword;
} shortcuts[] = {
    {"multi_compile_fwdbase", .sets = {FORWARD_BASE}},
    {"multi_compile_fwdbase_fullshadows", .sets = {FORWARD_BASE}},
    {"multi_compile_fwdbasealpha", .sets = {"DIRECTIONAL", INDIRECT, "SHADOWS_OFF", "_ VERTEXLIGHT_ON"}},
    {"multi_compile_fwdadd", .sets = {LIGHTS}},
    {"multi_compile_fwdadd_fullshadows", .sets = {LIGHTS, SHADOWS}},
    {"multi_compile_lightpass", .sets = {LIGHTS, SHADOWS, "_ UNITY_HDR_ON"}},
    {"multi_compile_prepassfinal", .sets = {INDIRECT, "_ UNITY_HDR_ON"}},
    {"multi_compile_shadowcaster", .sets = {"SHADOWS_DEPTH SHADOWS_CUBE"}},
    {"multi_compile_fog", .sets = {"_ FOG_LINEAR FOG_EXP FOG_EXP2"}},
    {"multi_compile_particles", .sets = {"_ SOFTPARTICLES_ON"}, .material_keyword = "SOFTPARTICLES_ON"},
    {.pragma = "multi_compile_shadowcollector"},
    {.pragma = "multi_compile_instancing"},
    {.pragma = "multi_compile_builtin"},
    {.pragma = "multi_compile_builtin_noshadows"},
};

/* Words that may follow a shortcut, and the keyword that each leaves out. */
static const char *const shortcut_options[][2] = {
    {"nolightmap", "LIGHTMAP_ON"}, {"novertexlight", "VERTEXLIGHT_ON"}, {"noshadow", "SHADOWS_SCREEN"},
    {"noshadow", "SHADOWS_DEPTH"}, {"noshadow", "SHADOWS_CUBE"},        {"noshadow", "SHADOWS_SOFT"},
};

bool lab_is_no_keyword(const char *word)
{
    return word[strspn(word, "_")] == '\0';
}

static const struct shortcut *find_shortcut(const char *pragma)
{
    for (int i = 0; i < LAB_COUNT(shortcuts); i++)
        if (strcmp(pragma, shortcuts[i].pragma) == 0)
            return &shortcuts[i];
    return NULL;
}

bool lab_is_shortcut(const char *pragma)
{
    return find_shortcut(pragma) != NULL;
}

void lab_offer_shortcuts(struct suggestion *suggestion)
{
    for (int i = 0; i < LAB_COUNT(shortcuts); i++)
        suggestion_offer(suggestion, shortcuts[i].pragma);
}

const char *lab_shortcut_material_keyword(const char *pragma)
{
    return find_shortcut(pragma)->material_keyword;
}

static struct keyword keyword_named(const char *name)
{
    struct keyword keyword = {lab_is_no_keyword(name) ? NULL : name, 0};
    for (int i = 0; i < ENGINE_KEYWORD_COUNT; i++)
        keyword.engine |= strcmp(name, engine_names[i]) == 0 ? 1u << i : 0;
    return keyword;
}

bool lab_keywords_add(struct lab_builder *builder, struct keyword_sets *sets, const struct lab_word *words,
                      int count, bool may_be_off)
{
    if (!lab_within(builder, words[0].place, sets->count + 1, LAB_MAX_KEYWORD_SETS,
                    "sets of keywords in one program"))
        return false;
    struct keyword_set *set = LAB_NEW(builder, struct keyword_set, 1);
    if (!set || !(set->keywords = LAB_NEW(builder, struct keyword, count + may_be_off)))
        return false;
    set->count = may_be_off;
    for (int i = 0; i < count; i++)
        set->keywords[set->count++] = keyword_named(words[i].text);
    *(sets->last ? &sets->last->next : &sets->first) = set;
    sets->last = set;
    sets->count++;
    return true;
}

static void skip_from(struct keyword_set *set, const char *name)
{
    for (; set; set = set->next) {
        int kept = 0;
        for (int i = 0; i < set->count; i++)
            if (!set->keywords[i].name || strcmp(set->keywords[i].name, name) != 0)
                set->keywords[kept++] = set->keywords[i];
        if (kept == 0)
            set->keywords[kept++] = (struct keyword){0};
        set->count = kept;
    }
}

bool lab_keywords_add_shortcut(struct lab_builder *builder, struct keyword_sets *sets,
                               const struct lab_word *words, int count)
{
    const struct shortcut *shortcut = find_shortcut(words[0].text);
    struct keyword_set *first = NULL;
    for (int i = 0; i < MAX_SHORTCUT_SETS && shortcut->sets[i]; i++) {
        struct lab_word names[MAX_SHORTCUT_KEYWORDS];
        int name_count = 0;
        char *rest = lab_copy(builder, shortcut->sets[i], strlen(shortcut->sets[i]));
        while (rest)
            names[name_count++] = (struct lab_word){strsep(&rest, " "), words[0].place};
        if (name_count == 0 || !lab_keywords_add(builder, sets, names, name_count, false))
            return false;
        sets->last->is_shortcut = !shortcut->material_keyword;
        first = first ? first : sets->last;
    }
    for (int word = 1; word < count; word++)
        for (int i = 0; i < LAB_COUNT(shortcut_options); i++)
            if (strcmp(words[word].text, shortcut_options[i][0]) == 0)
                skip_from(first, shortcut_options[i][1]);
    return true;
}

void lab_keywords_skip(struct keyword_sets *sets, const char *name)
{
    skip_from(sets->first, name);
}
