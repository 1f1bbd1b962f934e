/* Tags: pairs of text whose names and values match in any letter case. */
#pragma once

#include "api/scene/node.h"

enum { QUEUE_UNSET = -1 };

/* NULL-ended; the light modes are in the order of enum light_mode. */
extern const char *const queue_names[], *const light_mode_names[];
extern const int queue_numbers[]; /* one for each name */

/* Checks a `tags` object, which may be left out. */
bool tags_check(const struct node *tags);
/* The member with this name; its `json` is NULL if there is none. */
struct node tags_member(const struct node *tags, const char *name);
/* The text of a tag in a checked object, or NULL. */
const char *tags_text(json_t *tags, const char *name);
/* Reads the Queue tag, leaving `queue` alone if there is none. */
bool tags_read_queue(const struct node *tags, int *queue);
/* A number, or a name with an optional offset. */
bool queue_read(const struct node *node, int *queue);
