/* How values enter and leave the entry points. Each vector, array element and matrix column is a port, and
 * takes one index of its semantic. */
#include "api/compiler/lower/lowering.h"
#include "api/compiler/lower/spelling.h"

#include <ctype.h>
#include <stdlib.h>

struct crossing {
    struct lowering *lowering;
    void (*visit)(struct crossing *crossing, struct port *port);
    bool is_output;
    ssa_value *fragment_outputs;
};

static const char *const system_values[] = {"SV_POSITION",
                                            "SV_TARGET",
                                            "SV_DEPTH",
                                            "SV_DEPTHGREATEREQUAL",
                                            "SV_DEPTHLESSEQUAL",
                                            "SV_VERTEXID",
                                            "SV_INSTANCEID",
                                            "SV_ISFRONTFACE",
                                            "SV_PRIMITIVEID",
                                            "SV_CLIPDISTANCE",
                                            "SV_CULLDISTANCE",
                                            "SV_COVERAGE",
                                            "SV_SAMPLEINDEX",
                                            "SV_RENDERTARGETARRAYINDEX",
                                            "SV_VIEWPORTARRAYINDEX",
                                            NULL};

static bool is_named(const struct port *port, const char *name)
{
    return strcmp(port->name, name) == 0;
}

static bool is_position(const struct port *port)
{
    return port->index == 0 && (is_named(port, "SV_POSITION") || is_named(port, "POSITION"));
}

/* NULL if the name is one of them. */
static const char *nearest_semantic(struct lowering *lowering, const struct port *port,
                                    const char *const *names)
{
    struct suggestion suggestion = {.wrong = port->name};
    for (; *names; names++) {
        if (is_named(port, *names))
            return NULL;
        suggestion_offer(&suggestion, *names);
    }
    return did_you_mean(lowering->compilation, &suggestion);
}

static struct port port_named(struct lowering *lowering, const struct token *semantic)
{
    const char *text = semantic->name->text;
    size_t length = semantic->name->length;
    for (int digits = 0; digits < 6 && isdigit((unsigned char)text[length - 1]); digits++)
        length--;
    char *name = SCRATCH(lowering, char, (int64_t)length);
    for (size_t i = 0; i < length; i++)
        name[i] = (char)toupper((unsigned char)text[i]);
    struct port port = {semantic, name_intern(lowering->compilation, name, length)->text,
                        .index = (int)strtol(text + length, NULL, 10)};
    const char *hint =
        strncmp(port.name, "SV_", 3) == 0 ? nearest_semantic(lowering, &port, system_values) : NULL;
    if (hint)
        fail_at(lowering->compilation, semantic->site, "there is no semantic named '%s'%s", text, hint);
    return port;
}

/* Cg let a member go without a semantic. It then matches by its name. */
static struct port port_without_semantic(struct lowering *lowering, const struct token *name)
{
    return (struct port){
        name,
        name_of(lowering->compilation, compilation_format(lowering->compilation, ".%s", name->name->text))
            ->text,
        .index = 0};
}

static void cross_numbers(struct crossing *crossing, const struct type *type, unsigned modifiers,
                          struct port *next, ssa_value *words)
{
    bool by_columns = type->kind == TYPE_MATRIX && !(modifiers & MODIFIER_ROW_MAJOR);
    int port_count = by_columns ? type->columns : type->rows, step = by_columns ? type->columns : 1;
    for (int k = 0; k < port_count; k++, next->index++) {
        struct port port = *next;
        ssa_value *first = words + (by_columns ? k : k * type->columns);
        port.count = type->size / port_count;
        port.scalar = type->scalar;
        port.is_flat = modifiers & MODIFIER_FLAT || !is_float(type->scalar);
        for (int i = 0; i < port.count; i++)
            port.words[i] = crossing->is_output ? first[i * step] : zero_of(crossing->lowering, port.scalar);
        crossing->lowering->site = port.token->site;
        spend(crossing->lowering, 16);
        crossing->visit(crossing, &port);
        for (int i = 0; i < port.count && !crossing->is_output; i++)
            first[i * step] = port.words[i];
    }
}

