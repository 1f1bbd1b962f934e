/* glTF materials as built-in shaders. A table maps each key to the property of the same meaning. */
#include "api/model/gltf/reader.h"

#include <string.h>

enum kind { NUMBER, ANGLE, RGB, RGBA, TEXTURE, NORMAL_MAP };

struct row {
    const char *key, *property;
    enum kind kind;
    float initial;                          /* of a number, or each of a colour's channels */
    const char *scale_key, *scale_property; /* a number within a texture's object; it defaults to 1 */
};

#define VALUE(kind_, key_, property_, initial_)                                        \
    {                                                                                  \
        .kind = (kind_), .key = (key_), .property = (property_), .initial = (initial_) \
    }
#define MAP(key_, property_)                                    \
    {                                                           \
        .kind = TEXTURE, .key = (key_), .property = (property_) \
    }

static const struct row core_rows[] = {
    {"normalTexture", "_BumpMap", NORMAL_MAP, 0, "scale", "_BumpScale"},
    {"occlusionTexture", "_OcclusionMap", TEXTURE, 0, "strength", "_OcclusionStrength"},
    {0},
};

static const struct row emission_rows[] = {
    MAP("emissiveTexture", "_EmissionMap"),
    {0},
};

static const struct row base_color_rows[] = {
    VALUE(RGBA, "baseColorFactor", "_Color", 1),
    MAP("baseColorTexture", "_MainTex"),
    {0},
};

static const struct row metallic_roughness_rows[] = {
    VALUE(NUMBER, "metallicFactor", "_Metallic", 1),
    VALUE(NUMBER, "roughnessFactor", "_Roughness", 1),
    MAP("metallicRoughnessTexture", "_MetallicRoughnessMap"),
    {0},
};

static const struct row specular_glossiness_rows[] = {
    VALUE(RGBA, "diffuseFactor", "_Color", 1),
    MAP("diffuseTexture", "_MainTex"),
    VALUE(RGB, "specularFactor", "_SpecularColor", 1),
    VALUE(NUMBER, "glossinessFactor", "_Glossiness", 1),
    MAP("specularGlossinessTexture", "_SpecularGlossinessMap"),
    {0},
};

/* Extensions of the metallic-roughness model. */
static const struct {
    const char *name;
    struct row rows[7];
} layers[] = {
    {"KHR_materials_ior", {VALUE(NUMBER, "ior", "_IOR", 1.5f)}},
    {"KHR_materials_specular",
     {
         VALUE(NUMBER, "specularFactor", "_SpecularFactor", 1),
         MAP("specularTexture", "_SpecularFactorMap"),
         VALUE(RGB, "specularColorFactor", "_SpecularColor", 1),
         MAP("specularColorTexture", "_SpecularColorMap"),
     }},
    {"KHR_materials_clearcoat",
     {
         VALUE(NUMBER, "clearcoatFactor", "_Clearcoat", 0),
         MAP("clearcoatTexture", "_ClearcoatMap"),
         VALUE(NUMBER, "clearcoatRoughnessFactor", "_ClearcoatRoughness", 0),
         MAP("clearcoatRoughnessTexture", "_ClearcoatRoughnessMap"),
         {"clearcoatNormalTexture", "_ClearcoatBumpMap", NORMAL_MAP, 0, "scale", "_ClearcoatBumpScale"},
     }},
    {"KHR_materials_sheen",
     {
         VALUE(RGB, "sheenColorFactor", "_SheenColor", 0),
         MAP("sheenColorTexture", "_SheenColorMap"),
         VALUE(NUMBER, "sheenRoughnessFactor", "_SheenRoughness", 0),
         MAP("sheenRoughnessTexture", "_SheenRoughnessMap"),
     }},
    {"KHR_materials_iridescence",
     {
         VALUE(NUMBER, "iridescenceFactor", "_Iridescence", 0),
         MAP("iridescenceTexture", "_IridescenceMap"),
         VALUE(NUMBER, "iridescenceIor", "_IridescenceIOR", 1.3f),
         VALUE(NUMBER, "iridescenceThicknessMinimum", "_IridescenceThicknessMin", 100),
         VALUE(NUMBER, "iridescenceThicknessMaximum", "_IridescenceThicknessMax", 400),
         MAP("iridescenceThicknessTexture", "_IridescenceThicknessMap"),
     }},
    {"KHR_materials_anisotropy",
     {
         VALUE(NUMBER, "anisotropyStrength", "_Anisotropy", 0),
         VALUE(ANGLE, "anisotropyRotation", "_AnisotropyRotation", 0),
         MAP("anisotropyTexture", "_AnisotropyMap"),
     }},
    {"KHR_materials_transmission",
     {
         VALUE(NUMBER, "transmissionFactor", "_Transmission", 0),
         MAP("transmissionTexture", "_TransmissionMap"),
     }},
    {"KHR_materials_volume",
     {
         VALUE(NUMBER, "thicknessFactor", "_Thickness", 0),
         MAP("thicknessTexture", "_ThicknessMap"),
         VALUE(RGB, "attenuationColor", "_AttenuationColor", 1),
         VALUE(NUMBER, "attenuationDistance", "_AttenuationDistance", 0),
     }},
};

