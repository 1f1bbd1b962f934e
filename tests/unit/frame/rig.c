#include "tests/unit/frame/rig.h"

#include "renderer/programs/builtin.h"

static bool stopped(struct runner *self)
{
    struct rig *rig = (struct rig *)self;
    return rig->polls_left >= 0 && (rig->polls_left == 0 || --rig->polls_left == 0);
}

static bool run(struct runner *self, size_t count, runner_task *task, void *context)
{
    struct rig *rig = (struct rig *)self;
    rig->runs += count > 0;
    rig->tasks += count;
    for (size_t i = 0; i < count && rig->polls_left; i++)
        task(context, i, 0);
    return rig->polls_left != 0;
}

struct rig *rig_create(enum simd_level simd)
{
    const float middle = RIG_SIDE / 2.0f;
    struct rig *rig = calloc(1, sizeof *rig);
    cr_assert(rig);
    rig->runner = (struct runner){.slots = 1, .run = run, .stopped = stopped};
    rig->polls_left = -1;
    rig->work = (struct workspace){arena_create(1 << 28), &rig->runner, simd};
    rig->scene = (struct scene){
        .output =
            {.width = RIG_SIDE, .height = RIG_SIDE, .samples = 1, .background = {0, 0, 0, 1}, .exposure = 1},
        .camera = {.position = {middle, -middle, RIG_EYE},
                   .look_at = {middle, -middle, 0},
                   .up = {0, 1, 0},
                   .fov = 90,
                   .ortho_size = middle,
                   .near = RIG_NEAR,
                   .far = RIG_FAR},
        .fuse_passes = true,
        .pixel_light_count = 8,
        .last_queue = QUEUE_LAST,
        .max_grabs = 8,
        .objects = rig->objects,
    };
    return rig;
}

void rig_destroy(struct rig *rig)
{
    for (int i = 0; i < rig->scene.object_count; i++)
        mesh_destroy((struct mesh *)rig->objects[i].mesh);
    arena_destroy(rig->work.arena);
    free(rig);
}

struct object *rig_triangles(struct rig *rig, const vec3 *corners, int count)
{
    int index = rig->scene.object_count++;
    cr_assert_lt(index, RIG_OBJECTS);
    struct mesh_source source = {
        .vertex_count = count, .index_count = count, .positions = (const float *)corners};
    rig->materials[index] = (struct material){
        .name = "", .index = index, .queue = QUEUE_GEOMETRY + index, .passes = rig->passes[index]};
    rig->objects[index] = (struct object){.name = "",
                                          .id = index + 1,
                                          .mesh = mesh_create(&source, &rig->work),
                                          .material = &rig->materials[index],
                                          .to_world = mat4_identity(),
                                          .cast_shadows = true,
                                          .receive_shadows = true};
    cr_assert(rig->objects[index].mesh);
    return &rig->objects[index];
}

struct object *rig_rectangle(struct rig *rig, float left, float top, float right, float bottom, float z)
{
    const vec3 corners[] = {{left, -top, z},  {left, -bottom, z}, {right, -top, z},
                            {right, -top, z}, {left, -bottom, z}, {right, -bottom, z}};
    return rig_triangles(rig, corners, COUNT_OF(corners));
}

struct pass *rig_pass(struct rig *rig, const struct program *program, enum light_mode mode)
{
    int index = rig->scene.object_count - 1;
    struct pass *pass = &rig->passes[index][rig->materials[index].pass_count++];
    *pass = (struct pass){.program = program, .light_mode = mode, .state = render_state_default()};
    pass->state.cull = CULL_OFF;
    return pass;
}

struct pass *rig_builtin(struct rig *rig, const char *name, enum light_mode mode, vec4 color)
{
    const struct program *program = program_find(name);
    union value *values = ARENA_NEW(rig->work.arena, union value, P_COMMON_COUNT + program->property_count);
    for (int i = 0; program_property(program, i); i++)
        values[i] = property_default(program_property(program, i), false);
    values[P_COLOR].vector = color;
    struct pass *pass = rig_pass(rig, program, mode);
    pass->values = values;
    return pass;
}

enum render_status rig_render(struct rig *rig, struct frame_history *history)
{
    rig->runs = rig->tasks = 0;
    return render_picture(&rig->scene, history, &rig->work, &rig->picture);
}

const uint8_t *rig_pixel(const struct rig *rig, int x, int y)
{
    return rig->picture.pixels + 4 * (y * rig->picture.width + x);
}

void rig_expect(const struct rig *rig, int x, int y, vec3 color)
{
    const float wanted[] = {color.x, color.y, color.z};
    const uint8_t *got = rig_pixel(rig, x, y);
    for (int k = 0; k < 3; k++)
        if (fabsf(got[k] - 255 * clamp_float(wanted[k], 0, 1)) > 1)
            cr_assert_fail("pixel (%d, %d) is %d %d %d at %s, not 255 × (%g, %g, %g)", x, y, got[0], got[1],
                           got[2], simd_name(rig->work.simd), color.x, color.y, color.z);
}

int random_below(uint64_t *state, int count)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (int)((*state >> 33) % (uint64_t)count);
}