/* `next` is the semantic of what holds it, which overrides its own; or NULL. */
static void cross(struct crossing *crossing, const struct member *item, struct port *next, ssa_value *words)
{
    struct lowering *lowering = crossing->lowering;
    const struct type *type = item->type;
    struct port own;
    compilation_check_stack(lowering->compilation, item->name->site);
    spend(lowering, 1);
    bool is_plain = is_numeric(type);
    if (!next && (item->semantic || is_plain || type->kind == TYPE_ARRAY)) {
        own = item->semantic ? port_named(lowering, item->semantic)
                             : port_without_semantic(lowering, item->name);
        own.member = item->name->name;
        next = &own;
    }
    if (is_plain) {
        cross_numbers(crossing, type, item->modifiers, next, words);
    } else if (type->kind == TYPE_ARRAY) {
        for (int i = 0; i < type->length; i++)
            cross(crossing, &(struct member){item->name, NULL, type->element, item->modifiers, 0}, next,
                  words + i * type->element->size);
    } else if (type->kind == TYPE_STRUCT) {
        for (int i = 0; i < type->member_count; i++) {
            struct member member = type->members[i];
            member.modifiers |= item->modifiers;
            cross(crossing, &member, next, words + member.offset);
        }
    } else if (type->feature) {
        fail_unsupported(lowering->compilation, item->name->site, type->feature);
    } else if (type->kind != TYPE_VOID) {
        fail_at(lowering->compilation, item->name->site,
                "'%s' is a %s, which cannot pass from one stage to the next", item->name->name->text,
                type->name);
    }
}

static void read_inputs(struct lowering *lowering, struct port *port, int slot, int count, enum scalar scalar)
{
    struct ssa_builder *builder = lowering->builder;
    for (int i = 0; i < port->count; i++)
        port->words[i] = i < count
                             ? convert_word(lowering, ssa_input(builder, slot + i), scalar, port->scalar)
                             : convert_word(lowering, NUMBER(i == 3), SCALAR_FLOAT, port->scalar);
}

static void read_vertex_input(struct crossing *crossing, struct port *port)
{
    static const struct {
        const char *name, *member;
        int slot, count;
    } attributes[] = {
        {"POSITION", ".vertex", SSA_IN_POSITION, 3}, {"SV_POSITION", "", SSA_IN_POSITION, 3},
        {"NORMAL", ".normal", SSA_IN_NORMAL, 3},     {"TANGENT", ".tangent", SSA_IN_TANGENT, 4},
        {"COLOR", ".color", SSA_IN_COLOR, 4},        {"TEXCOORD", ".texcoord", SSA_IN_UV, 2},
        {"", ".texcoord1", SSA_IN_UV2, 2},
    };
    static const char *const known[] = {"POSITION",     "NORMAL",   "TANGENT",     "COLOR",
                                        "TEXCOORD",     "BINORMAL", "BLENDWEIGHT", "BLENDWEIGHTS",
                                        "BLENDINDICES", "PSIZE",    NULL};
    struct lowering *lowering = crossing->lowering;
    if (is_named(port, "SV_VERTEXID"))
        read_inputs(lowering, port, SSA_IN_VERTEX_ID, 1, SCALAR_INT);
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++) {
        if (is_named(port, attributes[i].name) || is_named(port, attributes[i].member)) {
            int slot = attributes[i].slot == SSA_IN_UV && port->index ? SSA_IN_UV2 : attributes[i].slot;
            read_inputs(lowering, port, slot, attributes[i].count, SCALAR_FLOAT);
            return;
        }
    }

    const char *hint = strncmp(port->name, "SV_", 3) == 0 ? NULL : nearest_semantic(lowering, port, known);
    if (hint)
        warn_at(lowering->compilation, port->token->site, "a mesh has no '%s', so it reads as 0%s",
                port->token->name->text, hint);
}

/* Of two with one semantic, the one with the same name. */
static const struct port *find_vertex_port(struct lowering *lowering, const struct port *wanted)
{
    const struct port *found = NULL;
    const struct bindings *bindings = lowering->bindings;
    spend(lowering, bindings->vertex_ports.count);
    for (int i = 0; i < bindings->vertex_ports.count; i++) {
        const struct port *port = &bindings->vertex_ports.items[i];
        bool matches = (port->name == wanted->name && port->index == wanted->index) ||
                       (is_position(wanted) && is_position(port));
        if (matches && (!found || port->member == wanted->member))
            found = port;
    }
    return found;
}