static vec4 read_color(struct gltf *gltf, const json_t *object, const char *key, size_t count, float initial)
{
    double color[4] = {initial, initial, initial, 1};
    gltf_numbers(gltf, object, key, color, count);
    return (vec4){(float)color[0], (float)color[1], (float)color[2], (float)color[3]};
}

static void apply_texture(struct gltf *gltf, struct gltf_material *material, const json_t *info,
                          const struct row *row)
{
    int uv_set = gltf_bind_texture(gltf, material, row->property, info);
    if (uv_set < 0)
        return;
    if (row->scale_key)
        asset_set_number(gltf->builder, material->index, row->scale_property,
                         (float)gltf_number(gltf, info, row->scale_key, 1));
    if (row->kind == NORMAL_MAP && !material->needs_tangents) {
        material->needs_tangents = true;
        material->tangents_follow_first_uvs = uv_set == 0;
    }
}

static void apply_rows(struct gltf *gltf, struct gltf_material *material, const json_t *object,
                       const struct row *rows)
{
    for (const struct row *row = rows; row->key && gltf_ok(gltf); row++) {
        if (row->kind == NUMBER)
            asset_set_number(gltf->builder, material->index, row->property,
                             (float)gltf_number(gltf, object, row->key, row->initial));
        else if (row->kind == ANGLE)
            asset_set_number(gltf->builder, material->index, row->property,
                             (float)fmod(gltf_number(gltf, object, row->key, 0) * (180 / M_PI), 360));
        else if (row->kind == RGB || row->kind == RGBA)
            asset_set_color(gltf->builder, material->index, row->property,
                            read_color(gltf, object, row->key, row->kind == RGB ? 3 : 4, row->initial));
        else
            apply_texture(gltf, material, gltf_object(gltf, object, row->key), row);
    }
}

static void apply_emission(struct gltf *gltf, struct gltf_material *material, const json_t *object)
{
    const json_t *extension = gltf_extension(gltf, object, "KHR_materials_emissive_strength");
    vec3 emission = vec3_scale(vec4_xyz(read_color(gltf, object, "emissiveFactor", 3, 0)),
                               (float)gltf_number(gltf, extension, "emissiveStrength", 1));
    asset_set_color(gltf->builder, material->index, "_Emission",
                    (vec4){emission.x, emission.y, emission.z, 1});
    apply_rows(gltf, material, object, emission_rows);
}

static void apply_layers(struct gltf *gltf, struct gltf_material *material, const json_t *object)
{
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        const json_t *extension = gltf_extension(gltf, object, layers[i].name);
        if (extension)
            apply_rows(gltf, material, extension, layers[i].rows);
    }
    if (gltf_extension(gltf, object, "KHR_materials_anisotropy") && !material->needs_tangents)
        material->needs_tangents = material->tangents_follow_first_uvs = true;
    /* An index of 0 stands for infinity: full reflectance at every angle. */
    if (gltf_number(gltf, gltf_extension(gltf, object, "KHR_materials_ior"), "ior", 1) == 0)
        asset_set_number(gltf->builder, material->index, "_IOR", INFINITY);
}

