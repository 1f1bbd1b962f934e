#include "api/importer/common/material.h"

struct map_record map_of(int image)
{
    return (struct map_record){.image = image, .transform = {{1, 0, 0}, {0, 1, 0}}};
}

void map_place(struct map_record *map, const double offset[2], const double scale[2], double degrees)
{
    double cosine = cos(degrees * (M_PI / 180)), sine = sin(degrees * (M_PI / 180));
    const double rows[2][3] = {{cosine * scale[0], sine * scale[1], offset[0] - sine * scale[1]},
                               {-sine * scale[0], cosine * scale[1], 1 - offset[1] - cosine * scale[1]}};
    for (int i = 0; i < 6; i++)
        if (!isfinite((float)rows[i / 3][i % 3]))
            return;
    for (int i = 0; i < 6; i++)
        map->transform[i / 3][i % 3] = (float)rows[i / 3][i % 3];
}

struct phong_material phong_material_default(const char *name)
{
    struct phong_material material = {
        .name = name,
        .diffuse = {0.8f, 0.8f, 0.8f},
        .specular = {1, 1, 1},
        .opacity = 1,
        .exponent = 10,
        .roughness = -1,
        .metallic = -1,
        .bump_scale = 1,
    };
    for (int i = 0; i < MAP_COUNT; i++)
        material.maps[i] = map_of(NO_IMAGE);
    return material;
}

static void set_decoded(float rgb[3], vec3 color)
{
    rgb[0] = srgb_decode(max_float(color.x, 0));
    rgb[1] = srgb_decode(max_float(color.y, 0));
    rgb[2] = srgb_decode(max_float(color.z, 0));
}

static float roughness_of(const struct phong_material *material)
{
    if (material->roughness >= 0)
        return material->roughness;
    /* A Blinn-Phong exponent n is as tight as a microfacet lobe of alpha √(2 / (n + 2)). */
    float roughness = sqrtf(sqrtf(2 / (max_float(material->exponent, 0) + 2)));
    return vec3_length(material->specular) == 0 ? max_float(roughness, 0.8f) : roughness;
}

int phong_material_send(const struct phong_material *material)
{
    const struct map_record *maps = material->maps;
    struct material_record record = material_plain(material->name);
    memcpy(record.maps, maps, sizeof record.maps);
    if (maps[MAP_COLOR].image == NO_IMAGE || material->tinted)
        set_decoded(record.color, material->diffuse);
    bool map_alone = maps[MAP_EMISSION].image != NO_IMAGE && vec3_length(material->emission) == 0;
    set_decoded(record.emission, map_alone ? (vec3){1, 1, 1} : material->emission);
    /* Exporters disagree on which end is opaque, and none means a material to be invisible. */
    if (material->opacity > 0 && material->opacity < 1) {
        record.color[3] = material->opacity;
        record.mode = MODE_TRANSPARENT;
    }
    record.roughness = maps[MAP_ROUGHNESS].image != NO_IMAGE ? 1 : roughness_of(material);
    record.metallic = maps[MAP_METALNESS].image != NO_IMAGE ? 1 : max_float(material->metallic, 0);
    record.bump_scale = material->bump_scale;
    record.unlit = material->unlit;
    return send_material(&record);
}
