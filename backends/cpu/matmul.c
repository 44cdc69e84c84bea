// Matrix products: choosing a library, and sharing the work among threads.
//
// Each thread multiplies whole matrices or tiles of its own. That is as fast as the libraries'
// threading or faster, since it needs no barriers, and it spreads a batch of small products too.
#include "backends/cpu/matmul.h"

#include "backends/cpu/gemm.h"
#include "backends/cpu/instruction_set.h"
#include "backends/cpu/matvec.h"
#include "backends/cpu/team.h"
#include "base/memory.h"

#include <omp.h>

enum {
  // Costs, in multiply-adds.
  WORK_PER_THREAD = 1 << 18, // what pays for waking a thread
  WORK_PER_CALL = 1 << 12,
  LARGE_PRODUCT = 1 << 26,
  WORK_PER_ELEMENT = 4, // moving one to or from memory

  WIDE_RESULT = 128,       // rows and columns that repay packing both factors
  TILE_UNIT = 16,          // rows and columns: whole vectors, and whole cache lines of the result
  PRODUCTS_PER_THREAD = 8, // from here on, an uneven share of the batch hardly matters

  // A product is cut along its inner size only if each thread's own result stays in its cache, and
  // is made from enough terms to pay for adding it to the others.
  LARGEST_PARTIAL = 32768,
  SHORTEST_DEPTH = 64,
};

// Every product of a call, cut into tiles.
typedef struct {
  const matmul_call *call;
  matrix_product first;
  int64_t count;
  int workers, row_cuts, column_cuts;
  char *partials; // if it is cut along k instead: the result of each worker but the first
  const library *library;
  _Atomic bool has_failed;
} job;

static const library *own_library(const library *own) {
  trace_tier(trace_of_step, "routine");
  return own;
}

// oneDNN has no float64, and away from x86 its float32 is a slow reference loop. On AMD's
// processors without AVX-512, its large products take over half as long again as OpenBLAS's.
static const library *library_for(cpu_libraries **libraries, const matrix_product *p,
                                  error_info *error) {
  static const library matvec = {&matvec_module};
  if (matvec_suits(p)) return own_library(&matvec);
#if defined(__x86_64__)
  static const library gemm = {&gemm_module};
  bool is_amd = __builtin_cpu_is("amd") && !__builtin_cpu_supports("avx512f");
  bool is_large = p->m * p->n * p->k >= LARGE_PRODUCT;
  if (is_amd && gemm_suits(p) && (is_large || MIN(p->m, p->n) >= WIDE_RESULT))
    return own_library(&gemm);
  if (p->dtype == DTYPE_FLOAT32 && !(is_amd && is_large))
    return cpu_library(libraries, LIBRARY_DNNL, error);
#endif
  return cpu_library(libraries, LIBRARY_BLAS, error);
}

// While the matrices of `a` continue one another's rows and share their `b`, they are one matrix.
static matmul_call with_batch_as_rows(matmul_call call) {
  for (; call.batch.rank > 0; call.batch.rank--) {
    int axis = call.batch.rank - 1;
    int64_t size = call.batch.sizes[axis], stride = call.a.batch_strides[axis];
    if (size == 1) continue;
    if (call.b.batch_strides[axis] != 0 || call.a.column_stride != 1) break;
    int64_t row_stride = call.m == 1 ? stride : call.a.row_stride;
    if (row_stride < call.k || stride != call.m * row_stride) break;
    call.a.row_stride = row_stride;
    call.m *= size;
  }
  return call;
}

static matrix matrix_of(const void *data, const matmul_operand *operand, int64_t rows,
                        int64_t columns) {
  // A contiguous vector fits both layouts. The libraries are faster with one long line.
  if (rows == 1 && (columns == 1 || operand->column_stride == 1))
    return (matrix){data, false, columns};
  if (columns == 1 && operand->row_stride == 1) return (matrix){data, true, rows};
  if (operand->column_stride == 1 && operand->row_stride >= columns)
    return (matrix){data, false, operand->row_stride};
  return (matrix){data, true, operand->column_stride};
}