static void apply_lit(struct gltf *gltf, struct gltf_material *material, const json_t *object)
{
    const json_t *glossy = gltf_extension(gltf, object, "KHR_materials_pbrSpecularGlossiness");
    const json_t *metallic = gltf_object(gltf, object, "pbrMetallicRoughness");
    if (glossy) {
        asset_set_number(gltf->builder, material->index, "_SpecularGlossiness", 1);
        apply_rows(gltf, material, glossy, specular_glossiness_rows);
    } else {
        apply_rows(gltf, material, metallic, base_color_rows);
        apply_rows(gltf, material, metallic, metallic_roughness_rows);
    }
    apply_rows(gltf, material, object, core_rows);
    apply_emission(gltf, material, object);
    if (!glossy)
        apply_layers(gltf, material, object);
}

/* For points and lines that have a lit material but no normals: the base colour plus the emission. */
static void apply_without_normals(struct gltf *gltf, struct gltf_material *material, const json_t *object)
{
    const json_t *metallic = gltf_object(gltf, object, "pbrMetallicRoughness");
    apply_rows(gltf, material, metallic, base_color_rows);
    apply_emission(gltf, material, object);
}

/* Tangents come from a mesh's first uvs, so the set that the normal map reads is put first. */
static void order_uv_sets(struct gltf *gltf, struct gltf_material *material, const json_t *object)
{
    const json_t *coat = gltf_extension(gltf, object, "KHR_materials_clearcoat");
    const json_t *info = gltf_object(gltf, object, "normalTexture");
    info = info ? info : gltf_object(gltf, coat, "clearcoatNormalTexture");
    int set = gltf_uv_set(gltf, info);
    if (set == 0)
        return;
    material->uv_sets[0] = set;
    material->uv_sets[1] = 0;
    material->uses_uvs[0] = true;
}

static void read_material(struct gltf *gltf, int index, bool without_normals, struct gltf_material *material)
{
    static const char *const alpha_modes[] = {
        [MODE_OPAQUE] = "OPAQUE", [MODE_CUTOUT] = "MASK", [MODE_TRANSPARENT] = "BLEND", NULL};
    const json_t *object = index < 0 ? NULL : gltf_item(gltf, "materials", index);
    bool unlit = gltf_extension(gltf, object, "KHR_materials_unlit") != NULL;
    bool transmits = gltf_number(gltf, gltf_extension(gltf, object, "KHR_materials_transmission"),
                                 "transmissionFactor", 0) > 0;
    bool glows = !unlit && vec3_length(vec4_xyz(read_color(gltf, object, "emissiveFactor", 3, 0))) > 0;
    const char *program = without_normals && glows   ? "Unlit/Emissive"
                          : unlit || without_normals ? "Unlit"
                          : transmits                ? "Standard/Transmission"
                                                     : "Standard";
    const char *name = index < 0 ? "default" : gltf_name(gltf, object, "material", index);
    *material = (struct gltf_material){.read = true, .uv_sets = {0, 1}};
    material->index = name ? asset_add_material(gltf->builder, name, program) : -1;
    if (material->index < 0)
        return;

    struct model_material *made = &gltf->builder->asset->materials.items[material->index];
    made->mode = gltf_choice(gltf, object, "alphaMode", alpha_modes);
    made->bare = index < 0;
    made->double_sided = gltf_flag(gltf, object, "doubleSided", false);
    if (gltf->builder->options->geometry_only)
        return;
    asset_set_number(gltf->builder, material->index, "_Cutoff",
                     (float)gltf_number(gltf, object, "alphaCutoff", 0.5));
    if (!unlit && !without_normals)
        order_uv_sets(gltf, material, object);
    if (unlit)
        apply_rows(gltf, material, gltf_object(gltf, object, "pbrMetallicRoughness"), base_color_rows);
    else if (without_normals)
        apply_without_normals(gltf, material, object);
    else
        apply_lit(gltf, material, object);
}

const struct gltf_material *gltf_material(struct gltf *gltf, int index, bool unlit)
{
    struct gltf_material *material = &gltf->materials[index + 1][unlit];
    if (!material->read)
        read_material(gltf, index, unlit, material);
    return gltf_ok_at(gltf, "materials", index) ? material : NULL;
}
