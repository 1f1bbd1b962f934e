/* What a program can do through the stages alone. */
#include "tests/unit/frame/by_hand.h"
#include "tests/unit/frame/rig.h"

static const vec3 black = {0, 0, 0}, blue = {0, 0, 1};

/* Adds a rectangle over the whole picture, drawn by the code. */
static struct pass *add_by_hand(struct rig *rig, struct hand_code code)
{
    struct program *program = ARENA_NEW(rig->work.arena, struct program, 1);
    struct hand_code *kept = ARENA_NEW(rig->work.arena, struct hand_code, 1);
    *kept = code;
    if (code.warp.m[3][3] == 0)
        kept->warp = mat4_identity();
    *program = (struct program){
        .name = "By hand", .choose_stages = SIMD_PICK(rig->work.simd, hand_stages), .code = kept};
    rig_rectangle(rig, 0, 0, RIG_SIDE, RIG_SIDE, 0);
    return rig_pass(rig, program, PASS_ALWAYS);
}

static void add_blue(struct rig *rig, float left, float right, float z)
{
    rig_rectangle(rig, left, 0, right, RIG_SIDE, z);
    rig_builtin(rig, "Unlit", PASS_ALWAYS, (vec4){0, 0, 1, 1});
}

Test(stages, a_clip_position_comes_from_a_matrix_and_a_colour_from_an_array_and_a_keyword)
{
    FOR_EACH_LEVEL(level) {
        struct rig *rig = rig_create(level);
        /* The object lies out of view, and the matrix brings it back at half its width. */
        add_by_hand(
            rig, (struct hand_code){mat4_compose((vec3){-500, 0, 0}, (vec4){0, 0, 0, 1}, (vec3){0.5f, 1, 1}),
                                    .table = {0.2f, 0.4f, 0.6f, 0.8f}});
        rig->objects[0].to_world.m[0][3] = 500;
        for (int fog = 0; fog <= 1; fog++) {
            rig->scene.fog.mode = fog ? FOG_LINEAR : FOG_OFF;
            cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
            for (int i = 0; i < 4; i++)
                rig_expect(rig, 10 * i + 5, 40, (vec3){0.2f * (float)(i + 1), (float)fog, 0});
            rig_expect(rig, 40, 40, black);
        }
        rig_destroy(rig);
    }
}

Test(stages, any_value_has_derivatives)
{
    FOR_EACH_LEVEL(level) {
        struct rig *rig = rig_create(level);
        add_by_hand(rig, (struct hand_code){.color = HAND_DERIVATIVE});
        cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
        for (int i = 0; i < RIG_SIDE * RIG_SIDE; i += 7) {
            int column = i % RIG_SIDE, row = i / RIG_SIDE;
            float x = (float)column + 0.5f, y = (float)row + 0.5f;
            rig_expect(rig, column, row, (vec3){y * y / 6400, x * (2 * y + 1) / 6400, 0});
        }
        rig_destroy(rig);
    }
}

Test(stages, a_discard_on_a_derivative_leaves_the_depth_alone)
{
    FOR_EACH_LEVEL(level) {
        struct rig *rig = rig_create(level);
        add_by_hand(rig, (struct hand_code){.table = {1, 1, 1, 1}, .perforates = true});
        add_blue(rig, 0, RIG_SIDE, -1);
        cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
        rig_expect(rig, 30, 39, (vec3){1, 0, 0});
        rig_expect(rig, 30, 40, blue);
        rig_destroy(rig);
    }
}

Test(stages, a_written_depth_is_tested_stored_and_reported)
{
    FOR_EACH_LEVEL(level) {
        struct rig *rig = rig_create(level);
        /* At distances of 6 and 16, which the written depth passes at x = 20 and 60. */
        add_blue(rig, 0, 40, RIG_EYE - 6);
        add_by_hand(rig, (struct hand_code){.table = {1, 1, 1, 1}, .writes_depth = true});
        add_blue(rig, 40, RIG_SIDE, RIG_EYE - 16);
        rig->scene.output.samples = 4;
        cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
        for (int x = 0; x < RIG_SIDE; x++)
            rig_expect(rig, x, 10, x % 40 < 20 ? (vec3){1, 0, 0} : blue);
        rig->scene.output.buffer = BUFFER_DEPTH;
        cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
        cr_expect_float_eq(*(const float *)rig_pixel(rig, 50, 10), 1 + 50.5 / 4, 1e-4);
        rig_destroy(rig);
    }
}

Test(stages, an_earlier_grab_is_read_by_its_name)
{
    FOR_EACH_LEVEL(level) {
        struct rig *rig = rig_create(level);
        add_blue(rig, 0, 20, -2);
        rig_pass(rig, NULL, PASS_ALWAYS)->grab = "_First";
        add_blue(rig, 20, 40, -1);
        rig_pass(rig, NULL, PASS_ALWAYS)->grab = "_Second";
        add_by_hand(rig, (struct hand_code){.color = HAND_IMAGE, .image = "_First"});
        cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
        rig_expect(rig, 70, 40, blue);
        rig_expect(rig, 50, 40, black);
        rig_expect(rig, 10, 40, black);
        rig_destroy(rig);
    }
}

Test(stages, the_cameras_depth_is_drawn_for_whoever_reads_it)
{
    FOR_EACH_LEVEL(level) {
        struct rig *rig = rig_create(level);
        add_blue(rig, 0, 20, -6);
        rig_builtin(rig, "Unlit", PASS_SHADOW_CASTER, (vec4){1, 1, 1, 1});
        add_by_hand(rig, (struct hand_code){.color = HAND_IMAGE, .image = "_CameraDepthTexture"});
        cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
        rig_expect(rig, 70, 40, (vec3){(RIG_FAR - 16.0f) / (RIG_FAR - RIG_NEAR), 0, 0});
        rig_expect(rig, 50, 40, black);
        rig_destroy(rig);
    }
}

Test(stages, a_loop_ends_when_the_job_is_stopped_or_it_gives_up)
{
    struct rig *rig = rig_create(simd_detect());
    add_by_hand(rig, (struct hand_code){.color = HAND_ENDLESS});
    rig->polls_left = 100000;
    cr_expect_eq(rig_render(rig, NULL), RENDER_STOPPED);
    rig_destroy(rig);

    rig = rig_create(simd_detect());
    const struct pass *pass = add_by_hand(rig, (struct hand_code){.color = HAND_RUNAWAY});
    cr_expect_eq(rig_render(rig, NULL), RENDER_RUNAWAY);
    cr_expect_eq(rig->picture.runaway, pass);
    rig_destroy(rig);
}
