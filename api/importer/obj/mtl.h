/* An OBJ file's material libraries. */
#pragma once

#include "api/importer/common/memory.h"

/* Starts zeroed. */
struct mtl {
    LIST(struct mtl_material) materials;
    struct lookup by_name, libraries;
    bool library_missing;
};

/* Reads those that a `mtllib` statement names. Overwrites `names`. */
void mtl_read_libraries(struct mtl *mtl, char *names, const char *model_name);
/* Sends a material if this is its first use, and returns its number or NO_MATERIAL. */
int mtl_use(struct mtl *mtl, const char *name);

/* Cuts off the quotes round a name. */
char *mtl_unquoted(char *text);
