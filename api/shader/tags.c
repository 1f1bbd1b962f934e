#include "api/shader/tags.h"

#include "renderer/scene/shader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const queue_names[] = {"Background", "Geometry", "AlphaTest", "Transparent", "Overlay", NULL};
static const int queue_numbers[] = {QUEUE_BACKGROUND, QUEUE_GEOMETRY, QUEUE_ALPHA_TEST, QUEUE_TRANSPARENT,
                                    QUEUE_OVERLAY};
const char *const light_mode_names[] = {
    "Always", "ForwardBase",  "ForwardAdd", "Deferred", "ShadowCaster", "PrepassBase", "PrepassFinal",
    "Vertex", "VertexLMRGBM", "VertexLM",   NULL};

bool tag_matches(const char *one, const char *other)
{
    return one && other && strcasecmp(one, other) == 0;
}

const char *tags_find(struct tags tags, const char *name)
{
    for (int i = 0; i < tags.count; i++)
        if (tag_matches(tags.items[i].name, name))
            return tags.items[i].value;
    return NULL;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

bool queue_parse(const char *text, int *queue, struct word_error *error)
{
    text = skip_spaces(text);
    double sum = 0, sign = 1;
    bool has_number = *text >= '0' && *text <= '9';
    if (!has_number) {
        size_t length = strcspn(text, "+- \t0123456789");
        int index;
        if (!word_find(text, length, queue_names, &index, error))
            return false;
        sum = queue_numbers[index];
        text = skip_spaces(text + length);
        has_number = *text == '+' || *text == '-';
        sign = *text == '-' ? -1 : 1;
        text = skip_spaces(text + has_number);
    }
    size_t digits = has_number ? strspn(text, "0123456789") : 0;
    if ((has_number && !digits) || *skip_spaces(text + digits))
        return word_refuse(error, "must be a queue's name with an optional offset, like \"Geometry+1\"");
    sum += digits ? sign * strtod(text, NULL) : 0;
    if (sum < 0 || sum > QUEUE_LAST)
        return word_refuse(error, "comes to %.9g, but queues run from 0 to %d", sum, QUEUE_LAST);
    *queue = (int)sum;
    return true;
}

void queue_format(int queue, char text[QUEUE_TEXT_BYTES])
{
    int nearest = 0;
    for (int i = 1; queue_names[i]; i++)
        nearest = abs(queue - queue_numbers[i]) < abs(queue - queue_numbers[nearest]) ? i : nearest;
    int offset = queue - queue_numbers[nearest];
    snprintf(text, QUEUE_TEXT_BYTES, offset ? "%s%+d" : "%s", queue_names[nearest], offset);
}
