/* Binary FBX, in either byte order. An element is its end's offset, the count and size of its values, its
 * name, the values, and then its children. An element of zeros ends a list. */
#include "api/importer/fbx/tree.h"

#include <libdeflate.h>
#include <stdlib.h>

enum { BYTE_ORDER_AT = 22, FIRST_WIDE_VERSION = 7500, DEFLATE_BEST_RATIO = 1032 };

struct parser {
    struct content file;
    size_t at;
    bool big_endian;
    size_t offset_bytes;
    struct values values;
};

static uint8_t *take(struct parser *parser, uint64_t size)
{
    if (size > parser->file.size - parser->at)
        fail("the file is cut short");
    parser->at += size;
    return (uint8_t *)parser->file.data + parser->at - size;
}

static uint64_t bits_at(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    return bits;
}

static uint64_t take_bits(struct parser *parser, size_t size)
{
    return bits_at(take(parser, size), size, parser->big_endian);
}

/* A small letter is an array of what its capital is. 0 if it is no number's type. */
static size_t size_of_type(char type)
{
    static const uint8_t sizes[32] = {['B' % 32] = 1, ['C' % 32] = 1, ['Z' % 32] = 1, ['Y' % 32] = 2,
                                      ['I' % 32] = 4, ['F' % 32] = 4, ['L' % 32] = 8, ['D' % 32] = 8};
    return (type & 0xc0) == 0x40 ? sizes[type & 31] : 0;
}

static int64_t whole_of(uint64_t bits, size_t size)
{
    return size == 4 ? (int32_t)bits : size == 2 ? (int16_t)bits : (int64_t)bits;
}

static double number_of(uint64_t bits, char type, size_t size)
{
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
    return (type | 32) == 'd' ? wide : (type | 32) == 'f' ? narrow : (double)whole_of(bits, size);
}

double *array_unpack(const struct packed_array *array)
{
    size_t size = size_of_type(array->type), total = size * array->count;
    if (total > (size_t)array->size * (array->deflated ? DEFLATE_BEST_RATIO : 1))
        fail("an array has fewer bytes than its %u numbers need", array->count);
    double *numbers = allocate(array->count, sizeof *numbers);
    const uint8_t *bytes = array->bytes;
    if (array->deflated && total) {
        struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
        if (!inflater)
            fail_for_memory();
        if (libdeflate_zlib_decompress(inflater, bytes, array->size, numbers, total, NULL) !=
            LIBDEFLATE_SUCCESS)
            fail("a compressed array is damaged");
        libdeflate_free_decompressor(inflater);
        bytes = (const uint8_t *)numbers;
    }
    /* Backwards, so that they can be widened in place. */
    for (size_t i = array->count; i--;)
        numbers[i] = number_of(bits_at(bytes + i * size, size, array->big_endian), array->type, size);
    return numbers;
}

/* Moves a text a byte back, over its length, to make room for a NUL. */
static struct content take_text(struct parser *parser, size_t length_bytes)
{
    size_t size = take_bits(parser, length_bytes);
    char *text = (char *)take(parser, size) - 1;
    memmove(text, text + 1, size);
    text[size] = '\0';
    return (struct content){text, size};
}

/* "name\0\1Class" becomes "Class::name". */
static void respell_name(struct content text)
{
    const char *mark = memmem(text.data, text.size, "\0\1", 2);
    if (!mark)
        return;
    size_t name_bytes = (size_t)(mark - text.data), class_bytes = text.size - name_bytes - 2;
    char *name = memcpy(allocate(name_bytes, 1), text.data, name_bytes);
    memmove(text.data, mark + 2, class_bytes);
    memset(text.data + class_bytes, ':', 2);
    memcpy(text.data + class_bytes + 2, name, name_bytes);
    free(name);
}

static void take_value(struct parser *parser, bool is_content, struct packed_array *array)
{
    char type = (char)take_bits(parser, 1);
    size_t size = size_of_type(type);
    if (type == 'S' || type == 'R') {
        struct content text = *LIST_ADD(parser->values.texts) = take_text(parser, 4);
        if (type == 'S' && !is_content)
            respell_name(text);
    } else if (!size) {
        fail("the file is damaged: byte %zu is no value's type", parser->at - 1);
    } else if (type & 32) {
        *array = (struct packed_array){.type = type, .big_endian = parser->big_endian};
        array->count = (uint32_t)take_bits(parser, 4);
        array->deflated = take_bits(parser, 4);
        array->size = (uint32_t)take_bits(parser, 4);
        array->bytes = take(parser, array->size);
    } else {
        uint64_t bits = take_bits(parser, size);
        values_add_number(&parser->values, number_of(bits, type, size), whole_of(bits, size));
    }
}

static void take_children(struct parser *parser, struct element *parent, uint64_t parent_end, int depth)
{
    for (struct element **last = &parent->children; parser->at < parent_end; last = &(*last)->next) {
        size_t start = parser->at;
        uint64_t end = take_bits(parser, parser->offset_bytes),
                 count = take_bits(parser, parser->offset_bytes);
        take(parser, parser->offset_bytes);
        if (!end)
            return;
        if (end > parser->file.size)
            fail("the file is cut short");
        const char *name = take_text(parser, 1).data;
        struct packed_array array = {0};
        for (bool is_content = strcmp(name, "Content") == 0; count; count--)
            take_value(parser, is_content, &array);
        *last = element_create(name, &parser->values, depth);
        if (!(*last)->numbers.count)
            (*last)->packed = array;
        take_children(parser, *last, end, depth + 1);
        if (parser->at > end || end > parent_end)
            fail("the file is damaged: the element at byte %zu has the wrong size", start);
        parser->at = end;
    }
}

void tree_read_binary(struct tree *tree, struct content file)
{
    struct parser parser = {.file = file};
    if (take(&parser, BYTE_ORDER_AT)[BYTE_ORDER_AT - 2])
        fail("the file is damaged: it is binary, but has been saved as text");
    parser.big_endian = take_bits(&parser, 1);
    tree->version = (uint32_t)take_bits(&parser, 4);
    parser.offset_bytes = tree->version >= FIRST_WIDE_VERSION ? 8 : 4;
    take_children(&parser, &tree->root, UINT64_MAX, 1);
    LIST_FREE(parser.values.numbers);
    LIST_FREE(parser.values.texts);
}
