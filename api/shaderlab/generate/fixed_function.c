/* The maths is in FixedFunction.cginc. What is written here declares the pass's properties and calls it. */
#include "api/shaderlab/generate/fixed_function.h"

#include <stdlib.h>

struct writer {
    const struct lab_shader *shader;
    const struct lab_fixed_function *fixed;
    struct generated declarations, code;
};

static bool is_engines(const char *name)
{
    return strncmp(name, "unity_", 6) == 0;
}

/* A name that is no property is a global, of the type that its use suggests. */
static void write_uniform(struct writer *writer, const char *name, bool is_color)
{
    const struct lab_property *property = lab_property_find(writer->shader, name);
    if (!is_engines(name))
        emit(&writer->declarations, "%s %s;\n",
             (property ? property->type >= LAB_COLOR : is_color) ? "float4" : "float", name);
    emit(&writer->code, is_color ? "(float4)%s" : "%s.x", name);
}

static void write_value(struct writer *writer, struct lab_value value)
{
    if (value.property)
        write_uniform(writer, value.property, false);
    else
        emit(&writer->code, "%.9e", value.number);
}

static void write_color(struct writer *writer, const struct lab_color *color, const char *otherwise)
{
    if (!color->is_set) {
        emit(&writer->code, "%s", otherwise);
    } else if (color->property) {
        write_uniform(writer, color->property, true);
    } else {
        for (int i = 0; i < 4; i++) {
            emit(&writer->code, i == 0 ? "float4(" : ", ");
            write_value(writer, color->parts[i]);
        }
        emit(&writer->code, ")");
    }
}

static void write_primary(struct writer *writer)
{
    static const char *const names[] = {"color", "diffuse", "ambient", "specular", "emission"};
    const struct lab_fixed_function *fixed = writer->fixed;
    enum fixed_color replaced = (int)fixed->values[FIXED_COLOR_MATERIAL].number;
    emit(&writer->code, "    rasterd_material material;\n");
    for (enum fixed_color i = FIXED_COLOR; i <= FIXED_EMISSION; i++) {
        bool is_vertex_color = replaced != FIXED_COLOR && (i == FIXED_COLOR || i == replaced ||
                                                           (i == FIXED_AMBIENT && replaced == FIXED_DIFFUSE));
        emit(&writer->code, "    material.%s = ", names[i]);
        write_color(writer, is_vertex_color ? &(struct lab_color){0} : &fixed->colors[i],
                    is_vertex_color || i == FIXED_COLOR ? "mesh.color" : "float4(0, 0, 0, 1)");
        emit(&writer->code, ";\n");
    }
    emit(&writer->code, "    material.shininess = ");
    write_value(writer, fixed->values[FIXED_SHININESS]);
    emit(&writer->code, ";\n    rasterd_varyings result = rasterd_transform_and_light(mesh, material, ");
    write_value(writer, fixed->values[FIXED_LIGHTING]);
    emit(&writer->code, " != 0, ");
    write_value(writer, fixed->values[FIXED_SEPARATE_SPECULAR]);
    emit(&writer->code, " != 0);\n");
}

static void write_coordinates(struct writer *writer, int index)
{
    static const char *const generators[] = {
        [TEXGEN_SPHERE_MAP] = "rasterd_sphere_map(mesh)",
        [TEXGEN_OBJECT_LINEAR] = "float4(mesh.vertex.xyz, 1)",
        [TEXGEN_EYE_LINEAR] = "float4(UnityObjectToViewPos(mesh.vertex), 1)",
        [TEXGEN_CUBE_REFLECT] = "rasterd_world_reflection(mesh)",
        [TEXGEN_CUBE_NORMAL] = "float4(UnityObjectToWorldNormal(mesh.normal), 1)",
    };
    const struct texture_stage *stage = writer->fixed->stages[index];
    const struct lab_property *property = lab_property_find(writer->shader, stage->texture);
    struct lab_value set = writer->fixed->values[FIXED_UV_SET + index];
    bool is_lightmap = strcmp(stage->texture, "unity_Lightmap") == 0;
    emit(&writer->code, "    result.uv%d = %s;\n", index,
         property && property->texgen                   ? generators[property->texgen]
         : (set.is_set ? set.number != 0 : is_lightmap) ? "float4(mesh.texcoord1.xy, 0, 1)"
                                                        : "float4(mesh.texcoord.xy, 0, 1)");
    if (stage->matrix && !is_lightmap) {
        emit(&writer->declarations, "float4x4 %s = RASTERD_IDENTITY;\n", stage->matrix);
        emit(&writer->code, "    result.uv%d = mul(%s, result.uv%d);\n", index, stage->matrix, index);
    } else if (property && property->type == LAB_2D) {
        emit(&writer->declarations, "float4 %s_ST;\n", stage->texture);
        emit(&writer->code, "    result.uv%d.xy = TRANSFORM_TEX(result.uv%d, %s);\n", index, index,
             stage->texture);
    }
}

