#include "tests/unit/model/sample.h"

#include <string.h>

TestSuite(model_geometry, .init = sample_begin, .fini = sample_end);

Test(model_geometry, missing_normals_are_flat)
{
    FLOATS("VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1);
    ACCESSOR("SCALAR", U8, uint8_t, 0, 1, 2, 0, 2, 3);
    const struct model *model =
        LOAD("{'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1}]}]}");
    assert_near(corner_vertex(model, 0, 0)->normal, 0, 0, 1);
    assert_near(corner_vertex(model, 0, 3)->normal, 1, 0, 0);
}

Test(model_geometry, integers_are_normalized_by_the_specifications_table)
{
    ACCESSOR("VEC3", I8, int8_t, -128, -127, 127, 0, 0, 0, 0, 1, 0);
    ACCESSOR("VEC3", U8, uint8_t, 0, 51, 255, 0, 0, 0, 0, 1, 0);
    ACCESSOR("VEC3", I16, int16_t, -32768, 16384, 32767, 0, 0, 0, 0, 1, 0);
    ACCESSOR("VEC3", U16, uint16_t, 0, 13107, 65535, 0, 0, 0, 0, 1, 0);
    const vec3 whole[] = {{-128, -127, 127}, {0, 51, 255}, {-32768, 16384, 32767}, {0, 13107, 65535}};
    const vec3 scaled[] = {{-1, -1, 1}, {0, 0.2f, 1}, {-1, 0.5f, 1}, {0, 0.2f, 1}};
    for (int i = 0; i < 8; i++) {
        sample_amend(sample.accessors, i / 2, sample_json("{'normalized': %s}", i % 2 ? "true" : "false"));
        const struct model *model =
            LOAD("{'meshes': [{'primitives': [{'attributes': {'POSITION': %d}}]}]}", i / 2);
        vec3 wanted = (i % 2 ? scaled : whole)[i / 2];
        assert_near(corner_position(model, 0, 0), wanted.x, wanted.y, wanted.z);
    }
}

Test(model_geometry, interleaved_attributes_share_a_view)
{
    FLOATS("VEC3", 0, 0, 0, 0.1f, 0.2f, 1, 0, 0, 0.3f, 0.4f, 0, 1, 0, 0.5f, 0.6f);
    sample_amend(sample.views, 0, sample_json("{'byteStride': 20}"));
    sample_amend(sample.accessors, 0, sample_json("{'count': 3.0}"));
    sample_bare_accessor(sample_json(
        "{'bufferView': 0, 'byteOffset': 12, 'type': 'VEC2', 'componentType': 5126, 'count': 3}"));
    const struct model *model = LOAD(
        "{'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1, 'TEXCOORD_1': 1}}]}]}");
    const struct mesh *mesh = model->parts[0].mesh;
    assert_near(corner_position(model, 0, 2), 0, 1, 0);
    cr_assert_eq(corner_vertex(model, 0, 2)->v, 0.6f);
    cr_assert_eq(mesh->uvs2[2 * mesh->indices[1]], 0.3f);
}

Test(model_geometry, sparse_values_replace_stored_ones_or_zeros)
{
    FLOATS("VEC3", 9, 9, 9, 1, 0, 0, 0, 1, 0);
    sample_view((uint16_t[]){1, 2}, 4);
    sample_view((float[]){5, 0, 0, 0, 6, 0}, 24);
    sample_amend(sample.accessors, 0,
                 sample_json("{'sparse': {'count': 2, 'indices': {'bufferView': 1, 'componentType': 5123}, "
                             "'values': {'bufferView': 2}}}"));
    const struct model *model = LOAD("{" MESH_NODE "}");
    assert_near(corner_position(model, 0, 0), 9, 9, 9);
    assert_near(corner_position(model, 0, 2), 0, 6, 0);
    json_object_del(json_array_get(sample.accessors, 0), "bufferView");
    model = LOAD("{" MESH_NODE "}");
    assert_near(corner_position(model, 0, 0), 0, 0, 0);
    assert_near(corner_position(model, 0, 1), 5, 0, 0);
    sample_amend(sample.accessors, 0, sample_json("{'count': 2}"));
    REFUSED("sparse index 2", "{" MESH_NODE "}");
}

Test(model_geometry, every_mode_lists_its_corners_in_the_specifications_order)
{
    FLOATS("VEC3", 0, 0, 0, 1, 1, 0, 2, 4, 0, 3, 9, 0, 4, 16, 0);
    const char *const corners[] = {"01234", "0123",      "0112233440", "01122334",
                                   "012",   "012132234", "120230340"};
    for (int mode = 0; mode < 7; mode++) {
        const struct model *model =
            LOAD("{'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'mode': %d}]}]}", mode);
        const struct mesh *mesh = model->parts[0].mesh;
        cr_assert_eq(mesh->topology, mode == 0  ? TOPOLOGY_POINTS
                                     : mode < 4 ? TOPOLOGY_LINES
                                                : TOPOLOGY_TRIANGLES);
        cr_assert_eq(mesh->primitive_count * mesh_corner_count(mesh->topology), strlen(corners[mode]));
        for (int i = 0; corners[mode][i]; i++)
            cr_assert_eq(corner_position(model, 0, i).x, corners[mode][i] - '0', "mode %d, corner %d", mode,
                         i);
        cr_assert_str_eq(model->materials[0].program->name, mode < 4 ? "Unlit" : "Standard");
    }
}

Test(model_geometry, a_primitive_keeps_only_its_own_part_of_a_shared_accessor)
{
    float positions[300];
    for (int i = 0; i < 300; i++)
        positions[i] = (float)i;
    sample_accessor("VEC3", F32, positions, sizeof positions);
    ACCESSOR("SCALAR", U32, uint32_t, 90, 7, 50);
    const struct model *model =
        LOAD("{'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'NORMAL': 0}, 'indices': 1}]}]}");
    cr_assert_eq(model->parts[0].mesh->vertex_count, 3);
    assert_near(corner_position(model, 0, 0), 270, 271, 272);
    assert_near(corner_position(model, 0, 1), 21, 22, 23);
}

Test(model_geometry, vertex_colours_are_linear_and_opaque_by_default)
{
    sample_triangle();
    FLOATS("VEC3", 0.5f, 0, 1, 0.5f, 0, 1, 0.5f, 0, 1);
    for (int linear = 0; linear < 2; linear++) {
        sample.options.linear = linear;
        const struct model *model =
            LOAD("{'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'COLOR_0': 1}}]}]}");
        assert_near(vec4_xyz(model->parts[0].mesh->colors[0]), linear ? 0.5f : 0.73536f, 0, 1);
        cr_assert_eq(model->parts[0].mesh->colors[0].w, 1);
    }
}

Test(model_geometry, nodes_compose_from_the_root_down)
{
    sample_triangle();
    const struct model *model =
        LOAD("{" MESH
             ", 'nodes': [{'mesh': 0, 'translation': [0, 0, 3], 'rotation': [0, 0, 0.70710678, 0.70710678], "
             "'scale': [2, 1, 1]}, {'children': [0], 'matrix': [-1,0,0,0, 0,1,0,0, 0,0,1,0, 10,20,30,1]}]}");
    assert_near(corner_position(model, 0, 1), 10, 22, 33);
    assert_near(corner_position(model, 0, 2), 11, 20, 33);
    cr_assert(mat4_mirrors(&model->parts[0].to_model));
}

Test(model_geometry, only_the_default_scenes_visible_nodes_draw)
{
    sample_triangle();
    const struct model *model = LOAD(
        "{" MESH ", 'scene': 1, 'scenes': [{'nodes': [0]}, {'nodes': [1, 2, 4]}], 'nodes': [{'mesh': 0}, "
        "{'mesh': 0, 'translation': [7, 0, 0]}, {'children': [3], 'extensions': {'KHR_node_visibility': "
        "{'visible': false}}}, {'mesh': 0}, {'mesh': 0, 'scale': [0, 0, 0]}]}");
    cr_assert_eq(model->part_count, 1);
    assert_near(corner_position(model, 0, 0), 7, 0, 0);
}

Test(model_geometry, instances_share_one_mesh_and_apply_before_their_node)
{
    sample_triangle();
    FLOATS("VEC3", 1, 0, 0, 0, 5, 0);
    FLOATS("VEC3", 1, 1, 1, 3, 3, 3);
    const struct model *model =
        LOAD("{" MESH ", 'nodes': [{'mesh': 0, 'scale': [2, 2, 2], 'extensions': "
             "{'EXT_mesh_gpu_instancing': {'attributes': {'TRANSLATION': 1, 'SCALE': 2}}}}]}");
    cr_assert_eq(model->part_count, 2);
    cr_assert_eq(model->parts[0].mesh, model->parts[1].mesh);
    assert_near(corner_position(model, 0, 1), 4, 0, 0);
    assert_near(corner_position(model, 1, 1), 6, 10, 0);
}

Test(model_geometry, each_up_axis_turns_to_y_without_mirroring)
{
    FLOATS("VEC3", 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, -1, 0, 0, 0, -1, -1, 0, 0);
    for (int up = UP_Y; up <= UP_MINUS_X; up++) {
        sample.options.up = up;
        const struct model *model = LOAD("{" MESH_NODE "}");
        assert_near(corner_position(model, 0, up - UP_Y), 0, 1, 0);
        cr_assert_not(mat4_mirrors(&model->parts[0].to_model));
    }
}

Test(model_geometry, centring_is_exact_however_far_away)
{
    FLOATS("VEC3", 8e6f, 0, 0, 8e6f + 1, 0, 0, 8e6f, 1, 0);
    sample.options.centred = true;
    const struct model *model =
        LOAD("{" MESH ", 'nodes': [{'mesh': 0, 'scale': [0.1, 0.1, 0.1], 'translation': "
             "[6378137.25, 1e9, 0]}, {'mesh': 0, 'scale': [0.1, 0.1, 0.1], 'translation': [6378137.55, 1e9, "
             "0]}]}");
    assert_near(corner_position(model, 0, 0), -0.2f, -0.05f, 0);
    assert_near(corner_position(model, 1, 1), 0.2f, -0.05f, 0);
}

Test(model_geometry, cameras_and_lights_look_along_their_nodes_minus_z)
{
    const struct model *model = LOAD(
        "{'cameras': [{'name': 'top', 'type': 'perspective', 'perspective': {'yfov': 0.5, 'znear': 0.1}}, "
        "{'type': 'orthographic', 'orthographic': {'xmag': 1, 'ymag': 4, 'znear': 1, 'zfar': 9}}], "
        "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'spot', 'color': [1, 0.5, 0], "
        "'intensity': 6.2831853, 'spot': {'innerConeAngle': 0.2617994}}]}}, "
        "'nodes': [{'camera': 0, 'translation': [0, 5, 0], 'rotation': [-0.70710678, 0, 0, 0.70710678], "
        "'scale': [3, 3, 3], 'extensions': {'KHR_lights_punctual': {'light': 0}}}, {'camera': 1}]}");
    const struct camera *camera = &model->cameras[0].camera, *flat = &model->cameras[1].camera;
    cr_assert_str_eq(model->cameras[0].name, "top");
    assert_near(camera->position, 0, 5, 0);
    assert_near(vec3_normalize(vec3_sub(camera->look_at, camera->position)), 0, -1, 0);
    assert_near(camera->up, 0, 0, -1);
    assert_near(((vec3){camera->fov, camera->near, camera->far}), 28.64789f, 0.1f, 0);
    assert_near(((vec3){flat->ortho_size, flat->near, flat->far}), 4, 1, 9);
    const struct light *light = &model->lights[0];
    cr_assert(light->type == LIGHT_SPOT && light->attenuation == ATTENUATION_INVERSE_SQUARE &&
              light->range >= 1e9f);
    assert_near(light->position, 0, 5, 0);
    assert_near(light->direction, 0, -1, 0);
    assert_near(light->color, 2, 1, 0);
    assert_near(((vec3){light->inner_spot_angle, light->spot_angle, 0}), 30, 90, 0);
}
