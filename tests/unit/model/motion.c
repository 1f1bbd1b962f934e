#include "tests/unit/model/sample.h"

TestSuite(model_motion, .init = sample_begin, .fini = sample_end);

/* Accessor 1 holds the times and accessor 2 the values. */
#define ANIMATION                                                                                         \
    "'animations': [{'name': 'Walk', 'channels': [{'sampler': 0, 'target': {'node': 0, 'path': '%s'}}], " \
    "'samplers': [{'input': 1, 'output': 2, 'interpolation': '%s'}]}]"

static const struct model *play(const char *path, const char *interpolation, float time)
{
    sample.options.animation_index = 0;
    sample.options.time = time;
    return LOAD("{" MESH_NODE ", " ANIMATION "}", path, interpolation);
}

static void add_moves(void)
{
    sample_triangle();
    FLOATS("SCALAR", 1, 2, 4);
    FLOATS("VEC3", 1, 0, 0, 3, 0, 0, 3, 8, 0);
}

Test(model_motion, the_rest_pose_is_the_default)
{
    add_moves();
    const struct model *model = LOAD("{" MESH_NODE ", " ANIMATION "}", "translation", "LINEAR");
    assert_near(corner_position(model, 0, 0), 0, 0, 0);
    cr_assert_eq(model->duration, 0);
}

Test(model_motion, linear_and_step_keys_hold_at_both_ends)
{
    add_moves();
    assert_near(corner_position(play("translation", "LINEAR", -5), 0, 0), 1, 0, 0);
    assert_near(corner_position(play("translation", "LINEAR", 1.25f), 0, 0), 1.5f, 0, 0);
    assert_near(corner_position(play("translation", "LINEAR", 3), 0, 0), 3, 4, 0);
    assert_near(corner_position(play("translation", "LINEAR", 99), 0, 0), 3, 8, 0);
    assert_near(corner_position(play("translation", "STEP", 1.99f), 0, 0), 1, 0, 0);
    assert_near(corner_position(play("translation", "STEP", 2), 0, 0), 3, 0, 0);
    assert_near(corner_position(play("scale", "LINEAR", 3), 0, 2), 0, 4, 0);
    cr_assert_eq(play("scale", "STEP", 0)->duration, 4);
}

Test(model_motion, centring_keeps_the_motion)
{
    add_moves();
    sample.options.centred = true;
    assert_near(corner_position(play("translation", "LINEAR", 0), 0, 0), -0.5f, -0.5f, 0);
    assert_near(corner_position(play("translation", "LINEAR", 3), 0, 0), 1.5f, 3.5f, 0);
}

Test(model_motion, a_cubic_spline_scales_its_tangents_by_the_interval)
{
    /* The spline through a cubic's values and slopes is that cubic: (t³, t, 0) here. */
    sample_triangle();
    FLOATS("SCALAR", 1, 3);
    FLOATS("VEC3", 99, 99, 99, 1, 1, 0, 3, 1, 0, 27, 1, 0, 27, 3, 0, 99, 99, 99);
    assert_near(corner_position(play("translation", "CUBICSPLINE", 1.5f), 0, 0), 3.375f, 1.5f, 0);
    assert_near(corner_position(play("translation", "CUBICSPLINE", 7), 0, 0), 27, 3, 0);
}

Test(model_motion, rotation_takes_the_short_arc_at_an_even_pace)
{
    sample_triangle();
    FLOATS("SCALAR", 0, 4);
    /* 120° about Z, with the quaternion's sign reversed. */
    ACCESSOR("VEC4", I16, int16_t, 0, 0, 0, 32767, 0, 0, -28377, -16384);
    sample_amend(sample.accessors, 2, sample_json("{'normalized': true}"));
    assert_near(corner_position(play("rotation", "LINEAR", 1), 0, 1), 0.86603f, 0.5f, 0);
}

Test(model_motion, an_animation_is_chosen_by_name_or_refused_with_the_choices)
{
    add_moves();
    sample.options.animation_name = "walk";
    assert_near(corner_position(play("translation", "STEP", 2), 0, 0), 3, 0, 0);
    sample.options.animation_name = "Run";
    REFUSED("no animation \"Run\": the model has \"Walk\"", "{" MESH_NODE ", " ANIMATION "}", "scale",
            "STEP");
    sample.options.animation_name = NULL;
    sample.options.animation_index = 1;
    REFUSED("no animation 1", "{" MESH_NODE ", " ANIMATION "}", "scale", "STEP");
}

