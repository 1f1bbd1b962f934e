#include "tests/unit/model/sample.h"

#include <png.h>
#include <string.h>

TestSuite(model_materials, .init = sample_begin, .fini = sample_end);

static const union value *value_of(const struct model_material *material, const char *name)
{
    const struct property *property;
    int index = 0;
    while ((property = program_property(material->program, index)) && strcmp(property->name, name) != 0)
        index++;
    cr_assert(property, "%s has no %s", material->program->name, name);
    return &material->values[index];
}

static struct bytes grey_png(uint8_t level, uint8_t buffer[256])
{
    png_image image = {.version = PNG_IMAGE_VERSION, .width = 1, .height = 1, .format = PNG_FORMAT_GRAY};
    png_alloc_size_t size = 256;
    cr_assert(png_image_write_to_memory(&image, buffer, &size, 0, &level, 0, NULL));
    return (struct bytes){buffer, size};
}

static float first_texel(const struct model_material *material, const char *name)
{
    const struct texture *texture = value_of(material, name)->sampler.texture;
    cr_assert(texture, "%s has no texture", name);
    return (float)*(const int16_t *)texture->texels / TEXEL_ONE;
}

/* Texture 0 is the side file "a b.png", and texture 1 a file that is no image. */
static const struct model_material *load_material(const char *material)
{
    static uint8_t buffer[256];
    if (!json_array_size(sample.accessors)) {
        sample_triangle();
        FLOATS("VEC2", 0, 1, 1, 1, 0, 0);
        FLOATS("VEC2", 7, 7, 7, 7, 7, 7);
        sample.parts[0] = (struct api_part){"a b.png", grey_png(128, buffer)};
        sample.parts[1] = (struct api_part){"junk.png", {(const uint8_t *)"junk", 4}};
        sample.request.part_count = 2;
    }
    const struct model *model = LOAD(
        "{'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1, 'TEXCOORD_1': 1, "
        "'TEXCOORD_3': 2}, 'material': 0}]}], 'images': [{'uri': 'a%%20b.png'}, {'uri': 'junk.png'}], "
        "'samplers': [{'magFilter': 9728, 'wrapS': 33071, 'wrapT': 33648}], 'textures': [{'source': 0}, "
        "{'source': 1}, {'source': 0, 'sampler': 0}], 'materials': [%s, {'normalTexture': {'index': 1}}]}",
        material);
    return &model->materials[model->parts[0].material];
}

Test(model_materials, the_default_is_a_rough_white_metal)
{
    const struct model_material *material = load_material("{}");
    cr_assert_str_eq(material->program->name, "Standard");
    cr_assert(material->mode == MODE_OPAQUE && !material->double_sided);
    cr_assert(value_of(material, "_Metallic")->number == 1 && value_of(material, "_Roughness")->number == 1);
    assert_near(vec4_xyz(value_of(material, "_Color")->vector), 1, 1, 1);
}

Test(model_materials, alpha_modes_become_modes)
{
    const struct model_material *material =
        load_material("{'alphaMode': 'MASK', 'alphaCutoff': 0.25, 'doubleSided': true}");
    cr_assert(material->mode == MODE_CUTOUT && material->double_sided);
    cr_assert_eq(value_of(material, "_Cutoff")->number, 0.25f);
    cr_assert_eq(load_material("{'alphaMode': 'BLEND'}")->mode, MODE_TRANSPARENT);
}

Test(model_materials, factors_are_linear_so_a_gamma_scene_encodes_them)
{
    const char *unlit = "{'pbrMetallicRoughness': {'baseColorFactor': [0.5, 0, 1, 0.5]}, 'extensions': "
                        "{'KHR_materials_unlit': {}}}";
    cr_assert_str_eq(load_material(unlit)->program->name, "Unlit");
    assert_near(vec4_xyz(value_of(load_material(unlit), "_Color")->vector), 0.5f, 0, 1);
    sample.options.linear = false;
    vec4 color = value_of(load_material(unlit), "_Color")->vector;
    assert_near(((vec3){color.x, color.z, color.w}), 0.73536f, 1, 0.5f);
}

