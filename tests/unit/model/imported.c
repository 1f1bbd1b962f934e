/* What an imported model carries besides its picture. */
#include "api/model/import/import.h"
#include "tests/unit/model/sample.h"

#include <string.h>

TestSuite(model_imported, .init = sample_begin, .fini = sample_end);

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

Test(model_imported, a_quads_diagonal_is_marked)
{
    static const char text[] = SQUARE "f 1 2 4\nf 1 2 3 4\nf 2 3 4\n";
    const struct model *model = sample_load_file("a.obj", text, strlen(text));
    cr_assert(model, "%s", sample.problem.detail);
    cr_assert_arr_eq(model->parts[0].mesh->diagonals, ((uint8_t[]){0, 4, 1, 0}), 4);
    assert_near(corner_position(model, 0, 5), 1, 1, 0);
    assert_near(corner_position(model, 0, 7), 1, 1, 0);
}

Test(model_imported, objects_and_groups_are_named_nodes)
{
    static const char text[] = SQUARE "f 1 2 3\no cart\ng unused\ng left wheel\nf 1 2 3\ng axle\nf 1 2 4\n"
                                      "g left wheel\nf 2 3 4\no horse\nf 1 3 4\n";
    struct file file;
    cr_assert(sample_load_file("a.obj", text, strlen(text)));
    cr_assert(load_wrap(sample.load, "a.obj", (struct bytes){(const uint8_t *)text, strlen(text)}, &file));
    struct asset *asset = asset_create(sample.load, &file, &sample.options, import_decode);
    cr_assert(asset && asset->nodes.count == 4 && asset->parts.count == 4);
    static const char *const names[] = {"cart", "left wheel", "axle", "horse"};
    static const int parents[] = {-1, 0, 0, -1}, nodes_of_parts[] = {-1, 1, 2, 3};
    for (int i = 0; i < 4; i++) {
        cr_expect_str_eq(asset->nodes.items[i].name, names[i]);
        cr_expect_eq(asset->nodes.items[i].parent, parents[i]);
        cr_expect_eq(asset->parts.items[i].node, nodes_of_parts[i]);
    }
    cr_expect_eq(asset->meshes.items[1].primitive_count, 2);
    asset_destroy(asset);
}
