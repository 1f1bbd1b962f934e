/* Effects of the common profile, in versions 1.4 and 1.5, with their images. */
#include "api/importer/collada/reader.h"
#include "api/importer/common/material.h"
#include "api/importer/common/text.h"
#include "renderer/post/post.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

struct collada_effect {
    struct collada *collada;
    const struct dom_element *element, *profile, *shading;
};

static struct dom_element *parameter_named(const struct collada_effect *effect, const char *sid)
{
    const struct dom_element *scopes[] = {dom_child(effect->profile, "technique"), effect->profile,
                                          effect->element};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        struct dom_element *found = dom_with(scopes[i], "newparam", "sid", sid);
        if (found)
            return found;
    }
    return NULL;
}

/* A colour or a number, in place or by reference. */
static struct numbers numbers_in(const struct collada_effect *effect, const char *name)
{
    struct dom_element *holder = dom_child(effect->shading, name), *reference = dom_child(holder, "param");
    if (reference)
        holder = parameter_named(effect, dom_attribute(reference, "ref"));
    for (struct dom_element *child = holder ? holder->first_child : NULL; child; child = child->next)
        if (dom_is(child, "color") || strncmp(child->name, "float", 5) == 0)
            return dom_numbers(child);
    return (struct numbers){0};
}

static bool read_color(const struct collada_effect *effect, const char *name, vec3 *color)
{
    struct numbers numbers = numbers_in(effect, name);
    if (numbers.count >= 3)
        *color = (vec3){(float)numbers.items[0], (float)numbers.items[1], (float)numbers.items[2]};
    return numbers.count >= 3;
}

static float number_or(const struct collada_effect *effect, const char *name, size_t place, float otherwise)
{
    struct numbers numbers = numbers_in(effect, name);
    return place < numbers.count ? (float)numbers.items[place] : otherwise;
}

static int send_hex_image(const char *name, const char *digits)
{
    LIST(char) bytes = {0};
    while (isxdigit((unsigned char)*(digits = text_skip_blanks(digits))) && digits[1]) {
        *LIST_ADD(bytes) = (char)strtol((char[]){digits[0], digits[1], '\0'}, NULL, 16);
        digits += 2;
    }
    int number = bytes.count ? send_image(name, bytes.items, bytes.count) : NO_IMAGE;
    free(bytes.items);
    return number;
}

/* Its address is a URI, but some exporters write a plain path, which may have a percent sign of its own. */
static int read_image(const struct dom_element *image)
{
    const struct dom_element *from = dom_child(image, "init_from"), *hex = dom_child(from, "hex");
    if (hex || (hex = dom_child(image, "data")))
        return send_hex_image(dom_attribute(image, "id"), dom_text(hex));
    const char *address = dom_text(dom_child(from, "ref") ? dom_child(from, "ref") : from);
    if (strncasecmp(address, "file:", 5) == 0)
        address += strncmp(address + 5, "//", 2) == 0 ? 7 : 5;
    if (!*address)
        return NO_IMAGE;
    return send_side_image(
        strchr(address, '%') && !side_file_exists(address) ? text_unescaped(copy_text(address)) : address);
}

/* From a texture to its sampler, the sampler's surface and that one's image. Files skip any of the steps. */
static int image_behind(const struct collada_effect *effect, const struct dom_element *sampler,
                        const char *name)
{
    const struct dom_element *source = dom_child(sampler, "source"),
                             *instance = dom_child(sampler, "instance_image");
    name = instance ? dom_attribute(instance, "url") : source ? dom_text(source) : name;
    const struct dom_element *surface = dom_child(parameter_named(effect, name), "surface");
    name = surface ? dom_text(dom_child(surface, "init_from")) : name;
    struct dom_element *image = dom_find(&effect->collada->document, "image", name);
    if (!dom_is(image, "image")) {
        warn("the texture \"%s\" is not in the file", name);
        return NO_IMAGE;
    }
    if (!image->made) {
        image->made = allocate(1, sizeof(int));
        *(int *)image->made = read_image(image);
    }
    return *(int *)image->made;
}

static enum wrap wrap_in(const struct dom_element *sampler, const char *name)
{
    const char *mode = dom_text(dom_child(sampler, name));
    return strcmp(mode, "MIRROR") == 0                                 ? WRAP_MIRROR
           : strcmp(mode, "CLAMP") == 0 || strcmp(mode, "BORDER") == 0 ? WRAP_CLAMP
                                                                       : WRAP_REPEAT;
}

static struct map_record read_map(const struct collada_effect *effect, const struct dom_element *texture)
{
    const char *name = dom_attribute(texture, "texture");
    const struct dom_element *sampler = dom_child(parameter_named(effect, name), "sampler2D");
    struct map_record map = map_of(image_behind(effect, sampler, name));
    map.wrap_u = wrap_in(sampler, "wrap_s");
    map.wrap_v = wrap_in(sampler, "wrap_t");
    /* Maya's profile, which other exporters write too. */
    double offset[] = {dom_number(dom_below(texture, "offsetU"), 0),
                       dom_number(dom_below(texture, "offsetV"), 0)};
    double scale[] = {dom_number(dom_below(texture, "repeatU"), 1),
                      dom_number(dom_below(texture, "repeatV"), 1)};
    map_place(&map, offset, scale, dom_number(dom_below(texture, "rotateUV"), 0));
    return map;
}

