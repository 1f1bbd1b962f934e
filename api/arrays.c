/* Each frame is packed as soon as it is drawn, so many views need the memory of one and of the archive. */
#include "api/arrays.h"

#include "api/frames.h"
#include "api/image/zip.h"
#include "api/lap.h"
#include "api/scene/settings/settings.h"
#include "renderer/scene/view.h"

#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the arrays' types say so");

enum { ARRAY_INTRINSICS = BUFFER_COUNT, ARRAY_POSE, ARRAY_COUNT };
enum { NPY_HEADER_BYTES = 128, NPY_PREAMBLE_BYTES = 10 };

static const struct {
    const char *type;
    const char *last_axis;
} layouts[BUFFER_COUNT] = {
    [BUFFER_COLOR] = {"|u1", ", 4"},
    [BUFFER_DEPTH] = {"<f4", ""},
    [BUFFER_NORMAL] = {"<f4", ", 3"},
    [BUFFER_ID] = {"<u4", ""},
    [BUFFER_CAMERA_NORMAL] = {"<f4", ", 3"},
    [BUFFER_POSITION] = {"<f4", ", 3"},
    [BUFFER_UV] = {"<f4", ", 2"},
    [BUFFER_PART] = {"<u4", ""},
    [BUFFER_LABEL] = {"<u2", ""},
};

/* A .npy file: its header, then the frames that are not yet packed. */
struct array {
    uint8_t *bytes;
    size_t frame_bytes;
    struct zip_member *member;
};

struct archive {
    struct frame_sink sink;
    struct load *load;
    const struct delivery *delivery;
    struct zip_packer *packer;
    struct array arrays[ARRAY_COUNT];
    struct zip_member members[ARRAY_COUNT];
    size_t member_count;
    double packing_ms;
};

/* Version 1.0 of the format: a Python literal, padded with spaces up to a newline. */
static void write_header(uint8_t *to, const struct delivery *delivery, const char *type, int rows,
                         int columns, const char *last_axis)
{
    static const uint8_t preamble[NPY_PREAMBLE_BYTES] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_BYTES - NPY_PREAMBLE_BYTES, 0};
    char frames[16] = "", *text = mempcpy(to, preamble, sizeof preamble);
    if (delivery->is_sequence)
        snprintf(frames, sizeof frames, "%d, ", delivery->frame_count);
    size_t room = NPY_HEADER_BYTES - NPY_PREAMBLE_BYTES;
    size_t size =
        (size_t)snprintf(text, room, "{'descr': '%s', 'fortran_order': False, 'shape': (%s%d, %d%s)}", type,
                         frames, rows, columns, last_axis);
    memset(text + size, ' ', room - size);
    text[room - 1] = '\n';
}

static uint8_t *add_array(struct archive *archive, int index, const char *name, size_t frame_bytes,
                          size_t frames_held)
{
    struct array *array = &archive->arrays[index];
    *array = (struct array){
        arena_take_raw(archive->load->work->arena, NPY_HEADER_BYTES + frames_held * frame_bytes, 1),
        frame_bytes, &archive->members[archive->member_count++]};
    snprintf(array->member->name, sizeof array->member->name, "%s.npy", name);
    return array->bytes;
}

static bool add_arrays(struct archive *archive, const struct output *output)
{
    const struct delivery *delivery = archive->delivery;
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        if (!(delivery->buffers >> buffer & 1))
            continue;
        uint8_t *file = add_array(archive, (int)buffer, buffer_names[buffer],
                                  (size_t)output->width * output->height * buffer_pixel_bytes(buffer), 1);
        if (!file)
            return false;
        write_header(file, delivery, layouts[buffer].type, output->height, output->width,
                     layouts[buffer].last_axis);
        archive->sink.arrays[buffer] = file + NPY_HEADER_BYTES;
    }
    for (int index = ARRAY_INTRINSICS; index <= ARRAY_POSE; index++) {
        int side = index == ARRAY_POSE ? 4 : 3;
        uint8_t *file = add_array(archive, index, index == ARRAY_POSE ? "pose" : "intrinsics",
                                  sizeof(float) * side * side, (size_t)delivery->frame_count);
        if (!file)
            return false;
        write_header(file, delivery, "<f4", side, side, "");
    }
    return true;
}

static void note_camera(struct archive *archive, const struct scene *scene, int frame)
{
    const struct camera *camera = &scene->camera;
    struct view view = view_of_camera(camera, scene->output.width, scene->output.height, box_empty());
    float width = (float)view.width, height = (float)view.height, focal = 0.5f * height / view.half_height;
    struct intrinsics lens = camera->intrinsics.fx
                                 ? camera->intrinsics
                                 : (struct intrinsics){focal, focal, (width - 1) / 2, (height - 1) / 2};
    const float intrinsics[3][3] = {{lens.fx, 0, lens.cx}, {0, lens.fy, lens.cy}, {0, 0, 1}};
    float sign = camera->convention == CONVENTION_OPENCV ? -1 : 1;
    vec3 x = view.right, y = vec3_scale(view.up, sign), z = vec3_scale(view.forward, -sign), eye = view.eye;
    const float pose[4][4] = {
        {x.x, y.x, z.x, eye.x}, {x.y, y.y, z.y, eye.y}, {x.z, y.z, z.z, eye.z}, {0, 0, 0, 1}};
    memcpy(archive->arrays[ARRAY_INTRINSICS].bytes + NPY_HEADER_BYTES + frame * sizeof intrinsics, intrinsics,
           sizeof intrinsics);
    memcpy(archive->arrays[ARRAY_POSE].bytes + NPY_HEADER_BYTES + frame * sizeof pose, pose, sizeof pose);
}

/* The cameras' small arrays wait for the last frame. */
static bool pack_frame(struct frame_sink *sink, const struct scene *scene, int frame)
{
    struct archive *archive = (struct archive *)sink;
    struct zip_addition additions[ARRAY_COUNT];
    size_t count = 0, frame_count = (size_t)archive->delivery->frame_count;
    double mark_ms = now_ms();
    note_camera(archive, scene, frame);
    for (int i = 0; i < ((size_t)frame + 1 == frame_count ? ARRAY_COUNT : BUFFER_COUNT); i++) {
        const struct array *array = &archive->arrays[i];
        size_t start = frame && i < BUFFER_COUNT ? NPY_HEADER_BYTES : 0;
        size_t end = NPY_HEADER_BYTES + array->frame_bytes * (i < BUFFER_COUNT ? 1 : frame_count);
        if (array->bytes)
            additions[count++] = (struct zip_addition){array->member, {array->bytes + start, end - start}};
    }
    bool packed = zip_deflate(archive->packer, additions, count);
    archive->packing_ms += lap_ms(&mark_ms);
    return packed;
}

bool arrays_render(struct scene_reading *reading, const struct delivery *delivery, struct bytes *npz,
                   double *packing_ms)
{
    const struct workspace *work = reading->load->work;
    struct archive archive = {.sink = {.take = pack_frame},
                              .load = reading->load,
                              .delivery = delivery,
                              .packer = zip_packer_create(delivery->compression, work)};
    if (!archive.packer || !add_arrays(&archive, &reading->scene.output) ||
        !frames_render_arrays(reading, delivery, &archive.sink))
        return false;
    double mark_ms = now_ms();
    bool written = zip_write(archive.members, archive.member_count, work, npz);
    *packing_ms = archive.packing_ms + lap_ms(&mark_ms);
    return written;
}
