/* Places an asset's parts, lights and cameras. Transforms stay in doubles until the model is centred. Only
 * deformed meshes cost more than a matrix product, and those are cached for each pose. */
#include "api/model/pose.h"

#include "api/model/asset/names.h"
#include "api/model/node_edits.h"
#include "api/model/posed_meshes.h"

#include <nettle/sha2.h>

/* Beyond this the renderer's squared distances would overflow a float. */
static const double FARTHEST = 1e18;

struct pose {
    struct load *load;
    const struct asset *asset;
    const struct model_options *options;
    int animation; /* or -1 */
    float time;
    const struct rig_node *rig_nodes;
    struct affine *to_model; /* for each node, before turning upright */
    bool *hidden;            /* for each node */
    struct sha256_ctx moves; /* of the nodes that edits have moved */
    const struct asset_mesh *meshes;
    struct affine frame; /* turns upright and centres */
    struct model *model;
};

static const char *animation_name(const void *rig, int index)
{
    return ((const struct rig *)rig)->animations[index].name;
}

static bool choose_animation(struct pose *pose)
{
    const struct model_options *options = pose->options;
    const struct rig *rig = pose->asset->rig;
    struct problem *problem = pose->load->problem;
    int count = rig ? rig->animation_count : 0, index = options->animation_index;
    pose->rig_nodes = rig ? rig->nodes : NULL;
    if (options->animation_name) {
        struct names names = {"animation", rig, count, animation_name};
        index = names_find(&names, options->animation_name, problem);
        if (index < 0)
            return false;
    }
    if (index < 0)
        return true;
    if (index >= count)
        return problem_set(problem, FAULT_BAD_SCENE,
                           "there is no animation %d: the model has %d, counted from 0", index, count);
    const struct animation *animation = &rig->animations[index];
    if (animation->fault)
        return problem_set(problem, FAULT_BAD_FILE, "animations[%d]: %s", index, animation->fault);
    pose->animation = index;
    pose->model->duration = animation->duration;
    pose->rig_nodes = rig_animate(pose->load, rig, animation, pose->time);
    return pose->rig_nodes != NULL;
}

static struct affine place_node(struct pose *pose, int index)
{
    const struct asset *asset = pose->asset;
    const struct asset_node *node = &asset->nodes.items[index];
    const struct rig_node *rigged =
        asset->rig && index < asset->rig->node_count ? &pose->rig_nodes[index] : NULL;
    const struct node_edit *edit = node_edit_find(pose->options, node->name);
    struct affine to_parent = pose->animation >= 0 && rigged && rigged->moved
                                  ? affine_of_placement(&rigged->placement)
                                  : node->to_parent;
    pose->hidden[index] = edit && edit->has_visible ? !edit->visible : pose->hidden[node->parent];
    if (edit && node_edit_moves(edit)) {
        to_parent = node_edit_apply(edit, &to_parent, rigged ? &rigged->placement : NULL);
        sha256_update(&pose->moves, sizeof index, (const uint8_t *)&index);
        sha256_update(&pose->moves, sizeof to_parent, (const uint8_t *)&to_parent);
    }
    return affine_multiply(&pose->to_model[node->parent], &to_parent);
}

static bool place_nodes(struct pose *pose)
{
    size_t count = (size_t)pose->asset->nodes.count;
    struct model_node *nodes = LOAD_NEW(pose->load, struct model_node, count + 1);
    pose->to_model = LOAD_NEW(pose->load, struct affine, count + 1);
    pose->hidden = LOAD_NEW(pose->load, bool, count + 1);
    if (!nodes || !pose->to_model || !pose->hidden)
        return false;
    /* Node -1 is the model's own space. */
    *pose->to_model++ = affine_identity();
    pose->hidden++;
    sha256_init(&pose->moves);
    for (int i = 0; i < (int)count; i++) {
        nodes[i] = (struct model_node){pose->asset->nodes.items[i].name, pose->asset->nodes.items[i].parent};
        pose->to_model[i] = place_node(pose, i);
    }
    pose->model->nodes = nodes;
    pose->model->node_count = (int)count;
    return true;
}

