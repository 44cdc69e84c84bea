// Kernels as tasks. A task generates its source when it is first launched, and from then on a
// launch only fills in addresses and numbers.
#include "backends/cuda/launch.h"

#include "backends/cuda/generate/generate.h"
#include "compiler/unroll.h"

#include <string.h>

enum {
  MOST_UNROLLED_CODE = 768,
  MOST_WORDS = 32764 / sizeof(uint64_t), // that a kernel can take
  FEWEST_CARRIED = 8,                    // words, if there are any
  CLAIM_BYTES = 16,
};

typedef struct {
  gpu_code *code; // NULL until it is needed
  kernel_arguments arguments;
  unsigned blocks;
  size_t shared_bytes, scratch_bytes;
  bool needs_counters;
} variant;

// Wide loads need aligned addresses, and a slice that moves may have them only at times.
typedef enum { VARIANT_ALIGNED, VARIANT_UNALIGNED, VARIANT_CLAIMS, VARIANT_COUNT } variant_kind;

typedef struct {
  int source;     // the original kernel's access
  int64_t moved;  // from that one's origin
  uint64_t mask;  // the bits that are zero in an aligned origin
  int carried_at; // the word that its array starts at, or 0 if another access brings that
} origin_rule;

struct task {
  arena arena;
  const kernel *kernel;
  argument_layout layout;
  origin_rule *origins;
  int table_bits; // of a scatter's claims, or 0
  variant variants[VARIANT_COUNT];
};

typedef struct {
  gpu *gpu;
  task *task;
  const kernel *original;
  variant_kind kind;
  arena scratch;
  text source;
} builder;

// Gives the word after the carried arrays.
static int lay_out_carried(task *t) {
  const kernel_access *accesses = t->kernel->accesses.items;
  int *words = ARENA_NEW(&t->arena, int, t->kernel->accesses.count), next = 0;
  for (int i = 0; i < t->kernel->accesses.count; i++) {
    if (!accesses[i].carried) continue;
    int first = 0;
    while (accesses[first].slot != accesses[i].slot) first++;
    words[i] = first == i ? next : words[first];
    t->origins[i].moved += words[i] * (int)sizeof(uint64_t) / dtype_size(accesses[i].dtype);
    if (first != i) continue;
    t->origins[i].carried_at = t->layout.carried + next;
    next += (int)divide_up(accesses[i].carried, sizeof(uint64_t));
  }
  // Rounded up, so that arrays of other sizes mostly find the same kernel.
  return t->layout.carried + (next ? 1 << bits_for(MAX(next, FEWEST_CARRIED)) : 0);
}

static bool plan_task(void *context) {
  builder *b = context;
  task *t = b->task;
  unrolled_kernel unrolled = unroll_short_loops(&t->arena, b->original, MOST_UNROLLED_CODE, 1);
  const kernel *k = t->kernel = unrolled.kernel;
  gpu_schedule s = schedule_for_gpu(&b->scratch, k, gpu_multiprocessors(b->gpu), true);
  t->origins = ARENA_NEW(&t->arena, origin_rule, k->accesses.count);
  for (int i = 0; i < k->accesses.count; i++) {
    const kernel_access *access = &k->accesses.items[i];
    int64_t moved = access->offset - b->original->accesses.items[unrolled.sources[i]].offset;
    if (access->slot >= 0 && !access->carried) moved *= dtype_size(access->dtype);
    t->origins[i] =
        (origin_rule){unrolled.sources[i], moved, (uint64_t)schedule_alignment(&s, i) - 1};
  }
  argument_layout *at = &t->layout;
  at->uniforms = k->accesses.count;
  at->statuses = at->uniforms + k->uniforms.count;
  at->scratch = at->statuses + k->checks.count;
  at->counters = at->scratch + 1;
  at->carried = at->counters + 1;
  at->fixed = lay_out_carried(t);
  if (scatter_axis(k) >= 0) t->table_bits = bits_for(k->axes[scatter_axis(k)].extent) + 1;
  return true;
}

task *gpu_prepare(device *device, const kernel *kernel, error_info *error) {
  builder b = {(gpu *)device, memory_zeroed(sizeof(task)), kernel};
  if (!b.task) {
    error_no_memory(error);
    return NULL;
  }
  bool planned = arena_guard(&b.task->arena, &b.scratch, plan_task, &b, error);
  arena_free(&b.scratch);
  if (planned) return b.task;
  gpu_discard(device, b.task);
  return NULL;
}

void gpu_discard(device *device, task *t) {
  for (int i = 0; i < VARIANT_COUNT; i++)
    if (t->variants[i].code) gpu_code_release((gpu *)device, t->variants[i].code);
  arena_free(&t->arena);
  memory_free(t);
}