static void write_vertex_output(struct crossing *crossing, struct port *port)
{
    struct lowering *lowering = crossing->lowering;
    struct ssa_builder *builder = lowering->builder;
    const struct port *earlier = find_vertex_port(lowering, port);
    if (earlier && is_position(port))
        fail_at(lowering->compilation, port->token->site,
                "the vertex stage gives two positions; the other is on line %d", earlier->token->site.line);
    /* Unity refuses only the variants that have both, so such shaders are in use. */
    if (earlier && port->name[0] != '.')
        warn_at(lowering->compilation, port->token->site,
                "two outputs of the vertex stage have the semantic %s%d", port->name, port->index);
    enum scalar scalar = is_position(port)             ? SCALAR_FLOAT
                         : port->scalar == SCALAR_BOOL ? SCALAR_INT
                                                       : port->scalar;
    for (int i = 0; i < port->count; i++)
        port->words[i] = convert_word(lowering, port->words[i], port->scalar, scalar);
    port->scalar = scalar;
    LIST_ADD(lowering->compilation, &lowering->bindings->vertex_ports, *port);
    for (int i = 0; i < 4 && is_position(port); i++)
        LIST_ADD(lowering->compilation, &lowering->bindings->vertex_outputs,
                 i < port->count ? port->words[i] : NUMBER(i == 3));
}

/* A constant needs no varying, and a value that is sent twice needs only one. */
static ssa_value read_varying(struct lowering *lowering, ssa_value sent, bool is_flat)
{
    struct bindings *bindings = lowering->bindings;
    uint32_t bits;
    if (ssa_is_constant(bindings->vertex_builder, sent, &bits))
        return ssa_word(lowering->builder, bits);
    int index = 0;
    while (index < bindings->flat.count && (bindings->vertex_outputs.items[SSA_OUT_VARYING + index] != sent ||
                                            bindings->flat.items[index] != is_flat))
        index++;
    if (index == SSA_MAX_VARYINGS)
        fail_at(lowering->compilation, lowering->site,
                "at most %d numbers can pass from the vertex stage to the fragment stage", SSA_MAX_VARYINGS);
    if (index == bindings->flat.count) {
        LIST_ADD(lowering->compilation, &bindings->vertex_outputs, sent);
        LIST_ADD(lowering->compilation, &bindings->flat, is_flat);
    }
    return ssa_input(lowering->builder, SSA_IN_VARYING + index);
}

static void read_fragment_input(struct crossing *crossing, struct port *port)
{
    struct lowering *lowering = crossing->lowering;
    struct ssa_builder *builder = lowering->builder;
    if (is_position(port) || is_named(port, "VPOS") || is_named(port, "WPOS")) {
        read_inputs(lowering, port, SSA_IN_PIXEL, 4, SCALAR_FLOAT);
    } else if (is_named(port, "SV_ISFRONTFACE") ||
               ((is_named(port, "VFACE") || is_named(port, "FACE")) && port->scalar == SCALAR_BOOL)) {
        port->words[0] = convert_word(lowering, OP(LESS, WORD(0), ssa_input(builder, SSA_IN_FACE)),
                                      SCALAR_BOOL, port->scalar);
    } else if (is_named(port, "VFACE") || is_named(port, "FACE")) {
        read_inputs(lowering, port, SSA_IN_FACE, 1, SCALAR_FLOAT);
    } else if (is_named(port, "SV_PRIMITIVEID")) {
        read_inputs(lowering, port, SSA_IN_TRIANGLE, 1, SCALAR_INT);
    } else if (is_named(port, "SV_COVERAGE")) {
        port->words[0] = convert_word(lowering, WORD(1), SCALAR_INT, port->scalar);
    } else {
        const struct port *sent = find_vertex_port(lowering, port);
        for (int i = 0; sent && i < sent->count && i < port->count; i++)
            port->words[i] =
                convert_word(lowering, read_varying(lowering, sent->words[i], sent->is_flat || port->is_flat),
                             sent->scalar, port->scalar);
    }
}