static bool find_meshes(struct pose *pose)
{
    struct stance stance = {.nodes = pose->rig_nodes,
                            .to_model = pose->to_model,
                            .animation = pose->animation,
                            .time = pose->animation < 0 ? 0 : min_float(pose->time, pose->model->duration)};
    sha256_digest(&pose->moves, sizeof stance.moves, stance.moves);
    pose->meshes = posed_meshes_load(pose->load, pose->asset, pose->options, &stance);
    return pose->load->problem->fault == FAULT_NONE;
}

/* The part's mesh and transform; NULL if it is empty, hidden, or scaled to a point as animations do. */
static const struct mesh *locate_part(const struct pose *pose, int index, struct affine *to_model)
{
    const struct asset_part *part = &pose->asset->parts.items[index];
    const struct asset_mesh *mesh = &pose->meshes[part->mesh];
    /* Joints alone place a skinned mesh, but its node can hide it. */
    const struct affine *node = &pose->to_model[part->node];
    *to_model =
        mesh->deformation && mesh->deformation->skin ? pose->frame : affine_multiply(&pose->frame, node);
    bool has_size = false;
    for (int row = 0; row < 3; row++) {
        to_model->m[row][3] = affine_coordinate(to_model, row, mesh->origin);
        has_size |= node->m[row][0] != 0 || node->m[row][1] != 0 || node->m[row][2] != 0;
    }
    return has_size && mesh->primitive_count && !pose->hidden[part->node] ? mesh->mesh : NULL;
}

/* The range of one coordinate over a transformed box. */
static void box_range(struct box box, const struct affine *a, int row, double *low, double *high)
{
    const double lows[3] = {box.low.x, box.low.y, box.low.z}, highs[3] = {box.high.x, box.high.y, box.high.z};
    *low = *high = a->m[row][3];
    for (int axis = 0; axis < 3; axis++) {
        double factor = a->m[row][axis];
        *low += factor * (factor < 0 ? highs : lows)[axis];
        *high += factor * (factor < 0 ? lows : highs)[axis];
    }
}

static bool take_pose(struct pose *pose)
{
    return choose_animation(pose) && place_nodes(pose) && find_meshes(pose);
}

static void centre_on_parts(struct pose *pose)
{
    double lows[3] = {INFINITY, INFINITY, INFINITY}, highs[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < pose->asset->parts.count; i++) {
        struct affine to_model;
        const struct mesh *mesh = locate_part(pose, i, &to_model);
        for (int row = 0; mesh && row < 3; row++) {
            double low, high;
            box_range(mesh->bounds, &to_model, row, &low, &high);
            lows[row] = fmin(lows[row], low);
            highs[row] = fmax(highs[row], high);
        }
    }
    for (int row = 0; row < 3 && lows[row] <= highs[row]; row++)
        pose->frame.m[row][3] = -(lows[row] + highs[row]) / 2;
}

/* An animation is centred as it starts, so that its motion is kept from frame to frame. */
static bool centre_frame(struct pose *pose)
{
    struct pose start = *pose;
    start.time = 0;
    if (pose->animation >= 0 && pose->time != 0 && !take_pose(&start))
        return false;
    centre_on_parts(&start);
    pose->frame = start.frame;
    return true;
}

static bool check_range(const struct pose *pose, struct box box, const struct affine *to_model)
{
    bool within = true;
    for (int row = 0; row < 3; row++) {
        double low, high;
        box_range(box, to_model, row, &low, &high);
        within &= low >= -FARTHEST && high <= FARTHEST;
        for (int column = 0; column < 4; column++)
            within &= isfinite((float)to_model->m[row][column]);
    }
    return within || problem_set(pose->load->problem, FAULT_BAD_FILE,
                                 "a transform or a position is not finite, or lies beyond %g", FARTHEST);
}

