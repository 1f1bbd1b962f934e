#include "api/scene/settings/settings.h"

#include "api/image/lossy.h"
#include "api/scene/reading/tags.h"
#include "api/scene/settings/cameras.h"
#include "api/scene/settings/looks.h"

#define FULL_TURN 360
#define FLOOR_OPACITY 0.33f

enum { SPACE_LINEAR, SPACE_GAMMA };

#define OUTPUT(field, kind) KEY_AT(output_keys, #field, output.field, kind)
#define DELIVERY(field, kind) KEY_AT(output_keys, #field, delivery.field, kind)

const char *const buffer_names[] = {"color",    "depth", "normal", "id",    "camera_normal",
                                    "position", "uv",    "part",   "label", NULL};

static bool read_buffers(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    if (!json_array_size(node->json))
        return node_fail(node, "must be a list of buffers, such as [\"color\", \"depth\"]");
    for (size_t i = 0; i < json_array_size(node->json); i++) {
        struct node item = node_item(node, i);
        int buffer;
        if (!node_choice(&item, buffer_names, &buffer))
            return false;
        *(unsigned *)field |= 1u << buffer;
    }
    return true;
}

/* As a double, since the reply repeats it. */
static bool read_depth_scale(const struct node *node, const struct key *key, void *field)
{
    *(double *)field = json_number_value(node->json);
    return node_number(node, key->low, key->high, &(float){0});
}

static const struct key output_keys[] = {
    {OUTPUT(width, INTEGER), RANGE(1, PICTURE_MAX_SIDE), DEFAULT(512), .summary = "In pixels."},
    {OUTPUT(height, INTEGER), RANGE(1, PICTURE_MAX_SIDE), DEFAULT(512), .summary = "In pixels."},
    {OUTPUT(samples, INTEGER), SAMPLE_COUNTS, DEFAULT(4),
     .summary = "Coverage samples per pixel. Shading is once for each pixel and triangle."},
    {OUTPUT(background, COLOR), DEFAULT(0, 0, 0, 1),
     .summary = "Tone mapping leaves it alone. A transparent one gives straight alpha."},
    {DELIVERY(format, CHOICE), CHOICES("png", "rgba", "npz", "jpeg", "webp"), DEFAULT(FORMAT_PNG),
     .summary = "`rgba` is the same pixels as raw rows of four bytes each. `npz` is NumPy's archive, and the "
                "default with `buffers`. JPEG lays what is transparent on white."},
    {DELIVERY(quality, INTEGER), RANGE(1, QUALITY_BEST), DEFAULT(90),
     .summary = "Of JPEG and WebP. WebP is lossless at 100."},
    {DELIVERY(compression, CHOICE), CHOICES("fast", "small"), DEFAULT(COMPRESSION_FAST),
     .summary = "How hard the file is compressed."},
    {OUTPUT(buffer, CHOICE), CHOICES("color", "depth", "normal", "id"), DEFAULT(BUFFER_COLOR),
     .summary = "What the picture holds."},
    {DELIVERY(buffers, CUSTOM), .read = read_buffers, .form = "buffer_name[]",
     .summary = "In place of `buffer`: the arrays of an `npz`, beside the camera's `intrinsics` and `pose`."},
    {KEY_AT(output_keys, "depth_scale", delivery.depth_step, NUMBER), RANGE(1e-20, 1e15),
     .read = read_depth_scale,
     .summary = "Scene units in a step of a depth PNG, such as 0.001. Depth past 65535 steps is 0, with a "
                "warning. Left out, it is fitted to the picture."},
    {OUTPUT(tonemap, CHOICE), CHOICES("none", "neutral", "aces"), DEFAULT(TONEMAP_NONE),
     .summary = "`neutral` is Khronos PBR Neutral; `aces` is Hill's fit."},
    {OUTPUT(exposure, NUMBER), RANGE(0, 1e6), DEFAULT(1),
     .summary = "Multiplies colours before tone mapping."},
    {KEY(output_keys, frames, NODE), .form = "frames", .summary = "Renders a turntable or an animation."},
};

struct frames_keys {
    int count, columns;
    struct motion motion;
    enum frame_layout layout;
    float fps;
};

static bool read_turntable(const struct node *node, const struct key *key, void *field)
{
    *(float *)field = json_is_true(node->json) ? FULL_TURN : 0;
    return json_is_boolean(node->json) || node_number(node, key->low, key->high, field);
}

