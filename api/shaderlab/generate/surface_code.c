/* The passes are in SurfacePasses.cginc. What is written here fits the user's structs and functions to it, as
 * small functions with fixed names. */
#include "api/shaderlab/generate/surface.h"

#include "api/problem/suggest.h"

#include <stdio.h>

enum { MAX_MEMBERS = 1024 };

struct members {
    const char *type_name;
    const struct declared *items;
    int count;
};

struct writer {
    struct generated *text;
    const struct surface *surface;
    struct unit *unit;
    struct problem *problem;
    const struct declared_function *vertex; /* or NULL */
    struct members mesh, input, output;
};

/* Members of Input that are filled in for each fragment, by name or by semantic. Each value is a float4. */
static const struct {
    const char *name, *semantic, *value;
} provided[] = {
    {"worldPos", .value = "float4(i.world_position, 1)"},
    {"worldNormal", .value = "float4(rasterd_input_normal(), 0)"},
    {"worldRefl", .value = "float4(rasterd_input_reflection(i.world_position), 0)"},
    {"viewDir", .value = "float4(rasterd_input_direction(rasterd_view(i.world_position)), 0)"},
    {"lightDir", .value = "float4(rasterd_input_direction(rasterd_light(i.world_position)), 0)"},
    {"screenPos", .value = "i.screen_position"},
    {"internalSurfaceTtoW0", .value = "float4(transpose(rasterd_frame)[0], 0)"},
    {"internalSurfaceTtoW1", .value = "float4(transpose(rasterd_frame)[1], 0)"},
    {"internalSurfaceTtoW2", .value = "float4(transpose(rasterd_frame)[2], 0)"},
    {.semantic = "VFACE", .value = "(float4)face"},
    {.semantic = "SV_ISFRONTFACE", .value = "(float4)(face > 0)"},
    {.semantic = "SV_POSITION", .value = "i.pos"},
    {.semantic = "VPOS", .value = "i.pos"},
};

static bool has_semantic(const struct declared *member, const char *semantic)
{
    return member->semantic && strcmp(member->semantic, semantic) == 0;
}

static const char *provided_value(const struct declared *member)
{
    for (int i = 0; i < LAB_COUNT(provided) && member->rows == 1 && member->length == 0; i++)
        if (provided[i].name ? strcmp(member->name, provided[i].name) == 0
                             : has_semantic(member, provided[i].semantic))
            return provided[i].value;
    return NULL;
}

static const struct declared *find_member(const struct members *members, const char *name)
{
    for (int i = 0; i < members->count; i++)
        if (strcmp(members->items[i].name, name) == 0)
            return &members->items[i];
    return NULL;
}

static bool read_members(struct writer *writer, const char *type_name, struct place place,
                         struct members *members)
{
    members->type_name = type_name;
    members->count = unit_struct_members(writer->unit, type_name, &members->items);
    if (members->count > MAX_MEMBERS)
        return shader_fault(writer->problem, place, "%s has more than %d members", type_name, MAX_MEMBERS);
    return members->count >= 0 ||
           shader_fault(writer->problem, place, "expected a struct here, not a %s", type_name);
}

static bool is_known(const struct writer *writer, const char *name)
{
    return unit_declares(writer->unit, name) || unit_defines(writer->unit, name);
}

/* The overload with `least` to `most` parameters; the user's own is preferred to ours. */
static const struct declared_function *find_function(struct writer *writer, struct entry_point entry,
                                                     int least, int most, const char *role,
                                                     const char *example)
{
    const struct declared_function *overloads, *best = NULL;
    int count = unit_function_overloads(writer->unit, entry.name, &overloads);
    for (int i = 0; i < count; i++)
        if (overloads[i].parameter_count >= least && overloads[i].parameter_count <= most &&
            (!best || best->built_in))
            best = &overloads[i];
    if (count <= 0)
        shader_fault(writer->problem, entry.named_at, "there is no %s named '%s'%s", role, entry.name,
                     lab_hint(unit_nearest_function(writer->unit, entry.name)).text);
    else if (!best)
        shader_fault(writer->problem, overloads->built_in ? entry.named_at : overloads->result.place,
                     "the %s '%s' must take %s", role, entry.name, example);
    return best;
}

