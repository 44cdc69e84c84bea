// The lives of programs, and calling them.
#include "vm/programs/program.h"

#include "vm/budget.h"
#include "vm/evaluate.h"
#include "vm/programs/instance.h"
#include "vm/programs/replay.h"
#include "vm/residency.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

static bool copy_parts(void *context) {
  vm_program *p = context;
  arena *a = &p->arena;
  p->body = body_copy(a, p->body);
  p->arguments.bytes = arena_copy(a, p->arguments.bytes, p->arguments.size);
  p->results.bytes = arena_copy(a, p->results.bytes, p->results.size);
  p->argument_types = ARENA_COPY(a, p->argument_types, p->argument_count);
  p->weak_results = ARENA_COPY(a, p->weak_results, p->result_count);
  p->draws = ARENA_COPY(a, p->draws, p->seed_count);
  const char **names = ARENA_NEW(a, const char *, p->size_count);
  for (int i = 0; i < p->size_count; i++)
    names[i] = arena_copy(a, p->size_names[i], strlen(p->size_names[i]) + 1);
  p->size_names = names;
  return true;
}

vm_program *program_new(vm *vm, const vm_program *parts, node_run constants) {
  vm_program *p = memory_allocate(sizeof *p);
  if (p) *p = *parts;
  bool made = p && VEC_RESERVE(p->constants, constants.count) &&
              arena_guard(&p->arena, &p->arena, copy_parts, p, &vm->error);
  if (p) budget_count_program(vm, &p->arena, 1);
  if (!made) {
    program_free(vm, p);
    error_no_memory(&vm->error);
    return NULL;
  }
  for (int i = 0; i < constants.count; i++)
    (p->constants.items[p->constants.count++] = vm->temporaries.items[constants.first + i])
        ->references++;
  return p;
}

void program_forget_instances(vm *vm, vm_program *p) {
  for (int i = 0; i < MOST_INSTANCES && p->instances[i]; i++) {
    instance_free(vm, p->instances[i]);
    p->instances[i] = NULL;
  }
}

void program_free(vm *vm, vm_program *p) {
  if (!p) return;
  program_forget_instances(vm, p);
  VEC_EACH (constant, p->constants) node_release(vm, *constant);
  VEC_FREE(p->constants);
  budget_count_program(vm, &p->arena, -1);
  arena_free(&p->arena);
  memory_free(p);
}

static bool is_ready(const node *n) { return n->buffer || node_is_number(n); }

// A finaliser may move the temporaries while this evaluates, or update one of them in place.
static bool evaluate_inputs(vm *vm, node_run inputs) {
  for (;;) {
    VEC(node *) pending = {0};
    bool listed = true;
    for (int i = 0; i < inputs.count; i++) {
      node *n = vm->temporaries.items[inputs.first + i];
      if (!is_ready(n)) listed &= VEC_PUSH(pending, n);
    }
    if (listed && !pending.count) return true;
    bool done = listed ? evaluate(vm, pending.items, pending.count, KEEP_REUSED)
                       : error_no_memory(&vm->error);
    VEC_FREE(pending);
    if (!done) return false;
  }
}

static instance *find_instance(vm *vm, vm_program *p, node_run inputs) {
  int at = 0;
  while (at < MOST_INSTANCES - 1 && p->instances[at] &&
         !instance_fits(vm, p->instances[at], inputs))
    at++;
  instance *found = p->instances[at];
  if (!found || (at == MOST_INSTANCES - 1 && !instance_fits(vm, found, inputs))) {
    found = instance_new(vm, p, inputs);
    if (!found) return NULL;
    instance_free(vm, p->instances[at]);
  }
  for (; at > 0; at--) p->instances[at] = p->instances[at - 1];
  return p->instances[0] = found;
}