static bool is_dense(const shape *batch, const matmul_operand *operand, matrix matrix, int64_t rows,
                     int64_t columns) {
  int64_t span = rows * columns;
  for (int axis = batch->rank - 1; axis >= 0; axis--) {
    if (batch->sizes[axis] > 1 && operand->batch_strides[axis] != span) return false;
    span *= batch->sizes[axis];
  }
  return matrix.stride == (matrix.by_columns ? rows : columns);
}

static bool job_is_dense(const job *job) {
  const matmul_call *call = job->call;
  return is_dense(&call->batch, &call->a, job->first.a, call->m, call->k) &&
         is_dense(&call->batch, &call->b, job->first.b, call->k, call->n);
}

static int count_workers(const job *job, int threads) {
  double m = (double)job->first.m, n = (double)job->first.n, k = (double)job->first.k;
  double work = m * n * k + WORK_PER_ELEMENT * (m * k + k * n + m * n) + WORK_PER_CALL;
  double useful = work * (double)job->count / WORK_PER_THREAD;
  return (int)MAX(1, MIN(useful, threads));
}

// Cuts each product into the fewest tiles that share out evenly, and as square as they can be,
// since a tile reads all of its rows of `a` and its columns of `b`.
static void choose_cuts(job *job) {
  int tiles = 1;
  if (job->count < (int64_t)job->workers * PRODUCTS_PER_THREAD)
    while (job->count * tiles % job->workers) tiles++;
  int64_t least = INT64_MAX;
  for (int rows = 1; rows <= tiles; rows++) {
    int64_t edges = job->first.m / rows + job->first.n / (tiles / rows);
    if (tiles % rows || edges > least) continue;
    least = edges;
    job->row_cuts = rows;
    job->column_cuts = tiles / rows;
  }
}

// Where part `index` of `parts` starts, when `size` is shared out as evenly as it can be.
static int64_t share_start(int64_t size, int parts, int index) {
  return size / parts * index + MIN(size % parts, index);
}

static int64_t tile_start(int64_t size, int cuts, int index) {
  int64_t units = (size + TILE_UNIT - 1) / TILE_UNIT;
  return MIN(size, share_start(units, cuts, index) * TILE_UNIT);
}

static void advance(matrix_product *product, int64_t in_a, int64_t in_b, int64_t in_out) {
  int size = dtype_size(product->dtype);
  product->a.data = (const char *)product->a.data + in_a * size;
  product->b.data = (const char *)product->b.data + in_b * size;
  product->out = (char *)product->out + in_out * size;
}

static matrix_product product_at(const job *job, int64_t index) {
  const matmul_call *call = job->call;
  matrix_product product = job->first;
  advance(&product, 0, 0, index * call->m * call->n);
  for (int axis = call->batch.rank - 1; axis >= 0; axis--) {
    int64_t at = index % call->batch.sizes[axis];
    index /= call->batch.sizes[axis];
    advance(&product, at * call->a.batch_strides[axis], at * call->b.batch_strides[axis], 0);
  }
  return product;
}

// It may be empty.
static matrix_product tile_of(const job *job, matrix_product whole, int index) {
  int row_cut = index / job->column_cuts, column_cut = index % job->column_cuts;
  int64_t row = tile_start(whole.m, job->row_cuts, row_cut);
  int64_t column = tile_start(whole.n, job->column_cuts, column_cut);
  matrix_product tile = whole;
  tile.m = tile_start(whole.m, job->row_cuts, row_cut + 1) - row;
  tile.n = tile_start(whole.n, job->column_cuts, column_cut + 1) - column;
  if (tile.m && tile.n)
    advance(&tile, whole.a.by_columns ? row : row * whole.a.stride,
            whole.b.by_columns ? column * whole.b.stride : column, row * whole.out_stride + column);
  return tile;
}