static bool read_structs(struct writer *writer)
{
    const struct surface *surface = writer->surface;
    const struct declared_function *function = find_function(
        writer, surface->function, 2, 2, "surface function", "(Input IN, inout SurfaceOutput o)");
    if (!function)
        return false;
    const struct declared *input = &function->parameters[0], *output = &function->parameters[1];
    if (!read_members(writer, input->type_name, input->place, &writer->input) ||
        !read_members(writer, output->type_name, output->place, &writer->output))
        return false;
    if (!output->is_out)
        return shader_fault(writer->problem, output->place,
                            "a surface function's second parameter must be inout");
    if (!find_member(&writer->output, "Albedo") || !find_member(&writer->output, "Normal"))
        return shader_fault(writer->problem, output->place,
                            "a surface's output, here %s, needs Albedo and Normal", output->type_name);
    int access = unit_member_access(writer->unit, function, 1, "Normal");
    if (access < 0)
        return false;
    if (access & MEMBER_WRITTEN)
        emit(writer->text, "#define RASTERD_NORMAL_MAPPED\n");
    if (!surface->vertex.name)
        return read_members(writer, "appdata_full", surface->function.named_at, &writer->mesh);
    writer->vertex = find_function(writer, surface->vertex, 1, 2, "vertex function",
                                   "(inout appdata_full v), or (inout appdata_full v, out Input o)");
    return writer->vertex && read_members(writer, writer->vertex->parameters->type_name,
                                          writer->vertex->parameters->place, &writer->mesh);
}

/* The texture whose coordinates a member like uv2_MainTex asks for, or NULL. */
static const char *texture_of(const struct writer *writer, const struct declared *member, int *set)
{
    const char *name = member->name;
    if (strncmp(name, "uv", 2) != 0 || member->rows != 1 || member->columns < 2 || member->length > 0)
        return NULL;
    *set = name[2] >= '2' && name[2] <= '8' ? name[2] - '1' : 0;
    name += *set > 0 ? 3 : 2;
    return *name == '_' || (*name && unit_declares(writer->unit, name)) ? name : NULL;
}

static void write_declarations(struct writer *writer)
{
    struct generated *text = writer->text;
    const char *cutoff = writer->surface->cutoff.name;
    emit(text, "#define RASTERD_MESH %s\n#define RASTERD_INPUT %s\n#define RASTERD_OUTPUT %s\n",
         writer->mesh.type_name, writer->input.type_name, writer->output.type_name);
    static const char *const optional[] = {"Alpha", "Emission", "Specular", "Occlusion"};
    for (int i = 0; i < LAB_COUNT(optional); i++)
        if (find_member(&writer->output, optional[i]))
            emit(text, "#define RASTERD_HAS_%s\n", optional[i]);
    if (cutoff)
        emit(text, "#define RASTERD_CUTOFF %s\n", cutoff);
    if (cutoff && !is_known(writer, cutoff))
        emit(text, "float %s;\n", cutoff);
    for (int i = 0, set; i < writer->input.count; i++) {
        const char *texture = texture_of(writer, &writer->input.items[i], &set);
        char scale[256];
        if (texture && snprintf(scale, sizeof scale, "%s_ST", texture) > 0 && !is_known(writer, scale))
            emit(text, "float4 %s = float4(1, 1, 0, 0);\n", scale);
    }
    emit(text, "#include \"rasterd/SurfaceSpaces.cginc\"\nstruct rasterd_varyings {\n    RASTERD_VARYINGS\n");
    for (int i = 0; i < writer->input.count; i++) {
        const struct declared *member = &writer->input.items[i];
        if (provided_value(member))
            continue;
        emit(text, "    %s member%d", member->type_name, i);
        if (member->length > 0)
            emit(text, "[%d]", member->length);
        emit(text, " : MEMBER%d_;\n", i);
    }
    emit(text, "};\n");
}

/* A vertex function's own struct may lack what the pass does not need. */
static void write_mesh_member(struct writer *writer, const char *name, const char *type)
{
    const struct declared *member = find_member(&writer->mesh, name);
    if (!member)
        emit(writer->text, "(%s)0", type);
    else
        emit(writer->text, "(%s)float4(v.%s%s)", type, name,
             member->columns == 4   ? ""
             : member->columns == 3 ? ", 1"
             : member->columns == 2 ? ", 0, 1"
                                    : ", 0, 0, 1");
}

