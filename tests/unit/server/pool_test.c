/* The pool, with renders whose steps the tests hold and release, so that nothing depends on timing. */
#include "server/pool/pool.h"

#include "server/base/clock.h"

#include <criterion/criterion.h>
#include <stdatomic.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define AWAIT(condition) \
    while (!(condition)) \
    usleep(200)

enum { MOST_THREADS = 4, TASK_COUNT = 5000 };

TestSuite(pool, .timeout = 120);

struct probe {
    void (*body)(struct probe *probe, const struct workspace *work);
    struct pool_render *render;
    enum pool_outcome outcome;
    size_t take_bytes;
    void *taken;
    atomic_bool started, released, done;
    atomic_int steps, slots_in_use[MOST_THREADS], slots_seen, faults;
    int runs_of_task[TASK_COUNT];
};

static void run_probe(void *context, const struct workspace *work)
{
    struct probe *probe = context;
    probe->started = true;
    probe->body(probe, work);
}

static void end_probe(void *context, enum pool_outcome outcome)
{
    struct probe *probe = context;
    probe->outcome = outcome;
    probe->done = true;
}

static struct pool *open_pool_timed(int threads, size_t queue_size, size_t memory_mib, int64_t quick_ns)
{
    struct pool *pool = pool_create(
        &(struct pool_config){threads, queue_size, memory_mib * MIB, SIMD_BASELINE, quick_ns, false});
    cr_assert_not_null(pool);
    return pool;
}

/* No render runs for long enough to give up its place. */
static struct pool *open_pool(int threads, size_t queue_size, size_t memory_mib)
{
    return open_pool_timed(threads, queue_size, memory_mib, 1000 * NS_PER_SECOND);
}

static struct pool_demand demand_of(enum priority priority, size_t mib)
{
    return (struct pool_demand){priority, CLOCK_NEVER, mib * MIB, mib * MIB / 8};
}

static enum pool_outcome submit(struct pool *pool, struct probe *probe, struct pool_demand demand)
{
    probe->render =
        pool_render_create(pool, &(struct pool_work){.run = run_probe, .done = end_probe, .context = probe});
    return pool_render_submit(probe->render, &demand);
}

static enum pool_outcome collect(struct probe *probe)
{
    AWAIT(probe->done);
    pool_render_destroy(probe->render);
    return probe->outcome;
}

static enum pool_outcome cancel(struct probe *probe)
{
    pool_render_cancel(probe->render);
    return collect(probe);
}

static void step(void *context, size_t index, int slot)
{
    (void)index;
    struct probe *probe = context;
    probe->slots_seen |= 1 << slot;
    probe->steps++;
    usleep(100);
}

static void step_forever(struct probe *probe, const struct workspace *work)
{
    probe->faults += workspace_run(work, SIZE_MAX / 2, step, probe);
}

static void step_a_while(struct probe *probe, const struct workspace *work)
{
    workspace_run(work, 100, step, probe);
}

static void take_once_released(struct probe *probe, const struct workspace *work)
{
    AWAIT(probe->released || workspace_stopped(work));
    probe->taken = arena_take_raw(work->arena, probe->take_bytes, 1);
}

static void tally(void *context, size_t index, int slot)
{
    struct probe *probe = context;
    probe->faults += probe->slots_in_use[slot]++ != 0;
    probe->runs_of_task[index]++;
    probe->slots_in_use[slot]--;
}

static void tally_runs_of_every_size(struct probe *probe, const struct workspace *work)
{
    for (size_t count = 0; count <= TASK_COUNT; count += count < 300 ? 1 : 100) {
        probe->faults += !workspace_run(work, count, tally, probe);
        for (size_t i = 0; i < TASK_COUNT; i++) {
            probe->faults += probe->runs_of_task[i] != (i < count);
            probe->runs_of_task[i] = 0;
        }
    }
}

Test(pool, every_task_runs_once_in_a_slot_of_its_own)
{
    struct pool *pool = open_pool(MOST_THREADS, 8, 64);
    for (int count = 1; count <= 7; count += 2) {
        struct probe probes[7] = {0};
        for (int i = 0; i < count; i++) {
            probes[i].body = tally_runs_of_every_size;
            cr_assert_eq(submit(pool, &probes[i], demand_of(i % 3, 1)), POOL_OK);
        }
        for (int i = 0; i < count; i++) {
            cr_assert_eq(collect(&probes[i]), POOL_OK);
            cr_assert_eq(probes[i].faults, 0);
        }
    }
    pool_destroy(pool);
}

Test(pool, a_lone_render_gets_every_thread_and_cancelling_ends_its_run)
{
    struct pool *pool = open_pool(MOST_THREADS, 0, 64);
    struct probe probe = {.body = step_forever};
    submit(pool, &probe, demand_of(PRIORITY_LOW, 1));
    AWAIT(probe.slots_seen == (1 << MOST_THREADS) - 1);
    cr_assert_eq(cancel(&probe), POOL_CANCELLED);
    cr_assert_eq(probe.faults, 0);
    pool_destroy(pool);
}

