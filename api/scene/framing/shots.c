#include "api/scene/framing/shots.h"

#include "api/scene/framing/framing.h"
#include "api/scene/materials/materials.h"

struct replacement_keys {
    struct node shader;
    const char *tag;
};

static const struct key replacement_keys[] = {
    {KEY(replacement_keys, shader, NODE), .form = "shader_name", .required = true,
     .summary = "It keeps each material's values and queue."},
    {KEY(replacement_keys, tag, TEXT),
     .summary =
         "Each object draws with the subshader that has its value of this tag, or not at all. Left out "
         "or empty, every object draws with the first."},
};

const struct key_table replacement_table = {"replacement", "A shader that replaces the materials' own.",
                                            KEYS(replacement_keys)};

bool camera_read_replacement(struct scene_reading *reading, struct shot *shot)
{
    struct node node = node_member(shot->node, "replacement");
    struct replacement_keys keys = {0};
    if (!node.json)
        return true;
    if (!keys_read(&replacement_table, &node, &keys))
        return false;
    shot->replacement_tag = keys.tag && *keys.tag ? keys.tag : NULL;
    shot->replacement = shader_find(reading, &keys.shader);
    return shot->replacement != NULL;
}

static bool complete_shot(struct scene_reading *reading, struct shot *shot)
{
    bool placed = camera_is_placed(shot->node) || (shot == reading->main_shot && reading->snapshots->camera);
    if ((!placed && !shot_frame(reading, shot)) || !camera_read_replacement(reading, shot))
        return false;
    if (shot->replacement &&
        !(shot->camera.replacements = materials_replace(reading, shot->replacement, shot->replacement_tag)))
        return false;
    *shot->target = shot->camera;
    return true;
}

bool cameras_complete(struct scene_reading *reading)
{
    /* A replacement may read a property that nothing else did, and so bring in another camera. */
    for (struct shot *done = NULL, *newest; (newest = reading->shots) != done; done = newest)
        for (struct shot *shot = newest; shot != done; shot = shot->next)
            if (!complete_shot(reading, shot))
                return false;
    return true;
}

struct camera camera_at_frame(const struct scene_reading *reading, const struct snapshot *snapshot, int frame)
{
    const struct shot *shot = reading->frame_shots ? reading->frame_shots[frame] : reading->main_shot;
    struct camera camera = snapshot->camera ? *snapshot->camera : shot->camera;
    camera.replacements = shot->camera.replacements;
    camera.convention = shot->camera.convention;
    if (shot->camera.intrinsics.fx) {
        camera.intrinsics = shot->camera.intrinsics;
        camera.ortho_size = 0;
    }
    if (frame == 0 || reading->motion.turntable == 0)
        return camera;
    bool has_target = !snapshot->camera && !node_has(shot->node, "pose");
    vec3 pivot = !has_target && !box_is_empty(reading->subject_bounds) ? box_centre(reading->subject_bounds)
                                                                       : shot->pivot;
    mat4 turn = turntable_at_frame(reading, frame);
    camera.position = vec3_add(pivot, mat4_direction(&turn, vec3_sub(camera.position, pivot)));
    camera.look_at = vec3_add(pivot, mat4_direction(&turn, vec3_sub(camera.look_at, pivot)));
    camera.up = mat4_direction(&turn, camera.up);
    return camera;
}