static void write_varying(struct writer *writer, int index)
{
    const struct declared *member = &writer->input.items[index];
    int set;
    const char *texture = texture_of(writer, member, &set);
    emit(writer->text, "    o.member%d = ", index);
    if (member->rows == 1 && (has_semantic(member, "COLOR") || has_semantic(member, "COLOR0")) &&
        find_member(&writer->mesh, "color"))
        write_mesh_member(writer, "color", member->type_name);
    else
        emit(writer->text, "rasterd_custom.%s", member->name);
    if (texture) {
        char name[24];
        snprintf(name, sizeof name, set > 0 ? "texcoord%d" : "texcoord", set);
        emit(writer->text, ";\n    o.member%d.xy = ", index);
        write_mesh_member(writer, name, "float2");
        emit(writer->text, " * %s_ST.xy + %s_ST.zw", texture, texture);
    }
    emit(writer->text, ";\n");
}

static void write_vertex(struct writer *writer)
{
    static const char *const parts[] = {"vertex", "normal", "tangent", "texcoord1"};
    struct generated *text = writer->text;
    emit(text, "appdata_full rasterd_modify(RASTERD_MESH v, inout rasterd_varyings o)\n{\n"
               "    RASTERD_INPUT rasterd_custom = (RASTERD_INPUT)0;\n");
    if (writer->vertex)
        emit(text, "    %s(v%s);\n", writer->surface->vertex.name,
             writer->vertex->parameter_count == 2 ? ", rasterd_custom" : "");
    for (int i = 0; i < writer->input.count; i++)
        if (!provided_value(&writer->input.items[i]))
            write_varying(writer, i);
    emit(text, "    appdata_full rasterd_mesh = (appdata_full)0;\n");
    for (int i = 0; i < LAB_COUNT(parts); i++) {
        emit(text, "    rasterd_mesh.%s = ", parts[i]);
        write_mesh_member(writer, parts[i], i == 1 ? "float3" : "float4");
        emit(text, ";\n");
    }
    emit(text, "    return rasterd_mesh;\n}\n");
}

static void write_input(struct writer *writer)
{
    emit(writer->text,
         "RASTERD_INPUT rasterd_input(rasterd_varyings i, float face)\n{\n    RASTERD_INPUT result;\n");
    for (int i = 0; i < writer->input.count; i++) {
        const struct declared *member = &writer->input.items[i];
        const char *value = provided_value(member);
        if (value)
            emit(writer->text, "    result.%s = (%s)%s;\n", member->name, member->type_name, value);
        else
            emit(writer->text, "    result.%s = i.member%d;\n", member->name, i);
    }
    emit(writer->text, "    return result;\n}\n#define RASTERD_SURFACE %s\n", writer->surface->function.name);
}

static bool unknown_model(struct writer *writer, const char *function)
{
    static const char *const stock[] = {"Lambert", "BlinnPhong", "Standard", "StandardSpecular"};
    struct entry_point model = writer->surface->model;
    struct suggestion suggestion = {.wrong = model.name};
    const char *nearest = unit_nearest_function(writer->unit, function);
    if (nearest && strncmp(nearest, "Lighting", 8) == 0)
        suggestion_offer(&suggestion, nearest + 8);
    for (int i = 0; i < LAB_COUNT(stock); i++)
        suggestion_offer(&suggestion, stock[i]);
    return shader_fault(writer->problem, model.named_at,
                        "the lighting model '%s' needs a function named %s%s", model.name, function,
                        lab_hint(suggestion.best).text);
}

static const struct declared_function *find_lighting(struct writer *writer, const char *ending, int least,
                                                     int most, const char *example)
{
    char name[256];
    snprintf(name, sizeof name, "Lighting%.200s%s", writer->surface->model.name, ending);
    struct entry_point entry = {name, writer->surface->model.named_at};
    if (!unit_declares(writer->unit, name) && !unknown_model(writer, name))
        return NULL;
    const struct declared_function *function =
        find_function(writer, entry, least, most, "lighting function", example);
    if (!function || strcmp(function->parameters->type_name, writer->output.type_name) == 0)
        return function;
    shader_fault(writer->problem, entry.named_at,
                 "the lighting model '%s' takes a %s, but '%s' fills in a %s", writer->surface->model.name,
                 function->parameters->type_name, writer->surface->function.name, writer->output.type_name);
    return NULL;
}