static bool read_duration(const struct node *node, const struct key *key, void *field)
{
    struct motion *motion = field;
    motion->plays_animation = node_is(node, "animation");
    if (json_is_string(node->json))
        return motion->plays_animation || node_fail(node, "must be a number of seconds or \"animation\"");
    return node_number(node, key->low, key->high, &motion->duration);
}

static const struct key frames_keys[] = {
    {KEY(frames_keys, count, INTEGER), RANGE(1, 1e6), .required = true,
     .summary = "How many frames there are; with `cameras`, as many as they."},
    {KEY_AT(frames_keys, "turntable", motion.turntable, NUMBER), ANY_ANGLE, .read = read_turntable,
     .form = "number|boolean",
     .summary =
         "The degrees that the camera goes round +Y; true is 360. Left out, it is 360 unless `duration` "
         "is given."},
    {KEY_AT(frames_keys, "duration", motion, CUSTOM), RANGE(0, 1e6), .read = read_duration,
     .form = "number|'animation'",
     .summary =
         "The seconds that `settings.time` advances. `animation` is the length of the models' longest, "
         "and is the default if there is no turntable."},
    {KEY(frames_keys, layout, CHOICE), CHOICES("sheet", "animated", "zip"), DEFAULT(FRAMES_SHEET),
     .summary =
         "One picture of all frames in rows, an animated PNG or WebP, or a ZIP of `000.png` and so on."},
    {KEY(frames_keys, columns, INTEGER), RANGE(1, 1e6), .summary = "Of a sheet; about square if left out."},
    {KEY(frames_keys, fps, NUMBER), RANGE(0.01, 1000),
     .summary = "Of an animation. Left out, it plays in real time, or at 12 if no time passes."},
};

const struct key_table output_table = {"output", "The picture.", KEYS(output_keys)};
const struct key_table frames_table = {
    "frames", "Many frames from one load. Frame k is k / count of the way, so that a loop has no repeat.",
    KEYS(frames_keys)};

/* `cameras` is how many the scene lists, or 0. */
static bool read_frames(const struct node *node, int cameras, const struct limits *limits,
                        struct output_keys *output)
{
    struct frames_keys keys = {.count = cameras};
    struct node count = node_member(node, "count"), turntable = node_member(node, "turntable");
    if (node->json && !keys_read(&frames_table, node, &keys))
        return false;
    if (cameras && keys.count != cameras)
        return node_fail(&count, "must be %d, the number of \"cameras\"", cameras);
    if (cameras && keys.motion.turntable != 0)
        return node_fail(&turntable, "cannot be used with \"cameras\"");
    if (!LIMIT_CHECK(limits, max_frames, keys.count, node->context->problem))
        return node_blame(&count);
    if (!cameras && !node_has(node, "duration")) {
        keys.motion.turntable = node_has(node, "turntable") ? keys.motion.turntable : FULL_TURN;
        keys.motion.plays_animation = keys.motion.turntable == 0;
    }
    output->motion = keys.motion;
    output->delivery.is_sequence = true;
    output->delivery.frame_count = keys.count;
    output->delivery.layout = keys.layout;
    output->delivery.columns = keys.columns ? min_int(keys.columns, keys.count) : (int)ceil(sqrt(keys.count));
    output->delivery.frames_per_second = keys.fps;
    return true;
}

static bool check_lossy_format(const struct node *node, const struct output_keys *keys)
{
    const struct delivery *delivery = &keys->delivery;
    struct node format = node_member(node, "format");
    bool jpeg = delivery->format == FORMAT_JPEG, sheet = delivery->layout == FRAMES_SHEET;
    if (!jpeg && delivery->format != FORMAT_WEBP)
        return true;
    if (keys->output.buffer == BUFFER_DEPTH)
        return node_fail(&format, "must be png or rgba for depth, which needs more than 8 bits");
    if (keys->output.buffer == BUFFER_ID && (jpeg || delivery->quality < QUALITY_BEST))
        return node_fail(&format, "must be lossless for ids: png, rgba, or webp at quality 100");
    if (jpeg && delivery->layout == FRAMES_ANIMATED && delivery->frame_count > 1)
        return node_fail(&format, "must be png or webp for an animation");
    int columns = sheet ? delivery->columns : 1, rows = sheet ? (delivery->frame_count - 1) / columns + 1 : 1;
    int side = max_int(columns * keys->output.width, rows * keys->output.height);
    int most = jpeg ? JPEG_MAX_SIDE : WEBP_MAX_SIDE;
    return side <= most ||
           node_fail(&format, "allows %d pixels on a side, and this picture has %d", most, side);
}

