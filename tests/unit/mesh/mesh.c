#include "renderer/geometry/strokes.h"
#include "renderer/mesh/builder.h"
#include "renderer/scene/scene.h"
#include "tests/unit/mesh/fixture.h"

#include <stdlib.h>
#include <string.h>

static const struct vertex *corner(const struct mesh *mesh, size_t index)
{
    return &mesh->vertices[mesh->indices[index]];
}

static vec3 normal_of_triangle(const struct mesh *mesh, size_t index)
{
    vec3 a = corner(mesh, 3 * index)->position;
    return vec3_normalize(vec3_cross(vec3_sub(corner(mesh, 3 * index + 1)->position, a),
                                     vec3_sub(corner(mesh, 3 * index + 2)->position, a)));
}

static struct mesh *primitive(const char *name)
{
    int index = 0;
    while (strcmp(mesh_primitive_name(index), name) != 0)
        index++;
    return mesh_create_primitive(index, test_workspace(false));
}

/* The primitive's triangles, each with its own three positions and nothing else. */
static struct mesh *from_soup(const char *name, float scale, float crease_degrees)
{
    struct mesh *shape = primitive(name);
    uint32_t count = 3 * shape->primitive_count;
    vec3 *positions = calloc(count, sizeof *positions);
    for (uint32_t i = 0; i < count; i++)
        positions[i] = vec3_scale(corner(shape, i)->position, scale);
    struct mesh_source source = {
        .vertex_count = count, .positions = (float *)positions, .crease_degrees = crease_degrees};
    struct mesh *mesh = mesh_create(&source, test_workspace(false));
    for (uint32_t i = 0; i < count; i++)
        assert_near(corner(mesh, i)->position, positions[i], 0);
    free(positions);
    mesh_destroy(shape);
    return mesh;
}

Test(mesh, primitives_have_their_stated_size_and_volume)
{
    static const struct {
        const char *name;
        vec3 half_size;
        float volume;
    } shapes[] = {
        {"quad", {0.5f, 0.5f, 0}, 0},
        {"plane", {5, 0, 5}, 0},
        {"cube", {0.5f, 0.5f, 0.5f}, 1},
        {"sphere", {0.5f, 0.5f, 0.5f}, PI_F / 6},
        {"cylinder", {0.5f, 1, 0.5f}, PI_F / 2},
        {"capsule", {0.5f, 1, 0.5f}, PI_F / 4 + PI_F / 6},
        {"cone", {0.5f, 0.5f, 0.5f}, PI_F / 12},
        {"torus", {0.5f, 0.125f, 0.5f}, 2 * PI_F * PI_F * 0.375f / 64},
    };
    cr_assert_null(mesh_primitive_name(COUNT_OF(shapes)));
    for (size_t k = 0; k < COUNT_OF(shapes); k++) {
        struct mesh *mesh = primitive(shapes[k].name);
        assert_near(mesh->bounds.high, shapes[k].half_size, 1e-6f);
        assert_near(mesh->bounds.low, vec3_scale(shapes[k].half_size, -1), 1e-6f);
        float volume = 0;
        for (size_t i = 0; i < 3 * (size_t)mesh->primitive_count; i += 3)
            volume += vec3_dot(corner(mesh, i)->position,
                               vec3_cross(corner(mesh, i + 1)->position, corner(mesh, i + 2)->position));
        cr_assert_float_eq(volume / 6, shapes[k].volume, 0.02f * shapes[k].volume, "%s", shapes[k].name);
        mesh_destroy(mesh);
    }
}

Test(mesh, primitives_frames_agree_with_their_faces_and_uvs)
{
    for (int k = 0; mesh_primitive_name(k); k++) {
        struct mesh *mesh = mesh_create_primitive(k, test_workspace(false));
        for (size_t i = 0; i < mesh->primitive_count; i++) {
            const struct vertex *a = corner(mesh, 3 * i), *b = corner(mesh, 3 * i + 1),
                                *c = corner(mesh, 3 * i + 2);
            vec3 along_u = vec3_sub(vec3_scale(vec3_sub(c->position, a->position), b->v - a->v),
                                    vec3_scale(vec3_sub(b->position, a->position), c->v - a->v));
            vec4 tangent = mesh->tangents[mesh->indices[3 * i]];
            cr_assert_lt((b->u - a->u) * (c->v - a->v), (c->u - a->u) * (b->v - a->v), "mirrored uvs");
            cr_assert_eq(tangent.w, 1);
            assert_near(a->normal, normal_of_triangle(mesh, i), 0.2f);
            assert_near(vec4_xyz(tangent), vec3_normalize(along_u), 0.1f);
        }
        mesh_destroy(mesh);
    }
}

