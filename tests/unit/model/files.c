#include "api/model/gltf/draco.h"
#include "tests/unit/model/draco_sample.h"
#include "tests/unit/model/sample.h"

#include <meshoptimizer.h>
#include <string.h>
#include <sys/resource.h>

TestSuite(model_files, .init = sample_begin, .fini = sample_end);

static const struct model *load_text(const char *name, const char *text)
{
    return sample_load_file(name, text, strlen(text));
}

static bool is_model(const char *name, const char *text)
{
    return model_recognize(name, (struct bytes){(const uint8_t *)text, strlen(text)});
}

#define TEXT_WITH_BUFFER(uri)                                                                               \
    "\xef\xbb\xbf\r\n{\"asset\" : {\"version\": \"2.0\"},\r\n\"meshes\": [{\"primitives\": "                \
    "[{\"attributes\": "                                                                                    \
    "{\"POSITION\": 0}}]}], \"accessors\": [{\"bufferView\": 0, \"type\": \"VEC3\", \"componentType\": "    \
    "5121, "                                                                                                \
    "\"count\": 3}], \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 9}], \"buffers\": [{\"uri\": \"" uri \
    "\"}]}"

Test(model_files, a_buffer_is_a_data_uri_or_a_side_file)
{
    const struct model *model =
        load_text("", TEXT_WITH_BUFFER("data:application/octet-stream;base64,AAAAAQAAAAIA"));
    cr_assert(model, "%s", sample.problem.detail);
    assert_near(corner_position(model, 0, 2), 0, 2, 0);

    const char *text = TEXT_WITH_BUFFER("%E2%9D%A4%20one.bin");
    assert_refused(load_text("a.gltf", text), "\"\xe2\x9d\xa4 one.bin\" is missing");
    sample.parts[0] = (struct api_part){"\xe2\x9d\xa4 one.bin", {(const uint8_t *)"\0\0\0\1\0\0\0\3", 9}};
    sample.request.part_count = 1;
    assert_near(corner_position(load_text("a.gltf", text), 0, 2), 0, 3, 0);
}

Test(model_files, a_scene_is_not_taken_for_a_model)
{
    cr_assert(is_model(NULL, TEXT_WITH_BUFFER("a.bin")));
    cr_assert(is_model("A.GLB", ""));
    cr_assert_not(is_model("a.json", "{\"objects\": [{\"name\": \"asset\"}, {\"name\": \"version\"}]}"));
}

Test(model_files, what_is_no_model_is_refused_as_such)
{
    assert_refused(load_text("", ""), "not a model");
    assert_refused(load_text("", "<html>Not found</html>"), "not a model");
    assert_refused(load_text("a.glb", "<html>Not found</html>"), "a.glb: this is not a glTF model");
    assert_refused(load_text("a.gltf", "[]"), "no asset.version");
    assert_refused(load_text("a.glb", "version https://git-lfs.github.com/spec/v1\n"), "Git LFS");
    REFUSED("glTF 1.0", "{'asset': {'version': '1.0'}}");
    REFUSED("nothing to draw", "{}");
}

Test(model_files, unsupported_extensions_are_named)
{
    sample_triangle();
    REFUSED("KHR_texture_basisu",
            "{" MESH_NODE ", 'extensionsRequired': ['KHR_mesh_quantization', 'KHR_texture_basisu']}");
    LOAD("{" MESH_NODE ", 'extensionsUsed': ['KHR_materials_ior', 'KHR_materials_dispersion']}");
    cr_assert_eq(sample.warnings.count, 1);
    cr_assert(strstr(sample.warnings.texts[0], "KHR_materials_dispersion"));
}

Test(model_files, every_cut_of_a_glb_is_refused)
{
    sample_triangle();
    struct bytes glb = sample_pack(sample_json("{" MESH_NODE "}"));
    for (size_t size = 4; size < glb.size; size++)
        assert_refused(sample_load_file("a.glb", glb.data, size), "cut short");
}

Test(model_files, counts_are_checked_against_the_bytes)
{
    sample_triangle();
    sample_amend(sample.accessors, 0, sample_json("{'count': 4000000000}"));
    REFUSED("meshes[0]: primitives[0]: accessors[0]: 4000000000 elements", "{" MESH_NODE "}");
    json_object_del(json_array_get(sample.accessors, 0), "bufferView");
    REFUSED("more than the file has bytes", "{" MESH_NODE "}");
    sample_amend(sample.accessors, 0, sample_json("{'count': 3, 'bufferView': 0}"));
    sample_amend(sample.views, 0, sample_json("{'byteOffset': 4294967295}"));
    REFUSED("buffers[0] has only 36", "{" MESH_NODE "}");
}

