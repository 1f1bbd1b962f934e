/* Cameras: placed by the scene, or framed round its subject once the objects are known. */
#pragma once

#include "api/scene/reading/reading.h"

#define SAMPLE_COUNTS CHOICES("1", "4", "8")

struct orbit {
    float yaw, pitch, zoom;
};

/* A camera that has been read, with what is still to be worked out for it. */
struct shot {
    struct camera *target;
    struct camera camera; /* at the first frame */
    const struct node *node;
    int width, height;
    float aspect;
    struct orbit orbit; /* yaw and pitch are NaN if they were left out */
    vec3 pivot;         /* a turntable's axis passes through it */
    const struct shader *replacement;
    const char *replacement_tag;
    struct shot *next;
};

extern const struct key_table camera_table, intrinsics_table, orbit_table;

/* `target` is filled in by cameras_complete. NULL on failure. */
struct shot *camera_read(struct scene_reading *reading, const struct node *node, int width, int height,
                         struct camera *target);
/* Reads the scene's `camera`, or all its `cameras`, and gives the first. NULL on failure. */
struct shot *cameras_read(struct scene_reading *reading);
/* Whether a camera says where it is, and so is not framed. */
bool camera_is_placed(const struct node *node);
