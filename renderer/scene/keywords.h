/* The shader keywords that the engine turns on for one draw. A set of them is a sum of KEYWORD() bits. */
#pragma once

#define ENGINE_KEYWORDS(X)                                             \
    X(DIRECTIONAL)                                                     \
    X(DIRECTIONAL_COOKIE)                                              \
    X(POINT)                                                           \
    X(POINT_COOKIE)                                                    \
    X(SPOT)                                                            \
    X(SHADOWS_SCREEN) /* a directional light's shadow is received */   \
    X(SHADOWS_DEPTH)  /* a spot's is; or a flat shadow map is drawn */ \
    X(SHADOWS_CUBE)   /* a point light's is received or drawn */       \
    X(SHADOWS_SOFT)                                                    \
    X(LIGHTMAP_ON)                                                     \
    X(LIGHTPROBE_SH)                                                   \
    X(VERTEXLIGHT_ON)                                                  \
    X(FOG_LINEAR)                                                      \
    X(FOG_EXP)                                                         \
    X(FOG_EXP2)                                                        \
    X(RASTERD_OCCLUSION)                                               \
    X(UNITY_HDR_ON)

#define KEYWORD_CONSTANT(name) KEYWORD_##name,
enum engine_keyword { ENGINE_KEYWORDS(KEYWORD_CONSTANT) ENGINE_KEYWORD_COUNT };

#define KEYWORD(name) (1u << KEYWORD_##name)
