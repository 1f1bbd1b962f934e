/* The images that post steps draw into, by name. They have no texels until then, so only later steps read
 * them. */
#pragma once

#include "api/scene/reading/reading.h"

struct post_buffer {
    struct texture texture;
    bool is_written; /* by a step that has been read */
};

/* Notes each `to` in `post`, before anything can name one. */
bool buffers_declare(struct scene_reading *reading);
/* The buffer that a string names, or NULL. */
struct post_buffer *buffer_find(struct scene_reading *reading, const struct node *node);
/* Refuses the name of a buffer that is not written yet. */
bool buffer_check(struct scene_reading *reading, const struct node *node);
