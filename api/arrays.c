/* Frames are drawn straight into the archive, whose arrays are stored as np.savez stores them. For a small
 * one, each frame is deflated as soon as it is drawn, and the next takes its memory. */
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
    int side; /* of a matrix; the others have the picture's */
} layouts[ARRAY_COUNT] = {
    [BUFFER_COLOR] = {"|u1", ", 4", 0},
    [BUFFER_DEPTH] = {"<f4", "", 0},
    [BUFFER_NORMAL] = {"<f4", ", 3", 0},
    [BUFFER_ID] = {"<u4", "", 0},
    [BUFFER_CAMERA_NORMAL] = {"<f4", ", 3", 0},
    [BUFFER_POSITION] = {"<f4", ", 3", 0},
    [BUFFER_UV] = {"<f4", ", 2", 0},
    [BUFFER_PART] = {"<u4", "", 0},
    [BUFFER_LABEL] = {"<u2", "", 0},
    [ARRAY_INTRINSICS] = {"<f4", "", 3},
    [ARRAY_POSE] = {"<f4", "", 4},
};

/* A .npy file. */
struct array {
    struct zip_member *member; /* NULL if it was not asked for */
    size_t frame_bytes;
    uint8_t *frame; /* where the next is drawn. The header is just before the first. */
};

struct archive {
    struct frame_sink sink;
    const struct workspace *work;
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

static void add_member(struct archive *archive, int index, const struct output *output,
                       const struct delivery *delivery)
{
    struct zip_member *member = &archive->members[archive->member_count++];
    size_t side = (size_t)layouts[index].side;
    size_t frame_bytes = side ? side * side * sizeof(float)
                              : (size_t)output->width * output->height * buffer_pixel_bytes(index);
    snprintf(member->name, sizeof member->name, "%s.npy",
             index == ARRAY_POSE ? "pose"
             : side              ? "intrinsics"
                                 : buffer_names[index]);
    member->deflated = delivery->compression == COMPRESSION_SMALL;
    if (!member->deflated)
        member->size = member->packed_size = NPY_HEADER_BYTES + frame_bytes * (size_t)delivery->frame_count;
    archive->arrays[index] = (struct array){member, frame_bytes, NULL};
}

static bool begin_array(struct archive *archive, int index, const struct output *output,
                        const struct delivery *delivery)
{
    struct array *array = &archive->arrays[index];
    int side = layouts[index].side;
    uint8_t *file = array->member->place
                        ? array->member->place
                        : arena_take_raw(archive->work->arena, NPY_HEADER_BYTES + array->frame_bytes, 1);
    if (!file)
        return false;
    write_header(file, delivery, layouts[index].type, side ? side : output->height,
                 side ? side : output->width, layouts[index].last_axis);
    array->frame = file + NPY_HEADER_BYTES;
    return true;
}

static void aim_sink(struct archive *archive)
{
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++)
        archive->sink.arrays[buffer] = archive->arrays[buffer].frame;
}

static void note_camera(struct archive *archive, const struct scene *scene)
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
    memcpy(archive->arrays[ARRAY_INTRINSICS].frame, intrinsics, sizeof intrinsics);
    memcpy(archive->arrays[ARRAY_POSE].frame, pose, sizeof pose);
}

static bool pack_frame(struct frame_sink *sink, const struct scene *scene, int frame)
{
    struct archive *archive = (struct archive *)sink;
    struct zip_addition additions[ARRAY_COUNT];
    size_t count = 0, header_bytes = frame ? 0 : NPY_HEADER_BYTES;
    double mark_ms = now_ms();
    note_camera(archive, scene);
    for (struct array *array = archive->arrays; array < archive->arrays + ARRAY_COUNT; array++) {
        if (!array->member)
            continue;
        additions[count++] = (struct zip_addition){
            array->member, {array->frame - header_bytes, header_bytes + array->frame_bytes}};
        array->frame += array->member->place ? array->frame_bytes : 0;
    }
    aim_sink(archive);
    bool packed = zip_append(additions, count, archive->work);
    archive->packing_ms += lap_ms(&mark_ms);
    return packed;
}

bool arrays_render(struct scene_reading *reading, const struct delivery *delivery, struct bytes *npz,
                   double *packing_ms)
{
    const struct output *output = &reading->scene.output;
    struct archive archive = {.sink = {.take = pack_frame}, .work = reading->load->work};
    bool in_place = delivery->compression != COMPRESSION_SMALL;
    for (int index = 0; index < ARRAY_COUNT; index++)
        if (index >= BUFFER_COUNT || delivery->buffers >> index & 1)
            add_member(&archive, index, output, delivery);
    if (in_place && !zip_lay_out(archive.members, archive.member_count, archive.work->arena, npz))
        return false;
    for (int index = 0; index < ARRAY_COUNT; index++)
        if (archive.arrays[index].member && !begin_array(&archive, index, output, delivery))
            return false;
    aim_sink(&archive);
    if (!frames_render_arrays(reading, delivery, &archive.sink))
        return false;
    double mark_ms = now_ms();
    if (in_place)
        zip_write_headers(archive.members, archive.member_count, *npz);
    else if (!zip_write(archive.members, archive.member_count, archive.work, npz))
        return false;
    *packing_ms = archive.packing_ms + lap_ms(&mark_ms);
    return true;
}
