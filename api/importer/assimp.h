/* Models that assimp parses. */
#pragma once

#include "api/importer/common/channel.h"

#include <assimp/scene.h>

/* The only side file that assimp can open. */
#define MATERIAL_LIBRARY_NAME "library.mtl"

/* assimp drops an MTL map's -o and -s options, so they travel before its path: "|ou ov su sv|path". */
#define MAP_PLACING_MARK '|'

struct assimp_source {
    enum import_format format;
    struct content model, library; /* freed once parsed */
    double origin[3];              /* was subtracted from every vertex */
    double scale;                  /* for the whole model; 0 is 1 */
};

/* Never NULL. */
struct aiScene *assimp_parse(struct assimp_source *source);
/* Sends the meshes, materials and parts, overwriting the scene's arrays as it goes. */
void assimp_send(struct aiScene *scene, const struct assimp_source *source);

/* The scene's nodes, in the order of their numbers. */
struct assimp_nodes {
    LIST(const struct aiNode *) list;
    struct named_node *by_name;
};

struct assimp_nodes assimp_send_nodes(const struct aiScene *scene, double scale);
/* Returns the number of the mesh's skin, or NO_SKIN if it has no bones. */
int assimp_send_skin(const struct assimp_nodes *nodes, const struct aiMesh *mesh, int node);
void assimp_send_animation(const struct assimp_nodes *nodes, const struct aiAnimation *animation);

/* For each embedded texture: whether it was sent, and its number. */
struct assimp_images {
    bool *sent;
    int *numbers;
};

/* Returns the material's number, or NO_MATERIAL if assimp made it up. */
int assimp_send_material(const struct aiScene *scene, const struct aiMaterial *material,
                         enum import_format format, struct assimp_images *images);
