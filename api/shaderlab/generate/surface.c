#include "api/shaderlab/generate/surface.h"

#include "api/problem/suggest.h"

#include <strings.h>

static const struct {
    const char *word;
    unsigned option;
} flags[] = {
    {"addshadow", SURFACE_ADD_SHADOW},
    {"fullforwardshadows", SURFACE_FULL_FORWARD_SHADOWS},
    {"keepalpha", SURFACE_KEEP_ALPHA},
    {"halfasview", SURFACE_HALF_AS_VIEW},
    {"noshadow", SURFACE_NO_SHADOW},
    {"noambient", SURFACE_NO_AMBIENT},
    {"novertexlights", SURFACE_NO_VERTEX_LIGHTS},
    {"nolightmap", SURFACE_NO_LIGHTMAP},
    {"nofog", SURFACE_NO_FOG},
    {"noforwardadd", SURFACE_NO_FORWARD_ADD},
    {"exclude_path:forward", SURFACE_NO_FORWARD},
    {"exclude_path:deferred", SURFACE_NO_DEFERRED},
    {"exclude_path:prepass", SURFACE_NO_PREPASS},
    {"alpha", SURFACE_AUTO_ALPHA},
    {"alpha:auto", SURFACE_AUTO_ALPHA},
    {"alpha:blend", SURFACE_FADE},
    {"alpha:fade", SURFACE_FADE},
    {"alpha:premul", SURFACE_PREMULTIPLY},
    {"decal:add", SURFACE_DECAL_ADD},
    {"decal:blend", SURFACE_DECAL_BLEND},
    /* These save work that we never do, or concern what we do not have. */
    {"approxview", 0},
    {"dithercrossfade", 0},
    {"dualforward", 0},
    {"interpolateview", 0},
    {"nodirlightmap", 0},
    {"nodynlightmap", 0},
    {"noinstancing", 0},
    {"nolppv", 0},
    {"nometa", 0},
    {"noshadowmask", 0},
    {"softvegetation", 0},
};

static const struct {
    const char *start;
    size_t offset;
} named_options[] = {
    {"vertex:", offsetof(struct surface, vertex)},
    {"finalcolor:", offsetof(struct surface, final_color)},
    {"finalprepass:", offsetof(struct surface, final_prepass)},
    {"finalgbuffer:", offsetof(struct surface, final_gbuffer)},
    {"alphatest:", offsetof(struct surface, cutoff)},
    {"tessellate:", offsetof(struct surface, tessellation)},
    {"tessphong:", offsetof(struct surface, tessellation)},
};

const struct surface_pass surface_passes[SURFACE_PASSES] = {
    {PASS_FORWARD_BASE, "FORWARD"},  {PASS_FORWARD_ADD, "FORWARD"}, {PASS_PREPASS_BASE, "PREPASS"},
    {PASS_PREPASS_FINAL, "PREPASS"}, {PASS_DEFERRED, "DEFERRED"},   {PASS_SHADOW_CASTER, "ShadowCaster"},
};

static bool is_name(const char *text)
{
    static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return strspn(text, "0123456789") == 0 && *text && text[strspn(text, letters)] == '\0';
}

static bool read_option(struct lab_builder *builder, struct lab_word word, struct surface *surface)
{
    struct suggestion suggestion = {.wrong = word.text};
    for (int i = 0; i < LAB_COUNT(flags); i++) {
        if (strcasecmp(word.text, flags[i].word) == 0) {
            surface->options |= flags[i].option;
            return true;
        }
        suggestion_offer(&suggestion, flags[i].word);
    }
    for (int i = 0; i < LAB_COUNT(named_options); i++) {
        size_t length = strlen(named_options[i].start);
        if (strncasecmp(word.text, named_options[i].start, length) != 0)
            continue;
        word.place.column += (int)length;
        *(struct entry_point *)((char *)surface + named_options[i].offset) =
            (struct entry_point){word.text + length, word.place};
        return is_name(word.text + length) ||
               shader_fault(builder->problem, word.place, "expected a name after '%s'",
                            named_options[i].start);
    }
    lab_warn(builder, word.place, "the surface option '%.60s' is unknown and has no effect%s", word.text,
             lab_hint(suggestion.best).text);
    return true;
}

/* People put spaces around an option's colon. */
static bool is_joined(const char *first, const char *second)
{
    return second[0] == ':' || (*first && first[strlen(first) - 1] == ':');
}

const struct surface *surface_read(struct lab_builder *builder, const struct lab_word *words, int count)
{
    if (count < 3 || !is_name(words[1].text) || !is_name(words[2].text)) {
        shader_fault(builder->problem, words[0].place,
                     "expected a function and a lighting model, as in #pragma surface surf Lambert");
        return NULL;
    }
    struct surface *surface = LAB_NEW(builder, struct surface, 1);
    if (!surface)
        return NULL;
    const char *model = words[2].text;
    surface->function = (struct entry_point){words[1].text, words[1].place};
    surface->model = (struct entry_point){model, words[2].place};
    surface->is_physical = strcmp(model, "Standard") == 0 || strcmp(model, "StandardSpecular") == 0;
    surface->has_stock_prepass = strcmp(model, "Lambert") == 0 || strcmp(model, "BlinnPhong") == 0;
    surface->has_stock_deferred = surface->is_physical || surface->has_stock_prepass;
    for (int i = 3; i < count; i++) {
        struct lab_word word = words[i];
        for (int joins = 0;
             joins < 2 && word.text && i + 1 < count && is_joined(word.text, words[i + 1].text); joins++)
            word.text = lab_format(builder, "%s%s", word.text, words[++i].text);
        if (!word.text || !read_option(builder, word, surface))
            return NULL;
    }
    if (surface->options & SURFACE_AUTO_ALPHA && !(surface->options & SURFACE_TRANSPARENT))
        surface->options |= surface->is_physical ? SURFACE_PREMULTIPLY : SURFACE_FADE;
    /* A final colour function takes fog upon itself. */
    if (surface->final_color.name)
        surface->options |= SURFACE_NO_FOG;
    return surface;
}

