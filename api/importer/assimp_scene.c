/* Sends assimp's scene as flat parts. A skinned mesh is bent to the pose in which the file's nodes stand. */
#include "api/importer/assimp.h"
#include "api/importer/shape.h"

#include <assimp/cimport.h>
#include <stdlib.h>
#include <string.h>

enum { TOPOLOGIES = TOPOLOGY_POINTS + 1, NO_MESH = -1 };

struct placed_node {
    const struct aiNode *node;
    struct part_record place;
};

struct sent_mesh {
    bool sent;
    int numbers[TOPOLOGIES];
};

struct sending {
    const struct aiScene *scene;
    const struct assimp_source *source;
    LIST(struct placed_node) nodes; /* parents first */
    struct placed_node *by_name;
    struct sent_mesh *meshes;
    int *materials;
};

static struct part_record place_of(const struct aiMatrix4x4 *m)
{
    return (struct part_record){.to_model = {{m->a1, m->a2, m->a3, m->a4},
                                             {m->b1, m->b2, m->b3, m->b4},
                                             {m->c1, m->c2, m->c3, m->c4}}};
}

static void add_node(struct sending *sending, const struct aiNode *node, struct part_record parent)
{
    struct part_record local = place_of(&node->mTransformation);
    *LIST_ADD(sending->nodes) = (struct placed_node){node, part_within(&parent, &local)};
}

static int compare_nodes(const void *a, const void *b)
{
    return strcmp(((const struct placed_node *)a)->node->mName.data,
                  ((const struct placed_node *)b)->node->mName.data);
}

static int compare_name_to_node(const void *name, const void *node)
{
    return strcmp(name, ((const struct placed_node *)node)->node->mName.data);
}

static void place_nodes(struct sending *sending)
{
    double scale = sending->source->scale > 0 ? sending->source->scale : 1;
    add_node(sending, sending->scene->mRootNode,
             (struct part_record){.to_model = {{scale}, {0, scale}, {0, 0, scale}}});
    for (size_t i = 0; i < sending->nodes.count; i++) {
        struct placed_node parent = sending->nodes.items[i];
        for (unsigned child = 0; child < parent.node->mNumChildren; child++)
            add_node(sending, parent.node->mChildren[child], parent.place);
    }
    size_t count = sending->nodes.count, size = sizeof *sending->by_name;
    sending->by_name = memcpy(allocate(count, size), sending->nodes.items, count * size);
    qsort(sending->by_name, count, size, compare_nodes);
}

static mat4 matrix_of(const struct part_record *place)
{
    mat4 matrix = mat4_identity();
    for (int i = 0; i < 12; i++)
        matrix.m[i / 4][i % 4] = (float)place->to_model[i / 4][i % 4];
    return matrix;
}

/* Moves the vertices into the model's space. Those that no bone holds stay with the mesh's node. */
static void apply_skin(const struct sending *sending, struct aiMesh *mesh, const struct part_record *place)
{
    mat4 *sums = allocate(mesh->mNumVertices, sizeof *sums); /* m[3][3] totals the weights */
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        const struct placed_node *joint = bsearch(bone->mName.data, sending->by_name, sending->nodes.count,
                                                  sizeof *joint, compare_name_to_node);
        if (!joint)
            continue;
        struct part_record offset = place_of(&bone->mOffsetMatrix),
                           posed = part_within(&joint->place, &offset);
        mat4 matrix = matrix_of(&posed);
        for (unsigned w = 0; w < bone->mNumWeights; w++) {
            mat4 *sum = &sums[shape_index(bone->mWeights[w].mVertexId, mesh->mNumVertices)];
            for (int i = 0; i < 16; i++)
                sum->m[i / 4][i % 4] += bone->mWeights[w].mWeight * matrix.m[i / 4][i % 4];
        }
    }
    vec3 *positions = (vec3 *)mesh->mVertices, *normals = (vec3 *)mesh->mNormals;
    for (unsigned v = 0; v < mesh->mNumVertices; v++) {
        mat4 matrix = sums[v].m[3][3] > 0 ? sums[v] : matrix_of(place), turn = mat4_for_normals(&matrix);
        positions[v] = vec3_scale(mat4_point(&matrix, positions[v]), 1 / matrix.m[3][3]);
        if (normals)
            normals[v] = vec3_normalize(mat4_direction(&turn, normals[v]));
    }
    free(sums);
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
                           struct mesh_source source)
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
    int number = send_mesh(&source, sending->source->origin);
    free(indices.items);
    return number;
}

static void send_mesh_at(struct sending *sending, unsigned index, struct part_record part)
{
    struct aiMesh *mesh = sending->scene->mMeshes[index];
    struct sent_mesh *sent = &sending->meshes[index];
    if (!mesh->mNumVertices)
        return;
    if (!sent->sent) {
        if (mesh->mNumBones)
            apply_skin(sending, mesh, &part);
        struct mesh_source source = vertices_of(sending, mesh);
        for (int i = 0; i < TOPOLOGIES; i++) {
            source.topology = i;
            sent->numbers[i] = send_primitives(sending, mesh, source);
        }
        sent->sent = true;
    }
    if (mesh->mNumBones)
        part = part_in_place(NO_MESH, NO_MATERIAL);
    part.material = sending->materials[mesh->mMaterialIndex];
    for (int i = 0; i < TOPOLOGIES; i++)
        if ((part.mesh = sent->numbers[i]) != NO_MESH)
            send_part(&part);
}

void assimp_send(struct aiScene *scene, const struct assimp_source *source)
{
    struct sending sending = {
        .scene = scene,
        .source = source,
        .meshes = allocate(scene->mNumMeshes, sizeof(struct sent_mesh)),
        .materials = allocate(scene->mNumMaterials, sizeof(int)),
    };
    struct assimp_images images = {allocate(scene->mNumTextures, sizeof(bool)),
                                   allocate(scene->mNumTextures, sizeof(int))};
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        sending.materials[i] = assimp_send_material(scene, scene->mMaterials[i], source->format, &images);
    place_nodes(&sending);
    for (size_t i = 0; i < sending.nodes.count; i++) {
        const struct placed_node *placed = &sending.nodes.items[i];
        for (unsigned m = 0; m < placed->node->mNumMeshes; m++)
            send_mesh_at(&sending, placed->node->mMeshes[m], placed->place);
    }
    void *blocks[] = {sending.meshes,  sending.materials, sending.nodes.items,
                      sending.by_name, images.sent,       images.numbers};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}