static void write_global_illumination(struct writer *writer)
{
    char name[256];
    snprintf(name, sizeof name, "Lighting%.200s_GI", writer->surface->model.name);
    if (unit_declares(writer->unit, name))
        emit(writer->text, "#define RASTERD_GI %s\n", name);
}

static bool write_forward(struct writer *writer)
{
    static const char example[] =
        "(SurfaceOutput s, half3 lightDir, half atten) or (SurfaceOutput s, UnityGI gi), "
        "either with a half3 viewDir before the last";
    const struct declared_function *function = find_lighting(writer, "", 2, 4, example);
    if (!function)
        return false;
    int count = function->parameter_count;
    bool takes_gi = strcmp(function->parameters[count - 1].type_name, "UnityGI") == 0;
    if (count == (takes_gi ? 4 : 2))
        return shader_fault(writer->problem, function->result.place,
                            "the lighting function '%s' must take %s", function->result.name, example);
    emit(writer->text,
         "#define RASTERD_LIGHTING %s\n#define RASTERD_TAKES_GI %d\n#define RASTERD_TAKES_VIEW %d\n",
         function->result.name, takes_gi, count == (takes_gi ? 3 : 4));
    return true;
}

static bool write_deferred(struct writer *writer)
{
    const struct declared_function *function = find_lighting(
        writer, "_Deferred", 5, 6,
        "(SurfaceOutput s, UnityGI gi, out half4 diffuse, out half4 specular, out half4 normal)");
    if (function)
        emit(writer->text, "#define RASTERD_LIGHTING %s\n#define RASTERD_TAKES_VIEW %d\n",
             function->result.name, function->parameter_count == 6);
    return function != NULL;
}

static bool write_prepass(struct writer *writer)
{
    const struct declared_function *function =
        find_lighting(writer, "_PrePass", 2, 2, "(SurfaceOutput s, half4 light)");
    if (function)
        emit(writer->text, "#define RASTERD_LIGHTING %s\n", function->result.name);
    return function != NULL;
}

static bool write_final(struct writer *writer, struct entry_point entry, int parameter_count,
                        const char *example)
{
    if (!entry.name)
        return true;
    emit(writer->text, "#define RASTERD_FINAL %s\n", entry.name);
    return find_function(writer, entry, parameter_count, parameter_count, "final function", example) != NULL;
}

static bool write_lighting(struct writer *writer, enum light_mode mode)
{
    static const char final_color[] = "(Input IN, SurfaceOutput o, inout fixed4 color)";
    const struct surface *surface = writer->surface;
    write_global_illumination(writer);
    switch (mode) {
    case PASS_FORWARD_BASE:
    case PASS_FORWARD_ADD:
        return write_forward(writer) && write_final(writer, surface->final_color, 3, final_color);
    case PASS_PREPASS_BASE:
        return write_final(writer, surface->final_prepass, 3,
                           "(Input IN, SurfaceOutput o, inout fixed4 normalSpec)");
    case PASS_PREPASS_FINAL:
        return write_prepass(writer) && write_final(writer, surface->final_color, 3, final_color);
    case PASS_DEFERRED:
        return write_deferred(writer) &&
               write_final(writer, surface->final_gbuffer, 6,
                           "(Input IN, SurfaceOutput o, inout half4 diffuse, inout half4 specular, "
                           "inout half4 normal, inout half4 emission)");
    default:
        return true;
    }
}

bool surface_generate(struct generated *text, const struct surface *surface, enum light_mode mode,
                      struct unit *unit, struct problem *problem)
{
    struct writer writer = {.text = text, .surface = surface, .unit = unit, .problem = problem};
    if (!read_structs(&writer) || !write_lighting(&writer, mode))
        return false;
    write_declarations(&writer);
    write_vertex(&writer);
    write_input(&writer);
    emit(text, "#include \"rasterd/SurfacePasses.cginc\"\n");
    return true;
}
