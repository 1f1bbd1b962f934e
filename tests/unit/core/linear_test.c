#include "renderer/scene/scene.h"
#include "renderer/scene/view.h"

#include <criterion/criterion.h>

static bool near(vec3 a, vec3 b)
{
    return vec3_length(vec3_sub(a, b)) < 1e-4f;
}

static const vec3 origin = {0, 0, 0}, one = {1, 1, 1};

Test(linear, euler_angles_turn_about_z_then_x_then_y)
{
    mat4 turn = mat4_compose(origin, quaternion_from_euler((vec3){90, 90, 90}), one);
    /* x goes to y, then z, then x; y goes to -x, stays, then goes to z. */
    cr_assert(near(mat4_direction(&turn, (vec3){1, 0, 0}), (vec3){1, 0, 0}));
    cr_assert(near(mat4_direction(&turn, (vec3){0, 1, 0}), (vec3){0, 0, 1}));
}

Test(linear, normals_stay_perpendicular_and_outward_when_mirrored)
{
    mat4 a = mat4_compose((vec3){1, 2, 3}, quaternion_from_euler((vec3){10, 20, 30}), (vec3){-2, 5, 0.5f});
    mat4 normals = mat4_for_normals(&a), inverse;
    vec3 normal = mat4_direction(&normals, one);
    cr_assert(mat4_mirrors(&a));
    cr_assert_float_eq(vec3_dot(normal, mat4_direction(&a, (vec3){1, -1, 0})), 0, 1e-5);
    cr_assert_gt(vec3_dot(normal, mat4_direction(&a, one)), 0);
    cr_assert(mat4_invert_affine(&a, &inverse));
    cr_assert(near(mat4_point(&inverse, mat4_point(&a, (vec3){4, 5, 6})), (vec3){4, 5, 6}));
}

Test(linear, a_flattened_mesh_keeps_its_normal_and_has_no_inverse)
{
    mat4 flat = mat4_compose(origin, (vec4){0, 0, 0, 1}, (vec3){2, 3, 0}), normals = mat4_for_normals(&flat);
    cr_assert(near(mat4_direction(&normals, (vec3){0, 0, 1}), (vec3){0, 0, 1}));
    cr_assert_not(mat4_invert_affine(&flat, &normals));
}

Test(view, looking_straight_down_puts_minus_z_at_the_top)
{
    struct camera camera = {.position = {0, 5, 0}, .up = {0, 1, 0}, .fov = 90};
    struct view view = view_of_camera(&camera, 200, 100, (struct box){{-1, -1, -1}, one});
    cr_assert(near(view.up, (vec3){0, 0, -1}) && near(view.right, (vec3){1, 0, 0}));
    cr_assert(view.near > 0 && view.near < 4 && view.far > 6);
    cr_assert(view_sees(&view, (struct box){{9, 0, 0}, {12, 0, 0}}));
    cr_assert_not(view_sees(&view, (struct box){{11, 0, 0}, {12, 0, 0}}));
}
