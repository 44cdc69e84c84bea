// Programs that a host loads and runs, with no Lua state.
#include "vm/api/program.h"

static void destroy(holder *h) {
  neap_program *program = (neap_program *)h;
  program_free(program->host->vm, program->program);
  program->host->holders--;
  memory_free(program);
}

// From the path, or with none from the bytes.
static neap_status load(neap_vm *host, const char *function, const char *path, const void *bytes,
                        size_t size, neap_program **out) {
  if (!out) return api_refuse(host, "%s: the place for the program is NULL", function);
  *out = NULL;
  if (!path && !bytes) return api_refuse(host, "%s: there is nothing to load, but NULL", function);
  api_call call;
  neap_status status = api_begin(&call, host, function);
  if (status != NEAP_OK) return status;
  vm *vm = host->vm;
  vm_program *p = path ? program_load(vm, path) : program_read(vm, bytes, size);
  *out = p ? memory_allocate(sizeof **out) : NULL;
  if (*out) {
    **out = (neap_program){{destroy}, host, p};
    api_hold(host);
  } else if (p) {
    program_free(vm, p);
    error_no_memory(&vm->error);
  }
  return api_end(&call, api_outcome(host, *out));
}

neap_status neap_program_load(neap_vm *host, const char *path, neap_program **program) {
  return load(host, __func__, path, NULL, 0, program);
}

neap_status neap_program_read(neap_vm *host, const void *bytes, size_t size,
                              neap_program **program) {
  return load(host, __func__, NULL, bytes, size, program);
}

void neap_program_free(neap_program *program) {
  if (program) api_destroy(program->host, &program->holder);
}

int neap_program_argument_count(const neap_program *program) {
  return program ? program->program->argument_count : -1;
}

int neap_program_result_count(const neap_program *program) {
  return program ? program->program->result_count : -1;
}

int neap_program_argument(const neap_program *program, int index, neap_dtype *dtype,
                          int64_t *shape) {
  if (index < 0 || index >= neap_program_argument_count(program)) return -1;
  const array_type *type = &program->program->argument_types[index];
  if (dtype) *dtype = (neap_dtype)type->dtype;
  for (int i = 0; shape && i < type->shape.rank; i++)
    shape[i] = size_is_free(type->shape.sizes[i]) ? -1 : type->shape.sizes[i];
  return type->shape.rank;
}

static bool run(neap_program *program, neap_array *const *arguments, int argument_count,
                neap_array **results, int result_count) {
  vm *vm = program->host->vm;
  int first = vm->temporaries.count;
  for (int i = 0; i < argument_count; i++) {
    node *n = api_lend(arguments[i]);
    if (!n) return false;
    node_keep_only(vm, first + i, n);
  }
  if (!program_run(vm, program->program, first)) return false;
  node_drop_temporaries(vm, vm->temporaries.count - program->program->result_count + result_count);
  return api_take_results(program->host, results, result_count);
}

neap_status neap_program_run(neap_program *program, neap_array *const *arguments,
                             int argument_count, neap_array **results, int result_count) {
  for (int i = 0; results && i < result_count; i++) results[i] = NULL;
  if (!program) return api_refuse(NULL, "%s: the program is NULL", __func__);
  neap_vm *host = program->host;
  neap_status status =
      api_check_arrays(host, __func__, arguments, argument_count, results, result_count);
  if (status != NEAP_OK) return status;
  int made = program->program->result_count;
  if (result_count > made)
    return api_refuse(host, "%s: the program gives %d result%s, and the host wants %d", __func__,
                      made, made == 1 ? "" : "s", result_count);
  if (host->vm->scopes.depth)
    return api_refuse(host, "%s: a script's function is being recorded", __func__);
  api_call call;
  if ((status = api_begin(&call, host, __func__)) != NEAP_OK) return status;
  status = api_outcome(host, run(program, arguments, argument_count, results, result_count));
  return api_keep_results(api_end(&call, status), results, result_count);
}