Test(pool, like_renders_start_in_order_and_the_queue_is_bounded)
{
    struct pool *pool = open_pool(1, 2, 256);
    struct probe probes[4] = {0};
    for (int i = 0; i < 4; i++) {
        probes[i].body = step_forever;
        cr_assert_eq(submit(pool, &probes[i], demand_of(PRIORITY_NORMAL, 40)),
                     i < 3 ? POOL_OK : POOL_QUEUE_FULL);
    }
    pool_render_destroy(probes[3].render);
    cr_assert_lt(pool_render_progress(probes[1].render), 0);
    cancel(&probes[0]);
    AWAIT(probes[1].started);
    cr_assert_eq(cancel(&probes[2]), POOL_CANCELLED);
    cr_assert_not(probes[2].started);
    cancel(&probes[1]);
    pool_destroy(pool);
}

Test(pool, a_small_render_passes_large_ones)
{
    struct pool *pool = open_pool(1, 8, 256);
    struct probe large[2] = {{.body = step_forever}, {.body = step_forever}}, small = {.body = step_a_while};
    submit(pool, &large[0], demand_of(PRIORITY_NORMAL, 40));
    submit(pool, &large[1], demand_of(PRIORITY_NORMAL, 40));
    submit(pool, &small, demand_of(PRIORITY_NORMAL, 1));
    cr_assert_eq(collect(&small), POOL_OK);
    cr_assert_not(large[1].started);
    cancel(&large[1]);
    cancel(&large[0]);
    pool_destroy(pool);
}

static void spin(void *context, size_t index, int slot)
{
    (void)index, (void)slot;
    while (!workspace_stopped(context))
        usleep(100);
}

static void spin_in_every_slot(struct probe *probe, const struct workspace *work)
{
    (void)probe;
    workspace_run(work, MOST_THREADS, spin, (void *)work);
}

Test(pool, a_quick_render_passes_long_ones_of_its_size_even_if_their_tasks_never_end)
{
    for (size_t mib = 1; mib <= 64; mib *= 8) {
        struct pool *pool = open_pool_timed(2, 8, 1024, NS_PER_MS);
        struct probe slow[5] = {0}, quick = {.body = step_a_while};
        for (int i = 0; i < 5; i++) {
            slow[i].body = i < 3 ? spin_in_every_slot : step_forever;
            submit(pool, &slow[i], demand_of(PRIORITY_NORMAL, mib));
        }
        submit(pool, &quick, demand_of(PRIORITY_NORMAL, mib));
        AWAIT(quick.steps);
        cancel(&quick);
        for (int i = 0; i < 5; i++)
            cr_assert_eq(cancel(&slow[i]), POOL_CANCELLED);
        pool_destroy(pool);
    }
}

Test(pool, long_renders_finish_in_order_and_leave_memory_for_others)
{
    struct pool *pool = open_pool_timed(1, 8, 256, NS_PER_MS / 4);
    struct probe slow[5] = {0};
    for (int i = 0; i < 5; i++) {
        slow[i].body = step_forever;
        submit(pool, &slow[i], demand_of(PRIORITY_NORMAL, 40));
    }
    AWAIT(slow[2].started && slow[0].steps > 3000);
    cr_assert_gt(slow[0].steps, 2 * slow[1].steps);
    cr_assert_eq(pool_stats(pool).queued, 2);
    for (int i = 0; i < 5; i++)
        cancel(&slow[i]);
    pool_destroy(pool);
}

Test(pool, a_reservation_may_take_what_a_render_could_and_renders_wait_for_it)
{
    struct pool *pool = open_pool(1, 8, 64);
    struct probe probe = {.body = step_a_while};
    cr_assert_eq(pool_reserve(pool, 55 * MIB, 10 * MIB), POOL_TOO_LARGE);
    cr_assert_eq(pool_reserve(pool, 55 * MIB, 0), POOL_OK);
    cr_assert_eq(pool_reserve(pool, 10 * MIB, 0), POOL_CROWDED_OUT);
    submit(pool, &probe, demand_of(PRIORITY_NORMAL, 20));
    cr_assert_eq(pool_stats(pool).queued, 1);
    pool_unreserve(pool, 55 * MIB);
    cr_assert_eq(collect(&probe), POOL_OK);
    pool_destroy(pool);
}

Test(pool, priority_gets_most_of_the_core_but_not_all)
{
    struct pool *pool = open_pool(1, 8, 256);
    struct probe low = {.body = step_forever}, high = {.body = step_forever};
    submit(pool, &high, demand_of(PRIORITY_HIGH, 1));
    submit(pool, &low, demand_of(PRIORITY_LOW, 1));
    AWAIT(low.steps > 150); /* more than its first turn holds */
    cr_assert_gt(high.steps, 2 * low.steps);
    cancel(&low);
    cancel(&high);
    pool_destroy(pool);
}