static void find_textures(const struct collada_effect *effect, const struct dom_element *textures[MAP_COUNT])
{
    textures[MAP_COLOR] = dom_child(dom_child(effect->shading, "diffuse"), "texture");
    textures[MAP_EMISSION] = dom_child(dom_child(effect->shading, "emission"), "texture");
    textures[MAP_OPACITY] = dom_child(dom_child(effect->shading, "transparent"), "texture");
    textures[MAP_HEIGHT] = dom_child(dom_below(effect->element, "bump"), "texture");
    if (dom_is(effect->shading, "constant") && textures[MAP_EMISSION]) {
        textures[MAP_COLOR] = textures[MAP_EMISSION];
        textures[MAP_EMISSION] = NULL;
    }
}

bool collada_inverts_transparency(const struct dom_element *root)
{
    const struct dom_element *library = dom_child(root, "library_effects");
    for (const struct dom_element *element = library; element; element = dom_walk(element, library))
        if (dom_is(element, "transparency") && dom_number(dom_child(element, "float"), 1) == 0 &&
            !*dom_attribute(dom_child(element->parent, "transparent"), "opaque"))
            return true;
    return false;
}

/* `opaque` says whether alpha or colour counts, and which end of it is opaque. */
static void read_opacity(const struct collada_effect *effect, struct phong_material *material)
{
    const char *mode = dom_attribute(dom_child(effect->shading, "transparent"), "opaque");
    bool by_color = strncmp(mode, "RGB", 3) == 0, inverted = strstr(mode, "ZERO");
    struct map_record *map = &material->maps[MAP_OPACITY];
    if (map->image != NO_IMAGE) {
        bool own = map->image != material->maps[MAP_COLOR].image;
        map->channel = by_color && own ? IMAGE_GREY : IMAGE_BY_DEFAULT;
        map->inverted = inverted && (own || !by_color);
    }
    float amount = number_or(effect, "transparency", 0, 1);
    if (!*mode && effect->collada->transparency_inverted)
        amount = 1 - amount;
    vec3 color;
    if (dom_child(dom_child(effect->shading, "transparent"), "texture"))
        amount = inverted ? 1 : amount;
    else if (by_color && read_color(effect, "transparent", &color))
        amount *= vec3_dot(color, (vec3){0.212671f, 0.71516f, 0.072169f});
    else
        amount *= number_or(effect, "transparent", 3, 1);
    material->opacity = inverted ? 1 - amount : amount;
    if (material->opacity > 0.999f)
        material->opacity = 1;
}

static void read_colors(const struct collada_effect *effect, struct phong_material *material)
{
    bool has_diffuse =
        read_color(effect, "diffuse", &material->diffuse) || dom_child(effect->shading, "diffuse");
    read_color(effect, "emission", &material->emission);
    if (!read_color(effect, "specular", &material->specular) && dom_is(effect->shading, "lambert"))
        material->specular = (vec3){0};
    material->exponent = number_or(effect, "shininess", 0, material->exponent);
    bool glows = vec3_length(material->emission) > 0 || material->maps[MAP_EMISSION].image != NO_IMAGE;
    material->unlit =
        dom_is(effect->shading, "constant") &&
        (glows || material->maps[MAP_COLOR].image != NO_IMAGE || numbers_in(effect, "emission").count);
    if (material->unlit && numbers_in(effect, "emission").count)
        material->diffuse = material->emission;
    else if (glows && !has_diffuse)
        material->diffuse = (vec3){0};
    if (material->unlit)
        material->emission = (vec3){0};
}

int collada_material_for(struct collada *collada, const struct dom_element *binding, const struct slot *slot)
{
    const struct dom *document = &collada->document;
    const char *target = binding ? dom_attribute(binding, "target") : slot->symbol;
    const struct dom_element *material = dom_find(document, "material", target);
    struct collada_effect effect = {
        collada, dom_follow(document, dom_child(material, "instance_effect"), "url", "effect"), NULL, NULL};
    effect.profile = dom_child(effect.element, "profile_COMMON");
    static const char *const models[] = {"phong", "blinn", "lambert", "constant"};
    for (size_t i = 0; i < COUNT_OF(models) && !effect.shading; i++)
        effect.shading = dom_child(dom_child(effect.profile, "technique"), models[i]);
    if (!effect.shading) {
        if (binding && *target)
            warn("the material %s is not in the file, or has no effect of the common profile", target);
        return NO_MATERIAL;
    }

    const struct dom_element *textures[MAP_COUNT] = {0};
    find_textures(&effect, textures);
    uintptr_t key[2] = {(uintptr_t)material, 0};
    for (int i = 0; i < MAP_COUNT; i++) {
        const struct dom_element *input =
            dom_with(binding, "bind_vertex_input", "semantic", dom_attribute(textures[i], "texcoord"));
        key[1] |= (uintptr_t)(input && dom_whole(input, "input_set", 0) == slot->second_set) << i;
    }
    int *number = lookup_entry(&collada->materials, key, sizeof key);
    if (*number != NOT_FOUND)
        return *number;
    const char *name = dom_attribute(material, "name");
    struct phong_material phong = phong_material_default(*name ? name : dom_attribute(material, "id"));
    for (int i = 0; i < MAP_COUNT; i++) {
        if (textures[i])
            phong.maps[i] = read_map(&effect, textures[i]);
        phong.maps[i].second_uvs = key[1] >> i & 1;
    }
    read_colors(&effect, &phong);
    read_opacity(&effect, &phong);
    return *number = phong_material_send(&phong);
}
