/* Arrays, and the accessors that cut them into items. */
#include "api/importer/collada/reader.h"
#include "api/importer/common/text.h"

/* A parameter with no name is skipped, unless none has one. */
static void find_places(struct source *source, const struct dom_element *accessor)
{
    size_t place = 0;
    bool simple = true;
    FOR_EACH_CHILD(parameter, accessor, "param") {
        simple &= !strpbrk(dom_attribute(parameter, "type"), "234x");
        if (*dom_attribute(parameter, "name") && source->width < SOURCE_WIDTH && place < source->stride)
            source->places[source->width++] = place;
        place++;
    }
    if (!simple || !source->width || place != source->stride)
        for (source->width = 0; source->width < SOURCE_WIDTH && source->width < source->stride;
             source->width++)
            source->places[source->width] = source->width;
}

struct source collada_source(const struct collada *collada, struct dom_element *element)
{
    struct dom_element *accessor = dom_below(element, "accessor"), *array = dom_child(element, "float_array");
    array = array ? array : dom_child(element, "int_array");
    array = array ? array : dom_follow(&collada->document, accessor, "source", "float_array");
    struct numbers numbers = dom_numbers(array);
    size_t offset = dom_whole(accessor, "offset", 0), stride = dom_whole(accessor, "stride", 1);
    if (offset >= numbers.count)
        return (struct source){0};
    struct source source = {.numbers = numbers.items + offset, .stride = stride ? stride : 1};
    find_places(&source, accessor);
    size_t left = numbers.count - offset, span = source.places[source.width - 1] + 1;
    source.count = left < span ? 0 : (left - span) / source.stride + 1;
    return source;
}

struct dom_element *collada_input(const struct collada *collada, const struct dom_element *element,
                                  const char *semantic)
{
    return dom_follow(&collada->document, dom_with(element, "input", "semantic", semantic), "source",
                      "source");
}

double source_number(const struct source *source, size_t item, size_t place)
{
    return item < source->count && place < source->width
               ? source->numbers[item * source->stride + source->places[place]]
               : 0;
}

struct words collada_words(struct dom_element *element)
{
    struct dom_element *array = dom_child(element, "Name_array");
    array = array ? array : dom_child(element, "IDREF_array");
    array = array ? array : dom_child(element, "SIDREF_array");
    if (!array)
        return (struct words){0};
    if (!array->made) {
        LIST(char *) words = {0};
        for (char *text = copy_text(dom_text(array)); *text;)
            *LIST_ADD(words) = text_word(&text);
        array->made = allocate(1, sizeof(struct words));
        *(struct words *)array->made = (struct words){words.items, words.count};
    }
    return *(struct words *)array->made;
}