// A bad index is not the call's error, but that of whoever reads a result.
static bool attempt(vm *vm, vm_program *p, node_run inputs) {
  bool is_sound = evaluate_inputs(vm, inputs);
  if (!is_sound && vm->error.code != ERROR_INDEX) return false;
  char *failure = is_sound ? NULL : memory_copy_text(vm->error.message);
  instance *in = is_sound || failure ? find_instance(vm, p, inputs) : NULL;
  if (!is_sound && !failure) error_no_memory(&vm->error);
  bool done = in && instance_call(vm, in, inputs, failure);
  memory_free(failure);
  return done;
}

static bool add_constants(vm *vm, const vm_program *p) {
  VEC_EACH (constant, p->constants)
    if (!node_keep(vm, *constant)) return false;
  return true;
}

bool program_call(vm *vm, vm_program *p, int first) {
  liveness_make_room(vm, p->result_bytes, NULL, 0);
  if (!add_constants(vm, p)) return false;
  node_run inputs = {first, p->body->inputs};
  trace_activity previous = trace_begin(vm->trace, TRACE_PLAN, "program");
  bool done = attempt(vm, p, inputs);
  if (!done && vm->error.code == ERROR_MEMORY) {
    node_drop_temporaries(vm, first + inputs.count);
    liveness_free_all(vm);
    done = attempt(vm, p, inputs);
  }
  trace_end(vm->trace, &previous);
  if (!done) return false;
  p->result_bytes = 0;
  for (int i = 0; i < p->result_count; i++) {
    node *n = vm->temporaries.items[first + inputs.count + i];
    p->result_bytes += n->buffer ? n->buffer->bytes : 0;
    n->weak = p->weak_results[i] && node_rank(n) == 0;
    if (n->weak && n->residence.host_known) n->residence.device = DEVICE_NONE;
  }
  return true;
}

bool program_run(vm *vm, vm_program *p, int first) {
  if (!program_check_arguments(vm, p, first)) return false;
  for (int i = 0; i < p->seed_count; i++) {
    scalar seed;
    if (getentropy(&seed, sizeof seed) != 0)
      return error_set(&vm->error, ERROR_SYSTEM, "the system gave no random seed (%s)",
                       strerror(errno));
    if (!record_number(vm, DTYPE_UINT64, seed, false)) return false;
  }
  return program_call(vm, p, first);
}

bool program_unfold(vm *vm, arena *arena, const vm_program *p, unfold_request request,
                    unfolding *result) {
  array_type *types = ARENA_NEW(arena, array_type, p->body->inputs), *next = types;
  for (int i = 0; i < p->argument_count; i++) *next++ = request.types[i];
  for (int i = 0; i < p->seed_count; i++) next++->dtype = DTYPE_UINT64;
  VEC_EACH (constant, p->constants) *next++ = (*constant)->value.type;
  request.body = p->body;
  request.types = types;
  error_info cause;
  return unfold(arena, &request, result, &cause) ||
         error_set(&vm->error, ERROR_INVALID, "%s (recorded at %s:%d)", cause.message,
                   vm_file_name(vm, result->failed_at), result->failed_at.line);
}

typedef struct {
  arena *arena;
  const body *body;
} body_copier;

static bool copy_body(void *context) {
  body_copier *c = context;
  c->body = body_copy(c->arena, c->body);
  return true;
}

// The body is copied, as the program may be freed before the scope closes.
bool program_record_call(vm *vm, const vm_program *p, int first) {
  body_copier copy = {&vm->scopes.arena, p->body};
  if (!add_constants(vm, p) ||
      (p->body->depth && !arena_guard(copy.arena, copy.arena, copy_body, &copy, &vm->error)) ||
      !replay_body(vm, copy.body, run_since(vm, first)))
    return false;
  node_run results = run_since(vm, vm->temporaries.count - p->result_count);
  for (int i = 0; i < results.count; i++) {
    node *n = run_node(vm, results, i);
    if (!run_replace(vm, results, i, record_weakness(vm, n, p->weak_results[i] && !node_rank(n))))
      return false;
  }
  return true;
}
