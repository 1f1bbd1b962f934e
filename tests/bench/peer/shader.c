/* One GLSL source, specialised by #defines: a CPU driver pays for both sides of a branch. */
#include "tests/bench/peer/peer.h"

#include <stdio.h>

static const char vertex_source[] =
    "layout(location = 0) in vec3 position; layout(location = 1) in vec3 normal; layout(location = 2) in "
    "vec2 coord;\n"
    "uniform mat4 view, shadow_view; out vec3 P, normal_, S; out vec2 uv; invariant gl_Position;\n"
    "void main() {\n"
    "  gl_Position = view * vec4(position, 1); P = position; normal_ = normal; uv = coord;\n"
    "#ifdef SHADOW_SIZE\n"
    "  S = (shadow_view * vec4(position + normal * NORMAL_BIAS, 1)).xyz;\n"
    "#endif\n"
    "}\n";

/* Polynomial fits to the sRGB curves, each within one 8-bit step. */
#define SRGB                                                                                        \
    "vec3 decode(vec3 c) { return c * (.060238 + c * (.347728 + c * (.949797 - c * .363563))); }\n" \
    "vec3 encode(vec3 c) { c = min(c, 1.); vec3 r = sqrt(c);\n"                                     \
    "  return mix(.299326 * sqrt(r) + .832294 * r - .0548 * c - .077166, 12.92 * c, lessThan(c, "   \
    "vec3(.0031308))); }\n"

/* data: _Color, _Specular, the eye, the way to the first sun, then two vectors for each point light. */
static const char color_source[] = SRGB
    "uniform vec4 data[4 + 2 * LAMPS]; uniform sampler2D main_tex; uniform sampler2DShadow shadow_map;\n"
    "in vec3 P, normal_, S; in vec2 uv; out vec4 color; vec3 N, V, diffuse, specular;\n"
    "float power(float x) { POWER }\n"
    "void light(vec3 L, vec3 E) {\n"
    "  float nl = dot(N, L); diffuse += E * max(nl, 0.);\n"
    "  if (SHADING == 2) specular += E * power(max((nl + dot(N, V)) * inversesqrt(2.00001 + 2. * dot(L, V)), "
    "0.));\n"
    "}\n"
    "void lamp(vec4 place, vec4 tint) {\n"
    "  vec3 d = place.xyz - P; float d2 = dot(d, d), s = d2 * place.w;\n"
    "  if (!BRANCH || s < 1.)\n"
    "    light(d * inversesqrt(d2), tint.rgb * (clamp((1. - s) * (1. / .36), 0., 1.) / (1. + 25. * s)));\n"
    "}\n"
    "float shadow() {\n"
    "#ifdef SHADOW_SIZE\n" /* four bilinear comparisons cover 3x3 texels */
    "#define TAP(x, y) textureLod(shadow_map, S + vec3(x, y, 0) / SHADOW_SIZE, 0.)\n"
    "  if (BRANCH && dot(N, data[3].xyz) < -.2) return 0.;\n"
    "  return .25 * (TAP(-.5, -.5) + TAP(.5, -.5) + TAP(-.5, .5) + TAP(.5, .5));\n"
    "#endif\n"
    "  return 1.;\n"
    "}\n"
    "void main() {\n"
    "  color = TEXTURED ? texture(main_tex, uv) : vec4(1);\n"
    "  if (TEXTURED && DECODE) color.rgb = decode(color.rgb);\n"
    "  color *= data[0];\n"
    "  if (color.a < CUTOFF && CUTOUT) discard;\n"
    "  else if (!BLENDED) color.a = 1.;\n"
    "  if (SHADING > 0 && (!BRANCH || !CUTOUT || color.a == 1.)) {\n"
    "    N = normalize(normal_); V = normalize(data[2].xyz - P); diffuse = AMBIENT; specular = vec3(0);\n"
    "    LIGHTS\n"
    "    color.rgb = color.rgb * diffuse + data[1].rgb * specular;\n"
    "  }\n"
    "  if (ENCODE) color.rgb = encode(color.rgb);\n"
    "}\n";

static const char cutout_source[] =
    "uniform vec4 data[1]; uniform sampler2D main_tex; in vec2 uv;\n"
    "void main() { if (data[0].a * (TEXTURED ? texture(main_tex, uv).a : 1.) < CUTOFF) discard; }\n";

static const char cover_source[] =
    "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }\n";

/* Encoded samples are averaged as squares: close to linear light, and exact where they agree. */
static const char resolve_source[] =
    SRGB "uniform SAMPLER main_tex; out vec4 color;\n"
         "vec3 fetch(int i) { vec3 c = texelFetch(main_tex, ivec2(gl_FragCoord), i).rgb; return FLOAT ? c : "
         "c * c; }\n"
         "void main() {\n"
         "  vec3 c = MULTISAMPLED ? .25 * (fetch(0) + fetch(1) + fetch(2) + fetch(3)) : fetch(0);\n"
         "  color = vec4(FLOAT ? encode(c) : sqrt(c), 1);\n"
         "}\n";

