/* One run of a routine, as this folder's kernels share it. */
#pragma once

#include "renderer/compiled/variant.h"
#include "renderer/stages/interpolate.h"

/* An execution's context. */
struct routine_run {
    const struct uniforms *uniforms;
    const struct invocation *invocation;
    const struct fragment_group *fragments; /* NULL in the vertex stage */
};

KERNEL const struct compiled_binding *compiled_binding_of(const struct uniforms *uniforms)
{
    return uniforms->binding;
}

void read_texture(void *context, const struct texture_read *read) SIMD_SYMBOL(read_texture);

/* Each fills a plane for each of a routine's inputs. */
void load_vertex_inputs(const struct uniforms *uniforms, enum ssa_routine_kind kind,
                        const struct vertex_group *group, group_plane *planes)
    SIMD_SYMBOL(load_vertex_inputs);
void load_fragment_inputs(const struct uniforms *uniforms, enum ssa_routine_kind kind,
                          const struct fragment_group *group, group_plane *planes)
    SIMD_SYMBOL(load_fragment_inputs);

/* Lights a Deferred pass's targets, or a PrepassBase pass's one, into the group's colours. */
void light_targets(const struct uniforms *uniforms, const struct fragment_group *group,
                   const group_plane *targets) SIMD_SYMBOL(light_targets);
