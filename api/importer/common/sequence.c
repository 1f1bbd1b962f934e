#include "api/importer/common/sequence.h"

#include <stddef.h>

static enum side side_of(const struct sequence_node *node)
{
    return node->parent->children[RIGHT] == node ? RIGHT : LEFT;
}

static void adopt(struct sequence_node *parent, enum side side, struct sequence_node *child)
{
    parent->children[side] = child;
    if (child)
        child->parent = parent;
}

static void rotate_up(struct sequence_node *node)
{
    struct sequence_node *parent = node->parent;
    enum side side = side_of(node);
    adopt(parent->parent, side_of(parent), node);
    adopt(parent, side, node->children[!side]);
    adopt(node, !side, parent);
}

void sequence_insert_after(struct sequence *sequence, struct sequence_node *before,
                           struct sequence_node *node)
{
    struct sequence_node *after = before->neighbours[RIGHT];
    sequence->random = sequence->random * 6364136223846793005u + 1442695040888963407u;
    *node = (struct sequence_node){.neighbours = {before, after}, .priority = sequence->random >> 32};
    before->neighbours[RIGHT] = node;
    if (after)
        after->neighbours[LEFT] = node;
    if (after && before->children[RIGHT])
        adopt(after, LEFT, node);
    else
        adopt(before, RIGHT, node);
    while (node->parent != &sequence->head && node->parent->priority < node->priority)
        rotate_up(node);
}

void sequence_remove(struct sequence_node *node)
{
    struct sequence_node **children = node->children, **neighbours = node->neighbours;
    while (children[LEFT] && children[RIGHT])
        rotate_up(children[children[RIGHT]->priority > children[LEFT]->priority]);
    adopt(node->parent, side_of(node), children[LEFT] ? children[LEFT] : children[RIGHT]);
    neighbours[LEFT]->neighbours[RIGHT] = neighbours[RIGHT];
    if (neighbours[RIGHT])
        neighbours[RIGHT]->neighbours[LEFT] = neighbours[LEFT];
}

struct sequence_node *sequence_find(struct sequence *sequence,
                                    bool (*precedes)(const struct sequence_node *node, const void *context),
                                    const void *context)
{
    struct sequence_node *found = &sequence->head;
    for (struct sequence_node *node = found->children[RIGHT]; node;) {
        bool passed = precedes(node, context);
        found = passed ? node : found;
        node = node->children[passed];
    }
    return found;
}
