/* Sends assimp's nodes, skins and animations, which refer to nodes by name. */
#include "api/importer/assimp.h"
#include "api/importer/common/polygon_mesh.h"

#include <stdlib.h>
#include <string.h>

/* What assimp's documentation suggests for a file that gives no rate. */
#define DEFAULT_TICKS_PER_SECOND 25.0

struct named_node {
    const char *name;
    int number;
};

static struct link_record link_of(const struct aiMatrix4x4 *m, int node)
{
    return (struct link_record){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}, node};
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct named_node *)a)->name, ((const struct named_node *)b)->name);
}

static void add_node(struct assimp_nodes *nodes, const struct aiNode *node, int parent)
{
    struct link_record link = link_of(&node->mTransformation, parent);
    send_node(&link, node->mName.data);
    *LIST_ADD(nodes->list) = node;
}

struct assimp_nodes assimp_send_nodes(const struct aiScene *scene, double scale)
{
    /* The scale has a node of its own, since an animation may replace the root's transform. */
    static const struct aiNode empty;
    struct assimp_nodes nodes = {0};
    struct link_record unit = link_scaled(NO_NODE, scale);
    *LIST_ADD(nodes.list) = &empty;
    add_node(&nodes, scene->mRootNode, send_node(&unit, ""));
    for (size_t i = 1; i < nodes.list.count; i++)
        for (unsigned child = 0; child < nodes.list.items[i]->mNumChildren; child++)
            add_node(&nodes, nodes.list.items[i]->mChildren[child], (int)i);
    nodes.by_name = allocate(nodes.list.count, sizeof *nodes.by_name);
    for (size_t i = 0; i < nodes.list.count; i++)
        nodes.by_name[i] = (struct named_node){nodes.list.items[i]->mName.data, (int)i};
    qsort(nodes.by_name, nodes.list.count, sizeof *nodes.by_name, compare_names);
    return nodes;
}

static int node_named(const struct assimp_nodes *nodes, const struct aiString *name)
{
    const struct named_node *found = bsearch(&(struct named_node){.name = name->data}, nodes->by_name,
                                             nodes->list.count, sizeof *found, compare_names);
    return found ? found->number : NO_NODE;
}

/* A vertex keeps its strongest influences. */
static void add_influence(struct influence_record influences[VERTEX_INFLUENCES],
                          struct influence_record added)
{
    struct influence_record *weakest = influences;
    for (int i = 1; i < VERTEX_INFLUENCES; i++)
        weakest = influences[i].weight < weakest->weight ? &influences[i] : weakest;
    if (added.weight > weakest->weight)
        *weakest = added;
}

int assimp_send_skin(const struct assimp_nodes *nodes, const struct aiMesh *mesh, int node)
{
    if (!mesh->mNumBones)
        return NO_SKIN;
    struct skin_record skin = {mesh->mNumBones + 1, mesh->mNumVertices};
    struct link_record *joints = allocate(skin.joint_count, sizeof *joints);
    struct influence_record *influences = allocate(skin.vertex_count, VERTEX_INFLUENCES * sizeof *influences);
    joints[0] = link_scaled(node, 1); /* for vertices that no bone holds */
    for (uint32_t joint = 1; joint < skin.joint_count; joint++) {
        const struct aiBone *bone = mesh->mBones[joint - 1];
        int bone_node = node_named(nodes, &bone->mName);
        joints[joint] = bone_node == NO_NODE ? joints[0] : link_of(&bone->mOffsetMatrix, bone_node);
        for (unsigned i = 0; i < bone->mNumWeights; i++) {
            size_t vertex = checked_index(bone->mWeights[i].mVertexId, skin.vertex_count, "vertex");
            add_influence(&influences[vertex * VERTEX_INFLUENCES],
                          (struct influence_record){joint, bone->mWeights[i].mWeight});
        }
    }
    int number = send_skin(skin, joints, influences);
    free(joints);
    free(influences);
    return number;
}

static struct key_record key_of(const struct aiNodeAnim *motion, enum track track, unsigned i, double rate)
{
    if (track == TRACK_ROTATION) {
        struct aiQuaternion q = motion->mRotationKeys[i].mValue;
        return (struct key_record){(float)(motion->mRotationKeys[i].mTime / rate), {q.x, q.y, q.z, q.w}};
    }
    struct aiVectorKey key = track == TRACK_SCALE ? motion->mScalingKeys[i] : motion->mPositionKeys[i];
    return (struct key_record){(float)(key.mTime / rate), {key.mValue.x, key.mValue.y, key.mValue.z}};
}

void assimp_send_animation(const struct assimp_nodes *nodes, const struct aiAnimation *animation)
{
    double rate = animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond : DEFAULT_TICKS_PER_SECOND;
    send_animation(animation->mName.data);
    if (animation->mNumMorphMeshChannels || animation->mNumMeshChannels)
        warn("blend shapes do not move in the animation %s", animation->mName.data);
    for (unsigned c = 0; c < animation->mNumChannels; c++) {
        const struct aiNodeAnim *motion = animation->mChannels[c];
        const unsigned counts[] = {motion->mNumPositionKeys, motion->mNumRotationKeys,
                                   motion->mNumScalingKeys};
        int node = node_named(nodes, &motion->mNodeName);
        for (uint32_t track = 0; node != NO_NODE && track <= TRACK_SCALE; track++) {
            struct key_record *keys = allocate(counts[track], sizeof *keys);
            for (unsigned i = 0; i < counts[track]; i++)
                keys[i] = key_of(motion, track, i, rate);
            if (counts[track])
                send_channel((struct channel_record){(uint32_t)node, track, counts[track]}, keys);
            free(keys);
        }
    }
}