static void write_combiner(struct generated *code, const struct combiner *combiner)
{
    static const char *const sources[] = {"texel", "previous", "varyings.primary", "constant_color"};
    static const char *const forms[] = {
        [COMBINE_REPLACE] = "1",
        [COMBINE_MULTIPLY] = "1 * 2",
        [COMBINE_ADD] = "1 + 2",
        [COMBINE_ADD_SIGNED] = "1 + 2 - 0.5",
        [COMBINE_SUBTRACT] = "1 - 2",
        [COMBINE_MULTIPLY_ADD] = "1 * 2.a + 3",
        [COMBINE_MULTIPLY_ADD_SIGNED] = "1 * 2.a + 3 - 0.5",
        [COMBINE_MULTIPLY_SUBTRACT] = "1 * 2.a - 3",
        [COMBINE_LERP] = "lerp(3, 1, 2.a)",
        [COMBINE_DOT3] = "4 * dot(1.rgb - 0.5, 2.rgb - 0.5)",
    };
    emit(code, "saturate(%d * (float4)(", 1 << combiner->doublings);
    for (const char *at = forms[combiner->form]; *at; at++) {
        const struct combiner_operand *operand =
            *at >= '1' && *at <= '3' ? &combiner->operands[*at - '1'] : NULL;
        if (operand)
            emit(code, "(%s%s%s)", operand->one_minus ? "1 - " : "", sources[operand->source],
                 operand->alpha ? ".aaaa" : "");
        else
            emit(code, "%c", *at);
    }
    emit(code, "))");
}

static void write_stage(struct writer *writer, int index)
{
    const struct texture_stage *stage = writer->fixed->stages[index];
    const struct lab_property *property = lab_property_find(writer->shader, stage->texture);
    const char *name = stage->texture;
    if (property && property->type != LAB_2D && property->type != LAB_CUBE) {
        /* A stage that reads no texture may name any property. */
        emit(&writer->code, "    texel = 1;\n");
    } else if (property && property->type == LAB_CUBE) {
        emit(&writer->declarations, "samplerCUBE %s;\n", name);
        emit(&writer->code, "    texel = texCUBE(%s, varyings.uv%d.xyz);\n", name, index);
    } else {
        emit(&writer->declarations, "sampler2D %s;\n", name);
        emit(&writer->code, "    texel = tex2D(%s, varyings.uv%d.xy);\n", name, index);
    }
    emit(&writer->code, "    constant_color = ");
    write_color(writer, &stage->constant, "0");
    emit(&writer->code, ";\n    previous = float4(");
    write_combiner(&writer->code, &stage->color);
    emit(&writer->code, ".rgb, ");
    write_combiner(&writer->code, &stage->alpha);
    emit(&writer->code, ".a);\n");
}

static void write_alpha_test(struct writer *writer)
{
    static const char *const tests[] = {NULL, "<", "==", "<=", ">", "!=", ">="};
    const struct lab_value *values = writer->fixed->values;
    enum compare compare =
        values[FIXED_ALPHA_TEST].is_set ? (int)values[FIXED_ALPHA_TEST].number - 1 : COMPARE_ALWAYS;
    if (compare == COMPARE_NEVER) {
        emit(&writer->code, "    discard;\n");
    } else if (compare != COMPARE_ALWAYS) {
        emit(&writer->code, "    if (!(previous.a %s ", tests[compare]);
        write_value(writer, values[FIXED_ALPHA_REFERENCE]);
        emit(&writer->code, ")) discard;\n");
    }
}

static void write_fog(struct writer *writer)
{
    static const char *const engine_values[] = {"unity_FogDensity.x", "unity_FogStart.x", "unity_FogEnd.x"};
    static const char *const modes[] = {"RASTERD_SCENE_FOG", "0", "1", "2", "3"};
    const struct lab_fixed_function *fixed = writer->fixed;
    emit(&writer->code, "    return rasterd_fog(previous, varyings.pos_z, %s, ",
         modes[(int)fixed->values[FIXED_FOG_MODE].number]);
    write_color(writer, &fixed->colors[FIXED_FOG_COLOR], "unity_FogColor");
    for (int i = 0; i < LAB_COUNT(engine_values); i++) {
        emit(&writer->code, ", ");
        if (fixed->values[FIXED_FOG_DENSITY + i].is_set)
            write_value(writer, fixed->values[FIXED_FOG_DENSITY + i]);
        else
            emit(&writer->code, "%s", engine_values[i]);
    }
    emit(&writer->code, ");\n");
}

bool fixed_function_generate(struct lab_builder *builder, const struct lab_fixed_function *fixed,
                             struct bytes *code)
{
    struct writer writer = {.shader = builder->shader, .fixed = fixed};
    emit(&writer.declarations, "#include \"rasterd/FixedFunction.cginc\"\n");
    emit(&writer.code, "rasterd_varyings " GENERATED_VERTEX "(appdata_full mesh)\n{\n");
    write_primary(&writer);
    for (int i = 0; i < fixed->stage_count; i++)
        write_coordinates(&writer, i);
    emit(&writer.code, "    return result;\n}\n"
                       "float4 " GENERATED_FRAGMENT "(rasterd_varyings varyings) : SV_Target\n{\n"
                       "    float4 previous = varyings.primary, texel, constant_color;\n");
    for (int i = 0; i < fixed->stage_count; i++)
        write_stage(&writer, i);
    emit(&writer.code, "    previous.rgb += varyings.specular;\n");
    write_alpha_test(&writer);
    write_fog(&writer);
    const char *text = NULL;
    if (writer.declarations.failed || writer.code.failed)
        problem_out_of_memory(builder->problem);
    else
        text = lab_format(builder, "%s%s}\n", writer.declarations.text, writer.code.text);
    free(writer.declarations.text);
    free(writer.code.text);
    *code = (struct bytes){(const uint8_t *)text, text ? strlen(text) : 0};
    return text != NULL;
}