bool surface_has_pass(const struct surface *surface, enum light_mode mode, bool has_prepass_function,
                      bool has_deferred_function)
{
    switch (mode) {
    case PASS_FORWARD_BASE:
        return !(surface->options & SURFACE_NO_FORWARD);
    case PASS_FORWARD_ADD:
        return !(surface->options & (SURFACE_NO_FORWARD | SURFACE_NO_FORWARD_ADD));
    case PASS_PREPASS_BASE:
    case PASS_PREPASS_FINAL:
        return has_prepass_function && !(surface->options & (SURFACE_NO_PREPASS | SURFACE_BLENDED));
    case PASS_DEFERRED:
        return has_deferred_function && !(surface->options & (SURFACE_NO_DEFERRED | SURFACE_BLENDED));
    default:
        return surface->options & SURFACE_ADD_SHADOW;
    }
}

void surface_set_state(const struct surface *surface, enum light_mode mode, struct lab_state *state)
{
    unsigned options = surface->options;
    bool is_forward = mode == PASS_FORWARD_BASE || mode == PASS_FORWARD_ADD;
    bool is_added = mode == PASS_FORWARD_ADD || options & SURFACE_DECAL_ADD;
    if (is_forward && (is_added || options & SURFACE_BLENDED)) {
        lab_state_set_blend(state,
                            options & (SURFACE_FADE | SURFACE_DECAL_BLEND) ? BLEND_SRC_ALPHA : BLEND_ONE,
                            is_added ? BLEND_ONE : BLEND_ONE_MINUS_SRC_ALPHA);
        lab_state_set(state, LAB_ZWRITE, 0);
    }
    if (is_forward && (options & SURFACE_TRANSPARENT || surface->cutoff.name))
        lab_state_set(state, LAB_COLOR_MASK, LAB_WRITE_R | LAB_WRITE_G | LAB_WRITE_B);
    if (mode == PASS_PREPASS_FINAL || mode == PASS_SHADOW_CASTER)
        lab_state_set(state, LAB_ZWRITE, mode == PASS_SHADOW_CASTER);
    if (mode == PASS_SHADOW_CASTER)
        lab_state_set(state, LAB_ZTEST, COMPARE_LESS_EQUAL + 1);
}

struct surface_keywords surface_pass_keywords(const struct surface *surface, enum light_mode mode)
{
    unsigned options = surface->options;
    struct surface_keywords keywords = {0};
    int count = 1;
    if (mode == PASS_PREPASS_BASE)
        return keywords;
    keywords.words[0] = mode == PASS_FORWARD_BASE                ? "multi_compile_fwdbase"
                        : mode == PASS_SHADOW_CASTER             ? "multi_compile_shadowcaster"
                        : mode != PASS_FORWARD_ADD               ? "multi_compile_prepassfinal"
                        : options & SURFACE_FULL_FORWARD_SHADOWS ? "multi_compile_fwdadd_fullshadows"
                                                                 : "multi_compile_fwdadd";
    if (options & (SURFACE_NO_SHADOW | SURFACE_TRANSPARENT) && mode != PASS_SHADOW_CASTER)
        keywords.words[count++] = "noshadow";
    if (options & SURFACE_NO_LIGHTMAP)
        keywords.words[count++] = "nolightmap";
    if (options & (SURFACE_NO_VERTEX_LIGHTS | SURFACE_NO_AMBIENT))
        keywords.words[count] = "novertexlight";
    keywords.has_fog = !(options & SURFACE_NO_FOG) && mode != PASS_SHADOW_CASTER && mode != PASS_DEFERRED;
    return keywords;
}

void surface_write_defines(struct generated *text, const struct surface *surface)
{
    static const struct {
        unsigned options;
        const char *name;
    } defines[] = {
        {SURFACE_FADE, "_ALPHABLEND_ON"},
        {SURFACE_PREMULTIPLY, "_ALPHAPREMULTIPLY_ON"},
        {SURFACE_KEEP_ALPHA | SURFACE_BLENDED, "RASTERD_KEEP_ALPHA"},
        {SURFACE_DECAL_ADD, "RASTERD_ADDITIVE"},
        {SURFACE_HALF_AS_VIEW, "RASTERD_HALF_AS_VIEW"},
        {SURFACE_NO_AMBIENT, "RASTERD_NO_AMBIENT"},
        {SURFACE_NO_FOG, "RASTERD_NO_FOG"},
    };
    for (int i = 0; i < LAB_COUNT(defines); i++)
        if (surface->options & defines[i].options)
            emit(text, "%s\n", defines[i].name);
    if (surface->is_physical)
        emit(text, "RASTERD_PHYSICAL\n");
}

struct source_text surface_prelude(struct place place)
{
    static const char text[] = "#include \"rasterd/SurfaceInput.cginc\"\n";
    return (struct source_text){{(const uint8_t *)text, sizeof text - 1}, place, .built_in = true};
}
