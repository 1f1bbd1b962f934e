/* Prints a value for each property of every built-in shader and effect, so that the seeds cover new ones too.
 */
#include "renderer/post/post.h"
#include "renderer/programs/builtin.h"
#include "renderer/scene/scene.h"

#include <jansson.h>

/* The seeds define the textures "flat" and "cube". */
static json_t *example_of(const struct property *property)
{
    vec4 value = property->initial;
    switch (property->type) {
    case PROPERTY_NUMBER:
        return json_real(value.x);
    case PROPERTY_INTEGER:
        return json_integer((json_int_t)value.x);
    case PROPERTY_VECTOR:
    case PROPERTY_COLOR:
        return json_pack("[ffff]", value.x, value.y, value.z, value.w);
    case PROPERTY_CUBEMAP:
        return json_string("cube");
    case PROPERTY_KERNEL:
        return json_pack("[[iii]]", 1, -1, 1);
    case PROPERTY_CAMERA:
        return json_pack("{s:[iii]}", "position", 1, 2, 4);
    default:
        return json_string("flat");
    }
}

static json_t *examples_of(const struct property *properties, int count)
{
    json_t *examples = json_object();
    for (int i = 0; i < count; i++)
        json_object_set_new(examples, properties[i].name, example_of(&properties[i]));
    return examples;
}

int main(void)
{
    json_t *shaders = json_object(), *effects = json_object();
    const struct program *program;
    for (int i = 0; (program = program_at(i)); i++)
        json_object_set_new(shaders, program->name,
                            examples_of(program->properties, program->property_count));
    const struct effect *effect;
    for (int i = 0; (effect = effect_at(i)); i++)
        json_object_set_new(effects, effect->name, examples_of(effect->properties, effect->property_count));
    json_t *catalogue = json_pack("{s:o, s:o}", "shaders", shaders, "effects", effects);
    int failed = json_dumpf(catalogue, stdout, 0);
    json_decref(catalogue);
    return failed != 0;
}
