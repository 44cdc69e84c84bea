// Finding the group: a process on its own, or one that a launcher has started.
#include "vm/dist/dist.h"

#include "backends/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool move_alone(const dist_call *call, error_info *error) {
  if (call->terms.motion == DIST_EXCHANGE && call->to != call->from)
    return error_set(
        error, ERROR_INVALID,
        "with one rank, this would wait for ever: give both `to` and `from`, or neither");
  size_t bytes = array_type_bytes(&call->terms.type);
  if (call->out && bytes) memcpy(call->out, call->in, bytes);
  return true;
}

const dist_group *dist_join(error_info *error) {
  static const dist_group alone = {0, 1, move_alone};
  if (!getenv("OMPI_COMM_WORLD_SIZE") && !getenv("PMIX_RANK")) {
    // Each of its processes would otherwise take itself for the whole job.
    if (!getenv("PMI_RANK")) return &alone;
    error_set(error, ERROR_SYSTEM,
              "this job was started by another MPI's launcher: use Open MPI's");
    return NULL;
  }
  error_info cause;
  const dist_module *module = module_load("mpi", &cause);
  if (!module) error_set(error, cause.code, "%s (np.dist needs Open MPI)", cause.message);
  return module ? module->join(error) : NULL;
}

// A process that a rank has started inherits its variables, and must not take its place.
static bool is_launchers_child(void) {
  static const char mark[] = "OMPI_COMM_WORLD_RANK=";
  char path[64], *entry = NULL;
  snprintf(path, sizeof path, "/proc/%d/environ", (int)getppid());
  FILE *variables = fopen(path, "re");
  bool is_child = variables;
  for (size_t size = 0; is_child && getdelim(&entry, &size, '\0', variables) > 0;)
    is_child = strncmp(entry, mark, sizeof mark - 1) != 0;
  free(entry);
  if (variables) fclose(variables);
  return is_child;
}

static void join_late(int status, void *context) {
  (void)context;
  if (status == EXIT_SUCCESS && is_launchers_child()) dist_join(&(error_info){0});
}

void dist_join_by_exit(void) {
  const char *programs = getenv("OMPI_NUM_APP_CTX"); // any other may not use MPI at all
  if (programs && !strcmp(programs, "1")) on_exit(join_late, NULL);
}
