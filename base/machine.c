// What this process may use of the machine.
#include "base/machine.h"

#include "base/cgroup.h"

#include <math.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static int cores_by_affinity(pid_t process) {
  cpu_set_t allowed[8]; // Linux refuses a set with fewer bits than it has processors, up to 8,192
  if (sched_getaffinity(process, sizeof allowed, allowed) != 0) return get_nprocs();
  return CPU_COUNT_S(sizeof allowed, allowed);
}

// The ranks that mpirun starts on one machine share its cores, to which each may also be bound.
int machine_cores(void) {
  double quota = ceil(cgroup_cores("")), cores = fmin(cores_by_affinity(0), quota);
  const char *text = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  long ranks = text ? strtol(text, NULL, 10) : 1;
  if (ranks > 1) cores = fmin(cores, fmin(cores_by_affinity(getppid()), quota) / (double)ranks);
  return (int)fmax(1, cores);
}

size_t machine_memory(void) {
  double bytes = cgroup_memory("");
  struct sysinfo system;
  if (sysinfo(&system) == 0)
    bytes = fmin(bytes, ((double)system.totalram + (double)system.totalswap) * system.mem_unit);
  return bytes < (double)SIZE_MAX ? (size_t)bytes : SIZE_MAX;
}
