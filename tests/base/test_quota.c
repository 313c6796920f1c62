// The limits of control groups, read from made-up copies of /proc and /sys in the current folder.
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/system/quota.h"
#include "harness/unit.h"

static void write_file(const char *path, const char *text) {
    char folder[256];
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, S_IRWXU);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void expect_quota(const char *root, double cores, double bytes) {
    Quota quota = quota_of_control_groups(root);
    assert_true(quota.cores == cores);
    assert_true(quota.bytes == bytes);
}

static void a_group_is_held_to_the_limits_above_it(void **state) {
    (void)state;
    expect_quota("two", INFINITY, INFINITY);
    write_file("two/proc/self/cgroup", "0::/jobs/job_7\n");
    write_file("two/sys/fs/cgroup/jobs/job_7/cpu.max", "max 100000\n");
    write_file("two/sys/fs/cgroup/jobs/job_7/memory.max", "max\n");
    expect_quota("two", INFINITY, INFINITY);
    write_file("two/sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
    write_file("two/sys/fs/cgroup/jobs/memory.max", "8000000000\n");
    write_file("two/sys/fs/cgroup/jobs/job_7/memory.max", "5000000000\n");
    expect_quota("two", 1.5, 5e9);
}

static void a_container_of_version_one_finds_its_limits_at_the_top(void **state) {
    (void)state;
    write_file("one/proc/self/cgroup",
               "5:cpuset:/docker/ab\n4:memory:/docker/ab\n3:cpuacct,cpu:/docker/ab\n0::/\n");
    write_file("one/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    write_file("one/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    write_file("one/sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n");
    expect_quota("one", INFINITY, 536870912);
    write_file("one/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
    expect_quota("one", 4, 536870912);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_is_held_to_the_limits_above_it),
        cmocka_unit_test(a_container_of_version_one_finds_its_limits_at_the_top),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
