/* A headless OpenGL renderer for rasterd's scenes: the peer to beat, and the picture to match. */
#include "tests/bench/peer/peer.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <png.h>
#include <stdio.h>
#include <time.h>

static const char usage[] =
    "usage: glpeer render SCENE.json OUT.png   the reference picture: plain OpenGL, no shortcuts\n"
    "       glpeer tune SCENE.json             try the ways to draw it, and print the fastest\n"
    "       glpeer frames SCENE.json OPTIONS   time a frame for each JSON line of input, whose optional\n"
    "                                          keys are eye, sun (the first or shadowed one) and png (a "
    "file)\n"
    "       glpeer psnr A.png B.png|B.rgba\n"
    "       glpeer size A.png                  its bytes once encoded again with libpng's defaults";

static const struct {
    const char *name;
    int bit;
} option_names[] = {{"branch", BRANCH}, {"flush", FLUSH}, {"decode", DECODE},
                    {"encode", ENCODE}, {"float", FLOAT}, {"prepass", PREPASS}};

enum { OPTION_COUNT = sizeof option_names / sizeof *option_names, SHORTCUT_MIN_DB = 45, TUNE_MS = 12000 };

static double now_ms(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

static void reply(json_t *line)
{
    json_dumpf(line, stdout, JSON_REAL_PRECISION(6));
    puts("");
    fflush(stdout);
    json_decref(line);
}

static void open_context(void)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        die("no surfaceless EGL display");
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                          (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION,
                                                     3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                                     EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE});
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        die("no OpenGL 3.3 context");
}

/* Encodes as RGB, with libpng's default settings. The caller frees the result. */
static char *encode_png(int width, int height, const uint8_t *rgba, size_t *size)
{
    char *bytes;
    FILE *memory = open_memstream(&bytes, size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, memory);
    png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, 0, 0);
    png_write_info(png, info);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (int y = 0; y < height; y++)
        png_write_row(png, rgba + (size_t)4 * y * width);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(memory);
    return bytes;
}

/* Returns the time that encoding in memory took. */
static double write_png(const Scene *s, const uint8_t *rgba, const char *path)
{
    size_t size;
    double start = now_ms();
    char *bytes = encode_png(s->width, s->height, rgba, &size);
    double elapsed = now_ms() - start;
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, size, 1, file) != 1 || fclose(file))
        err(1, "%s", path);
    free(bytes);
    return elapsed;
}

/* A PNG's pixels, or those of a raw .rgba file. If *size is not 0, the picture must be that size. */
static uint8_t *read_picture(const char *path, size_t *size)
{
    const char *extension = strrchr(path, '.');
    if (extension && !strcmp(extension, ".rgba")) {
        uint8_t *rgba = malloc(*size + 1);
        FILE *file = fopen(path, "rb");
        if (!file || fread(rgba, 1, *size + 1, file) != *size)
            die("%s: missing, or the wrong size", path);
        fclose(file);
        return rgba;
    }
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&image, path))
        die("%s: %s", path, image.message);
    image.format = PNG_FORMAT_RGBA;
    if (*size && *size != PNG_IMAGE_SIZE(image))
        die("%s: the wrong size", path);
    uint8_t *rgba = malloc(*size = PNG_IMAGE_SIZE(image));
    if (!png_image_finish_read(&image, NULL, rgba, 0, NULL))
        die("%s: %s", path, image.message);
    return rgba;
}

/* Errors in alpha count too, but its agreement earns nothing. Equal pictures give 99 dB. */
static double psnr(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum ? fmin(99, 10 * log10(255. * 255 * .75 * size / sum)) : 99;
}

static double timed_frame(Scene *s, uint8_t *rgba)
{
    double start = now_ms();
    render_frame(s, rgba);
    return now_ms() - start;
}

static double trial(Scene *s, int options, uint8_t *rgba)
{
    render_setup(s, options);
    render_frame(s, rgba); /* compiles */
    double best = INFINITY, start = now_ms();
    for (int i = 0; i < 2 || now_ms() - start < 400; i++)
        best = fmin(best, timed_frame(s, rgba));
    return best;
}