Test(model_materials, every_extension_reaches_its_properties)
{
    const struct model_material *material = load_material(
        "{'emissiveFactor': [1, 0.5, 0], 'emissiveTexture': {'index': 0}, 'occlusionTexture': {'index': 0, "
        "'strength': 0.1}, 'normalTexture': {'index': 0, 'scale': 0.2}, 'extensions': {"
        "'KHR_materials_emissive_strength': {'emissiveStrength': 4}, 'KHR_materials_ior': {'ior': 1.3}, "
        "'KHR_materials_specular': {'specularFactor': 0.3, 'specularColorFactor': [2, 1, 0], "
        "'specularTexture': {'index': 0}, 'specularColorTexture': {'index': 0}}, "
        "'KHR_materials_clearcoat': {'clearcoatFactor': 0.4, 'clearcoatRoughnessFactor': 0.5, "
        "'clearcoatTexture': "
        "{'index': 0}, 'clearcoatRoughnessTexture': {'index': 0}, 'clearcoatNormalTexture': {'index': 0, "
        "'scale': 0.6}}, "
        "'KHR_materials_sheen': {'sheenColorFactor': [0, 1, 0], 'sheenRoughnessFactor': 0.7, "
        "'sheenColorTexture': {'index': 0}, 'sheenRoughnessTexture': {'index': 0}}, "
        "'KHR_materials_transmission': {'transmissionFactor': 0.8, 'transmissionTexture': {'index': 0}}, "
        "'KHR_materials_volume': {'thicknessFactor': 0.9, 'thicknessTexture': {'index': 0}, "
        "'attenuationDistance': 3, 'attenuationColor': [0, 0, 1]}}}");
    cr_assert_str_eq(material->program->name, "Standard/Transmission");
    const char *const numbers[] = {"_OcclusionStrength", "_BumpScale",          "_SpecularFactor",
                                   "_Clearcoat",         "_ClearcoatRoughness", "_ClearcoatBumpScale",
                                   "_SheenRoughness",    "_Transmission",       "_Thickness"};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        cr_assert_float_eq(value_of(material, numbers[i])->number, 0.1 * (double)(i + 1), 1e-6, "%s",
                           numbers[i]);
    cr_assert(value_of(material, "_IOR")->number == 1.3f &&
              value_of(material, "_AttenuationDistance")->number == 3);
    assert_near(vec4_xyz(value_of(material, "_Emission")->vector), 4, 2, 0);
    assert_near(vec4_xyz(value_of(material, "_SpecularColor")->vector), 2, 1, 0);
    assert_near(vec4_xyz(value_of(material, "_SheenColor")->vector), 0, 1, 0);
    assert_near(vec4_xyz(value_of(material, "_AttenuationColor")->vector), 0, 0, 1);

    /* The first three are colours, and the rest data. Each kind is decoded once. */
    const char *const maps[] = {
        "_EmissionMap",      "_SpecularColorMap",  "_SheenColorMap",   "_OcclusionMap",
        "_BumpMap",          "_SpecularFactorMap", "_ClearcoatMap",    "_ClearcoatRoughnessMap",
        "_ClearcoatBumpMap", "_SheenRoughnessMap", "_TransmissionMap", "_ThicknessMap"};
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        cr_assert_float_eq(first_texel(material, maps[i]), i < 3 ? 0.21586 : 0.50196, 1e-3, "%s", maps[i]);
        cr_assert_eq(value_of(material, maps[i])->sampler.texture,
                     value_of(material, maps[i < 3 ? 0 : 3])->sampler.texture);
    }
}

Test(model_materials, iridescence_and_anisotropy_reach_their_properties)
{
    const struct model_material *material = load_material(
        "{'extensions': {'KHR_materials_iridescence': {'iridescenceFactor': 0.5, 'iridescenceIor': 2, "
        "'iridescenceThicknessMaximum': 600, 'iridescenceTexture': {'index': 0}, "
        "'iridescenceThicknessTexture': "
        "{'index': 0}}, 'KHR_materials_anisotropy': {'anisotropyStrength': 0.25, 'anisotropyRotation': "
        "7.85398163, 'anisotropyTexture': {'index': 0}}}}");
    const char *const numbers[] = {
        "_Iridescence", "_IridescenceIOR",    "_IridescenceThicknessMin", "_IridescenceThicknessMax",
        "_Anisotropy",  "_AnisotropyRotation"};
    const float expected[] = {0.5f, 2, 100, 600, 0.25f, 90};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        cr_assert_float_eq(value_of(material, numbers[i])->number, expected[i], 1e-3, "%s", numbers[i]);
    const char *const maps[] = {"_IridescenceMap", "_IridescenceThicknessMap", "_AnisotropyMap"};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        cr_assert_float_eq(first_texel(material, maps[i]), 0.50196, 1e-3, "%s", maps[i]);
}

