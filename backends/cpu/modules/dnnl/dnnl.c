// float32 matrix products by oneDNN.
//
// Its sgemm packs both operands into panels, and wins wherever they are then reused enough. Its
// matmul primitive generates code for one shape that reads them in place, and wins where not.
#include "backends/cpu/matmul_module.h"
#include "backends/cpu/modules/dnnl/versions.h"
#include "backends/module.h"

#include <limits.h>
#include <omp.h>
#include <string.h>

enum {
  CACHED_PRIMITIVES = 32, // oneDNN keeps the code of more, in a bounded cache of its own

  // A new primitive takes 0.3 ms, so it needs this many multiply-adds or this many products.
  WORTHWHILE_WORK = 1 << 21,
  WORTHWHILE_COUNT = 64,

  SMALL_PRODUCT = 1 << 14, // multiply-adds, below which sgemm's time is mostly overhead
  FEW_ROWS = 32,
  PANEL_COLUMNS = 64,        // what the primitive's inner loop holds in registers
  LARGEST_OPERAND = 1 << 28, // elements; generated code holds some offsets in 32 bits
};

enum { OPERAND_A, OPERAND_B, OPERAND_OUT, OPERAND_SCRATCH, OPERAND_COUNT };

// Compared as bytes, so it has no padding.
typedef struct {
  int64_t count, m, n, k, a_by_columns, b_by_columns, threads;
} primitive_key;

typedef struct {
  primitive_key key;
  uint64_t last_use;
  dnnl_primitive_t code; // NULL if oneDNN has nothing good for this key
  dnnl_exec_arg_t operands[OPERAND_COUNT];
  size_t scratch_bytes;
} primitive;

typedef struct {
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_primitive_attr_t attributes;
  void *scratch;
  size_t scratch_bytes;
  uint64_t uses;
  primitive primitives[CACHED_PRIMITIVES];
} context;

static void primitive_clear(primitive *p) {
  for (int i = 0; i < OPERAND_COUNT; i++)
    if (p->operands[i].memory) dnnl_memory_destroy(p->operands[i].memory);
  if (p->code) dnnl_primitive_destroy(p->code);
  *p = (primitive){0};
}

static void close_context(void *state) {
  context *context = state;
  for (int i = 0; i < CACHED_PRIMITIVES; i++) primitive_clear(&context->primitives[i]);
  if (context->attributes) dnnl_primitive_attr_destroy(context->attributes);
  if (context->stream) dnnl_stream_destroy(context->stream);
  if (context->engine) dnnl_engine_destroy(context->engine);
  memory_free(context->scratch);
  memory_free(context);
}

// Each call gives 0 for success. Strict maths, lest the environment allow bfloat16 inside; and our
// own scratch memory, since oneDNN's belongs to a thread, and a VM may move between threads.
static bool start(context *c) {
  return !dnnl_engine_create(&c->engine, dnnl_cpu, 0) &&
         !dnnl_stream_create(&c->stream, c->engine, dnnl_stream_default_flags) &&
         !dnnl_primitive_attr_create(&c->attributes) &&
         !dnnl_primitive_attr_set_fpmath_mode(c->attributes, dnnl_fpmath_mode_strict) &&
         !dnnl_primitive_attr_set_scratchpad_mode(c->attributes, dnnl_scratchpad_mode_user);
}

static void *open_context(error_info *error) {
  context *context = memory_zeroed(sizeof *context);
  if (context && start(context)) return context;
  if (context) close_context(context);
  error_set(error, ERROR_MEMORY, "out of memory while starting oneDNN");
  return NULL;
}

static layout dense_layout(int64_t count, int64_t rows, int64_t columns, bool by_columns) {
  int64_t row_stride = by_columns ? 1 : columns, column_stride = by_columns ? rows : 1;
  if (count == 1)
    return layout_create(2, (dnnl_dims_t){rows, columns}, (dnnl_dims_t){row_stride, column_stride});
  return layout_create(3, (dnnl_dims_t){count, rows, columns},
                       (dnnl_dims_t){rows * columns, row_stride, column_stride});
}

// NULL on failure.
static dnnl_primitive_desc_t describe(const context *context, const primitive_key *key) {
  layout a = dense_layout(key->count, key->m, key->k, key->a_by_columns);
  layout b = dense_layout(key->count, key->k, key->n, key->b_by_columns);
  layout out = dense_layout(key->count, key->m, key->n, false);
  dnnl_primitive_desc_t description = NULL;
  if (a && b && out) describe_matmul(&description, context->engine, a, b, out, context->attributes);
  layout_destroy(a);
  layout_destroy(b);
  layout_destroy(out);
  return description;
}

