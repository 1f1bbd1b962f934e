#include "tests/unit/ssa/sample.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* Counts up to the first varying, which it never reaches if that is negative. */
static struct sample *counting_sample(void)
{
    struct sample *sample = sample_create();
    struct ssa_builder *builder = sample->fragment;
    ssa_loop_begin(builder);
    ssa_value count = ssa_phi(builder, 0),
              going = ssa_binary(builder, SSA_NOT_EQUAL, count, sample->varyings[0]);
    ssa_while(builder, going);
    ssa_phi_next(
        builder, count,
        ssa_select(builder, going, ssa_binary(builder, SSA_ADD, count, ssa_float(builder, 1)), count));
    ssa_loop_end(builder);
    sample_link(sample, count);
    return sample;
}

static bool stop_at_third_poll(void *context)
{
    return --*(int *)context == 0;
}

Test(executor, endless_loops_stop_when_asked_or_out_of_steps)
{
    struct sample *sample = counting_sample();
    int polls;
    sample->inputs[0][100] = -1;
    sample->execution.context = &polls;
    sample->execution.stopped = stop_at_third_poll;
    for (int way = 0; way < SAMPLE_WAYS; way++) {
        polls = 3;
        sample->execution.max_steps = 100000;
        cr_assert_eq(sample_run(sample, way), EXECUTION_STOPPED);
        cr_assert_eq(sample_run(sample, way), EXECUTION_OUT_OF_STEPS);
        /* The item is then past the end. */
        sample->execution.count = 80;
        cr_assert_eq(sample_run(sample, way), EXECUTION_DONE);
        sample->execution.count = EXECUTOR_GROUP;
    }
    sample_destroy(sample);
}

Test(executor, every_back_end_runs_out_of_steps_at_the_same_round)
{
    struct sample *sample = counting_sample();
    sample->inputs[0][9] = 5;
    int64_t *limit = &sample->execution.max_steps;
    for (*limit = 0; sample_run(sample, 0) != EXECUTION_DONE; ++*limit)
        for (int way = 1; way < SAMPLE_WAYS; way++)
            cr_assert_eq(sample_run(sample, way), EXECUTION_OUT_OF_STEPS);
    for (int way = 0; way < SAMPLE_WAYS; way++)
        cr_assert(sample_run(sample, way) == EXECUTION_DONE && sample->outputs[0][9] == 5);
    sample_destroy(sample);
}

/* In this test's own process, mprotect fails if it asks for all of these permissions. */
static void forbid_protection(unsigned permissions)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, permissions),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, permissions, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    if (simd_detect() == SIMD_BASELINE || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
        cr_skip_test("needs AVX2 and seccomp");
}

Test(executor, code_is_never_writable_and_counts_in_the_size)
{
    forbid_protection(PROT_WRITE | PROT_EXEC);
    struct sample *sample = counting_sample();
    struct executable *native = executable_create(sample->module, SIMD_AVX2, true);
    struct executable *interpreted = executable_create(sample->module, SIMD_AVX2, false);
    cr_assert(executable_is_native(native) && !executable_was_refused(native));
    cr_assert_gt(executable_size(native), executable_size(interpreted) + 2048);
    FILE *maps = fopen("/proc/self/maps", "r");
    cr_assert(maps);
    for (char line[512]; fgets(line, sizeof line, maps);)
        cr_assert_null(strstr(line, " rwx"), "%s", line);
    fclose(maps);
    executable_destroy(native);
    executable_destroy(interpreted);
    sample_destroy(sample);
}

Test(executor, the_interpreter_runs_where_executable_memory_is_forbidden)
{
    forbid_protection(PROT_EXEC);
    struct sample *sample = counting_sample();
    struct executable *executable = executable_create(sample->module, SIMD_AVX2, true);
    cr_assert(executable_was_refused(executable) && !executable_is_native(executable));
    executable_destroy(executable);
    sample->inputs[0][9] = 5;
    cr_assert(sample_run(sample, 2 * SIMD_AVX2 + 1) == EXECUTION_DONE && sample->outputs[0][9] == 5);
    sample_destroy(sample);
}