Test(model_files, faulty_geometry_is_named)
{
    sample_triangle();
    ACCESSOR("SCALAR", U16, uint16_t, 0, 1, 3);
    FLOATS("VEC3", 0, 0, 0, NAN, 0, 0, 0, 1, 0);
    FLOATS("VEC3", 0, 0, 1);
    REFUSED("index 3 is past",
            "{'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1}]}]}");
    REFUSED("position is not a finite", "{'meshes': [{'primitives': [{'attributes': {'POSITION': 2}}]}]}");
    REFUSED("NORMAL: it has 1 elements",
            "{'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'NORMAL': 3}}]}]}");
    REFUSED("no accessors[9]", "{'meshes': [{'primitives': [{'attributes': {'POSITION': 9}}]}]}");
    REFUSED("it is a SCALAR", "{'meshes': [{'primitives': [{'attributes': {'POSITION': 1}}]}]}");
    REFUSED("\"scale\" must be 3 numbers", "{" MESH ", 'nodes': [{'mesh': 0, 'scale': [1, 1]}]}");
    REFUSED("lies beyond", "{" MESH ", 'nodes': [{'mesh': 0, 'scale': [1e30, 1, 1]}]}");
}

Test(model_files, nodes_must_form_a_tree)
{
    sample_triangle();
    REFUSED("cycle", "{" MESH ", 'nodes': [{'mesh': 0, 'children': [0]}]}");
    REFUSED("cycle", "{" MESH ", 'nodes': [{'mesh': 0}, {'children': [2]}, {'children': [1]}]}");
    REFUSED("already a child", "{" MESH ", 'nodes': [{'children': [1, 1]}, {'mesh': 0}]}");
}

Test(model_files, a_very_deep_hierarchy_loads)
{
    enum { DEPTH = 50000 };
    sample_triangle();
    json_t *document = sample_json("{" MESH_NODE "}");
    for (int i = 0; i < DEPTH; i++)
        json_array_append_new(json_object_get(document, "nodes"),
                              json_pack("{s[i]s[iii]}", "children", i, "translation", 0, 0, 1));
    assert_near(corner_position(sample_load(document), 0, 1), 1, 0, DEPTH);
}

Test(model_files, instancing_stops_at_the_object_limit)
{
    sample_triangle();
    sample_accessor("VEC3", I8, (int8_t[60000]){0}, 60000);
    json_t *document = sample_json("{" MESH ", 'nodes': []}");
    for (int i = 0; i < 1000; i++)
        json_array_append_new(json_object_get(document, "nodes"),
                              sample_json("{'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': "
                                          "{'attributes': {'TRANSLATION': 1}}}}"));
    assert_refused(sample_try(document), "objects");
    cr_assert_eq(sample.problem.fault, FAULT_OVER_LIMIT);
}

static int add_meshopt_view(const uint8_t *packed, size_t size, const char *keys)
{
    size_t offset = sample.binary_bytes;
    int view = sample_view(packed, size);
    sample_amend(sample.views, view,
                 sample_json("{'buffer': 1, 'extensions': {'EXT_meshopt_compression': {'buffer': 0, "
                             "'byteOffset': %zu, 'byteLength': %zu, %s}}}",
                             offset, size, keys));
    return view;
}

