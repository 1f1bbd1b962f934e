/* What passes between the scene reader and its caller, beside the scene. */
#pragma once

#include "api/image/image.h"

enum output_format { FORMAT_PNG, FORMAT_RGBA, FORMAT_NPZ, FORMAT_JPEG, FORMAT_WEBP };
enum frame_layout { FRAMES_SHEET, FRAMES_ANIMATED, FRAMES_ZIP };

/* How the picture is to be delivered. */
struct delivery {
    enum output_format format;
    enum compression compression;
    int quality;
    unsigned buffers;  /* of FORMAT_NPZ: a bit for each */
    double depth_step; /* of a depth PNG, or 0 to fit it */
    bool is_sequence;  /* the scene has frames or `cameras`, if only one */
    int frame_count;
    enum frame_layout layout;
    int columns; /* of a sheet */
    double frames_per_second;
};

/* What the scene's JSON cannot say. */
struct scene_hints {
    const struct file *model;  /* if set, stands for every object's `model` */
    const struct file *shader; /* and this for every shader's file */
    bool centre_models;
    bool shows_form;  /* if nothing has a texture, the rig and occlusion bring out its form */
    bool adjusts_rig; /* the environment's intensity and rotation are relative to the studio rig's */
    int max_texture_side;
};
