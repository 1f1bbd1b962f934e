/* FBX's own Phong materials, and the physically based ones that 3ds Max and Maya add as further properties.
 */
#include "api/importer/common/material.h"
#include "api/importer/fbx/scene.h"

#include <ctype.h>

/* Exporters spell one thing in many ways: Maya|TEX_color_map, 3dsMax|main|baseColorMap. This gives the last
 * part of a name, in small letters, without underscores, a leading "tex" or a trailing "map". */
static const char *plain_name(const char *name, char plain[static 64])
{
    const char *bar = strrchr(name, '|');
    size_t length = 0;
    for (name = bar ? bar + 1 : name; *name && length < 63; name++)
        if (*name != '_')
            plain[length++] = (char)tolower((uint8_t)*name);
    plain[length > 3 && memcmp(plain + length - 3, "map", 3) == 0 ? length - 3 : length] = '\0';
    return strncmp(plain, "tex", 3) == 0 ? plain + 3 : plain;
}

/* Whether a word is in a list that has a space on each side of every word. */
static bool is_among(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

#define ROUGHNESS_NAMES " roughness specularroughness glossiness "
#define METALNESS_NAMES " metalness metallic basemetalness "
#define EMISSION_NAMES " emissivecolor emissive emitcolor emissioncolor "

static enum material_map map_named(const char *property)
{
    static const char *const names[MAP_COUNT] = {
        [MAP_COLOR] = " diffusecolor basecolor color ",
        [MAP_NORMAL] = " normal norm normalcamera ",
        [MAP_EMISSION] = EMISSION_NAMES "emission ",
        [MAP_OPACITY] = " transparentcolor transparencyfactor opacity geometryopacity cutout alpha ",
        [MAP_ROUGHNESS] = ROUGHNESS_NAMES "shininessexponent ",
        [MAP_METALNESS] = METALNESS_NAMES "reflectionfactor ",
        [MAP_HEIGHT] = " bump ",
    };
    char room[64];
    const char *plain = plain_name(property, room);
    enum material_map map = 0;
    while (map < MAP_COUNT && !is_among(plain, names[map]))
        map++;
    return map;
}

void surface_find_textures(struct surface *surface)
{
    for (size_t i = 0; surface->material && i < surface->material->sources.count; i++) {
        const struct connection *connection = &surface->material->sources.items[i];
        enum material_map map = map_named(connection->property);
        if (map < MAP_COUNT && !surface->textures[map])
            surface->textures[map] = texture_with_file(connection->source);
    }
}

/* The values of a property that an exporter added, by its plain name. */
static struct numbers added_numbers(const struct fbx_object *material, const char *names)
{
    char room[64];
    for (size_t i = 0; i < material->properties.count; i++) {
        const struct object_property *property = &material->properties.items[i];
        if (property->numbers.count && strchr(property->name, '|') && !strcasestr(property->name, "map") &&
            is_among(plain_name(property->name, room), names))
            return property->numbers;
    }
    return (struct numbers){0};
}

static vec3 color_of(struct numbers numbers, double factor, float otherwise)
{
    return vec3_scale((vec3){(float)number_or(numbers, 0, otherwise), (float)number_or(numbers, 1, otherwise),
                             (float)number_or(numbers, 2, otherwise)},
                      (float)factor);
}

/* "DiffuseColor" times "DiffuseFactor", or their product as older files give it, "Diffuse". */
static vec3 factored(const struct fbx_object *material, const char *color, const char *factor,
                     const char *product, float otherwise)
{
    if (!own_property(material, color) && !own_property(material, factor) && own_property(material, product))
        return color_of(property_numbers(material, product), 1, otherwise);
    return color_of(property_numbers(material, color), property_number(material, factor, 1), otherwise);
}

/* Transparency is a colour times a factor, and most exporters add the opacity that they mean by it. */
static float opacity_of(const struct fbx_object *material)
{
    if (own_property(material, "Opacity"))
        return (float)property_number(material, "Opacity", 1);
    vec3 clear =
        color_of(own_property(material, "TransparentColor") ? property_numbers(material, "TransparentColor")
                                                            : (struct numbers){0},
                 property_number(material, "TransparencyFactor", 0), 1);
    return 1 - (clear.x + clear.y + clear.z) / 3;
}

static void read_phong(struct phong_material *phong, const struct fbx_object *material,
                       enum exporter exporter)
{
    phong->diffuse = factored(material, "DiffuseColor", "DiffuseFactor", "Diffuse", 0.8f);
    phong->emission = factored(material, "EmissiveColor", "EmissiveFactor", "Emissive", 0);
    phong->specular = factored(material, "SpecularColor", "SpecularFactor", "Specular", 1);
    phong->opacity = opacity_of(material);
    bool old_name = !own_property(material, "ShininessExponent") && own_property(material, "Shininess");
    phong->exponent =
        (float)property_number(material, old_name ? "Shininess" : "ShininessExponent", phong->exponent);
    if (exporter == EXPORTER_BLENDER) {
        phong->roughness = 1 - sqrtf(clamp_float(phong->exponent, 0, 100)) / 10;
        phong->metallic = (float)property_number(material, "ReflectionFactor", 0);
    }
}

static vec3 encoded(vec3 color)
{
    return (vec3){srgb_encode(max_float(color.x, 0)), srgb_encode(max_float(color.y, 0)),
                  srgb_encode(max_float(color.z, 0))};
}

/* Their colours are linear. Returns whether roughness is given as glossiness. */
static bool read_physical(struct phong_material *phong, const struct fbx_object *material)
{
    struct numbers color = added_numbers(material, " basecolor ");
    if (color.count < 3)
        return false;
    phong->diffuse =
        encoded(color_of(color, number_or(added_numbers(material, " base baseweight "), 0, 1), 1));
    double glow = number_or(added_numbers(material, " emission emissionweight emissiveintensity "), 0, 1);
    phong->emission = encoded(color_of(added_numbers(material, EMISSION_NAMES), glow, 0));
    phong->metallic = (float)number_or(added_numbers(material, METALNESS_NAMES), 0, 0);
    bool glossy = number_or(added_numbers(material, " useglossiness roughnessinv "), 0, 0) == 1;
    double roughness = number_or(added_numbers(material, ROUGHNESS_NAMES), 0, 0.5);
    phong->roughness = (float)(glossy ? 1 - roughness : roughness);
    return glossy;
}

static bool is_connected(const struct fbx_object *material, const char *property)
{
    for (size_t i = 0; material && i < material->sources.count; i++)
        if (strcmp(material->sources.items[i].property, property) == 0)
            return true;
    return false;
}

static int send_surface(struct fbx_scene *scene, const struct surface *surface)
{
    const struct fbx_object *material = surface->material;
    enum exporter exporter = scene->document.exporter;
    struct phong_material phong = phong_material_default(material ? material->name : "");
    bool glossy = false, empty = !material;
    if (material) {
        read_phong(&phong, material, exporter);
        glossy = read_physical(&phong, material);
    }
    for (int map = 0; map < MAP_COUNT; map++) {
        /* Only Blender means metalness by a reflection's strength. */
        if (!surface->textures[map] || (map == MAP_METALNESS && exporter != EXPORTER_BLENDER &&
                                        is_connected(material, "ReflectionFactor")))
            continue;
        phong.maps[map] = texture_send(scene, surface->textures[map]);
        phong.maps[map].second_uvs = surface->second_uvs >> map & 1;
        empty = false;
    }
    /* And only Blender means roughness by shininess. */
    phong.maps[MAP_ROUGHNESS].inverted =
        glossy || (exporter != EXPORTER_BLENDER && is_connected(material, "ShininessExponent"));
    /* A texture takes the place of its property's value. */
    float glow = material ? (float)property_number(material, "EmissiveFactor", 1) : 1;
    if (phong.maps[MAP_EMISSION].image != NO_IMAGE)
        phong.emission = encoded((vec3){glow, glow, glow});
    if (phong.maps[MAP_OPACITY].image != NO_IMAGE)
        phong.opacity = 1;
    return empty ? NO_MATERIAL : phong_material_send(&phong);
}

int surface_send(struct fbx_scene *scene, const struct surface *surface)
{
    int *number = lookup_entry(&scene->surfaces, surface, sizeof *surface);
    if (*number == NOT_FOUND)
        *number = send_surface(scene, surface) + 1;
    return *number - 1;
}
