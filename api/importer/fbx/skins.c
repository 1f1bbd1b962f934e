#include "api/importer/fbx/deformers.h"

#include <stdlib.h>

/* A point keeps its strongest influences. */
static void add_influence(struct influence_record influences[VERTEX_INFLUENCES],
                          struct influence_record added)
{
    struct influence_record *weakest = influences;
    for (int i = 1; i < VERTEX_INFLUENCES; i++)
        weakest = influences[i].weight < weakest->weight ? &influences[i] : weakest;
    if (added.weight > weakest->weight)
        *weakest = added;
}

/* A cluster's Transform, stored column by column, takes the mesh's node to the bone as they were bound. */
static void read_cluster(struct skinning *skinning, const struct fbx_object *cluster, size_t point_count)
{
    const struct fbx_object *bone = first_source(cluster, "Model", NULL);
    bone = bone ? bone : first_source(cluster, "Root", NULL);
    struct numbers matrix = child_numbers(cluster->element, "Transform");
    struct numbers points = child_numbers(cluster->element, "Indexes");
    struct numbers weights = child_numbers(cluster->element, "Weights");
    if (!bone || matrix.count < 16 || !points.count)
        return;
    uint32_t joint = (uint32_t)skinning->joints.count;
    struct link_record *link = LIST_ADD(skinning->joints);
    link->node = bone->node->own;
    for (int i = 0; i < 12; i++)
        link->matrix[i % 3][i / 3] = matrix.items[i / 3 * 4 + i % 3];
    if (!skinning->points)
        skinning->points = allocate(point_count, sizeof *skinning->points);
    for (size_t i = 0; i < points.count; i++) {
        size_t point = index_below(points.items[i], point_count);
        if (point < point_count)
            add_influence(skinning->points[point],
                          (struct influence_record){joint, (float)number_or(weights, i, 0)});
    }
}

static float *read_dual_shares(const struct element *skin, size_t point_count)
{
    bool all = strcmp(child_text(skin, "SkinningType"), "DualQuaternion") == 0;
    struct numbers points = child_numbers(skin, "Indexes"), weights = child_numbers(skin, "BlendWeights");
    if (!all && (strcmp(child_text(skin, "SkinningType"), "Blend") != 0 || !weights.count))
        return NULL;
    float *shares = allocate(point_count + 1, sizeof *shares); /* the last takes bad indices */
    for (size_t i = 0; i < (all ? point_count : points.count); i++)
        shares[all ? i : index_below(points.items[i], point_count)] =
            all ? 1 : (float)number_or(weights, i, 0);
    return shares;
}

struct skinning skinning_read(const struct fbx_object *geometry, size_t point_count)
{
    struct skinning skinning = {0};
    const struct fbx_object *skin = first_source(geometry, "Deformer", "Skin");
    if (!skin)
        return skinning;
    LIST_ADD(skinning.joints);
    FOR_EACH_SOURCE(cluster, skin, "Deformer", "Cluster") {
        read_cluster(&skinning, cluster, point_count);
        element_release(cluster->element);
    }
    skinning.numbers = allocate(skinning.joints.count, sizeof *skinning.numbers);
    skinning.dual_shares = read_dual_shares(skin->element, point_count);
    return skinning;
}

/* Only the joints that hold the mesh are sent, since a geometry may have as many pieces as joints. */
int skinning_send(const struct skinning *skinning, const struct node *node, const struct mesh_arrays *mesh)
{
    struct placement placement = geometric_placement(node->model);
    struct affine to_node = affine_of_placement(&placement), to_bone;
    LIST(struct link_record) joints = {0};
    *LIST_ADD(joints) = link_of(&to_node, node->own);
    size_t count = (size_t)mesh->vertex_count * VERTEX_INFLUENCES;
    struct influence_record *influences = allocate(count, sizeof *influences);
    for (size_t i = 0; i < count; i++) {
        struct influence_record held =
            skinning->points[mesh->sources[i / VERTEX_INFLUENCES]][i % VERTEX_INFLUENCES];
        if (held.joint && !skinning->numbers[held.joint]) {
            const struct link_record *joint = &skinning->joints.items[held.joint];
            memcpy(to_bone.m, joint->matrix, sizeof to_bone.m);
            to_bone = affine_multiply(&to_bone, &to_node);
            skinning->numbers[held.joint] = (uint32_t)joints.count;
            *LIST_ADD(joints) = link_of(&to_bone, (int)joint->node);
        }
        influences[i] = (struct influence_record){skinning->numbers[held.joint], held.weight};
    }
    for (size_t i = 0; i < count; i++)
        skinning
            ->numbers[skinning->points[mesh->sources[i / VERTEX_INFLUENCES]][i % VERTEX_INFLUENCES].joint] =
            0;
    int number =
        send_skin((struct skin_record){(uint32_t)joints.count, mesh->vertex_count}, joints.items, influences);
    if (skinning->dual_shares) {
        send_record(RECORD_DUAL_SHARES, NULL, 0, sizeof(float) * mesh->vertex_count);
        for (size_t i = 0; i < mesh->vertex_count; i++)
            send_bytes(&skinning->dual_shares[mesh->sources[i]], sizeof(float));
    }
    LIST_FREE(joints);
    free(influences);
    return number;
}

void skinning_free(struct skinning *skinning)
{
    LIST_FREE(skinning->joints);
    free(skinning->points);
    free(skinning->numbers);
    free(skinning->dual_shares);
}