Test(pool, deadlines_stop_queued_and_running_renders)
{
    struct pool *pool = open_pool(1, 8, 256);
    struct probe blocker = {.body = step_forever}, queued = {.body = step_forever},
                 running = {.body = step_forever};
    submit(pool, &blocker, demand_of(PRIORITY_NORMAL, 40));
    struct pool_demand demand = demand_of(PRIORITY_NORMAL, 40);
    demand.deadline_ns = clock_now_ns() + 500 * NS_PER_MS;
    cr_assert_eq(submit(pool, &queued, demand), POOL_OK);
    demand.priority = PRIORITY_HIGH;
    cr_assert_eq(submit(pool, &running, demand), POOL_OK);
    cr_assert_eq(collect(&queued), POOL_DEADLINE);
    cr_assert_eq(collect(&running), POOL_DEADLINE);
    cr_assert(running.started && !queued.started && !blocker.done);
    cancel(&blocker);
    pool_destroy(pool);
}

Test(pool, memory_admits_in_order_and_counts_a_result_until_it_is_destroyed)
{
    struct pool *pool = open_pool(MOST_THREADS, 8, 64);
    struct probe first = {.body = take_once_released, .take_bytes = 39 * MIB};
    struct probe second = {.body = step_a_while}, small = {.body = step_a_while};
    submit(pool, &first, demand_of(PRIORITY_NORMAL, 40));
    submit(pool, &second, demand_of(PRIORITY_NORMAL, 40));
    submit(pool, &small, demand_of(PRIORITY_NORMAL, 1));
    cr_assert_eq(collect(&small), POOL_OK);
    first.released = true;
    AWAIT(first.done);
    cr_assert_eq(pool_stats(pool).queued, 1);
    cr_assert_eq(collect(&first), POOL_OK);
    cr_assert_eq(collect(&second), POOL_OK);
    cr_assert_eq(pool_stats(pool).used_bytes, 0);
    cr_assert_leq(pool_stats(pool).warm_bytes, 16 * MIB);
    pool_destroy(pool);
}

Test(pool, later_renders_do_not_keep_memory_from_a_large_one)
{
    struct pool *pool = open_pool(MOST_THREADS, 8, 64);
    struct probe first = {.body = step_forever}, large = {.body = step_a_while};
    struct probe passing = {.body = step_forever}, last = {.body = step_a_while};
    submit(pool, &first, demand_of(PRIORITY_NORMAL, 20));
    submit(pool, &large, demand_of(PRIORITY_NORMAL, 58));
    submit(pool, &passing, demand_of(PRIORITY_NORMAL, 10));
    AWAIT(passing.started);
    cancel(&first);
    submit(pool, &last, demand_of(PRIORITY_NORMAL, 10));
    cr_assert_eq(pool_stats(pool).queued, 2);
    cancel(&passing);
    AWAIT(large.done);
    cr_assert_eq(collect(&large), POOL_OK);
    cr_assert_eq(collect(&last), POOL_OK);
    pool_destroy(pool);
}

Test(pool, renders_that_outgrow_their_estimates_do_not_deadlock)
{
    struct pool *pool = open_pool(2, 8, 64);
    struct probe older = {.body = take_once_released, .take_bytes = 50 * MIB};
    struct probe younger = {.body = take_once_released, .take_bytes = 50 * MIB};
    submit(pool, &older, demand_of(PRIORITY_NORMAL, 25));
    submit(pool, &younger, demand_of(PRIORITY_NORMAL, 25));
    older.released = younger.released = true;
    cr_assert_eq(collect(&younger), POOL_CROWDED_OUT);
    cr_assert_eq(collect(&older), POOL_OK);
    cr_assert(older.taken && !younger.taken);
    pool_destroy(pool);
}

Test(pool, what_can_never_fit_is_refused)
{
    struct pool *pool = open_pool(1, 8, 64);
    struct probe honest = {0},
                 growing = {.body = take_once_released, .take_bytes = 62 * MIB, .released = true};
    cr_assert_eq(submit(pool, &honest, demand_of(PRIORITY_NORMAL, 200)), POOL_TOO_LARGE);
    pool_render_destroy(honest.render);
    submit(pool, &growing, demand_of(PRIORITY_NORMAL, 1));
    cr_assert_eq(collect(&growing), POOL_TOO_LARGE);
    cr_assert(pool_hold(pool, 32 * MIB));
    cr_assert_not(pool_hold(pool, 1));
    pool_release(pool, 32 * MIB);
    pool_destroy(pool);
}

Test(pool, the_next_render_gets_the_warm_arena)
{
    struct pool *pool = open_pool(2, 8, 64);
    struct probe probes[2] = {0};
    for (int i = 0; i < 2; i++) {
        probes[i] = (struct probe){.body = take_once_released, .take_bytes = 3 * MIB, .released = true};
        submit(pool, &probes[i], demand_of(PRIORITY_NORMAL, 4));
        cr_assert_eq(collect(&probes[i]), POOL_OK);
        cr_assert_geq(pool_stats(pool).warm_bytes, 3 * MIB);
    }
    cr_assert_eq(probes[0].taken, probes[1].taken);
    pool_destroy(pool);
}