Test(model_motion, a_faulty_animation_fails_only_when_it_is_played)
{
    add_moves();
    cr_assert_eq(LOAD("{" MESH_NODE ", " ANIMATION "}", "scale", "CUBICSPLINE")->part_count, 1);
    sample.options.animation_index = 0;
    REFUSED("animations[0]: channels[0]: 3 values do not go with 3 times", "{" MESH_NODE ", " ANIMATION "}",
            "scale", "CUBICSPLINE");
}

#define MORPHED                                                                                    \
    "{'meshes': [{'weights': [0.5, 0], 'primitives': [{'attributes': {'POSITION': 0}, 'targets': " \
    "[{'POSITION': "                                                                               \
    "3}, {'POSITION': 4}]}]}], 'nodes': [{'mesh': 0}, {'mesh': 0, 'weights': [0, 1]}], " ANIMATION "}"

Test(model_motion, morph_weights_come_from_the_mesh_the_node_or_the_animation)
{
    sample_triangle();
    FLOATS("SCALAR", 0, 1);
    FLOATS("SCALAR", 0, 0, 1, -1);
    FLOATS("VEC3", 0, 0, 0, 0, 0, 0, 4, 0, 0);
    FLOATS("VEC3", 0, 0, 0, 0, 0, 0, 0, -1, 2);
    const struct model *model = LOAD(MORPHED, "weights", "LINEAR");
    assert_near(corner_position(model, 0, 2), 2, 1, 0);
    assert_near(corner_position(model, 1, 2), 0, 0, 2);
    assert_near(corner_vertex(model, 1, 2)->normal, 0, -1, 0);
    assert_near(model->parts[1].mesh->bounds.high, 1, 0, 2);
    sample.options.animation_index = 0;
    for (int step = 1; step < 3; step++) {
        float t = sample.options.time = 0.25f * (float)step;
        assert_near(corner_position(LOAD(MORPHED, "weights", "LINEAR"), 0, 2), 4 * t, 1 + t, -2 * t);
    }
}

static void add_skinned_triangle(void)
{
    sample_triangle();
    FLOATS("VEC3", 1, 0, 0, 1, 0, 0, 1, 0, 0);
    ACCESSOR("VEC4", U8, uint8_t, 0, 200, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0);
    FLOATS("VEC4", 1, 0, 0, 0, 0.25f, 0.25f, 0, 0, 1, 0, 0, 0);
    FLOATS("MAT4", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -2,
           0, 1);
}

#define SKINNED                                                                                              \
    "{'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'NORMAL': 1, 'JOINTS_0': 2, 'WEIGHTS_0': "   \
    "3}}]}], 'skins': [{'joints': [%s], 'inverseBindMatrices': 4}], 'scenes': [{'nodes': [0]}], 'nodes': "   \
    "[{'mesh': 0, 'skin': 0, 'translation': [50, 0, 0]}, {'children': [2], %s}, {'translation': [0, 2, 0], " \
    "%s}]}"

Test(model_motion, joints_alone_place_a_skinned_mesh)
{
    add_skinned_triangle();
    const struct model *model =
        LOAD(SKINNED, "1, 2", "'translation': [0, 0, 7]", "'rotation': [0, 0, 0.70710678, 0.70710678]");
    /* The second joint turns a quarter about (0, 2), so (1, 0) goes to (2, 3) and (0, 1) to (1, 2). */
    assert_near(corner_position(model, 0, 0), 0, 0, 7);
    assert_near(corner_position(model, 0, 1), 1.5f, 1.5f, 7);
    assert_near(corner_position(model, 0, 2), 1, 2, 7);
    assert_near(corner_vertex(model, 0, 2)->normal, 0, 1, 0);
    REFUSED("follows joint 1, but the skin has only 1", SKINNED, "1", "'name': 'a'", "'name': 'b'");
}

Test(model_motion, a_mirrored_skeleton_keeps_the_front_faces)
{
    add_skinned_triangle();
    const struct model *model = LOAD(SKINNED, "1, 2", "'scale': [-1, 1, 1]", "'name': 'tip'");
    vec3 a = corner_position(model, 0, 0), b = corner_position(model, 0, 1), c = corner_position(model, 0, 2);
    assert_near(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), 0, 0, 1);
    assert_near(b, -1, 0, 0);
}
