/* One frame: shadow map, optional depth pre-pass, colour, resolve, read back. */
#include "tests/bench/peer/peer.h"

enum { TEXTURE_SRGB_DECODE = 0x8A48, DECODE_TEXELS, SKIP_DECODE, FLUSH_INDICES = 3 * 30000 };

typedef enum { DEPTH_PASS, COLOR_PASS } Pass;

enum { MAIN, RESOLVED, SHADOW, FRAMEBUFFERS, TEXTURES };

static GLuint framebuffers[FRAMEBUFFERS], textures[TEXTURES];
static Program *resolve;
static int options;
static mat4 shadow_view;

static void attach(int framebuffer, int texture, GLenum format, int width, int height, int samples)
{
    GLenum target = samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D;
    bool depth = format == GL_DEPTH_COMPONENT16 || format == GL_DEPTH_COMPONENT32F;
    glBindTexture(target, textures[texture]);
    if (samples > 1)
        glTexImage2DMultisample(target, samples, format, width, height, GL_TRUE);
    else
        glTexStorage2D(target, 1, format, width, height);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[framebuffer]);
    glFramebufferTexture(GL_FRAMEBUFFER, depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                         textures[texture], 0);
    if (framebuffer == SHADOW) {
        glDrawBuffer(GL_NONE);
        glReadBuffer(GL_NONE);
    }
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        die("the driver lacks a target format");
}

void render_setup(Scene *s, int chosen)
{
    options = chosen;
    glDeleteFramebuffers(FRAMEBUFFERS, framebuffers);
    glDeleteTextures(TEXTURES, textures);
    glGenFramebuffers(FRAMEBUFFERS, framebuffers);
    glGenTextures(TEXTURES, textures);
    GLenum bytes = options & (ENCODE | FLOAT) ? GL_RGBA8 : GL_SRGB8_ALPHA8;
    attach(MAIN, 0, options & FLOAT ? GL_RGBA32F : bytes, s->width, s->height, s->samples);
    attach(MAIN, 1, GL_DEPTH_COMPONENT32F, s->width, s->height, s->samples);
    if (s->samples > 1 || options & FLOAT)
        attach(RESOLVED, 2, bytes, s->width, s->height, 1);
    resolve =
        options & FLOAT || (options & ENCODE && s->samples > 1) ? resolve_program(s->samples, options) : NULL;
    if (s->shadow_size) {
        glActiveTexture(GL_TEXTURE1);
        attach(SHADOW, 3, GL_DEPTH_COMPONENT16, s->shadow_size, s->shadow_size, 1);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
        glActiveTexture(GL_TEXTURE0);
    }
    for (Batch *b = s->batches; b < s->batches + s->batch_count; b++) {
        b->color = color_program(s, b, options);
        b->depth = depth_program(b->material);
        if (!b->material->texture)
            continue;
        glBindTexture(GL_TEXTURE_2D, b->material->texture);
        glTexParameteri(GL_TEXTURE_2D, TEXTURE_SRGB_DECODE, options & DECODE ? SKIP_DECODE : DECODE_TEXELS);
    }
    vec4 clear;
    glm_vec4_ucopy(s->background, clear);
    for (int i = 0; options & ENCODE && i < 3; i++)
        clear[i] = clear[i] < .0031308f ? 12.92f * clear[i] : 1.055f * powf(clear[i], 1 / 2.4f) - .055f;
    glClearColor(clear[0], clear[1], clear[2], 1);
    glEnable(GL_FRAMEBUFFER_SRGB);
    glDisable(GL_DITHER);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glPolygonOffset(1, 2);
}

static int by_queue(const void *left, const void *right)
{
    const Batch *a = left, *b = right;
    if (a->material->queue != b->material->queue)
        return a->material->queue - b->material->queue;
    if (a->distance == b->distance)
        return a->first - b->first;
    return (a->distance < b->distance) == (a->material->mode == TRANSPARENT) ? 1 : -1;
}

/* The index ranges of the batch's clusters that are in view and may face it. `eye` is homogeneous. */
static int cull(const Scene *s, const Batch *b, vec4 planes[6], vec4 eye, GLsizei *counts,
                const void **offsets)
{
    int n = 0;
    uint32_t end = -1;
    for (Cluster *k = s->clusters + b->first; k < s->clusters + b->first + b->count; k++) {
        vec3 ray;
        glm_vec3_scale(k->centre, eye[3], ray);
        glm_vec3_sub(ray, eye, ray);
        bool hidden = glm_vec3_dot(ray, k->axis) > k->sine * glm_vec3_norm(ray) + k->radius * eye[3];
        for (int i = 0; i < 6 && !hidden; i++)
            hidden = glm_vec3_dot(planes[i], k->centre) + planes[i][3] < -k->radius;
        if (hidden)
            continue;
        if (k->first != end) {
            counts[n] = 0;
            offsets[n++] = buffer_offset(k->first * sizeof(uint32_t));
        }
        counts[n - 1] += k->count;
        end = k->first + k->count;
    }
    return n;
}

static void set_data(Scene *s, const Batch *b, const Program *p)
{
    vec4 data[4 + 2 * MAX_LAMPS];
    int n = 4;
    memcpy(data[0], b->material->color, sizeof(vec4));
    memcpy(data[1], b->material->specular, sizeof(vec4));
    glm_vec4(s->eye, 1, data[2]);
    glm_vec4(s->suns[0].vector, 0, data[3]);
    glm_vec3_scale_as(data[3], -1, data[3]);
    for (uint64_t left = b->lamps; left; left &= left - 1) {
        Light *lamp = &s->lamps[__builtin_ctzll(left)];
        glm_vec4(lamp->vector, 1 / (lamp->range * lamp->range), data[n++]);
        glm_vec4(lamp->color, 0, data[n++]);
    }
    glUniform4fv(p->data, p == b->color ? n : 1, data[0]);
}

