#include "daemon/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A missing file, "max" and -1 all mean that there is no limit. */
static double read_limit(const char *folder, const char *name, int column)
{
    char path[PATH_MAX + NAME_MAX], words[2][32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    int found = fscanf(file, "%31s %31s", words[0], words[1]);
    fclose(file);
    double value = found > column ? strtod(words[column], NULL) : 0;
    return value > 0 ? value : INFINITY;
}

/* fmin drops the NaN that two absent files give. */
static double cpus_of(const char *folder)
{
    return fmin(read_limit(folder, "cpu.max", 0) / read_limit(folder, "cpu.max", 1),
                read_limit(folder, "cpu.cfs_quota_us", 0) /
                    read_limit(folder, "cpu.cfs_period_us", 0));
}

static double memory_of(const char *folder)
{
    return fmin(read_limit(folder, "memory.max", 0),
                read_limit(folder, "memory.limit_in_bytes", 0));
}

/* A line is "id:controllers:path". Every ancestor's limit applies too. */
static double least_along_path(char *line, double (*limit_of)(const char *folder))
{
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    char folder[PATH_MAX];
    if (!line)
        return INFINITY;
    snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s/", controllers, strsep(&line, "\n"));
    double least = INFINITY;
    for (char *slash; (slash = strrchr(folder + strlen("/sys/fs/cgroup"), '/'));) {
        *slash = '\0';
        least = fmin(least, limit_of(folder));
    }
    return least;
}

static double within_cgroups(double available, double (*limit_of)(const char *folder))
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return available;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);)
        available = fmin(available, least_along_path(line, limit_of));
    fclose(file);
    return available;
}

int machine_cpus(void)
{
    cpu_set_t allowed;
    long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                    : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(1, ceil(within_cgroups((double)cpus, cpus_of)));
}

size_t machine_memory(void)
{
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (size_t)within_cgroups(installed, memory_of);
}
