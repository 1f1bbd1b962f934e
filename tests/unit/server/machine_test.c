#include "server/settings/machine.h"

#include "server/disk/disk.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static char root[] = "/tmp/rasterd-machine-XXXXXX";

static void make_root(void)
{
    cr_assert_not_null(mkdtemp(root));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_root(void)
{
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TestSuite(machine, .init = make_root, .fini = remove_root);

static void put(const char *folder, const char *name, const char *text)
{
    struct path place = path_join(root, folder);
    cr_assert(disk_make_folder(place.text));
    FILE *file = fopen(path_join(place.text, name).text, "w");
    cr_assert_not_null(file);
    fputs(text, file);
    fclose(file);
}

Test(machine, version_2_takes_the_least_limit_on_the_way_up)
{
    put("proc/self", "cgroup", "0::/a/b\n");
    put("sys/fs/cgroup/a/b", "memory.max", "max\n");
    put("sys/fs/cgroup/a", "memory.max", "268435456\n");
    put("sys/fs/cgroup", "memory.max", "536870912\n");
    put("sys/fs/cgroup/a/b", "cpu.max", "50000 100000\n");
    put("sys/fs/cgroup/a", "cpu.max", "max 100000\n");
    cr_assert_eq(machine_memory_bytes(root), 256 << 20);
    cr_assert_eq(machine_cores(root), 1);
}

Test(machine, version_1_in_a_container_whose_group_is_the_top_of_the_mount)
{
    put("proc/self", "cgroup", "5:cpuset:/x\n4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f\n");
    put("sys/fs/cgroup/memory", "memory.limit_in_bytes", "134217728\n");
    put("sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "100000\n");
    put("sys/fs/cgroup/cpu", "cpu.cfs_period_us", "100000\n");
    cr_assert_eq(machine_memory_bytes(root), 128 << 20);
    cr_assert_eq(machine_cores(root), 1);
}

Test(machine, no_limit_leaves_the_whole_machine)
{
    int cores = machine_cores(root);
    int64_t memory_bytes = machine_memory_bytes(root);
    put("proc/self", "cgroup", "4:memory:/\n2:cpu:/\n0::/\n");
    put("sys/fs/cgroup/memory", "memory.limit_in_bytes", "9223372036854771712\n");
    put("sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu", "cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup", "cpu.max", "max 100000\n");
    cr_assert_eq(machine_cores(root), cores);
    cr_assert_eq(machine_memory_bytes(root), memory_bytes);
}

Test(machine, the_level_at_which_the_kernel_throttles_is_a_limit_too)
{
    put("proc/self", "cgroup", "0::/a/b\n");
    put("sys/fs/cgroup/a/b", "memory.max", "536870912\n");
    put("sys/fs/cgroup/a/b", "memory.high", "max\n");
    put("sys/fs/cgroup/a", "memory.high", "134217728\n");
    cr_assert_eq(machine_memory_bytes(root), 128 << 20);
}

Test(machine, strict_accounting_does_not_overcommit)
{
    put("proc/sys/vm", "overcommit_memory", "0\n");
    cr_assert(machine_overcommits(root));
    put("proc/sys/vm", "overcommit_memory", "2\n");
    cr_assert_not(machine_overcommits(root));
}