static void write_fragment_output(struct crossing *crossing, struct port *port)
{
    static const char *const known[] = {"SV_Target", "SV_Depth", "COLOR", "DEPTH", NULL};
    struct lowering *lowering = crossing->lowering;
    int first = SSA_OUT_TARGET + 4 * port->index, count = 4;
    if (is_named(port, "SV_COVERAGE")) {
        discard_lanes(lowering, ssa_unary(lowering->builder, SSA_NOT,
                                          convert_word(lowering, port->words[0], port->scalar, SCALAR_BOOL)));
        return;
    }
    if (is_named(port, "DEPTH") || strncmp(port->name, "SV_DEPTH", strlen("SV_DEPTH")) == 0) {
        first = SSA_OUT_DEPTH;
        count = 1;
    } else if (!is_named(port, "SV_TARGET") && !is_named(port, "COLOR")) {
        fail_at(lowering->compilation, port->token->site,
                "an output of the fragment stage needs the semantic SV_Target or SV_Depth, but this has %s%s",
                port->name[0] == '.' ? "none" : port->token->name->text,
                nearest_semantic(lowering, port, known));
    } else if (port->index >= SSA_TARGETS) {
        fail_at(lowering->compilation, port->token->site,
                "there are only %d targets, SV_Target0 to SV_Target%d", SSA_TARGETS, SSA_TARGETS - 1);
    }
    if (crossing->fragment_outputs[first] != SSA_NONE)
        fail_at(lowering->compilation, port->token->site,
                "two outputs of the fragment stage have the semantic %s%d", port->name, port->index);
    for (int i = 0; i < count; i++)
        crossing->fragment_outputs[first + i] =
            i < port->count ? convert_word(lowering, port->words[i], port->scalar, SCALAR_FLOAT)
                            : ssa_word(lowering->builder, 0);
}

static void clip_by_distances(struct lowering *lowering)
{
    struct ssa_builder *builder = lowering->builder;
    for (int k = 0; k < lowering->bindings->vertex_ports.count; k++) {
        const struct port *port = &lowering->bindings->vertex_ports.items[k];
        for (int i = 0; i < port->count && is_named(port, "SV_CLIPDISTANCE"); i++)
            discard_lanes(lowering, OP(LESS, read_varying(lowering, port->words[i], false), WORD(0)));
    }
}

static struct member as_member(const struct parameter *parameter)
{
    return (struct member){parameter->variable->name, parameter->semantic, parameter->variable->type,
                           parameter->modifiers, 0};
}

static void pass_inputs(struct lowering *lowering, const struct function *function)
{
    struct crossing crossing = {lowering, lowering->is_fragment ? read_fragment_input : read_vertex_input,
                                false, NULL};
    for (int i = 0; i < function->parameter_count; i++) {
        const struct parameter *parameter = &function->parameters[i];
        struct member item = as_member(parameter);
        if (parameter->modifiers & MODIFIER_UNIFORM ||
            (innermost_type(item.type)->kind > TYPE_STRUCT && !item.type->feature)) {
            bind_uniform(lowering, parameter->variable);
            start_global(lowering, parameter->variable, parameter->default_value, true);
            continue;
        }
        ssa_value *words =
            parameter->modifiers & MODIFIER_IN ? SCRATCH(lowering, ssa_value, item.type->size) : NULL;
        if (words)
            cross(&crossing, &item, NULL, words);
        declare_cells(lowering, parameter->variable, words);
    }
}

void lower_entry_point(struct lowering *lowering, const struct function *function,
                       ssa_value *fragment_outputs)
{
    if (lowering->is_fragment)
        clip_by_distances(lowering);
    pass_inputs(lowering, function);
    lowering->site = function->name->site;
    ssa_value *result = inline_function(lowering, function);

    struct crossing crossing = {lowering, lowering->is_fragment ? write_fragment_output : write_vertex_output,
                                true, fragment_outputs};
    for (int i = 0; i < function->parameter_count; i++) {
        struct member item = as_member(&function->parameters[i]);
        if (item.modifiers & MODIFIER_OUT)
            cross(&crossing, &item, NULL,
                  read_cells(lowering, lowering->cells[function->parameters[i].variable->index],
                             item.type->size));
    }
    /* A bare result can only be one thing. */
    struct port implied = {function->name, lowering->is_fragment ? "SV_TARGET" : "SV_POSITION", .index = 0};
    cross(&crossing, &(struct member){function->name, function->semantic, function->result, 0, 0},
          !function->semantic && is_numeric(function->result) ? &implied : NULL, result);
    /* With no outputs at all, it is meant to draw nothing. */
    if (!lowering->is_fragment && !lowering->bindings->vertex_ports.count)
        write_vertex_output(&crossing, &(struct port){function->name, "SV_POSITION", .scalar = SCALAR_FLOAT});
    if (!lowering->bindings->vertex_outputs.count)
        fail_at(lowering->compilation, function->name->site,
                "'%s' gives no position: one of its outputs needs the semantic SV_POSITION",
                function->name->name->text);
}
