#include "api/shaderlab/embedded/includes.h"

#include "api/problem/suggest.h"
#include "api/shaderlab/data/builder.h"
#include "api/shaderlab/embedded/embed.h"

#include <strings.h>

#define INCLUDES(X)                \
    X("", AutoLight)               \
    X("", HLSLSupport)             \
    X("", Lighting)                \
    X("", UnityCG)                 \
    X("", UnityGBuffer)            \
    X("", UnityGlobalIllumination) \
    X("", UnityImageBasedLighting) \
    X("", UnityInstancing)         \
    X("", UnityLightingCommon)     \
    X("", UnityMetaPass)           \
    X("", UnityPBSLighting)        \
    X("", UnityShaderUtilities)    \
    X("", UnityShaderVariables)    \
    X("", UnityShadowLibrary)      \
    X("", UnitySprites)            \
    X("", UnityStandardBRDF)       \
    X("", UnityStandardConfig)     \
    X("", UnityStandardUtils)      \
    X("", UnityUI)                 \
    X("rasterd/", Encodings)       \
    X("rasterd/", FixedFunction)   \
    X("rasterd/", Fog)             \
    X("rasterd/", Lights)          \
    X("rasterd/", SurfaceInput)    \
    X("rasterd/", SurfacePasses)   \
    X("rasterd/", SurfaceSpaces)

#define INCLUDE_TEXT(folder, name) EMBED(include_##name, "include/" folder #name ".cginc")
INCLUDES(INCLUDE_TEXT)

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define INCLUDE_ROW(folder, name) {folder #name ".cginc", include_##name},
static const struct {
    const char *name, *text;
} includes[] = {INCLUDES(INCLUDE_ROW)};

/* How the names of Unity's other include files start. */
static const char *const others[] = {
    "SpeedTree",           "Terrain",
    "Tessellation.",       "TextCore",
    "UnityBuiltin",        "UnityCustomRender",
    "UnityDeferred",       "UnityDeprecated",
    "UnityStandardCore",   "UnityStandardInput",
    "UnityStandardMeta",   "UnityStandardPart",
    "UnityStandardShadow", "UnityUIE",
};

bool lab_include_find(const char *name, struct source_text *found)
{
    for (int i = 0; i < LAB_COUNT(includes); i++) {
        if (strcasecmp(name, includes[i].name) == 0) {
            *found = (struct source_text){{(const uint8_t *)includes[i].text, strlen(includes[i].text)},
                                          {includes[i].name, 1, 1},
                                          .built_in = true};
            return true;
        }
    }
    return false;
}

bool lab_is_pipeline_include(const char *name)
{
    return strstr(name, "Packages/com.unity.render-pipelines") == name;
}

void lab_include_missing(const char *name, struct problem *problem)
{
    if (lab_is_pipeline_include(name))
        problem_set(problem, FAULT_BAD_SHADER,
                    "\"%.200s\" is in the URP or HDRP packages, which rasterd does not support", name);
    for (int i = 0; i < LAB_COUNT(others); i++)
        if (strstr(name, others[i]) == name)
            problem_set(problem, FAULT_BAD_SHADER,
                        "cannot find the include file \"%.200s\": if it is Unity's, it is not among those "
                        "that rasterd has",
                        name);
    struct suggestion suggestion = {.wrong = name};
    for (int i = 0; i < LAB_COUNT(includes); i++)
        suggestion_offer(&suggestion, includes[i].name);
    problem_set(problem, FAULT_BAD_SHADER, "cannot find the include file \"%.200s\"%s", name,
                suggestion.best ? lab_hint(suggestion.best).text
                                : "; send it with the shader, or put it beside it");
}