// The other implementations are sgemm again, or a reference loop that is a hundred times slower.
static bool is_generated(const_dnnl_primitive_desc_t description) {
  const char *name = NULL;
  dnnl_primitive_desc_query(description, dnnl_query_impl_info_str, 0, (void *)&name);
  return name && strncmp(name, "brg", 3) == 0;
}

static bool primitive_create(primitive *p, dnnl_engine_t engine,
                             const_dnnl_primitive_desc_t description) {
  static const int roles[OPERAND_COUNT] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST,
                                           DNNL_ARG_SCRATCHPAD};
  for (int i = 0; i < OPERAND_COUNT; i++) {
    const_layout layout =
        dnnl_primitive_desc_query_md(description, dnnl_query_exec_arg_md, roles[i]);
    p->operands[i].arg = roles[i];
    if (dnnl_memory_create(&p->operands[i].memory, layout, engine, DNNL_MEMORY_NONE)) return false;
    if (i == OPERAND_SCRATCH) p->scratch_bytes = dnnl_memory_desc_get_size(layout);
  }
  return dnnl_primitive_create(&p->code, description) == dnnl_success;
}

static primitive *find_primitive(context *context, const primitive_key *key) {
  primitive *oldest = context->primitives;
  for (primitive *p = context->primitives; p < context->primitives + CACHED_PRIMITIVES; p++) {
    if (memcmp(&p->key, key, sizeof *key) == 0) return p;
    if (p->last_use < oldest->last_use) oldest = p;
  }
  primitive_clear(oldest);
  dnnl_primitive_desc_t description = describe(context, key);
  if (description && is_generated(description) &&
      !primitive_create(oldest, context->engine, description))
    primitive_clear(oldest);
  if (description) dnnl_primitive_desc_destroy(description);
  oldest->key = *key;
  return oldest;
}

static bool reserve_scratch(context *context, size_t bytes) {
  if (bytes <= context->scratch_bytes) return true;
  memory_free(context->scratch);
  context->scratch = memory_aligned(bytes);
  context->scratch_bytes = context->scratch ? bytes : 0;
  return context->scratch != NULL;
}

static bool suits_primitive(const matrix_product *p, int64_t count) {
  if (count * MAX(p->m * p->n, MAX(p->m, p->n) * p->k) > LARGEST_OPERAND) return false;
  int64_t work = p->m * p->n * p->k;
  if (work <= SMALL_PRODUCT) return count >= WORTHWHILE_COUNT;
  if (count * work < WORTHWHILE_WORK || p->m == 1 || p->n < PANEL_COLUMNS / 2) return false;
  return !p->a.by_columns && (p->m <= FEW_ROWS || p->n <= PANEL_COLUMNS);
}

static bool multiply_dense(void *state, const matrix_product *p, int64_t count) {
  if (!suits_primitive(p, count)) return false;
  context *context = state;
  primitive_key key = {
      count, p->m, p->n, p->k, p->a.by_columns, p->b.by_columns, omp_get_max_threads()};
  int64_t began = trace_now(p->trace);
  primitive *primitive = find_primitive(context, &key);
  if (!primitive->last_use) trace_part(p->trace, "library", "create a oneDNN primitive", began, 0);
  primitive->last_use = ++context->uses;
  if (!primitive->code || !reserve_scratch(context, primitive->scratch_bytes)) return false;
  const void *data[OPERAND_COUNT] = {p->a.data, p->b.data, p->out, context->scratch};
  for (int i = 0; i < OPERAND_COUNT; i++)
    if (dnnl_memory_set_data_handle(primitive->operands[i].memory, (void *)data[i])) return false;
  began = trace_now(p->trace);
  bool done = !dnnl_primitive_execute(primitive->code, context->stream, OPERAND_COUNT,
                                      primitive->operands) &&
              !dnnl_stream_wait(context->stream);
  trace_lent_threads(p->trace, (int)key.threads, began);
  return done;
}

static bool multiply(const void *state, const matrix_product *p) {
  (void)state;
  return dnnl_sgemm(p->a.by_columns ? 'T' : 'N', p->b.by_columns ? 'T' : 'N', p->m, p->n, p->k, 1,
                    p->a.data, p->a.stride, p->b.data, p->b.stride, 0, p->out,
                    p->out_stride) == dnnl_success;
}

MODULE_EXPORT const matmul_module neap_module = {.most_threads = INT_MAX,
                                                 .open = open_context,
                                                 .close = close_context,
                                                 .multiply = multiply,
                                                 .multiply_dense = multiply_dense};
