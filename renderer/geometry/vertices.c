/* The vertex stage: each vertex function runs once over its mesh, ahead of binning, into a buffer. */
#include "renderer/geometry/kernels.h"

#include <string.h>

struct vertex_task {
    struct vertex_work *work;
    int first;
    struct box bounds;
};

struct vertex_run {
    const struct invocation *invocation;
    struct vertex_task *tasks;
    size_t plane_bytes, scratch_bytes;
    char **memory; /* for each slot, made when it is first used: a group's outputs, then the scratch */
};

static int row_count(const struct vertex_work *work)
{
    return work->buffer.first_varying_row + (work->varying_count + 3) / 4;
}

/* With room for a whole vector past the last vertex. */
static bool allocate_buffer(struct vertex_work *work, struct arena *arena)
{
    struct vertex_buffer *buffer = &work->buffer;
    buffer->first_varying_row = work->space != POSITION_PLAIN;
    buffer->pair_stride = (size_t)buffer->mesh->vertex_count + 16;
    buffer->pairs =
        arena_take_raw(arena, buffer->pair_stride * ((row_count(work) + 1) / 2), sizeof(struct vertex));
    buffer->bounds = box_empty();
    return buffer->pairs != NULL;
}

static void vertex_task(void *context, size_t index, int slot)
{
    const struct vertex_run *run = context;
    struct invocation invocation = *run->invocation;
    if (!run->memory[slot]) {
        run->memory[slot] = arena_take_raw(invocation.work->arena, run->plane_bytes + run->scratch_bytes, 1);
        if (!run->memory[slot])
            return;
        memset(run->memory[slot], 0, run->plane_bytes); /* a last row's unused numbers */
    }
    struct vertex_task *task = &run->tasks[index];
    invocation.scratch = run->memory[slot] + run->plane_bytes;
    task->bounds = SIMD_PICK(invocation.work->simd, shade_vertices)(task->work, task->first, &invocation,
                                                                    (group_plane *)run->memory[slot]);
}

bool geometry_run_vertices(struct vertex_work *const *lists, int count, const struct invocation *invocation)
{
    struct arena *arena = invocation->work->arena;
    struct vertex_run run = {invocation, .plane_bytes = (4 + MAX_VARYINGS) * sizeof(group_plane)};
    size_t task_count = 0, next = 0;
    for (int i = 0; i < count; i++)
        for (struct vertex_work *work = lists[i]; work; work = work->next) {
            if (!allocate_buffer(work, arena))
                return false;
            task_count += ((size_t)work->buffer.mesh->vertex_count + TASK_VERTICES - 1) / TASK_VERTICES;
            if (work->scratch_bytes > run.scratch_bytes)
                run.scratch_bytes = work->scratch_bytes;
        }
    if (!task_count)
        return true;
    size_t mark = arena_used(arena);
    run.tasks = ARENA_NEW(arena, struct vertex_task, task_count);
    run.memory = ARENA_NEW(arena, char *, invocation->work->runner->slots);
    if (!run.tasks || !run.memory)
        return false;
    for (int i = 0; i < count; i++)
        for (struct vertex_work *work = lists[i]; work; work = work->next)
            for (uint32_t first = 0; first < work->buffer.mesh->vertex_count; first += TASK_VERTICES)
                run.tasks[next++] = (struct vertex_task){work, .first = (int)first};
    if (!workspace_run(invocation->work, task_count, vertex_task, &run) || arena_exhausted(arena) ||
        invocation_stopped(invocation))
        return false;
    for (const struct vertex_task *task = run.tasks; task < run.tasks + task_count; task++)
        task->work->buffer.bounds = box_union(task->work->buffer.bounds, task->bounds);
    arena_rewind(arena, mark);
    return true;
}