static bool place_parts(struct pose *pose)
{
    const struct asset *asset = pose->asset;
    struct model_part *parts = LOAD_NEW(pose->load, struct model_part, (size_t)asset->parts.count);
    if (!parts)
        return false;
    pose->model->parts = parts;
    for (int i = 0; i < asset->parts.count; i++) {
        struct affine to_model;
        const struct mesh *mesh = locate_part(pose, i, &to_model);
        if (!mesh)
            continue;
        if (!check_range(pose, mesh->bounds, &to_model))
            return false;
        parts[pose->model->part_count++] = (struct model_part){
            mesh, affine_to_mat4(&to_model), asset->parts.items[i].material, asset->parts.items[i].node};
    }
    return true;
}

static bool locate_node(const struct pose *pose, int node, mat4 *matrix)
{
    struct affine to_model = affine_multiply(&pose->frame, &pose->to_model[node]);
    *matrix = affine_to_mat4(&to_model);
    return check_range(pose, (struct box){{-1, -1, -1}, {1, 1, 1}}, &to_model);
}

/* A unit vector. A node with no size leaves it as it was. */
static vec3 turn(const mat4 *matrix, vec3 direction)
{
    vec3 turned = vec3_normalize(mat4_direction(matrix, direction));
    return vec3_length(turned) > 0 ? turned : vec3_normalize(direction);
}

static bool place_lights(struct pose *pose)
{
    int count = pose->asset->lights.count;
    struct light *lights = LOAD_NEW(pose->load, struct light, (size_t)count);
    pose->model->lights = lights;
    for (int i = 0; lights && i < count; i++) {
        const struct asset_light *source = &pose->asset->lights.items[i];
        mat4 matrix;
        if (pose->hidden[source->node])
            continue;
        if (!locate_node(pose, source->node, &matrix))
            return false;
        struct light *light = &lights[pose->model->light_count++];
        *light = source->light;
        light->position = mat4_point(&matrix, source->light.position);
        light->direction = turn(&matrix, source->light.direction);
    }
    return lights != NULL;
}

static bool place_cameras(struct pose *pose)
{
    int count = pose->model->camera_count = pose->asset->cameras.count;
    struct model_camera *cameras = LOAD_NEW(pose->load, struct model_camera, (size_t)count);
    pose->model->cameras = cameras;
    for (int i = 0; cameras && i < count; i++) {
        const struct asset_camera *source = &pose->asset->cameras.items[i];
        mat4 matrix;
        if (!locate_node(pose, source->node, &matrix))
            return false;
        cameras[i] = source->camera;
        struct camera *camera = &cameras[i].camera;
        vec3 forward = turn(&matrix, vec3_sub(camera->look_at, camera->position));
        camera->position = mat4_point(&matrix, camera->position);
        /* A target nearer than the origin would lose the direction to rounding. */
        float distance = max_float(vec3_length(camera->position), 1);
        camera->look_at = vec3_add(camera->position, vec3_scale(forward, distance));
        camera->up = turn(&matrix, camera->up);
    }
    return cameras != NULL;
}

const struct model *pose_asset(struct load *load, const struct asset *asset,
                               const struct model_options *options)
{
    enum up_axis up = options->up != UP_BY_FORMAT ? options->up
                      : asset->up != UP_BY_FORMAT ? asset->up
                                                  : UP_Y;
    struct pose pose = {.load = load,
                        .asset = asset,
                        .options = options,
                        .animation = -1,
                        .time = options->time,
                        .frame = affine_upright(up)};
    pose.model = LOAD_NEW(load, struct model, 1);
    if (!pose.model || !take_pose(&pose) || (options->centred && !centre_frame(&pose)))
        return NULL;
    pose.model->materials = asset->materials.items;
    pose.model->material_count = asset->materials.count;
    return place_parts(&pose) && place_lights(&pose) && place_cameras(&pose) ? pose.model : NULL;
}