static bool check_cameras(const struct node *cameras, const struct limits *limits)
{
    size_t count = json_array_size(cameras->json);
    if (cameras->json && !count)
        return node_fail(cameras, "must be a list of one camera or more");
    return LIMIT_CHECK(limits, max_frames, count, cameras->context->problem) || node_blame(cameras);
}

static bool settle_format(const struct node *node, struct output_keys *keys)
{
    struct delivery *delivery = &keys->delivery;
    struct node buffers = node_member(node, "buffers"), depth_scale = node_member(node, "depth_scale"),
                layout = node_member(&keys->frames, "layout");
    if (!keys_exclude(node, "buffer", "buffers"))
        return false;
    if (buffers.json && node_has(node, "format") && delivery->format != FORMAT_NPZ)
        return node_fail(&buffers, "needs the format npz, since a picture holds only one \"buffer\"");
    if (buffers.json)
        delivery->format = FORMAT_NPZ;
    else
        delivery->buffers = 1u << keys->output.buffer;
    if (depth_scale.json && (delivery->format != FORMAT_PNG || keys->output.buffer != BUFFER_DEPTH)) {
        node_warn(&depth_scale, "has no effect: it is for a PNG of the depth buffer");
        delivery->depth_step = 0;
    }
    if (layout.json && delivery->format == FORMAT_NPZ)
        node_warn(&layout, "has no effect: frames are the arrays' first axis");
    return true;
}

bool output_read(const struct sections *sections, const struct limits *limits, struct output_keys *keys)
{
    const struct node *node = &sections->output;
    int cameras = (int)json_array_size(sections->cameras.json);
    *keys = (struct output_keys){.delivery = {.frame_count = 1, .columns = 1}};
    if (!keys_read(&output_table, node, keys) || !settle_format(node, keys) ||
        !check_cameras(&sections->cameras, limits) ||
        ((keys->frames.json || cameras) && !read_frames(&keys->frames, cameras, limits, keys)) ||
        !check_lossy_format(node, keys))
        return false;
    keys->pixel_count = (double)keys->output.width * keys->output.height * keys->delivery.frame_count;
    return LIMIT_CHECK(limits, max_pixels, keys->pixel_count, node->context->problem) || node_blame(node);
}

struct fog_keys {
    struct fog fog;
    vec4 color;
};

#define FOG(field, kind) KEY_AT(fog_keys, #field, fog.field, kind)

static const struct key fog_keys[] = {
    {FOG(mode, CHOICE), CHOICES("off", "linear", "exponential", "exponential_squared"),
     .summary =
         "At distance d a colour keeps (end - d) / (end - start), exp(-density d) or exp(-(density d)²). "
         "Left out, it is `linear` if `start` or `end` is given, and otherwise `exponential`."},
    {KEY(fog_keys, color, COLOR), DEFAULT(0.5f, 0.5f, 0.5f, 1), .summary = "What distant things fade to."},
    {FOG(start, NUMBER), ANY_COORDINATE, DEFAULT(0), .summary = "Where linear fog begins."},
    {FOG(end, NUMBER), ANY_COORDINATE, DEFAULT(100), .summary = "Where linear fog hides everything."},
    {FOG(density, NUMBER), RANGE(0, 1e9), DEFAULT(0.05f), .summary = "Of exponential fog."},
};

const struct key_table fog_table = {"fog", "Fog by distance along the view axis.", KEYS(fog_keys)};

static bool read_fog(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    struct node end = node_member(node, "end");
    struct fog_keys keys = {.fog.mode = end.json || node_has(node, "start") ? FOG_LINEAR : FOG_EXPONENTIAL};
    if (!keys_read(&fog_table, node, &keys))
        return false;
    keys.fog.color = vec4_xyz(keys.color);
    *(struct fog *)field = keys.fog;
    return keys.fog.end > keys.fog.start || node_fail(end.json ? &end : node, "must end beyond its start");
}

static bool read_queue_range(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    struct scene *scene = field;
    struct node first = node_item(node, 0), last = node_item(node, 1);
    if (json_array_size(node->json) != 2)
        return node_fail(node, "must be two queues, such as [0, 2500]");
    return queue_read(&first, &scene->first_queue) && queue_read(&last, &scene->last_queue) &&
           (scene->first_queue <= scene->last_queue || node_fail(node, "must have the lower queue first"));
}

static bool read_floor(const struct node *node, const struct key *key, void *field)
{
    *(float *)field = json_is_true(node->json) ? FLOOR_OPACITY : 0;
    return json_is_boolean(node->json) || node_number(node, key->low, key->high, field);
}

