#include "tests/unit/model/sample.h"

TestSuite(model_node_edits, .init = sample_begin, .fini = sample_end);

#define FAMILY                                                                                        \
    "{" MESH ", 'nodes': [{'name': 'arm', 'mesh': 0, 'translation': [5, 0, 0], 'scale': [1, -2, 1], " \
    "'children': [1]}, {'name': 'hand', 'mesh': 0, 'translation': [0, 1, 0]}]}"

static void edit(const struct node_edit *only)
{
    sample.options.edits = only;
    sample.options.edit_count = 1;
}

Test(model_node_edits, the_decoded_model_is_shared)
{
    sample_triangle();
    const struct mesh *mesh = LOAD(FAMILY)->parts[1].mesh;
    edit(&(struct node_edit){.name = "hand", .has_position = true, .position = {0, 0, 3}});
    const struct model *model = LOAD(FAMILY);
    cr_assert_eq(model->parts[1].mesh, mesh);
    assert_near(corner_position(model, 1, 0), 5, 0, 3);
}

Test(model_node_edits, a_rotation_keeps_the_axis_that_the_file_mirrors)
{
    sample_triangle();
    edit(&(struct node_edit){
        .name = "arm", .has_rotation = true, .rotation = quaternion_from_euler((vec3){0, 0, 90})});
    const struct model *model = LOAD(FAMILY);
    assert_near(corner_position(model, 0, 1), 5, 1, 0);
    assert_near(corner_position(model, 1, 0), 7, 0, 0);
}
