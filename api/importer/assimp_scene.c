/* Sends assimp's meshes, and the parts that draw them. */
#include "api/importer/assimp.h"
#include "api/importer/common/polygon_mesh.h"

#include <assimp/cimport.h>
#include <stdlib.h>

enum { TOPOLOGIES = TOPOLOGY_POINTS + 1, NO_MESH = -1 };

struct sent_mesh {
    bool sent;
    int numbers[TOPOLOGIES];
};

struct sending {
    const struct aiScene *scene;
    const struct assimp_source *source;
    struct assimp_nodes nodes;
    struct sent_mesh *meshes;
    int *materials;
};

static void colors_decode(float *rgba, size_t count)
{
    for (size_t i = 0; i < 4 * count; i++)
        rgba[i] = i % 4 == 3 ? 1 : srgb_decode(clamp_float(rgba[i], 0, 1));
}

static void numbers_make_finite(float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = isfinite(numbers[i]) ? numbers[i] : 0;
}

/* Packs three floats a vertex into two, in place, with v turned downwards. */
static const float *packed_uvs(const struct aiMesh *mesh, int set)
{
    float *uvs = (float *)mesh->mTextureCoords[set];
    for (size_t i = 0; uvs && i < mesh->mNumVertices; i++) {
        float u = uvs[3 * i], v = 1 - uvs[3 * i + 1];
        uvs[2 * i] = isfinite(u) ? u : 0;
        uvs[2 * i + 1] = isfinite(v) ? v : 0;
    }
    return uvs;
}

static struct mesh_source vertices_of(const struct sending *sending, const struct aiMesh *mesh)
{
    /* An STL file's normals are per face at best, and often zero or wrong. */
    float *normals = sending->source->format == FORMAT_STL ? NULL : (float *)mesh->mNormals;
    if (normals)
        numbers_make_finite(normals, 3 * (size_t)mesh->mNumVertices);
    /* Beside a texture, vertex colours are mostly masks for a game's own shaders. */
    bool textured =
        aiGetMaterialTextureCount(sending->scene->mMaterials[mesh->mMaterialIndex], aiTextureType_DIFFUSE);
    float *colors = textured ? NULL : (float *)mesh->mColors[0];
    if (colors)
        colors_decode(colors, mesh->mNumVertices);
    return (struct mesh_source){.vertex_count = mesh->mNumVertices,
                                .positions = (const float *)mesh->mVertices,
                                .normals = normals,
                                .uvs = packed_uvs(mesh, 0),
                                .uvs2 = packed_uvs(mesh, 1),
                                .colors = colors};
}

static int send_primitives(const struct sending *sending, const struct aiMesh *mesh,
                           struct mesh_source source, int skin)
{
    unsigned corners = source.topology == TOPOLOGY_TRIANGLES ? 3 : source.topology == TOPOLOGY_LINES ? 2 : 1;
    LIST(uint32_t) indices = {0};
    bool in_order = true;
    for (unsigned f = 0; f < mesh->mNumFaces; f++) {
        for (unsigned i = 0; mesh->mFaces[f].mNumIndices == corners && i < corners; i++) {
            uint32_t index = mesh->mFaces[f].mIndices[i];
            in_order &= index == indices.count;
            *LIST_ADD(indices) = index;
        }
    }
    if (!indices.count && (mesh->mNumFaces || corners > 1))
        return NO_MESH; /* but vertices with no faces at all are points */
    if (!in_order || indices.count != source.vertex_count) {
        source.indices = indices.items;
        source.index_count = (uint32_t)indices.count;
    }
    struct mesh_arrays arrays = {
        .topology = source.topology,
        .vertex_count = source.vertex_count,
        .index_count = source.index_count,
        .of = {(float *)source.positions, (float *)source.normals, (float *)source.uvs, (float *)source.uvs2,
               (float *)source.colors},
        .indices = (uint32_t *)source.indices,
    };
    memcpy(arrays.origin, sending->source->origin, sizeof arrays.origin);
    int number = send_mesh(&arrays, skin);
    free(indices.items);
    return number;
}

static void send_mesh_at(struct sending *sending, unsigned index, int node)
{
    struct aiMesh *mesh = sending->scene->mMeshes[index];
    struct sent_mesh *sent = &sending->meshes[index];
    if (!mesh->mNumVertices)
        return;
    if (!sent->sent) {
        int skin = assimp_send_skin(&sending->nodes, mesh, node);
        struct mesh_source source = vertices_of(sending, mesh);
        for (int i = 0; i < TOPOLOGIES; i++) {
            source.topology = i;
            sent->numbers[i] = send_primitives(sending, mesh, source, skin);
        }
        sent->sent = true;
    }
    for (int i = 0; i < TOPOLOGIES; i++)
        if (sent->numbers[i] != NO_MESH)
            send_part(mesh->mNumBones ? NO_NODE : node, sent->numbers[i],
                      sending->materials[mesh->mMaterialIndex]);
}

void assimp_send(struct aiScene *scene, const struct assimp_source *source)
{
    struct sending sending = {
        .scene = scene,
        .source = source,
        .nodes = assimp_send_nodes(scene, source->scale > 0 ? source->scale : 1),
        .meshes = allocate(scene->mNumMeshes, sizeof(struct sent_mesh)),
        .materials = allocate(scene->mNumMaterials, sizeof(int)),
    };
    struct assimp_images images = {allocate(scene->mNumTextures, sizeof(bool)),
                                   allocate(scene->mNumTextures, sizeof(int))};
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        sending.materials[i] = assimp_send_material(scene, scene->mMaterials[i], source->format, &images);
    for (size_t i = 0; i < sending.nodes.list.count; i++)
        for (unsigned m = 0; m < sending.nodes.list.items[i]->mNumMeshes; m++)
            send_mesh_at(&sending, sending.nodes.list.items[i]->mMeshes[m], (int)i);
    for (unsigned i = 0; i < scene->mNumAnimations; i++)
        assimp_send_animation(&sending.nodes, scene->mAnimations[i]);
    void *blocks[] = {sending.meshes,        sending.materials, sending.nodes.list.items,
                      sending.nodes.by_name, images.sent,       images.numbers};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}