// Tiles would each read all of a long operand, or else only short pieces of a matrix's lines.
static bool is_deep(const job *job) {
  const matrix_product *p = &job->first;
  if (job->count > 1 || p->m * p->n > LARGEST_PARTIAL || p->k / job->workers < SHORTEST_DEPTH)
    return false;
  bool crosses_lines = matvec_suits(p) && (p->n == 1 ? p->a.by_columns : !p->b.by_columns);
  return crosses_lines || (MIN(p->m, p->n) > 1 && p->k / job->workers >= MAX(p->m, p->n));
}

static size_t partial_bytes(const job *job) {
  return round_up((size_t)(job->first.m * job->first.n * dtype_size(job->first.dtype)), CACHE_LINE);
}

static matrix_product layer_of(const job *job, int worker) {
  matrix_product layer = job->first;
  int64_t first = share_start(layer.k, job->workers, worker);
  layer.k = share_start(layer.k, job->workers, worker + 1) - first;
  advance(&layer, layer.a.by_columns ? first * layer.a.stride : first,
          layer.b.by_columns ? first : first * layer.b.stride, 0);
  if (worker) layer.out = job->partials + (size_t)(worker - 1) * partial_bytes(job);
  return layer;
}

static void add_layers(const job *job) {
  block_routine add = cpu_instruction_set()->arithmetic->ops[K_ADD][job->first.dtype];
  for (int worker = 1; worker < job->workers; worker++)
    add(job->first.out, job->first.out, layer_of(job, worker).out, NULL,
        job->first.m * job->first.n);
}

static bool run_share(const library *library, const job *job, int worker) {
  if (job->partials) {
    matrix_product layer = layer_of(job, worker);
    return library->module->multiply(library->state, &layer);
  }
  int tiles = job->row_cuts * job->column_cuts;
  int64_t end = share_start(job->count * tiles, job->workers, worker + 1);
  for (int64_t i = share_start(job->count * tiles, job->workers, worker); i < end; i++) {
    matrix_product tile = tiles == 1 ? product_at(job, i)
                                     : tile_of(job, product_at(job, i / tiles), (int)(i % tiles));
    if (tile.m && tile.n && !library->module->multiply(library->state, &tile)) return false;
  }
  return true;
}

static void run_shares(void *context, int thread, int threads) {
  job *job = context;
  for (int worker = thread; worker < job->workers; worker += threads)
    if (!run_share(job->library, job, worker)) job->has_failed = true;
}

// A team is one thread or all of them: libgomp ends the threads that a smaller team leaves out.
static bool run_job(const library *library, job *job, int threads) {
  const library_module *module = library->module;
  job->workers = count_workers(job, MIN(threads, module->most_threads));
  if (module->multiply_dense && job_is_dense(job)) {
    omp_set_num_threads(job->workers > 1 ? team_assured(threads) : 1);
    if (module->multiply_dense(library->state, &job->first, job->count)) return true;
  }
  omp_set_num_threads(1);
  choose_cuts(job);
  if (job->workers == 1) return run_share(library, job, 0);
  if (is_deep(job)) job->partials = memory_aligned((size_t)(job->workers - 1) * partial_bytes(job));
  job->library = library;
  team_each(threads, job->workers, run_shares, job);
  if (job->partials) add_layers(job);
  memory_free(job->partials);
  return !job->has_failed;
}

bool cpu_matmul(cpu_libraries **libraries, int threads, const matmul_call *given, const void *a,
                const void *b, void *out, error_info *error) {
  matmul_call call = with_batch_as_rows(*given);
  job job = {.call = &call,
             .first = {call.dtype, call.m, call.n, call.k, matrix_of(a, &call.a, call.m, call.k),
                       matrix_of(b, &call.b, call.k, call.n), out, call.n, trace_of_step},
             .count = shape_count(&call.batch)};
  TEAM_KEEP_COUNT();
  const library *library = library_for(libraries, &job.first, error);
  return library && (run_job(library, &job, threads) || error_no_memory(error));
}
