/* Textures that the scene spells out: a list of pixels, or a generator. */
#pragma once

#include "api/files/load.h"
#include "api/json/keys.h"
#include "renderer/texture/texture.h"

enum pattern_kind { PATTERN_PIXELS, PATTERN_CHECKER, PATTERN_GRADIENT, PATTERN_NOISE };
enum gradient_direction { GRADIENT_HORIZONTAL, GRADIENT_VERTICAL, GRADIENT_RADIAL };

struct pattern {
    enum pattern_kind kind;
    int width, height;
    const vec4 *colors; /* sRGB-encoded */
    const float *stops; /* one for each colour of a gradient or noise */
    size_t color_count;
    int cells, octaves, seed;
    enum gradient_direction direction;
    float normal_map;
    bool stepped, decoded, alpha_is_coverage;
};

extern const struct key_table checker_table, gradient_table, noise_table;

/* Reads the value of a texture's `pixels`, `checker`, `gradient` or `noise`. The size is set already. */
bool pattern_read(struct load *load, const struct node *node, struct pattern *pattern);
/* A digest of all that decides its texels. */
void pattern_identify(const struct pattern *pattern, uint8_t identity[32]);
/* NULL if memory ran out or the render was stopped. */
struct texture *pattern_create_texture(const struct pattern *pattern, const struct workspace *work);
