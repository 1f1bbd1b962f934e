// What a surface shader's own text may use. A pass sets these before it calls the surface function.

static float3x3 rasterd_frame; // its rows are the tangent, the bitangent and the normal, in world space
static bool rasterd_is_mapped; // the surface function writes Normal, which is then in tangent space

float3 rasterd_world_normal(float3 normal) { return rasterd_is_mapped ? mul(normal, rasterd_frame) : normal; }
float3 rasterd_reflection(float3 incoming, float3 normal)
{
    return rasterd_is_mapped ? reflect(incoming, rasterd_world_normal(normal)) : incoming;
}

#define INTERNAL_DATA float3 internalSurfaceTtoW0; float3 internalSurfaceTtoW1; float3 internalSurfaceTtoW2;
#define WorldNormalVector(input, normal) rasterd_world_normal(normal)
#define WorldReflectionVector(input, normal) rasterd_reflection(input.worldRefl, normal)