Test(mesh, a_smooth_soup_is_welded_at_any_scale)
{
    static const float scales[] = {1, 1e-18f, 1e18f};
    for (size_t k = 0; k < COUNT_OF(scales); k++) {
        struct mesh *mesh = from_soup("sphere", scales[k], 30);
        /* Euler's formula, for a closed surface with no holes. */
        cr_assert_eq(mesh->vertex_count, mesh->primitive_count / 2 + 2);
        for (uint32_t i = 0; i < mesh->vertex_count; i++)
            assert_near(mesh->vertices[i].normal, vec3_normalize(mesh->vertices[i].position), 0.01f);
        mesh_destroy(mesh);
    }
}

Test(mesh, the_crease_angle_decides_what_stays_sharp)
{
    struct mesh *sharp = from_soup("cube", 1, 80), *round = from_soup("cube", 1, 100),
                *flat = from_soup("sphere", 1, 0);
    cr_assert_eq(sharp->vertex_count, 24);
    cr_assert_eq(round->vertex_count, 8);
    for (size_t i = 0; i < 36; i++) {
        assert_near(corner(sharp, i)->normal, normal_of_triangle(sharp, i / 3), 1e-6f);
        assert_near(corner(round, i)->normal, vec3_normalize(corner(round, i)->position), 1e-6f);
    }
    for (size_t i = 0; i < 3 * (size_t)flat->primitive_count; i++)
        assert_near(corner(flat, i)->normal, normal_of_triangle(flat, i / 3), 1e-5f);
    mesh_destroy(sharp);
    mesh_destroy(round);
    mesh_destroy(flat);
}

static const float square[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 99, 99, 99};
static const uint32_t square_indices[] = {0, 1, 2, 0, 2, 3};

static struct mesh_source square_source(void)
{
    return (struct mesh_source){
        .vertex_count = 5, .index_count = 6, .indices = square_indices, .positions = square};
}

Test(mesh, given_normals_are_normalized_and_zero_ones_replaced)
{
    struct mesh_source source = square_source();
    source.normals = (const float[15]){0, 3, 4};
    source.colors = (const float[20]){[12] = 0.5f};
    struct mesh *mesh = mesh_create(&source, test_workspace(false));
    assert_near(corner(mesh, 0)->normal, (vec3){0, 0.6f, 0.8f}, 1e-6f);
    assert_near(corner(mesh, 1)->normal, (vec3){0, 0, 1}, 0);
    assert_near(mesh->bounds.high, (vec3){1, 1, 0}, 0);
    cr_assert_eq(mesh->colors[mesh->indices[5]].x, 0.5f);
    mesh_destroy(mesh);
}

Test(mesh, tangents_follow_u_with_the_bitangent_to_the_top)
{
    struct mesh_source source = square_source();
    source.want_tangents = true;
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        float left = (float)mirrored, right = 1 - left;
        source.uvs = (const float[10]){left, 1, right, 1, right, 0, left, 0};
        struct mesh *mesh = mesh_create(&source, test_workspace(false));
        vec4 tangent = mesh->tangents[0];
        assert_near(vec4_xyz(tangent), (vec3){right - left, 0, 0}, 1e-6f);
        assert_near(vec3_scale(vec3_cross((vec3){0, 0, 1}, vec4_xyz(tangent)), tangent.w), (vec3){0, 1, 0},
                    1e-6f);
        mesh_destroy(mesh);
    }
}

/* On the square, u is x in the first triangle and y in the second, and v is 1 - y and then 1 - x. */
Test(mesh, a_mirrored_seam_splits_its_vertices)
{
    struct mesh_source source = square_source();
    source.crease_degrees = 30;
    source.uvs = (const float[10]){0, 1, 1, 1, 1, 0, 1, 1};
    source.colors = (const float[20]){[8] = 0.5f};
    struct mesh *plain = mesh_create(&source, test_workspace(false));
    source.want_tangents = true;
    struct mesh *made[] = {mesh_create(&source, test_workspace(false)),
                           mesh_create_with_tangents(plain, test_workspace(false))};
    cr_assert(mesh_lacks_tangents(plain));
    for (size_t k = 0; k < COUNT_OF(made); mesh_destroy(made[k++])) {
        cr_assert(made[k]->vertex_count == plain->vertex_count + 2 && !mesh_lacks_tangents(made[k]));
        for (size_t i = 0; i < 6; i++) {
            vec4 tangent = made[k]->tangents[made[k]->indices[i]];
            assert_near(vec4_xyz(tangent), i < 3 ? (vec3){1, 0, 0} : (vec3){0, 1, 0}, 1e-6f);
            assert_near(corner(made[k], i)->position, corner(plain, i)->position, 0);
            cr_assert_eq(tangent.w, i < 3 ? 1 : -1);
            cr_assert_eq(made[k]->colors[made[k]->indices[i]].x, plain->colors[plain->indices[i]].x);
        }
    }
    mesh_destroy(plain);
}

