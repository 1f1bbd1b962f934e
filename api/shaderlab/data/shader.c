#include "api/shaderlab/data/shader.h"

#include <strings.h>

void lab_shader_destroy(struct lab_shader *shader)
{
    if (shader)
        arena_destroy(shader->memory);
}

const struct lab_property *lab_property_find(const struct lab_shader *shader, const char *name)
{
    for (int i = 0; i < shader->property_count; i++)
        if (strcmp(shader->properties[i].name, name) == 0)
            return &shader->properties[i];
    return NULL;
}

const char *lab_property_keyword(const struct lab_property *property, float value)
{
    if (property->attributes & LAB_TOGGLE)
        value = value != 0;
    return value >= 0 && value < (float)property->keyword_count ? property->keywords[(int)value] : NULL;
}

const struct lab_tag *lab_tag_find(const struct lab_tag *tags, const char *name)
{
    while (tags && strcasecmp(tags->name, name) != 0)
        tags = tags->next;
    return tags;
}
