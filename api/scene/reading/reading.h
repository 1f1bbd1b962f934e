/* What the parts of the scene reader share. scene.c calls them in order: settings, shaders, materials and
 * objects are read; models are posed for each frame; then cameras are framed and the lights completed.
 * Anything with a name is made once, on first use, and found again through a memo. */
#pragma once

#include "api/json/keys.h"
#include "api/scene/reading/delivery.h"
#include "api/source/source.h"
#include "renderer/scene/scene.h"

struct sections {
    struct node output, settings, camera, cameras, lights, textures, meshes, objects, materials, shaders,
        post, job;
};

/* How the frames differ. */
struct motion {
    float turntable;      /* degrees over all frames */
    float duration;       /* seconds over all frames */
    bool plays_animation; /* the duration is still to be taken from the models */
};

/* The objects and lights at one time. A scene whose models do not move has one for all frames. */
struct snapshot {
    struct object *objects; /* with room for the shadow floor */
    struct light *lights;   /* with room for the studio rig and the floor's light */
    int object_count, light_count;
    int subject_count;           /* the objects before the floor */
    const struct camera *camera; /* a model's, or NULL */
};

/* One entry of `objects`, or one of its descendants. */
struct placement {
    struct object object; /* a model has no mesh, and a material only if that replaces its own */
    struct node node;
    struct node mesh, camera;
    struct model_use *model;
    vec4 color;                   /* of a model's parts that have no material, if the node gives one */
    struct part_changes *changes; /* to the model, or NULL */
    bool wants_lights, ignores_colors;
};

struct scene_reading {
    struct load *load;
    struct scene_hints hints;
    struct node_context context;
    struct node root;
    struct sections sections;
    void *memos;

    struct scene scene;
    int frame_count;
    struct motion motion;
    float start_time;
    double pixel_count;        /* of all frames and render textures */
    struct shot **frame_shots; /* with `cameras`, each frame's; the first is the main one */

    struct placement *placements;
    struct snapshot *snapshots;
    int placement_count, snapshot_count;
    struct box subject_bounds; /* of what is framed, over all snapshots */

    struct light *lights; /* the document's */
    int light_count, material_count;
    struct scene_material *materials; /* all of them, the newest first */
    struct render_texture *render_textures;
    struct shot *shots, *main_shot; /* every camera */
    struct source_set sources;
    bool wants_tangents, has_announced_files;

    struct {
        float opacity;
        float side; /* 0 if there is none */
        vec3 centre;
    } floor;
    struct {
        bool lit, turns_environment, shows_form;
        float rotation; /* degrees about +Y, from where the camera puts it */
    } rig;
};

enum memo_kind {
    MEMO_SHADER, /* its name matches in any letter case */
    MEMO_MATERIAL,
    MEMO_MESH,
    MEMO_TEXTURE,
    MEMO_TEXTURE_READ,
    MEMO_FILE,
    MEMO_MODEL,
    MEMO_GLOBALS_READ,
    MEMO_BUFFER,
};

/* What was made from a name, or from something that `source` points to. Both are borrowed. */
struct memo {
    enum memo_kind kind;
    int variant;
    const void *source;
    const char *name;
    void *value; /* NULL when the memo is new */
};

/* The memo with this key, added if it is new; NULL after load_failed. */
struct memo *reading_memo(struct scene_reading *reading, struct memo key);
/* The value under this key, or NULL. */
void *reading_recall(struct scene_reading *reading, struct memo key);
struct scene_reading *reading_create(struct load *load);

/* These give memory of the load, or NULL after load_failed. */
char *reading_format(struct scene_reading *reading, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* The name of something that has none: its place, such as "objects/3". */
const char *reading_name(struct scene_reading *reading, const struct node *node);
/* A copy of the node and its ancestors, for use after they have left the stack. */
const struct node *reading_keep(struct scene_reading *reading, const struct node *node);

/* The file that a string names. If there is none, the refusal suggests a key of `others`, which may be
 * NULL. */
const struct file *reading_file(struct scene_reading *reading, const struct node *node,
                                const struct node *others);
/* False, with the failure recorded, once the render is stopped. */
bool reading_continues(struct scene_reading *reading);

/* Checks a limit, and blames the node if it is passed. */
#define READING_LIMIT(reading, name, amount, node) \
    (LIMIT_CHECK((reading)->load->limits, name, amount, (reading)->load->problem) || node_blame(node))

extern const struct key_table document_table;
