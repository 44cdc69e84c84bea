// float32 matrix products by oneDNN.
//
// Its sgemm packs both operands into panels, and wins wherever they are then reused enough. Its
// matmul primitive generates code for one shape that reads them in place, and wins where not.
#include "backends/cpu/modules/dnnl/context.h"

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

struct product_cache {
  void *scratch;
  size_t scratch_bytes;
  uint64_t uses;
  primitive primitives[CACHED_PRIMITIVES];
};

static void primitive_clear(primitive *p) {
  for (int i = 0; i < OPERAND_COUNT; i++)
    if (p->operands[i].memory) dnnl_memory_destroy(p->operands[i].memory);
  if (p->code) dnnl_primitive_destroy(p->code);
  *p = (primitive){0};
}

void products_free(product_cache *cache) {
  if (!cache) return;
  for (int i = 0; i < CACHED_PRIMITIVES; i++) primitive_clear(&cache->primitives[i]);
  memory_free(cache->scratch);
  memory_free(cache);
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

static primitive *find_primitive(const context *context, const primitive_key *key) {
  primitive *primitives = context->products->primitives, *oldest = primitives;
  for (primitive *p = primitives; p < primitives + CACHED_PRIMITIVES; p++) {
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

static bool reserve_scratch(product_cache *cache, size_t bytes) {
  if (bytes <= cache->scratch_bytes) return true;
  memory_free(cache->scratch);
  cache->scratch = memory_aligned(bytes);
  cache->scratch_bytes = cache->scratch ? bytes : 0;
  return cache->scratch != NULL;
}

static bool suits_primitive(const matrix_product *p, int64_t count) {
  if (count * MAX(p->m * p->n, MAX(p->m, p->n) * p->k) > LARGEST_OPERAND) return false;
  int64_t work = p->m * p->n * p->k;
  if (work <= SMALL_PRODUCT) return count >= WORTHWHILE_COUNT;
  if (count * work < WORTHWHILE_WORK || p->m == 1 || p->n < PANEL_COLUMNS / 2) return false;
  return !p->a.by_columns && (p->m <= FEW_ROWS || p->n <= PANEL_COLUMNS);
}

bool multiply_dense(void *state, const matrix_product *p, int64_t count) {
  if (!suits_primitive(p, count)) return false;
  context *context = state;
  if (!context->products) context->products = memory_zeroed(sizeof(product_cache));
  product_cache *cache = context->products;
  if (!cache) return false;
  primitive_key key = {
      count, p->m, p->n, p->k, p->a.by_columns, p->b.by_columns, omp_get_max_threads()};
  int64_t began = trace_now(p->trace);
  primitive *primitive = find_primitive(context, &key);
  if (!primitive->last_use) trace_part(p->trace, "library", "create a oneDNN primitive", began, 0);
  primitive->last_use = ++cache->uses;
  if (!primitive->code || !reserve_scratch(cache, primitive->scratch_bytes)) return false;
  const void *data[OPERAND_COUNT] = {p->a.data, p->b.data, p->out, cache->scratch};
  for (int i = 0; i < OPERAND_COUNT; i++)
    if (dnnl_memory_set_data_handle(primitive->operands[i].memory, (void *)data[i])) return false;
  began = trace_now(p->trace);
  bool done = !dnnl_primitive_execute(primitive->code, context->stream, OPERAND_COUNT,
                                      primitive->operands) &&
              !dnnl_stream_wait(context->stream);
  trace_lent_threads(p->trace, (int)key.threads, began);
  return done;
}

bool multiply(const void *state, const matrix_product *p) {
  (void)state;
  return dnnl_sgemm(p->a.by_columns ? 'T' : 'N', p->b.by_columns ? 'T' : 'N', p->m, p->n, p->k, 1,
                    p->a.data, p->a.stride, p->b.data, p->b.stride, 0, p->out,
                    p->out_stride) == dnnl_success;
}
