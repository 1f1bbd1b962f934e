/* An ordered list that is searched, grown and shrunk anywhere in logarithmic time: a treap. The caller embeds
 * the nodes in its items. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum side { LEFT, RIGHT };

struct sequence_node {
    struct sequence_node *neighbours[2], *children[2], *parent;
    uint32_t priority;
};

/* Starts zeroed. `head` stands before the first item, and the tree is its right child. */
struct sequence {
    struct sequence_node head;
    uint64_t random;
};

void sequence_insert_after(struct sequence *sequence, struct sequence_node *before,
                           struct sequence_node *node);
void sequence_remove(struct sequence_node *node);
/* The last node for which `precedes` holds, or the head. */
struct sequence_node *sequence_find(struct sequence *sequence,
                                    bool (*precedes)(const struct sequence_node *node, const void *context),
                                    const void *context);
