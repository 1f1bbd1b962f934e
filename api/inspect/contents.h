/* The lists in an inspection. */
#pragma once

#include "api/model/asset/asset.h"

#include <jansson.h>

/* Adds the nodes, materials, textures, animations, cameras and variants. False if memory ran out. */
bool contents_describe(struct load *load, const struct asset *asset, json_t *document);

/* Rounded to so many significant digits. */
json_t *rounded_number(double number, int digits);
enum { FLOAT_DIGITS = 7 };
