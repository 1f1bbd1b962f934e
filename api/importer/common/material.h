/* Materials as OBJ, FBX and Collada describe them, and the nearest Standard one. */
#pragma once

#include "api/importer/common/channel.h"

/* Colours are sRGB-encoded, as the viewers that these formats come from show them. */
struct phong_material {
    const char *name;
    vec3 diffuse, specular, emission;
    float opacity, exponent;
    float roughness, metallic; /* negative unless the file has them */
    float bump_scale;
    bool tinted; /* the colour map is multiplied by `diffuse`, where otherwise it replaces it */
    bool unlit;
    struct map_record maps[MAP_COUNT];
};

/* Light grey and opaque, with no maps. */
struct phong_material phong_material_default(const char *name);
/* Returns its number. */
int phong_material_send(const struct phong_material *material);

/* A repeating map of an image, which may be NO_IMAGE. */
struct map_record map_of(int image);
/* Has it read at the file's uv, whose v runs upwards, scaled, then turned anticlockwise, then offset. */
void map_place(struct map_record *map, const double offset[2], const double scale[2], double degrees);