Test(mesh, clusters_bound_their_triangles)
{
    struct mesh *mesh = primitive("capsule");
    size_t narrow = 0;
    for (size_t i = 0; i < 3 * (size_t)mesh->primitive_count; i++) {
        const struct cluster *cluster = &mesh->clusters[i / 3 / CLUSTER_TRIANGLES];
        cr_assert_leq(vec3_length(vec3_sub(corner(mesh, i)->position, cluster->centre)), cluster->radius);
        if (cluster->sin_cone > 1)
            continue;
        vec3 normal = normal_of_triangle(mesh, i / 3);
        cr_assert_gt(vec3_dot(normal, cluster->axis), 0);
        cr_assert_leq(vec3_length(vec3_cross(normal, cluster->axis)), cluster->sin_cone);
        narrow++;
    }
    cr_assert_gt(narrow, 2 * mesh->primitive_count);
    mesh_destroy(mesh);
}

Test(mesh, crowded_fans_give_unit_normals_in_any_task_order)
{
    enum { COUNT = 9 * MESH_BATCH };
    float *positions = calloc(COUNT, sizeof(float[3]));
    uint32_t seed = 1;
    for (size_t i = 0; i < 3 * (size_t)COUNT; i++)
        positions[i] = floorf(4 * random_share(&seed));
    struct mesh_source source = {.vertex_count = COUNT, .positions = positions, .crease_degrees = 40};
    struct mesh *a = mesh_create(&source, test_workspace(false)),
                *b = mesh_create(&source, test_workspace(true));
    cr_assert_eq(a->vertex_count, b->vertex_count);
    cr_assert_arr_eq(a->vertices, b->vertices, a->vertex_count * sizeof(struct vertex));
    cr_assert_arr_eq(a->indices, b->indices, COUNT * sizeof(uint32_t));
    for (uint32_t i = 0; i < a->vertex_count; i++)
        cr_assert_float_eq(vec3_length(a->vertices[i].normal), 1, 1e-5f);
    mesh_destroy(a);
    mesh_destroy(b);
    free(positions);
}

Test(mesh, an_empty_source_gives_an_empty_mesh)
{
    struct mesh *mesh = mesh_create(&(struct mesh_source){0}, test_workspace(false));
    cr_assert(mesh->primitive_count == 0 && box_is_empty(mesh->bounds));
    mesh_destroy(mesh);
}

static vec3 on_screen(const struct view *view, vec3 point)
{
    return vec3_scale(mat4_point(&view->world_to_clip, point),
                      -1 / mat4_point(&view->world_to_view, point).z);
}

Test(strokes, keep_their_width_face_the_camera_and_end_at_the_near_plane)
{
    struct camera camera = {.position = {0, 0, 4}, .up = {0, 1, 0}, .fov = 60, .near = 1, .far = 50};
    struct view view = view_of_camera(&camera, 200, 100, box_empty());
    struct workspace work = *test_workspace(false);
    work.arena = arena_create(1 << 20);
    const float lines[] = {0, 1, -5, 1, 0, 4, 0, 0, 2, 1, 1, 2};
    struct mesh_source source = {.topology = TOPOLOGY_LINES, .vertex_count = 4, .positions = lines};
    mat4 doubled = mat4_compose((vec3){0}, (vec4){0, 0, 0, 1}, (vec3){2, 2, 2});
    for (; source.topology <= TOPOLOGY_POINTS; source.topology++) {
        bool line = source.topology == TOPOLOGY_LINES;
        struct mesh *mesh = mesh_create(&source, &work);
        const struct mesh *quads = mesh_expand_strokes(mesh, &doubled, 0, &view, &work);
        cr_assert_eq(quads->primitive_count, line ? 4 : 8);
        for (int end = 0; end < 4; end += 2) {
            vec3 a = on_screen(&view, mat4_point(&doubled, quads->vertices[end].position));
            vec3 b = on_screen(&view, mat4_point(&doubled, quads->vertices[end + 1].position));
            cr_assert_float_eq(vec3_length(vec3_sub(a, b)), line ? 1.5f : 2.5f, 1e-3f);
        }
        cr_assert_float_eq(2 * quads->vertices[2].position.z, line ? 3 : -10, 1e-5f);
        cr_assert_gt(
            vec3_dot(normal_of_triangle(quads, 0), vec3_sub((vec3){0, 0, 2}, quads->vertices[0].position)),
            0);
        assert_near(normal_of_triangle(quads, 2), (vec3){0, 0, 0}, 0);
        assert_near(quads->vertices[0].normal, (vec3){0, 0, 1}, 1e-6f);
        mesh_destroy(mesh);
    }
    arena_destroy(work.arena);
}
