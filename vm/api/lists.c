// The lists of arrays that go into a call and come out of it.
#include "vm/api/api.h"

#include "vm/evaluate.h"
#include "vm/residency.h"

static neap_status check_arguments(neap_vm *host, const char *function,
                                   neap_array *const *arguments, int count) {
  if (count < 0) return api_refuse(host, "%s: the count of arguments is %d", function, count);
  if (count && !arguments) return api_refuse(host, "%s: the arguments are NULL", function);
  for (int i = 0; i < count; i++)
    if (!arguments[i] || arguments[i]->host != host)
      return api_refuse(host, "%s: arguments[%d] %s", function, i,
                        arguments[i] ? "is an array of another VM" : "is NULL");
  return NEAP_OK;
}

neap_status api_check_arrays(neap_vm *host, const char *function, neap_array *const *arguments,
                             int argument_count, neap_array **results, int result_count) {
  for (int i = 0; results && i < result_count; i++) results[i] = NULL;
  neap_status status = api_check(host, function);
  if (status != NEAP_OK) return status;
  if (result_count < 0)
    return api_refuse(host, "%s: the count of results is %d", function, result_count);
  if (result_count && !results)
    return api_refuse(host, "%s: the place for the results is NULL", function);
  return check_arguments(host, function, arguments, argument_count);
}

// The nodes are listed apart, since the VM's temporaries may move while they are evaluated.
static bool compute(vm *vm, neap_array **results, int count) {
  node *few[8] = {0}, **nodes = few;
  if (count > (int)COUNT_OF(few)) nodes = (node **)memory_allocate(sizeof *nodes * (size_t)count);
  if (!nodes) return error_no_memory(&vm->error);
  int pending = 0;
  for (int i = 0, last = count; i < count; i++) {
    node *n = results[i]->node;
    nodes[n->buffer || node_is_number(n) ? --last : pending++] = n;
  }
  bool done = evaluate(vm, nodes, pending, KEEP_REUSED) && residency_finish(vm, nodes, count);
  if (nodes != few) memory_free((void *)nodes);
  return done;
}

bool api_take_results(neap_vm *host, neap_array **results, int count) {
  vm *vm = host->vm;
  for (int i = 0; i < count; i++) {
    results[i] = api_array_of(host, vm->temporaries.items[vm->temporaries.count - count + i]);
    if (!results[i]) return false;
  }
  return compute(vm, results, count);
}

neap_status api_keep_results(neap_status status, neap_array **results, int count) {
  for (int i = 0; i < count && status != NEAP_OK; i++) {
    neap_array_free(results[i]);
    results[i] = NULL;
  }
  return status;
}
