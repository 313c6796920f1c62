// How much of the machine this process may use. A container or a batch job gets less than there is.
#pragma once

// The cores that the process may run on, or fewer if its control group has a quota of CPU time.
int quota_cores(void);

// The machine's memory in bytes, or less if the control group has a limit.
double quota_memory(void);

// The limits of the process's control groups, INFINITY where there is none. `root` is put before
// /proc and /sys, and is "" but in tests.
typedef struct {
    double cores, bytes;
} Quota;

Quota quota_of_control_groups(const char *root);
