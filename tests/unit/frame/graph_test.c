/* What the frame's graph runs together, and what it keeps. */
#include "tests/unit/frame/rig.h"

enum { MAP_TILES = (256 / 64) * (256 / 64) };

/* A white wall, and 20 before it a card from x = 30 to 50. A spot 40 before the wall's middle doubles that.
 */
static struct rig *shadowed_wall(struct light *lights, int count)
{
    struct rig *rig = rig_create(simd_detect());
    for (int i = 0; i < count; i++)
        lights[i] = (struct light){.type = LIGHT_SPOT,
                                   .color = {20, 20, 20},
                                   .position = {40, -40, 40},
                                   .direction = {0, 0, -1},
                                   .range = 200,
                                   .spot_angle = 120,
                                   .inner_spot_angle = 110,
                                   .shadows = SHADOWS_HARD,
                                   .shadow_strength = 1,
                                   .shadow_normal_bias = 1.5f,
                                   .shadow_resolution = 256};
    rig->scene.lights = lights;
    rig->scene.light_count = count;
    rig_rectangle(rig, 0, 0, RIG_SIDE, RIG_SIDE, 0);
    rig_builtin(rig, "Lambert", PASS_FORWARD_BASE, (vec4){1, 1, 1, 1});
    struct pass *added = rig_builtin(rig, "Lambert", PASS_FORWARD_ADD, (vec4){1, 1, 1, 1});
    added->state.color.destination = BLEND_ONE;
    rig_rectangle(rig, 30, 30, 50, 50, 20);
    rig_builtin(rig, "Unlit", PASS_SHADOW_CASTER, (vec4){1, 1, 1, 1});
    return rig;
}

static void expect_shadow_from(const struct rig *rig, int x)
{
    rig_expect(rig, x - 2, 40, (vec3){1, 1, 1});
    rig_expect(rig, x + 2, 40, (vec3){0, 0, 0});
}

Test(graph, shadow_maps_share_their_runs)
{
    struct light lights[5];
    size_t runs[2];
    for (int i = 0; i < 2; i++) {
        struct rig *rig = shadowed_wall(lights, i ? 5 : 1);
        cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
        expect_shadow_from(rig, 20);
        runs[i] = rig->runs;
        rig_destroy(rig);
    }
    cr_expect_eq(runs[1], runs[0]);
}

Test(graph, a_shadow_map_is_kept_until_its_light_or_its_casters_move)
{
    struct light light;
    struct rig *rig = shadowed_wall(&light, 1);
    struct frame_history *history = frame_history_create(&rig->work);
    cr_assert_eq(rig_render(rig, history), RENDER_OK);
    size_t all = rig->tasks;

    rig->scene.camera.position.x = rig->scene.camera.look_at.x = 45;
    cr_assert_eq(rig_render(rig, history), RENDER_OK);
    expect_shadow_from(rig, 15);
    cr_expect_leq(rig->tasks, all - MAP_TILES);

    rig->objects[1].to_world.m[0][3] = 5;
    cr_assert_eq(rig_render(rig, history), RENDER_OK);
    expect_shadow_from(rig, 25);

    light.position.x = 30;
    cr_assert_eq(rig_render(rig, history), RENDER_OK);
    expect_shadow_from(rig, 35);
    frame_history_destroy(history);
    rig_destroy(rig);
}

Test(graph, a_render_texture_is_kept_while_only_the_camera_moves)
{
    struct rig *rig = rig_create(simd_detect());
    struct texture target = {0};
    struct render_texture second = {"second", rig->scene.camera, 256, 256, 1, {1, 0, 0, 1}, &target};
    second.camera.position.x = second.camera.look_at.x = 1000;
    rig->scene.render_textures = &second;
    rig->scene.render_texture_count = 1;
    rig_rectangle(rig, 0, 0, RIG_SIDE, RIG_SIDE, 0);
    ((union value *)rig_builtin(rig, "Unlit", PASS_ALWAYS, (vec4){1, 1, 1, 1})->values)[P_MAIN_TEX]
        .sampler.texture = &target;
    struct frame_history *history = frame_history_create(&rig->work);
    cr_assert_eq(rig_render(rig, history), RENDER_OK);
    size_t all = rig->tasks;

    rig->scene.camera.position.z = 12;
    cr_assert_eq(rig_render(rig, history), RENDER_OK);
    rig_expect(rig, 40, 40, (vec3){1, 0, 0});
    cr_expect_leq(rig->tasks, all - MAP_TILES);

    second.background = (vec4){0, 1, 0, 1};
    cr_assert_eq(rig_render(rig, history), RENDER_OK);
    rig_expect(rig, 40, 40, (vec3){0, 1, 0});
    frame_history_destroy(history);
    rig_destroy(rig);
}

Test(graph, only_an_unmapped_pass_escapes_the_tone_map)
{
    for (int post = 0; post <= 1; post++) {
        struct rig *rig = rig_create(simd_detect());
        rig->scene.output.tonemap = TONEMAP_NEUTRAL;
        rig->scene.output.samples = 4;
        /* A blit of no passes takes the picture through its planes. */
        struct post_step step = {.material = &(struct material){.name = ""}, .pass = -1};
        rig->scene.post = &step;
        rig->scene.post_count = post;
        for (int i = 0; i < 2; i++) {
            rig_rectangle(rig, 40.5f * (float)i, 0, 40.5f * (float)(i + 1), RIG_SIDE, 0);
            rig_builtin(rig, "Unlit", PASS_ALWAYS, (vec4){0.5f, 0.3f, 0.2f, 1})->unmapped = i;
        }
        cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
        /* Below its knee, PBR Neutral takes 0.04 off. */
        rig_expect(rig, 39, 40, (vec3){0.46f, 0.26f, 0.16f});
        rig_expect(rig, 40, 40, (vec3){0.48f, 0.28f, 0.18f});
        rig_expect(rig, 41, 40, (vec3){0.5f, 0.3f, 0.2f});
        rig_destroy(rig);
    }
}

Test(graph, a_shadow_map_is_no_finer_than_the_picture_needs)
{
    struct light sun;
    struct rig *rig = shadowed_wall(&sun, 1);
    sun.type = LIGHT_DIRECTIONAL;
    sun.direction = vec3_normalize((vec3){-1, 0, -2});
    sun.shadow_resolution = 2048;
    sun.shadow_cascades = 1;
    cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
    rig_expect(rig, 19, 40, (vec3){1, 1, 1});
    rig_expect(rig, 20, 40, (vec3){0, 0, 0});
    cr_expect_lt(rig->tasks, (2048 / 64) * (2048 / 64) / 3);
    rig_destroy(rig);
}