static char defines[8192];
#define ADD(...) snprintf(defines + strlen(defines), sizeof defines - strlen(defines), __VA_ARGS__)
#define FLAG(name, on) ADD("#define " name " %s\n", (on) ? "true" : "false")
#define XYZ(v) (v)[0], (v)[1], (v)[2]

/* Links the sources under the #defines gathered so far, once for each set of them. */
static Program *finish(const char *vertex, const char *fragment)
{
    static json_t *cache;
    if (!cache)
        cache = json_object();
    size_t length = strlen(defines);
    ADD("%p", (void *)fragment);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the cache holds addresses as JSON integers */
    Program *p = (Program *)(intptr_t)json_integer_value(json_object_get(cache, defines));
    if (!p) {
        p = calloc(1, sizeof *p);
        json_object_set_new(cache, defines, json_integer((intptr_t)p));
        defines[length] = 0;
        p->id = glCreateProgram();
        char log[2048];
        GLint ok;
        for (int i = 0; i < 2; i++) {
            GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
            glShaderSource(shader, 3, (const char *[]){"#version 330 core\n", defines, i ? fragment : vertex},
                           NULL);
            glCompileShader(shader);
            glGetShaderiv(shader, GL_COMPILE_STATUS, &ok);
            if (!ok) {
                glGetShaderInfoLog(shader, sizeof log, NULL, log);
                die("%s", log);
            }
            glAttachShader(p->id, shader);
            glDeleteShader(shader);
        }
        glLinkProgram(p->id);
        glGetProgramiv(p->id, GL_LINK_STATUS, &ok);
        if (!ok) {
            glGetProgramInfoLog(p->id, sizeof log, NULL, log);
            die("%s", log);
        }
        glUseProgram(p->id);
        glUniform1i(glGetUniformLocation(p->id, "shadow_map"), 1);
        p->view = glGetUniformLocation(p->id, "view");
        p->shadow_view = glGetUniformLocation(p->id, "shadow_view");
        p->data = glGetUniformLocation(p->id, "data");
    }
    *defines = 0;
    return p;
}

Program *color_program(const Scene *s, const Batch *b, int options)
{
    const Material *m = b->material;
    int lamps = __builtin_popcountll(b->lamps), gloss = m->gloss;
    FLAG("TEXTURED", m->texture);
    FLAG("BLENDED", m->mode == TRANSPARENT);
    FLAG("CUTOUT", m->mode == CUTOUT && !(options & PREPASS));
    FLAG("DECODE", m->texture && options & DECODE);
    FLAG("ENCODE", options & ENCODE);
    FLAG("BRANCH", options & BRANCH);
    ADD("#define SHADING %d\n#define LAMPS %d\n#define CUTOFF %e\n", m->shading, lamps, m->cutoff);
    ADD("#define AMBIENT vec3(%e, %e, %e)\n", XYZ(s->ambient));
    if (s->shadow_size && m->mode != TRANSPARENT)
        ADD("#define SHADOW_SIZE %d.\n#define NORMAL_BIAS %e\n", s->shadow_size,
            1.5 * glm_aabb_size((vec3 *)s->bounds) / s->shadow_size);
    ADD("#define POWER float y = 1.;");
    if (gloss == m->gloss && gloss > 0) /* by squaring */
        for (; gloss; gloss /= 2)
            ADD("%s x *= x;", gloss & 1 ? " y *= x;" : "");
    else
        ADD(" y = pow(x, %e);", m->gloss);
    ADD(" return y;\n#define LIGHTS");
    for (int i = 0; i < s->sun_count; i++)
        if (i)
            ADD(" light(-normalize(vec3(%e, %e, %e)), vec3(%e, %e, %e));", XYZ(s->suns[i].vector),
                XYZ(s->suns[i].color));
        else
            ADD(" light(data[3].xyz, vec3(%e, %e, %e) * shadow());", XYZ(s->suns[i].color));
    for (int i = 0; i < lamps; i++)
        ADD(" lamp(data[%d], data[%d]);", 4 + 2 * i, 5 + 2 * i);
    ADD("\n");
    return finish(vertex_source, color_source);
}

Program *depth_program(const Material *m)
{
    if (m->mode != CUTOUT)
        return finish(vertex_source, "void main() {}\n");
    FLAG("TEXTURED", m->texture);
    ADD("#define CUTOFF %e\n", m->cutoff);
    return finish(vertex_source, cutout_source);
}

Program *resolve_program(int samples, int options)
{
    FLAG("FLOAT", options & FLOAT);
    FLAG("MULTISAMPLED", samples > 1);
    ADD("#define SAMPLER sampler2D%s\n", samples > 1 ? "MS" : "");
    return finish(cover_source, resolve_source);
}
