// Convolution: the library's threads and scratch memory.
#include "backends/cpu/convolve.h"

#include <errno.h>
#include <omp.h>

static bool run(const library *dnnl, const routine *r, error_info *error) {
  const convolution *c = &r->call.convolution;
  size_t bytes;
  int64_t began = trace_now(trace_of_step);
  errno = 0;
  prepared_convolution *prepared = dnnl->module->prepare_convolution(dnnl->state, c, &bytes);
  if (!prepared && errno == ENOMEM) return error_no_memory(error);
  trace_part(trace_of_step, "library", "prepare a oneDNN convolution", began, 0);
  if (!prepared) return error_set(error, ERROR_SYSTEM, "oneDNN could not prepare a convolution");
  void *parts[PART_COUNT], *scratch = pool_allocate(r->pool, bytes);
  if (!scratch) return error_no_memory(error);
  parts[c->made] = r->out;
  parts[convolution_operand((convolution_part)c->made, 0)] = (void *)r->a;
  parts[convolution_operand((convolution_part)c->made, 1)] = (void *)r->b;
  began = trace_now(trace_of_step);
  bool done = dnnl->module->convolve(dnnl->state, prepared, parts, scratch, trace_of_step);
  trace_lent_threads(trace_of_step, r->team.size, began);
  pool_release(r->pool, scratch, bytes);
  return done || error_set(error, ERROR_SYSTEM, "oneDNN could not run a convolution");
}

bool cpu_convolve(cpu_libraries **libraries, const routine *r, error_info *error) {
  TEAM_KEEP_COUNT();
  const library *dnnl = cpu_library(libraries, LIBRARY_DNNL, error);
  omp_set_num_threads(team_assured(r->team.size));
  return dnnl && run(dnnl, r, error);
}
