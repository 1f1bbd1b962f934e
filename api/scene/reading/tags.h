/* Tags and queues, as a scene writes them. */
#pragma once

#include "api/json/node.h"
#include "api/shader/tags.h"

/* Checks a `tags` object, which may be left out. */
bool tags_check(const struct node *tags);
/* Checks and reads one. `queue` is left alone if it has no Queue tag. */
bool tags_read(struct load *load, const struct node *node, struct tags *tags, int *queue);
/* The member with this name; its `json` is NULL if there is none. */
struct node tags_member(const struct node *tags, const char *name);
/* A number, or a name with an optional offset. */
bool queue_read(const struct node *node, int *queue);

/* Refuses a node's text for what api/shader found in it. Returns false. */
bool node_refuse_words(const struct node *node, const struct word_error *error);