/* From the usual winner, flips each option in turn, keeping what is faster and still the same picture. */
static void tune(Scene *s, uint8_t *rgba, size_t size, double start)
{
    uint8_t *reference = malloc(size);
    render_setup(s, 0);
    render_frame(s, reference);
    int best = DECODE | FLUSH | (s->blends ? 0 : ENCODE), barred = s->blends ? ENCODE : FLOAT;
    double best_ms = trial(s, best, rgba);
    if (psnr(reference, rgba, size) < SHORTCUT_MIN_DB)
        best_ms = trial(s, best &= ~DECODE, rgba);
    if (psnr(reference, rgba, size) < SHORTCUT_MIN_DB)
        best_ms = trial(s, best = 0, rgba);
    double db = psnr(reference, rgba, size);
    for (int i = 0; i < OPTION_COUNT && now_ms() - start < TUNE_MS; i++) {
        if (option_names[i].bit == barred)
            continue;
        int options = best ^ option_names[i].bit;
        double ms = trial(s, options, rgba), its_db = psnr(reference, rgba, size);
        if (ms >= best_ms || its_db < SHORTCUT_MIN_DB)
            continue;
        best_ms = fmin(best_ms, trial(s, best, rgba)); /* in case it was the machine that sped up */
        if (ms < best_ms) {
            best = options;
            best_ms = ms;
            db = its_db;
        }
    }
    char names[64] = "";
    for (int i = 0; i < OPTION_COUNT; i++)
        if (best & option_names[i].bit)
            snprintf(names + strlen(names), sizeof names - strlen(names), "+%s", option_names[i].name);
    reply(json_pack("{s:s s:f s:f s:i s:s s:s}", "options", best ? names + 1 : "plain", "frame_ms", best_ms,
                    "psnr", db, "triangles", s->triangles, "renderer", glGetString(GL_RENDERER), "version",
                    glGetString(GL_VERSION)));
    free(reference);
}

static json_int_t peak_rss_kb(void)
{
    char line[256];
    long kb = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        sscanf(line, "VmHWM: %ld", &kb);
    fclose(status);
    return kb;
}

static void frames(Scene *s, uint8_t *rgba, const char *names)
{
    int options = 0;
    for (int i = 0; i < OPTION_COUNT; i++)
        options |= strstr(names, option_names[i].name) ? option_names[i].bit : 0;
    if (options & ENCODE && (s->blends || options & FLOAT))
        die("encode goes with neither blending nor float");
    render_setup(s, options);
    for (char line[8192]; fgets(line, sizeof line, stdin);) {
        json_t *request = json_loads(line, 0, NULL);
        if (!request)
            die("not JSON: %s", line);
        read_numbers(json_object_get(request, "eye"), s->eye, 3);
        read_numbers(json_object_get(request, "sun"), s->suns[0].vector, 3);
        const char *path = json_string_value(json_object_get(request, "png"));
        double frame_ms = timed_frame(s, rgba), png_ms = path ? write_png(s, rgba, path) : 0;
        reply(json_pack("{s:f s:f s:I}", "frame_ms", frame_ms, "png_ms", png_ms, "rss_kb", peak_rss_kb()));
        json_decref(request);
    }
}

static int print_default_size(const char *path)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&image, path))
        die("%s: %s", path, image.message);
    png_image_free(&image);
    size_t size = 0;
    uint8_t *rgba = read_picture(path, &size);
    free(encode_png((int)image.width, (int)image.height, rgba, &size));
    free(rgba);
    return printf("%zu\n", size) < 0;
}

int main(int argc, char **argv)
{
    double start = now_ms();
    size_t size = 0;
    if (argc == 4 && !strcmp(argv[1], "psnr")) {
        uint8_t *a = read_picture(argv[2], &size), *b = read_picture(argv[3], &size);
        return printf("%.2f\n", psnr(a, b, size)) < 0;
    }
    if (argc == 3 && !strcmp(argv[1], "size"))
        return print_default_size(argv[2]);
    bool tuning = argc == 3 && !strcmp(argv[1], "tune"), timing = argc == 4 && !strcmp(argv[1], "frames");
    if (!tuning && !timing && (argc != 4 || strcmp(argv[1], "render") != 0)) {
        fprintf(stderr, "%s\n", usage);
        return 2;
    }
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 0);
    open_context();
    static Scene scene;
    scene_load(&scene, argv[2]);
    uint8_t *rgba = malloc(size = (size_t)4 * scene.width * scene.height);
    if (tuning)
        tune(&scene, rgba, size, start);
    else if (timing)
        frames(&scene, rgba, argv[3]);
    else {
        render_setup(&scene, 0);
        render_frame(&scene, rgba);
        write_png(&scene, rgba, argv[3]);
    }
    return 0;
}
