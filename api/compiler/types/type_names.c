/* The language's own type names, and the types that declarations spell. */
#include "api/compiler/types/checker.h"

enum { MAX_LENGTH = 1 << 30 };

static void declare_type(struct checker *checker, const struct token *tokens, const char *text, size_t length,
                         const struct type *type)
{
    struct name *name = name_intern(checker->compilation, text, length);
    name->type_since = tokens;
    add_symbol(checker, name, NULL, SYMBOL_TYPE)->type = type;
}

static void declare_numeric_types(struct checker *checker, const struct token *tokens)
{
    static const struct {
        const char *name;
        enum scalar scalar;
    } families[] = {
        {"min16float", SCALAR_HALF}, {"min10float", SCALAR_HALF}, {"min16int", SCALAR_INT},
        {"min12int", SCALAR_INT},    {"min16uint", SCALAR_UINT},  {"double", SCALAR_FLOAT},
        {"dword", SCALAR_UINT},      {"bool", SCALAR_BOOL},       {"uint", SCALAR_UINT},
        {"int", SCALAR_INT},         {"fixed", SCALAR_HALF},      {"half", SCALAR_HALF},
        {"float", SCALAR_FLOAT},
    };
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        enum scalar scalar = families[i].scalar;
        char text[16];
        size_t length = (size_t)(stpcpy(text, families[i].name) - text);
        declare_type(checker, tokens, text, length, scalar_type(scalar));
        text[length + 1] = 'x';
        for (int first = 1; first <= 4; first++) {
            text[length] = (char)('0' + first);
            declare_type(checker, tokens, text, length + 1, numeric_type(TYPE_VECTOR, scalar, 1, first));
            for (int second = 1; second <= 4; second++) {
                text[length + 2] = (char)('0' + second);
                declare_type(checker, tokens, text, length + 3,
                             numeric_type(TYPE_MATRIX, scalar, first, second));
            }
        }
    }
}

void declare_type_names(struct checker *checker, const struct token *tokens)
{
    static const struct {
        const char *names;
        enum type_kind kind;
        bool is_cube;
        const char *feature;
    } objects[] = {
        {"sampler2D sampler2D_half sampler2D_float sampler1D samplerRECT", TYPE_SAMPLER, false, NULL},
        {"samplerCUBE samplerCUBE_half samplerCUBE_float", TYPE_SAMPLER, true, NULL},
        {"Texture2D Texture2D_half Texture2D_float texture", TYPE_TEXTURE, false, NULL},
        {"TextureCube TextureCube_half TextureCube_float", TYPE_TEXTURE, true, NULL},
        {"SamplerState SamplerComparisonState sampler", TYPE_SAMPLER_STATE, false, NULL},
        {"sampler3D sampler3D_half sampler3D_float Texture3D Texture3D_half Texture3D_float",
         TYPE_UNSUPPORTED, false, "3D textures"},
        {"Texture1D", TYPE_UNSUPPORTED, false, "Texture1D objects"},
        {"Texture1DArray Texture2DArray Texture2DArray_half Texture2DArray_float TextureCubeArray "
         "sampler2DArray samplerCUBEArray",
         TYPE_UNSUPPORTED, false, "texture arrays"},
        {"Texture2DMS Texture2DMSArray", TYPE_UNSUPPORTED, false, "multisampled textures"},
        {"RWTexture1D RWTexture2D RWTexture3D RWTexture1DArray RWTexture2DArray", TYPE_UNSUPPORTED, false,
         "writable textures"},
        {"Buffer RWBuffer StructuredBuffer RWStructuredBuffer ByteAddressBuffer RWByteAddressBuffer "
         "AppendStructuredBuffer ConsumeStructuredBuffer",
         TYPE_UNSUPPORTED, false, "buffers"},
        {"PointStream LineStream TriangleStream", TYPE_UNSUPPORTED, false, "geometry stages"},
        {"InputPatch OutputPatch", TYPE_UNSUPPORTED, false, "tessellation stages"},
    };
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++) {
        for (const char *text = objects[i].names; *text; text += *text == ' ') {
            size_t length = strcspn(text, " ");
            struct type *type = NEW(checker->compilation, struct type);
            *type = (struct type){.kind = objects[i].kind,
                                  .scalar = SCALAR_OBJECT,
                                  .size = 1,
                                  .is_cube = objects[i].is_cube,
                                  .has_objects = true,
                                  .element = vector_type(SCALAR_FLOAT, 4),
                                  .feature = objects[i].feature,
                                  .name = name_intern(checker->compilation, text, length)->text};
            declare_type(checker, tokens, text, length, type);
            text += length;
        }
    }
    declare_numeric_types(checker, tokens);
    declare_type(checker, tokens, "void", 4, void_type());
    declare_type(checker, tokens, "unsigned", 8, scalar_type(SCALAR_UINT));
    declare_type(checker, tokens, "vector", 6, vector_type(SCALAR_FLOAT, 4));
    declare_type(checker, tokens, "matrix", 6, numeric_type(TYPE_MATRIX, SCALAR_FLOAT, 4, 4));
}

