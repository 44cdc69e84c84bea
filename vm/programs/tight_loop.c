// Loops of small steps on the host. Taking buffers and binding arguments would cost many times what
// such a step computes, so here each value has one buffer for the whole loop. A step is then a call
// to each of its compiled kernels, and a few short copies.
//
// If a kernel has a check, nothing that outlasts a step is written until all of them have run. So a
// step that fails is simply left to the ordinary path, which finds the fault again and reports it.
#include "vm/programs/instance.h"

#include "vm/steps.h"

#include <string.h>

enum { LARGEST_VALUE = 4096 }; // bytes

typedef struct {
  char *to;
  const char *from;
  size_t bytes, advance; // of `to`, after each step
} short_copy;

// An origin or a uniform that moves on with the step.
typedef struct {
  int64_t *word, advance;
} moving_word;

typedef struct {
  flow_run *run;
  const stage *loop;
  const segment *segment;
  const cached_plan *cached;
  move_list moves;
  arena arena;
  bound_slot *slots;
  VEC(repeated_launch) launches;
  VEC(moving_word) words;
  VEC(short_copy) copies; // in order
  const uint8_t *predicate;
  bool is_ready;
} tight_loop;

static bool is_small(const array_type *type) { return array_type_bytes(type) <= LARGEST_VALUE; }

static bool has_plain_steps(const plan *p) {
  VEC_EACH (step, p->steps)
    if (step->device != DEVICE_HOST || step->moved >= 0 || step->base >= 0 || step->bands ||
        (step != p->steps.items && !step->kernels.count) || step->matmul || step->routine)
      return false;
  VEC_EACH (slot, p->slots)
    if (slot->input < 0 && !is_small(&slot->type)) return false;
  return true;
}

static bool is_only_on_host(const buffer *b) { return !b || b->valid == 1U << DEVICE_HOST; }

static bool is_eligible(const tight_loop *t) {
  const instance *in = t->run->instance;
  if (t->run->doubt || !has_plain_steps(&t->cached->plan)) return false;
  VEC_EACH (input, t->segment->inputs)
    if (!buffer_is_on(in->registers[*input].buffer, DEVICE_HOST)) return false;
  VEC_EACH (m, t->moves)
    if (!is_small(&in->flow.registers.items[m->to].type) ||
        !is_only_on_host(in->registers[m->from].buffer) ||
        !is_only_on_host(in->registers[m->to].buffer))
      return false;
  VEC_EACH (row, t->loop->moves)
    if (!is_only_on_host(in->registers[row->to].buffer)) return false;
  return true;
}

// Between steps, the carries are the only registers that a move fills which are not empty.
static bool own_carries(const tight_loop *t) {
  const instance *in = t->run->instance;
  VEC_EACH (m, t->moves) {
    bound_slot old = in->registers[m->to];
    if (!old.buffer || old.buffer->references == 1) continue;
    buffer *b = buffer_new(t->run->vm, &in->flow.registers.items[m->to].type, DEVICE_HOST);
    if (!b) return false;
    if (b->bytes) memcpy(b->copies[DEVICE_HOST], old.buffer->copies[DEVICE_HOST], b->bytes);
    register_set(t->run, m->to, (bound_slot){b, old.boundary});
  }
  return true;
}

static bool fill_slots(tight_loop *t) {
  const plan *p = &t->cached->plan;
  t->slots = ARENA_NEW(&t->arena, bound_slot, p->slots.count);
  for (int i = 0; i < p->slots.count; i++) {
    const plan_slot *slot = &p->slots.items[i];
    t->slots[i].buffer =
        slot->input < 0 ? buffer_new(t->run->vm, &slot->type, DEVICE_HOST)
                        : t->run->instance->registers[t->segment->inputs.items[slot->input]].buffer;
    if (!t->slots[i].buffer) return false;
    t->slots[i].buffer->references += slot->input >= 0;
  }
  return true;
}

static bool is_step(const tight_loop *t, int parameter) {
  VEC_EACH (step, t->segment->steps)
    if (step->parameter == parameter) return step->loop == t->run->loops - 1;
  return false;
}

// The step only ever picks a row, which is in range, so each origin moves by a fixed amount.
static int64_t advance_of(const tight_loop *t, const kernel_access *access) {
  int64_t advance = 0;
  for (int i = 0; i < access->term_count; i++)
    if (is_step(t, t->cached->plan.starts.items[access->terms[i].start].parameter))
      advance += access->terms[i].scale;
  return advance * (access->slot < 0 ? 1 : dtype_size(access->dtype));
}

