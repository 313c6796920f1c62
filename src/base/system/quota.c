// Reads both versions of Linux's control groups; see cgroups(7). A group is also held to the limits
// of those above it. In a container the upper folders are missing, and its own is the top one.
#include "base/system/quota.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The numbers on a file's first line. A missing file, "max" and -1 all mean no limit.
static void read_limits(const char *folder, const char *name, double *limits, int count) {
    char *path, line[64] = "", *next = line;
    if (asprintf(&path, "%s/%s", folder, name) >= 0) {
        FILE *file = fopen(path, "re");
        if (file && !fgets(line, sizeof line, file)) line[0] = '\0';
        if (file) fclose(file);
        free(path);
    }
    for (int i = 0; i < count; i++) {
        double number = strtod(next, &next);
        limits[i] = number > 0 ? number : INFINITY;
    }
}

static void apply_group(const char *folder, const char *controller, Quota *quota) {
    double time[2] = {INFINITY, INFINITY}, bytes = INFINITY;
    if (!*controller) {
        read_limits(folder, "cpu.max", time, 2);
        read_limits(folder, "memory.max", &bytes, 1);
    } else if (strcmp(controller, "cpu") == 0) {
        read_limits(folder, "cpu.cfs_quota_us", &time[0], 1);
        read_limits(folder, "cpu.cfs_period_us", &time[1], 1);
    } else {
        read_limits(folder, "memory.limit_in_bytes", &bytes, 1);
    }
    if (isfinite(time[1])) quota->cores = fmin(quota->cores, time[0] / time[1]);
    quota->bytes = fmin(quota->bytes, bytes);
}

// The controller is "" in version 2, which has one tree for all of them.
static void apply_groups(const char *root, const char *controller, const char *group,
                         Quota *quota) {
    char folder[PATH_MAX];
    int top = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, controller);
    snprintf(folder + top, sizeof folder - (size_t)top, "%s", group);
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + top, '/')) {
        *end = '\0';
        apply_group(folder, controller, quota);
    }
}

Quota quota_of_control_groups(const char *root) {
    Quota quota = {INFINITY, INFINITY};
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    // Each line is "id:controller,controller:/path".
    while (groups && fgets(line, sizeof line, groups)) {
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group) continue;
        group[strcspn(group, "\n")] = '\0';
        for (const char *name; (name = strsep(&controllers, ","));)
            if (!*name || strcmp(name, "cpu") == 0 || strcmp(name, "memory") == 0)
                apply_groups(root, name, group, &quota);
    }
    if (groups) fclose(groups);
    return quota;
}

int quota_cores(void) {
    cpu_set_t cores = {0};
    sched_getaffinity(0, sizeof cores, &cores);
    return (int)fmax(fmin(CPU_COUNT(&cores), ceil(quota_of_control_groups("").cores)), 1);
}

double quota_memory(void) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return fmin(bytes, quota_of_control_groups("").bytes);
}
