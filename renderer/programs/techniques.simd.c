#include "renderer/programs/techniques.h"

void plain_unlit_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    emit_color(out, albedo_of(uniforms, in));
}

void face_camera(const struct uniforms *uniforms, struct vertices *vertices, float tilt)
{
    const mat4 *to_world = &uniforms->object->to_world;
    const struct view *view = uniforms->view;
    mat4 to_object;
    if (!mat4_invert_affine(to_world, &to_object))
        return;
    vec3 eye =
        view->orthographic ? vec3_scale(view->forward, -1) : vec3_sub(view->eye, mat4_column(to_world, 3));
    vec3 up = vec3_normalize(mat4_column(to_world, 1)), own_front = vec3_normalize(mat4_column(to_world, 2));
    vec3 front = vec3_normalize(vec3_sub(eye, vec3_scale(up, (1 - tilt) * vec3_dot(eye, up))));
    if (vec3_dot(front, front) == 0)
        return;
    /* From straight above, the top lies away from the object's own front, as it does when seen from there. */
    if (fabsf(vec3_dot(front, up)) > 0.999f)
        up = vec3_scale(own_front, -vec3_dot(front, up));
    vec3 right = vec3_normalize(vec3_cross(up, front)), axes[3] = {right, vec3_cross(front, right), front};
    for (int k = 0; k < 3; k++)
        axes[k] = vec3_scale(axes[k], vec3_length(mat4_column(to_world, k)));
    if (mat4_mirrors(to_world))
        axes[0] = vec3_scale(axes[0], -1);
    mat4 turn = mat4_identity();
    for (int k = 0; k < 3; k++) {
        vec3 column = mat4_direction(&to_object, axes[k]);
        turn.m[0][k] = column.x;
        turn.m[1][k] = column.y;
        turn.m[2][k] = column.z;
    }
    mat4 for_normals = mat4_for_normals(&turn);
    vertices->position = transform_direction(&turn, vertices->position);
    vertices->tangent = normalize3(transform_direction(&turn, vertices->tangent));
    vertices->normal = normalize3(transform_direction(&for_normals, vertices->normal));
}

void move_in_world(const struct uniforms *uniforms, struct vertices *vertices, vfloat3 offset)
{
    mat4 to_object;
    if (mat4_invert_affine(&uniforms->object->to_world, &to_object))
        vertices->position = add3(vertices->position, transform_direction(&to_object, offset));
}
