/* Tags, which are pairs of text whose names and values match in any letter case, and render queues. */
#pragma once

#include "api/shader/words.h"

enum { QUEUE_UNSET = -1, QUEUE_TEXT_BYTES = 32 };

struct tag {
    const char *name, *value;
};

struct tags {
    const struct tag *items;
    int count;
};

/* NULL-ended; the light modes are in the order of enum light_mode. */
extern const char *const queue_names[], *const light_mode_names[];

/* The value of the first tag of this name, or NULL. */
const char *tags_find(struct tags tags, const char *name);
/* Whether both are there and equal. */
bool tag_matches(const char *one, const char *other);

/* A number, or a name with an optional offset, such as "Geometry+1". */
bool queue_parse(const char *text, int *queue, struct word_error *error);
/* As the nearest name and an offset. */
void queue_format(int queue, char text[QUEUE_TEXT_BYTES]);