Test(model_materials, specular_glossiness_overrules_its_fallback)
{
    const struct model_material *material =
        load_material("{'pbrMetallicRoughness': {'baseColorTexture': {'index': 1}}, 'extensions': "
                      "{'KHR_materials_pbrSpecularGlossiness': {'diffuseFactor': [0, 1, 0, 1], "
                      "'specularFactor': [0.1, 0.2, 0.3], "
                      "'glossinessFactor': 0.25, 'specularGlossinessTexture': {'index': 0}}}}");
    cr_assert(value_of(material, "_SpecularGlossiness")->number == 1 &&
              value_of(material, "_Glossiness")->number == 0.25f);
    assert_near(vec4_xyz(value_of(material, "_Color")->vector), 0, 1, 0);
    assert_near(vec4_xyz(value_of(material, "_SpecularColor")->vector), 0.1f, 0.2f, 0.3f);
    cr_assert_float_eq(first_texel(material, "_SpecularGlossinessMap"), 0.21586, 1e-3);
}

Test(model_materials, a_texture_carries_its_sampler_uv_set_and_transform)
{
    const struct model_material *material =
        load_material("{'occlusionTexture': {'index': 0}, 'emissiveTexture': {'index': 2, 'extensions': "
                      "{'KHR_texture_transform': "
                      "{'offset': [0, 1], 'rotation': 1.5707963, 'scale': [0.5, 0.25], 'texCoord': 3}}}}");
    struct sampler plain = value_of(material, "_OcclusionMap")->sampler,
                   odd = value_of(material, "_EmissionMap")->sampler;
    cr_assert(plain.filter == FILTER_TRILINEAR && plain.wrap_u == WRAP_REPEAT && !plain.second_uvs);
    cr_assert(odd.filter == FILTER_POINT && odd.wrap_u == WRAP_CLAMP && odd.wrap_v == WRAP_MIRROR &&
              odd.second_uvs);
    /* The extension's own example: this turn and offset show the image's lower left corner. */
    assert_near(((vec3){odd.transform[0][0], odd.transform[0][1], odd.transform[0][2]}), 0, 0.25f, 0);
    assert_near(((vec3){odd.transform[1][0], odd.transform[1][1], odd.transform[1][2]}), -0.5f, 0, 1);
}

Test(model_materials, geometry_only_opens_no_image)
{
    sample.options.geometry_only = true;
    cr_assert_null(load_material("{'normalTexture': {'index': 1}}")->program);
}

Test(model_materials, a_cached_model_follows_its_side_files_and_repeats_its_warnings)
{
    const char *textured = "{'occlusionTexture': {'index': 0}}";
    const struct model_material *first = load_material(textured);
    cr_assert_eq(load_material(textured), first);

    uint8_t buffer[256];
    sample.parts[0].content = grey_png(51, buffer);
    cr_assert_float_eq(first_texel(load_material(textured), "_OcclusionMap"), 0.2, 1e-3);

    sample.request.part_count = 0;
    for (int repeat = 0; repeat < 2; repeat++) {
        cr_assert_null(value_of(load_material(textured), "_OcclusionMap")->sampler.texture);
        cr_assert_eq(sample.warnings.count, 1);
        cr_assert_str_eq(sample.warnings.texts[0], "sample.glb: the image \"a b.png\" is missing");
    }

    sample.parts[0].name = "a%20b.png";
    sample.request.part_count = 1;
    cr_assert_float_eq(first_texel(load_material(textured), "_OcclusionMap"), 0.2, 1e-3);
    cr_assert_eq(sample.warnings.count, 0);
}

#define VARIANTS                                                                                         \
    "{'extensions': {'KHR_materials_variants': {'variants': [{'name': 'Oak'}, {'name': 'Ash'}]}}, "      \
    "'materials': "                                                                                      \
    "[{'name': 'plain'}, {'name': 'pale'}], 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, " \
    "'material': 0, 'extensions': {'KHR_materials_variants': {'mappings': [{'material': 1, 'variants': " \
    "[1]}]}}}]}]}"

Test(model_materials, a_variant_replaces_the_materials_that_it_maps)
{
    sample_triangle();
    const char *const variants[] = {NULL, "Ash", "Oak"}, *const expected[] = {"plain", "pale", "plain"};
    for (int i = 0; i < 3; i++) {
        sample.options.variant = variants[i];
        const struct model *model = LOAD(VARIANTS);
        cr_assert_str_eq(model->materials[model->parts[0].material].name, expected[i]);
    }
    sample.options.variant = "Elm";
    REFUSED("no variant \"Elm\": the model has \"Oak\", \"Ash\"", VARIANTS);
}