static bool add_launch(tight_loop *t, plan_run *x, const kernel *k) {
  device *host = x->vm->devices.items[DEVICE_HOST];
  steps_bind(x, k, DEVICE_HOST);
  scalar *uniforms = ARENA_COPY(&t->arena, x->uniforms, k->uniforms.count);
  int64_t done = t->run->steps[t->run->loops - 1];
  repeated_launch launch;
  if (!host->backend->repeat(
          host, *x->next_task++, &(launch_arguments){x->origins, .uniforms = uniforms},
          t->loop->predicate < 0 ? t->loop->length - done : done, &launch, &x->vm->error))
    return false;
  t->is_ready &= launch.run != NULL;
  ARENA_PUSH(&t->arena, t->launches, launch);
  for (int i = 0; i < launch.origin_count; i++) {
    int64_t advance = advance_of(t, &k->accesses.items[launch.sources[i]]);
    if (advance) ARENA_PUSH(&t->arena, t->words, (moving_word){&launch.origins[i], advance});
  }
  for (int i = 0; i < k->uniforms.count; i++)
    if (is_step(t, k->uniforms.items[i].parameter))
      ARENA_PUSH(&t->arena, t->words, (moving_word){(int64_t *)&uniforms[i], 1});
  return true;
}

static bool add_launches(tight_loop *t) {
  const segment *s = t->segment;
  VEC_EACH (step, s->steps) s->parameters[step->parameter] = (scalar)t->run->steps[step->loop];
  plan_run x = {t->run->vm, s->parameters, s->sites.items};
  if (!steps_begin(&x, t->cached)) return false;
  x.slots = t->slots;
  t->is_ready = true;
  VEC_EACH (step, t->cached->plan.steps)
    VEC_EACH (k, step->kernels)
      if (!add_launch(t, &x, *k)) return false;
  return true;
}

// What a register holds once the kernels have run.
static const buffer *source_of(const tight_loop *t, int reg) {
  VEC_EACH (step, t->cached->plan.steps)
    VEC_EACH (result, step->results)
      if (t->segment->targets.items[result->instruction] == reg)
        return t->slots[result->slot].buffer;
  return t->run->instance->registers[reg].buffer;
}

// Whether a move writes the buffer.
static bool is_replaced(const tight_loop *t, const buffer *b) {
  VEC_EACH (m, t->moves)
    if (t->run->instance->registers[m->to].buffer == b) return source_of(t, m->from) != b;
  return false;
}

static bool has_checks(const plan *p) {
  VEC_EACH (step, p->steps)
    VEC_EACH (k, step->kernels)
      if ((*k)->checks.count) return true;
  return false;
}

// If the output is the next value of the carry that the donor is, and no move needs the last one,
// it takes that buffer.
static void overwrite(const tight_loop *t, int output, int donor) {
  buffer *old = t->slots[donor].buffer, *new = t->slots[output].buffer;
  bool is_next = false;
  VEC_EACH (m, t->moves) {
    const buffer *source = source_of(t, m->from);
    if (source == old) return;
    is_next |= source == new && t->run->instance->registers[m->to].buffer == old;
  }
  if (!is_next) return;
  buffer_release(t->run->vm, new);
  (t->slots[output].buffer = old)->references++;
}

static bool is_in_place(const kernel *k, const plan_reuse *reuse) {
  VEC_EACH (read, reuse->reads)
    if (k->accesses.items[*read].offset != k->accesses.items[reuse->write].offset ||
        k->accesses.items[*read].term_count)
      return false;
  return true;
}

// For a kernel with no loop: whether the store waits for every read of the slot.
static bool follows_reads(arena *arena, const kernel *k, int store, int slot) {
  bool *needed = ARENA_NEW(arena, bool, k->code.count);
  needed[store] = true;
  for (int i = k->code.count - 1; i >= 0; i--) {
    const kernel_instruction *in = &k->code.items[i];
    if (!needed[i] && kernel_op_accesses(in->op) && k->accesses.items[in->target].slot == slot)
      return false;
    for (int o = 0; o < kernel_ops[in->op].operands; o++) needed[in->operands[o]] |= needed[i];
  }
  return true;
}

// A copy would lie on the path from one step's result to the next's, and take as long as the work.
// The plan offers one output of a kernel a buffer, but with no loop any of them may have one.
static void overwrite_carries(tight_loop *t) {
  VEC_EACH (step, t->cached->plan.steps) {
    const kernel *k = step->kernels.count == 1 ? step->kernels.items[0] : NULL;
    VEC_EACH (reuse, step->reuses)
      if (k && k->axis_count && is_in_place(k, reuse)) overwrite(t, reuse->output, reuse->donor);
    for (int i = 0; k && !k->axis_count && i < k->code.count; i++) {
      if (k->code.items[i].op != K_STORE) continue;
      VEC_EACH (donor, step->finished)
        if (t->cached->plan.slots.items[*donor].input >= 0 &&
            follows_reads(&t->arena, k, i, *donor))
          overwrite(t, k->accesses.items[k->code.items[i].target].slot, *donor);
    }
  }
}