static bool write_variant(void *context) {
  builder *b = context;
  task *t = b->task;
  kernel k = *t->kernel;
  // One element of each row is enough to claim it.
  for (int axis = 0; axis < k.axis_count && b->kind == VARIANT_CLAIMS; axis++)
    if (axis != scatter_axis(&k)) k.axes[axis].extent = 1;
  gpu_schedule s =
      schedule_for_gpu(&b->scratch, &k, gpu_multiprocessors(b->gpu), b->kind == VARIANT_ALIGNED);
  scatter_pass scatter = {b->kind == VARIANT_CLAIMS, t->table_bits};
  kernel_arguments arguments = generate_kernel(&b->scratch, &s, &t->layout, scatter, &b->source);
  arguments.words = ARENA_COPY(&t->arena, arguments.words, arguments.count);
  size_t scratch = s.partial_bytes + (s.rows_are_shared ? 0 : s.row_bytes * (size_t)s.blocks);
  t->variants[b->kind] = (variant){NULL,
                                   arguments,
                                   (unsigned)s.blocks,
                                   s.rows_are_shared ? s.row_bytes : 0,
                                   t->table_bits ? (size_t)CLAIM_BYTES << t->table_bits : scratch,
                                   s.pieces > 1};
  return true;
}

static const variant *find_variant(gpu *g, task *t, variant_kind kind, error_info *error) {
  variant *v = &t->variants[kind];
  if (v->code) return v;
  builder b = {g, t, .kind = kind};
  if (arena_guard(&t->arena, &b.scratch, write_variant, &b, error)) {
    if (b.source.failed)
      error_no_memory(error);
    else if (v->arguments.count > MOST_WORDS)
      error_set(error, ERROR_INVALID, "a kernel needs %d arguments, and %s takes at most %d",
                v->arguments.count, ((device *)g)->name, MOST_WORDS);
    else
      v->code = gpu_code_acquire(g, b.source.data, b.source.length, error);
  }
  arena_free(&b.scratch);
  text_free(&b.source);
  return v->code ? v : NULL;
}

// The prelude, which is the same for every kernel, is left out.
bool gpu_print_source(device *device, task *t, text *out, error_info *error) {
  builder b = {(gpu *)device, t, .kind = VARIANT_ALIGNED};
  bool written = arena_guard(&t->arena, &b.scratch, write_variant, &b, error) &&
                 (!b.source.failed || error_no_memory(error));
  text_append(out, b.source.data, b.source.length);
  arena_free(&b.scratch);
  text_free(&b.source);
  return written;
}

static uint64_t origin_of(const origin_rule *rule, const launch_arguments *given) {
  return (uint64_t)(given->origins[rule->source] + rule->moved);
}

static bool queue(gpu *g, const task *t, const variant *v, const launch_arguments *given,
                  void *scratch, error_info *error) {
  const kernel *k = t->kernel;
  uint64_t *words = v->arguments.words;
  for (int i = 0; i < k->accesses.count; i++) {
    const origin_rule *rule = &t->origins[i];
    words[i] = origin_of(rule, given);
    if (rule->carried_at)
      memcpy(words + rule->carried_at, given->carried[rule->source],
             (size_t)k->accesses.items[i].carried);
  }
  for (int i = 0; i < k->uniforms.count; i++) words[t->layout.uniforms + i] = given->uniforms[i];
  for (int i = 0; i < k->checks.count; i++)
    words[t->layout.statuses + i] = (uintptr_t)given->statuses[i];
  words[t->layout.scratch] = (uintptr_t)scratch;
  if (v->needs_counters) {
    words[t->layout.counters] = (uintptr_t)gpu_counters(g, error);
    if (!words[t->layout.counters]) return false;
  }
  return gpu_queue_kernel(g, v->code,
                          &(gpu_launch_call){v->blocks, THREADS, v->shared_bytes, words}, error);
}

bool gpu_launch(device *device, task *t, const launch_arguments *arguments, launch_fault *fault,
                error_info *error) {
  (void)fault;
  gpu *g = (gpu *)device;
  uint64_t misaligned = 0;
  for (int i = 0; i < t->kernel->accesses.count; i++)
    misaligned |= origin_of(&t->origins[i], arguments) & t->origins[i].mask;
  const variant *v = find_variant(g, t, misaligned ? VARIANT_UNALIGNED : VARIANT_ALIGNED, error);
  if (!v) return false;
  void *scratch = v->scratch_bytes ? gpu_scratch(g, v->scratch_bytes, error) : NULL;
  if (v->scratch_bytes && !scratch) return false;
  if (t->table_bits) {
    const variant *claims = find_variant(g, t, VARIANT_CLAIMS, error);
    if (!claims || !gpu_queue_zeroing(g, scratch, v->scratch_bytes, error) ||
        !queue(g, t, claims, arguments, scratch, error))
      return false;
  }
  return queue(g, t, v, arguments, scratch, error);
}