static int resolve_size(struct checker *checker, const struct node *node)
{
    int64_t size = check_constant_integer(checker, node, "the size of a vector or matrix");
    if (size < 1 || size > 4)
        FAIL(checker, node->token, "a vector or matrix has from 1 to 4 components each way, not %lld",
             (long long)size);
    return (int)size;
}

static const struct type *apply_arguments(struct checker *checker, const struct type *type,
                                          struct type_syntax *syntax)
{
    if (type->kind == TYPE_UNSUPPORTED)
        return type;
    const struct type *element = resolve_type(checker, syntax->element);
    const struct node *first = syntax->sizes, *second = first ? first->next : NULL;
    if (type->kind == TYPE_TEXTURE && element->kind <= TYPE_VECTOR && !first) {
        struct type *texture = NEW(checker->compilation, struct type);
        *texture = *type;
        texture->element = element;
        return texture;
    }
    if (name_is(syntax->name->name, "vector") && element->kind == TYPE_SCALAR && !second)
        return numeric_type(TYPE_VECTOR, element->scalar, 1, first ? resolve_size(checker, first) : 4);
    if (name_is(syntax->name->name, "matrix") && element->kind == TYPE_SCALAR && second && !second->next)
        return numeric_type(TYPE_MATRIX, element->scalar, resolve_size(checker, first),
                            resolve_size(checker, second));
    FAIL(checker, syntax->name,
         "'%s' does not take these arguments; write as in vector<float, 3>, "
         "matrix<float, 3, 3> or Texture2D<float4>",
         syntax->name->name->text);
}

const struct type *resolve_type(struct checker *checker, struct type_syntax *syntax)
{
    if (syntax->resolved)
        return syntax->resolved;
    if (syntax->defines_struct)
        return syntax->resolved = define_struct(checker, syntax);
    const struct symbol *symbol = find_symbol(checker, syntax->name, SYMBOL_TYPE);
    if (!symbol)
        fail_undeclared(checker, syntax->name, SYMBOL_TYPE);
    const struct type *type = syntax->element ? apply_arguments(checker, symbol->type, syntax) : symbol->type;
    return syntax->resolved =
               syntax->is_unsigned && type->scalar == SCALAR_INT ? with_scalar(type, SCALAR_UINT) : type;
}

const struct type *add_dimensions(struct checker *checker, const struct type *type,
                                  const struct node *dimensions, int64_t size)
{
    if (!dimensions)
        return type;
    compilation_enter(checker->compilation, dimensions->token->site);
    type = add_dimensions(checker, type, dimensions->next, 0);
    compilation_leave(checker->compilation);
    if (!dimensions->first && !size)
        FAIL(checker, dimensions->token, "this array needs a length, or values to count");
    int64_t length = dimensions->first
                         ? check_constant_integer(checker, dimensions->first, "an array's length")
                     : type->size ? (size + type->size - 1) / type->size
                                  : 1;
    if (length < 1)
        FAIL(checker, dimensions->token, "an array's length must be at least 1, not %lld", (long long)length);
    return array_type(checker->compilation, dimensions->token->site, type,
                      length < MAX_LENGTH ? length : MAX_LENGTH);
}