static void add_copy(tight_loop *t, short_copy copy) {
  if (copy.bytes && copy.to != copy.from) ARENA_PUSH(&t->arena, t->copies, copy);
}

// The moves happen all at once, so a value that one of them replaces is first put aside.
static void add_copies(tight_loop *t) {
  const bound_slot *registers = t->run->instance->registers;
  const char **sources = ARENA_NEW(&t->arena, const char *, t->moves.count);
  for (int i = 0; i < t->moves.count; i++) {
    const buffer *from = source_of(t, t->moves.items[i].from);
    sources[i] = from->copies[DEVICE_HOST];
    if (!is_replaced(t, from)) continue;
    char *aside = arena_allocate(&t->arena, from->bytes);
    add_copy(t, (short_copy){aside, sources[i], from->bytes});
    sources[i] = aside;
  }
  for (int i = 0; i < t->moves.count; i++) {
    int to = t->moves.items[i].to;
    size_t bytes = array_type_bytes(&t->run->instance->flow.registers.items[to].type);
    if (to == t->loop->predicate) t->predicate = (const uint8_t *)sources[i];
    if (registers[to].buffer)
      add_copy(t, (short_copy){registers[to].buffer->copies[DEVICE_HOST], sources[i], bytes});
    VEC_EACH (row, t->loop->moves) {
      if (row->from != to || !bytes) continue;
      char *stack = registers[row->to].buffer->copies[DEVICE_HOST];
      size_t done = (size_t)t->run->steps[t->run->loops - 1];
      add_copy(t, (short_copy){stack + done * bytes, sources[i], bytes, bytes});
    }
  }
}

static bool prepare(void *context) {
  tight_loop *t = context;
  if (!own_carries(t) || !fill_slots(t)) return false;
  if (!has_checks(&t->cached->plan) && !(t->run->vm->options.disabled & PASS_REUSE))
    overwrite_carries(t);
  if (!add_launches(t)) return false;
  add_copies(t);
  return true;
}

// The sizes that the compiler knows need no call.
static inline void copy_short(short_copy *copy) {
  if (copy->bytes == 4)
    memcpy(copy->to, copy->from, 4);
  else if (copy->bytes == 8)
    memcpy(copy->to, copy->from, 8);
  else
    memcpy(copy->to, copy->from, copy->bytes);
  if (copy->advance) copy->to += copy->advance;
}

// Gives the count of steps that it ran.
static int64_t spin(const tight_loop *t, int64_t most, bool *again) {
  const stop_flag *stop = &t->run->vm->stop;
  const repeated_launch *launches = t->launches.items, *last = launches + t->launches.count;
  short_copy *copies = t->copies.items;
  const moving_word *words = t->words.items;
  const int copy_count = t->copies.count, word_count = t->words.count;
  const uint8_t *predicate = t->predicate;
  int64_t steps = 0;
  while (!stop_is_requested(stop)) {
    for (const repeated_launch *launch = launches; launch < last; launch++) {
      launch->run(launch->arguments);
      if (*launch->failed) return steps;
    }
    for (int i = 0; i < copy_count; i++) copy_short(&copies[i]);
    for (int i = 0; i < word_count; i++) *words[i].word += words[i].advance;
    if (++steps == most || (predicate && !*predicate)) {
      *again = false;
      break;
    }
  }
  return steps;
}

bool tight_loop_run(flow_run *run, const stage *loop, bool *again) {
  vm *vm = run->vm;
  const stage *stages = loop->blocks[0].items;
  if (loop->blocks[0].count != 2 || stages[0].kind != STAGE_SEGMENT) return true;
  if (loop->predicate >= 0) register_set(run, loop->predicate, (bound_slot){0}); // it is no carry
  tight_loop t = {run, loop, stages[0].segment, run->instance->plans[stages[0].segment->number],
                  stages[1].moves};
  if (!t.cached->plan.kernel_count || !is_eligible(&t)) return true;
  trace_of_step = vm->trace; // as it may compile
  bool done = arena_guard(&t.arena, &t.arena, prepare, &t, &vm->error);
  trace_of_step = NULL;
  if (done && t.is_ready) {
    int64_t began = trace_now(vm->trace);
    int64_t *step = &run->steps[run->loops - 1], ran = spin(&t, loop->length - *step, again);
    if (vm->trace)
      tracing_loop(&(plan_run){vm, .sites = t.segment->sites.items, .plan = &t.cached->plan},
                   loop->site, began, ran);
    *step += ran;
    vm->stats.work.kernels += (uint64_t)ran * (uint64_t)t.launches.count;
  }
  for (int i = 0; t.slots && i < t.cached->plan.slots.count; i++)
    buffer_release(vm, t.slots[i].buffer);
  arena_free(&t.arena);
  return done;
}
