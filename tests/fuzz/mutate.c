/* Changing bytes nearly always breaks JSON's syntax, so most changes here are made to the parsed document. */
#include <jansson.h>
#include <nettle/base64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 4096, WORD_BYTES = 64, MAX_CONTENT_BYTES = 8192 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static char words[MAX_WORDS][WORD_BYTES];
static size_t word_count;
static unsigned state;

/* Reads the words of libFuzzer's -dict option, if it has one. */
int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    for (int i = 1; i < *argument_count; i++) {
        const char *argument = (*arguments)[i];
        FILE *file = strncmp(argument, "-dict=", 6) == 0 ? fopen(argument + 6, "r") : NULL;
        while (file && word_count < MAX_WORDS && fscanf(file, " \"%63[^\"]\"", words[word_count]) == 1)
            word_count++;
        if (file)
            fclose(file);
    }
    return 0;
}

static size_t below(size_t count)
{
    return count ? (size_t)rand_r(&state) % count : 0;
}

static size_t size_of(const json_t *container)
{
    return json_array_size(container) + json_object_size(container);
}

/* A member of an object, or an item of an array. */
struct place {
    json_t *parent, *value;
    const char *key;
    size_t index;
};

static struct place any_child(json_t *parent)
{
    struct place place = {.parent = parent, .index = below(size_of(parent))};
    void *member = json_object_iter(parent);
    for (size_t i = 0; member && i < place.index; i++)
        member = json_object_iter_next(parent, member);
    place.key = json_object_iter_key(member);
    place.value = member ? json_object_iter_value(member) : json_array_get(parent, place.index);
    return place;
}

static struct place any_place(json_t *root)
{
    struct place place = any_child(root);
    while (size_of(place.value) && below(10))
        place = any_child(place.value);
    return place;
}

static void replace(struct place place, json_t *value)
{
    if (place.key)
        json_object_set_new(place.parent, place.key, value);
    else
        json_array_set_new(place.parent, place.index, value);
}

static json_t *any_number(double old)
{
    static const double edges[] = {0,       0.5,  1,    2,   3,    4,    8,     16,     63,     65,    90,
                                   179.999, 180,  255,  256, 2500, 5126, 65535, 0x1p31, 0x1p32, 1e-45, 1e-30,
                                   1e-15,   1e-7, 1e-3, 1e4, 1e6,  1e9,  1e12,  1e15,   1e19,   3e38,  1e300};
    double edge = edges[below(sizeof edges / sizeof edges[0])];
    const double choices[] = {edge,
                              edge,
                              -edge,
                              edge - 1,
                              old + 1,
                              old - 1,
                              -old,
                              old * 2,
                              old / 2,
                              (double)below(8),
                              (double)below(2000) / 1000 - 1};
    double number = choices[below(sizeof choices / sizeof choices[0])];
    return number > -1e15 && number < 1e15 && number == (double)(json_int_t)number
               ? json_integer((json_int_t)number)
               : json_real(number);
}

static json_t *any_value(json_t *root)
{
    switch (below(6)) {
    case 0:
        return json_string(words[below(word_count)]);
    case 1:
        return json_boolean(below(2));
    case 2:
        return json_pack("[ooo]", any_number(0), any_number(0), any_number(1));
    case 3:
        return any_number(0);
    default:
        return json_deep_copy(any_place(root).value);
    }
}

/* Binary data gets either libFuzzer's changes or a float at the edge of its range. */
static json_t *changed_data_uri(const char *encoded)
{
    static uint8_t content[MAX_CONTENT_BYTES];
    static char text[BASE64_ENCODE_RAW_LENGTH(MAX_CONTENT_BYTES)];
    struct base64_decode_ctx decoder;
    size_t size = 0;
    base64_decode_init(&decoder);
    if (!base64_decode_update(&decoder, &size, content, strnlen(encoded, sizeof content), encoded) ||
        size < 4)
        return NULL;
    static const uint32_t floats[] = {0,          1,          0x7f7fffff, 0xff7fffff,
                                      0x7f800000, 0x7fc00000, 0x5f000000, 0x1f000000};
    if (below(2))
        memcpy(content + 4 * below(size / 4), &floats[below(sizeof floats / sizeof floats[0])], 4);
    else
        LLVMFuzzerMutate(content, size, size);
    base64_encode_raw(text, size, content);
    return json_sprintf("data:;base64,%.*s", (int)BASE64_ENCODE_RAW_LENGTH(size), text);
}

static json_t *changed_string(const char *old)
{
    const char *encoded = strstr(old, ";base64,");
    if (encoded)
        return changed_data_uri(encoded + strlen(";base64,"));
    if (below(3))
        return json_string(words[below(word_count)]);
    char text[WORD_BYTES];
    snprintf(text, sizeof text, "%s", old);
    return json_stringn(text, LLVMFuzzerMutate((uint8_t *)text, strlen(text), sizeof text));
}

static void change(json_t *root)
{
    struct place place = any_place(root);
    size_t choice = below(12);
    if (choice == 0 && place.key)
        json_object_del(place.parent, place.key);
    else if (choice == 0)
        json_array_remove(place.parent, place.index);
    else if (choice == 1 && json_is_object(place.parent))
        json_object_set_new(place.parent, words[below(word_count)], any_value(root));
    else if (choice == 1)
        json_array_append_new(place.parent, json_deep_copy(place.value));
    else if (choice > 2 && json_is_number(place.value))
        replace(place, any_number(json_number_value(place.value)));
    else if (choice > 2 && json_is_string(place.value))
        replace(place, changed_string(json_string_value(place.value)));
    else if (choice > 2 && json_is_boolean(place.value))
        replace(place, json_boolean(json_is_false(place.value)));
    else
        replace(place, any_value(root));
}

/* Releases the document. */
static size_t write_out(json_t *root, uint8_t *out, size_t room)
{
    size_t size = json_dumpb(root, (char *)out, room, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(root);
    return size <= room ? size : 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    state = seed;
    json_t *root = below(16) ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    if (!root)
        return LLVMFuzzerMutate(data, size, room);
    change(root);
    size = write_out(root, data, room);
    return size ? size : 1;
}

static void graft(json_t *to, json_t *from)
{
    struct place source = any_child(from);
    json_t *match = source.key ? json_object_get(to, source.key) : any_child(to).value;
    if (size_of(source.value) && match && json_typeof(match) == json_typeof(source.value) && below(6))
        graft(match, source.value);
    else if (source.key)
        json_object_set(to, source.key, source.value);
    else
        json_array_append(to, source.value);
}

/* Grafts a member of the other document onto the matching place in this one. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                 uint8_t *out, size_t room, unsigned seed)
{
    state = seed;
    json_t *to = json_loadb((const char *)data, size, 0, NULL);
    json_t *from = json_loadb((const char *)other, other_size, 0, NULL);
    if (to && from)
        graft(to, from);
    json_decref(from);
    return to ? write_out(to, out, room) : 0;
}