static void draw(Scene *s, Pass pass, mat4 view, vec4 eye)
{
    static unsigned serial;
    vec4 planes[6];
    glm_frustum_planes(view, planes);
    Program *current = NULL;
    int unflushed = 0;
    serial++;
    for (Batch *b = s->batches; b < s->batches + s->batch_count; b++) {
        Mode mode = b->material->mode;
        if (mode == TRANSPARENT && pass != COLOR_PASS)
            break;
        GLsizei counts[b->count];
        const void *offsets[b->count];
        int ranges = cull(s, b, planes, eye, counts, offsets);
        if (!ranges)
            continue;
        Program *p = pass == COLOR_PASS ? b->color : b->depth;
        if (p != current)
            glUseProgram((current = p)->id);
        if (p->pass != serial) {
            glUniformMatrix4fv(p->view, 1, GL_FALSE, view[0]);
            glUniformMatrix4fv(p->shadow_view, 1, GL_FALSE, shadow_view[0]);
            p->pass = serial;
        }
        if (p->data >= 0)
            set_data(s, b, p);
        if (p->data >= 0 && b->material->texture)
            glBindTexture(GL_TEXTURE_2D, b->material->texture);
        if (pass == COLOR_PASS) {
            bool laid = options & PREPASS && mode != TRANSPARENT;
            glDepthFunc(laid ? GL_EQUAL : GL_LEQUAL);
            glDepthMask(!laid && mode != TRANSPARENT);
            if (mode == TRANSPARENT)
                glEnable(GL_BLEND);
        }
        glMultiDrawElements(GL_TRIANGLES, counts, GL_UNSIGNED_INT, offsets, ranges);
        while (ranges--)
            unflushed += counts[ranges];
        if (options & FLUSH && unflushed > FLUSH_INDICES) {
            glFlush();
            unflushed = 0;
        }
    }
    glDisable(GL_BLEND);
    glDepthFunc(GL_LEQUAL);
    glDepthMask(GL_TRUE);
}

static void draw_shadow_map(Scene *s)
{
    mat4 look, view;
    vec3 box[2];
    vec4 toward;
    glm_vec4(s->suns[0].vector, 0, toward);
    glm_vec3_scale_as(toward, -1, toward);
    glm_lookat(toward, GLM_VEC3_ZERO, fabsf(toward[2]) < .9f ? GLM_ZUP : GLM_YUP, look);
    glm_aabb_transform(s->bounds, look, box);
    glm_ortho_aabb_p(box, .005f * glm_aabb_size(box), view);
    glm_mat4_mul(view, look, view);
    glm_mat4_mul((mat4){{.5f}, {0, .5f}, {0, 0, .5f}, {.5f, .5f, .5f, 1}}, view, shadow_view);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[SHADOW]);
    glViewport(0, 0, s->shadow_size, s->shadow_size);
    glClear(GL_DEPTH_BUFFER_BIT);
    glFrontFace(GL_CCW);
    glEnable(GL_POLYGON_OFFSET_FILL);
    draw(s, DEPTH_PASS, view, toward);
    glDisable(GL_POLYGON_OFFSET_FILL);
}

void render_frame(Scene *s, uint8_t *rgba)
{
    for (Batch *b = s->batches; b < s->batches + s->batch_count; b++)
        b->distance = glm_vec3_distance2(b->centre, s->eye);
    qsort(s->batches, s->batch_count, sizeof *s->batches, by_queue);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    glDepthFunc(GL_LEQUAL);
    if (s->shadow_size)
        draw_shadow_map(s);

    mat4 look, view;
    vec4 eye;
    glm_vec4(s->eye, 1, eye);
    glm_lookat(s->eye, s->target, GLM_YUP, look);
    glm_perspective(s->fov, (float)s->width / s->height, s->near, s->far, view);
    view[1][1] *= -1; /* row 0 is the top, so nothing is flipped after reading */
    glm_mat4_mul(view, look, view);
    glFrontFace(GL_CW);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[MAIN]);
    glViewport(0, 0, s->width, s->height);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    if (options & PREPASS) {
        glColorMask(0, 0, 0, 0);
        draw(s, DEPTH_PASS, view, eye);
        glColorMask(1, 1, 1, 1);
    }
    draw(s, COLOR_PASS, view, eye);

    if (resolve || s->samples > 1) {
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffers[RESOLVED]);
        glDisable(GL_DEPTH_TEST);
        glDisable(GL_CULL_FACE);
        if (resolve) {
            glUseProgram(resolve->id);
            glBindTexture(s->samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D, textures[0]);
            glDrawArrays(GL_TRIANGLES, 0, 3);
            glBindTexture(s->samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D, 0);
        } else
            glBlitFramebuffer(0, 0, s->width, s->height, 0, 0, s->width, s->height, GL_COLOR_BUFFER_BIT,
                              GL_NEAREST);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffers[RESOLVED]);
    }
    glReadPixels(0, 0, s->width, s->height, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
    GLenum error = glGetError();
    if (error)
        die("GL error 0x%x", error);
}
