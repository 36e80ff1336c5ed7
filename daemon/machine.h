/* What this process may use of the machine. Its cgroup (version 1 or 2) can allow less. */
#ifndef DAEMON_MACHINE_H
#define DAEMON_MACHINE_H

#include <stddef.h>

int machine_cpus(void);
size_t machine_memory(void);

#endif
