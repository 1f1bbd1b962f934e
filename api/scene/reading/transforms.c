#include "api/scene/reading/transforms.h"

bool rotation_read(const struct node *node, const struct key *key, void *field)
{
    size_t count = json_array_size(node->json);
    float q[4] = {0};
    if (count != 3 && count != 4)
        return node_fail(node, "must be three angles in degrees, or a quaternion [x, y, z, w]");
    if (!node_numbers(node, count, key->low, key->high, q))
        return false;
    float length = hypotf(vec3_length((vec3){q[0], q[1], q[2]}), q[3]);
    if (count == 4 && length < 1e-12f)
        return node_fail(node, "is a quaternion of no length; [0, 0, 0, 1] is no rotation");
    *(vec4 *)field = count == 3 ? quaternion_from_euler((vec3){q[0], q[1], q[2]})
                                : (vec4){q[0] / length, q[1] / length, q[2] / length, q[3] / length};
    return true;
}

bool scale_read(const struct node *node, const struct key *key, void *field)
{
    float factor = 1;
    if (json_is_array(node->json))
        return node_numbers(node, 3, key->low, key->high, field);
    bool valid = node_number(node, key->low, key->high, &factor);
    *(vec3 *)field = (vec3){factor, factor, factor};
    return valid;
}

bool matrix_read(const struct node *node, const struct key *key, void *field)
{
    mat4 *matrix = field;
    size_t count = json_array_size(node->json);
    bool in_rows = count == 4 && json_is_array(json_array_get(node->json, 0));
    if (!in_rows && count != 16)
        return node_fail(node, "must be 16 numbers row by row, or four rows of four");
    for (size_t i = 0; i < count; i++) {
        struct node item = node_item(node, i);
        if (!(in_rows ? node_numbers(&item, 4, key->low, key->high, matrix->m[i])
                      : node_number(&item, key->low, key->high, &matrix->m[i / 4][i % 4])))
            return false;
    }
    /* An inverse that was worked out in floats is a little off. */
    for (int k = 0; k < 4; k++) {
        if (fabsf(matrix->m[3][k] - (k == 3 ? 1.0f : 0.0f)) > 1e-4f)
            return node_fail(node,
                             "must end with the row 0, 0, 0, 1; if it is written column by column, as in "
                             "glTF, transpose it");
        matrix->m[3][k] = k == 3 ? 1 : 0;
    }
    return true;
}