#define SETTING(field, kind) KEY_AT(settings_keys, #field, scene.field, kind)

static const struct key settings_keys[] = {
    {KEY_AT(settings_keys, "rendering_path", scene.path, CHOICE),
     CHOICES("forward", "deferred", "prepass", "vertex_lit"), DEFAULT(PATH_FORWARD),
     .summary = "Decides which light modes' passes run."},
    {KEY(settings_keys, color_space, CHOICE), CHOICES("linear", "gamma"), DEFAULT(SPACE_LINEAR),
     .summary =
         "`linear` decodes colours, lights and blends in linear light, and encodes the result. `gamma` "
         "converts nothing."},
    {SETTING(pixel_light_count, INTEGER), RANGE(0, 65536),
     .summary =
         "Per-pixel lights for each object, the main light included. Four more are per vertex, and the "
         "rest are spherical harmonics. Left out, there is no limit."},
    {KEY(settings_keys, ambient, COLOR), DEFAULT(0, 0, 0, 1),
     .summary = "Light from everywhere. The studio rig supplies some unless this is given."},
    {KEY(settings_keys, environment, NODE), .form = "'studio'|string|environment",
     .summary = "Lights the scene from a panorama: the built-in `studio`, a file or one of `textures`."},
    {KEY(settings_keys, skybox, NODE), .form = "boolean|texture_reference|material",
     .summary = "True shows the environment, which is then `studio` unless given. A cubemap or a panorama is "
                "shown and lights nothing, and so is a material."},
    {SETTING(fog, CUSTOM), .read = read_fog, .form = "fog", .summary = "Fades distant things."},
    {SETTING(occlusion, CUSTOM), .read = occlusion_read, .form = "boolean|number|occlusion",
     .summary = "Darkens ambient and environment light in creases, and where things meet. A number is its "
                "strength."},
    {KEY(settings_keys, shadow_floor, NUMBER), RANGE(0, 1), DEFAULT(0), .read = read_floor,
     .form = "boolean|number",
     .summary = "A soft shadow on an invisible floor under the scene, darker where they touch: true, or its "
                "opacity."},
    {SETTING(time, NUMBER), RANGE(-1e9, 1e9), DEFAULT(0),
     .summary = "Seconds, for animations and moving shaders."},
    {KEY(settings_keys, globals, NODE), .form = "object",
     .summary = "Values for the uniforms of any shader in source, where its material has none."},
    {KEY_AT(settings_keys, "queue_range", scene, CUSTOM), .read = read_queue_range, .form = "queue[]",
     .summary = "The first and last queue that are drawn; [0, 5000] if left out."},
    {SETTING(draw_limit, INTEGER), RANGE(0, INT32_MAX),
     .summary =
         "Stops the frame after so many of the draws that `/v1/explain` lists. Shadows, render textures "
         "and post effects are still drawn."},
    {SETTING(fuse_passes, FLAG), DEFAULT(true),
     .summary = "False runs each pass literally, to the same picture within rounding."},
};

const struct key_table settings_table = {"settings", "How the scene is lit and drawn.", KEYS(settings_keys)};

bool settings_read(const struct node *node, struct settings_keys *keys)
{
    *keys = (struct settings_keys){.scene = {.last_queue = QUEUE_LAST, .pixel_light_count = INT32_MAX}};
    if (!keys_read(&settings_table, node, keys))
        return false;
    keys->scene.linear = keys->color_space == SPACE_LINEAR;
    keys->scene.has_draw_limit = node_has(node, "draw_limit");
    keys->scene.ambient = vec4_xyz(keys->ambient);
    return true;
}

struct job_keys {
    enum priority priority;
    int timeout_ms;
};

static const struct key job_keys[] = {
    {KEY(job_keys, priority, CHOICE), CHOICES("low", "normal", "high"), DEFAULT(PRIORITY_NORMAL),
     .summary = "Its place in the server's queue."},
    {KEY(job_keys, timeout_ms, INTEGER), RANGE(1, INT32_MAX),
     .summary = "A deadline that includes time in the queue. The server's own caps it."},
};

const struct key_table job_table = {"job", "How the server schedules the render.", KEYS(job_keys)};

bool job_read(const struct node *node, struct api_outline *outline)
{
    struct job_keys keys = {0};
    if (!keys_read(&job_table, node, &keys))
        return false;
    outline->priority = keys.priority;
    outline->timeout_ms = keys.timeout_ms;
    return true;
}
