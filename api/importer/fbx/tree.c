#include "api/importer/fbx/tree.h"

#include <stdlib.h>

struct element *element_find(struct element *first, const char *name)
{
    while (first && strcmp(first->name, name) != 0)
        first = first->next;
    return first;
}

struct element *element_child(const struct element *parent, const char *name)
{
    return parent ? element_find(parent->children, name) : NULL;
}

const char *element_text(const struct element *element, size_t index)
{
    return element && index < element->text_count ? element->texts[index].data : "";
}

struct numbers element_numbers(struct element *element)
{
    if (!element)
        return (struct numbers){0};
    if (element->packed.type && !element->numbers.items)
        element->numbers = (struct numbers){array_unpack(&element->packed), element->packed.count};
    return element->numbers;
}

void element_release(struct element *element)
{
    if (element->packed.type) {
        free((void *)element->numbers.items);
        element->numbers = (struct numbers){0};
    }
    for (struct element *child = element->children; child; child = child->next)
        element_release(child);
}

void values_add_number(struct values *values, double number, int64_t id)
{
    if (values->numbers.count < COUNT_OF(values->ids))
        values->ids[values->numbers.count] = id;
    *LIST_ADD(values->numbers) = number;
}

struct element *element_create(const char *name, struct values *values, int depth)
{
    if (depth > MAX_ELEMENT_DEPTH)
        fail("its elements nest more than %d deep", MAX_ELEMENT_DEPTH);
    size_t text_bytes = values->texts.count * sizeof(struct content);
    size_t number_bytes = values->numbers.count * sizeof(double);
    struct element *element = allocate(1, sizeof *element + text_bytes + number_bytes);
    char *room = (char *)(element + 1);
    element->name = name;
    element->text_count = values->texts.count;
    memcpy(element->ids, values->ids, sizeof element->ids);
    if (text_bytes)
        element->texts = memcpy(room, values->texts.items, text_bytes);
    if (number_bytes)
        element->numbers = (struct numbers){memcpy(room + text_bytes, values->numbers.items, number_bytes),
                                            values->numbers.count};
    values->texts.count = values->numbers.count = 0;
    values->ids[0] = values->ids[1] = 0;
    return element;
}