Test(model_files, meshopt_views_are_unpacked_and_filtered)
{
    /* An exponent in the top byte and a mantissa below: 0x02000003 is 3 × 2². */
    const uint32_t positions[] = {0, 0, 0, 0x02000003, 0, 0, 0, 0xff000001, 0};
    uint8_t packed[512];
    size_t size = meshopt_encodeIndexBuffer(packed, sizeof packed, (unsigned[]){0, 1, 2}, 3);
    add_meshopt_view(packed, size, "'mode': 'TRIANGLES', 'byteStride': 2, 'count': 3");
    size = meshopt_encodeVertexBuffer(packed, sizeof packed, positions, 3, 12);
    add_meshopt_view(packed, size,
                     "'mode': 'ATTRIBUTES', 'filter': 'EXPONENTIAL', 'byteStride': 12, 'count': 3");
    sample_bare_accessor(sample_json("{'bufferView': 1, 'type': 'VEC3', 'componentType': 5126, 'count': 3}"));
    sample_bare_accessor(
        sample_json("{'bufferView': 0, 'type': 'SCALAR', 'componentType': 5123, 'count': 3}"));
    const struct model *model =
        LOAD("{'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1}]}]}");
    assert_near(corner_position(model, 0, 1), 12, 0, 0);
    assert_near(corner_position(model, 0, 2), 0, 0.5f, 0);

    const char *const faults[][2] = {
        {"'byteStride': 6, 'count': 3", "do not go together"},
        {"'byteStride': 12, 'count': 3, 'filter': 'QUATERNION'", "do not go together"},
        {"'byteStride': 12, 'count': 300000000", "cannot hold"},
        {"'byteStride': 16, 'count': 3", "damaged"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        sample_amend(sample.accessors, 0,
                     sample_json("{'bufferView': %d}", add_meshopt_view(packed, size, faults[i][0])));
        REFUSED(faults[i][1], "{" MESH_NODE "}");
    }
}

#define DRACO                                                                    \
    "{'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'extensions': " \
    "{'KHR_draco_mesh_compression': "                                            \
    "{'bufferView': %d, 'attributes': {'POSITION': %d}}}}]}]}"

Test(model_files, draco_meshes_are_unpacked)
{
    sample_bare_accessor(sample_json("{'type': 'VEC3', 'componentType': 5126, 'count': 3}"));
    for (int method = 0; method < 2; method++) {
        uint8_t packed[512];
        size_t size =
            draco_sample_encode((float[]){0, 0, 1, 2, 0, 1, 0, 3, 1}, method, packed, sizeof packed);
        int view = sample_view(packed, size);
        const struct model *model = LOAD(DRACO, view, 0);
        assert_near(model->parts[0].mesh->bounds.low, 0, 0, 1);
        assert_near(model->parts[0].mesh->bounds.high, 2, 3, 1);
        assert_near(corner_vertex(model, 0, 0)->normal, 0, 0, 1);
        REFUSED("no attribute 5", DRACO, view, 5);
        REFUSED("damaged", DRACO, sample_view(packed, size / 2), 0);
    }
    /* A header that claims 2^28 triangles. */
    REFUSED("triangles", DRACO, sample_view("DRACO\2\2\1\0\0\0\x80\x80\x80\x80\1\3", 17), 0);
}

Test(model_files, a_large_draco_mesh_is_within_the_decoders_allowance)
{
    enum { SIDE = 300 };
    static uint8_t packed[60000];
    size_t size = draco_sample_encode_grid(SIDE, packed, sizeof packed);
    sample_bare_accessor(sample_json("{'type': 'VEC3', 'componentType': 5126, 'count': 3}"));
    cr_assert_eq(LOAD(DRACO, sample_view(packed, size), 0)->parts[0].mesh->primitive_count, 2 * SIDE * SIDE);
}

static bool never_stopped(const void *context)
{
    (void)context;
    return false;
}

static bool stopped_after_the_start(const void *times_asked)
{
    return (*(int *)times_asked)++ > 0;
}

Test(model_files, a_large_draco_mesh_can_be_stopped_midway_and_the_next_one_decodes)
{
    enum { SIDE = 250 };
    static uint8_t packed[1 << 20];
    size_t size = draco_sample_encode_grid(SIDE, packed, sizeof packed);
    struct draco_counts counts;
    struct draco_mesh *mesh = NULL;
    cr_assert(draco_peek(packed, size, &counts));
    /* The first question comes before the start, and on a busy machine the end may come before the second. */
    enum draco_result result;
    int tries = 0;
    while ((result = draco_create(packed, size, &counts, stopped_after_the_start, &(int){0}, &mesh)) ==
               DRACO_DECODED &&
           ++tries < 100)
        draco_destroy(mesh);
    cr_assert_eq(result, DRACO_STOPPED);
    cr_assert_eq(draco_create(packed, size, &counts, never_stopped, NULL, &mesh), DRACO_DECODED);
    cr_assert_eq(counts.triangles, 2 * SIDE * SIDE);
    draco_destroy(mesh);
}

Test(model_files, a_count_within_draco_data_cannot_make_it_take_much_memory)
{
    uint8_t packed[1024], damaged[sizeof packed];
    size_t size = draco_sample_encode_grid(4, packed, sizeof packed);
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    int refused = 0;
    for (size_t i = 0; i + 4 <= size; i++) {
        struct draco_counts counts;
        memcpy(damaged, packed, size);
        memcpy(damaged + i, &(uint32_t){0x7fffff00}, 4);
        if (!draco_peek(damaged, size, &counts) || counts.triangles > 32 || counts.vertices > 96)
            continue;
        struct draco_mesh *mesh = NULL;
        draco_create(damaged, size, &counts, never_stopped, NULL, &mesh);
        refused += !mesh;
        draco_destroy(mesh);
    }
    getrusage(RUSAGE_SELF, &after);
    cr_assert_gt(refused, 0);
    cr_assert_lt(after.ru_maxrss - before.ru_maxrss, 150 << 10, "the peak rose by over 150 MiB");
}
