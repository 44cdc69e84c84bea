// Combining values into the places that an array of positions names.
//
// Where the order does not matter and the table is small, each thread takes a share of the values
// into a table of its own. Otherwise each owns some places, and picks out their values in order.
#include "backends/cpu/routine.h"
#include "backends/cpu/routines/combine.h"
#include "base/memory.h"

enum {
  BATCH = 1024,
  ELEMENT_WORK = 4,
  VALUES_PER_PLACE = 4, // that pay for clearing and merging a table
  OWN_CACHE = 1 << 20,
  SHARED_CACHE = 16 << 20,
  PICKING_THREADS = 4,   // that beat one thread on a table that is in cache
  NARROWEST_SHARE = 256, // of a row, if threads own columns
};

// For k below `count`, row places[k] of `out` combines with row picks[k] of `a`, or with row k.
typedef struct {
  char *out;
  const char *a;
  const void *places;
  const int64_t *picks;
  int64_t count, width, stride;
  bool has_one_value, has_long_places; // int64, not int32
} batch;

static inline int64_t place_of(const batch *b, int64_t k) {
  return b->has_long_places ? ((const int64_t *)b->places)[k] : ((const int32_t *)b->places)[k];
}

typedef struct {
  void (*clear)(void *table, int64_t count);
  void (*singles)(const batch *b); // for a stride of 1
  void (*rows)(const batch *b);
} accumulate_loops;

#define EACH_PLACE(T, b, value)                                   \
  _Pragma("GCC unroll 4") for (int64_t k = 0; k < b.count; k++) { \
    T *out = (T *)b.out + place_of(&b, k);                        \
    *out = value;                                                 \
  }

#define LOOPS(how, id, T, Total, OF, identity)                                             \
  static void clear_##how##_##id(void *table, int64_t count) {                             \
    for (int64_t i = 0; i < count; i++) ((T *)table)[i] = identity;                        \
  }                                                                                        \
  static void singles_##how##_##id(const batch *given) {                                   \
    const batch b = *given;                                                                \
    const T *a = (const T *)b.a, one = a[0];                                               \
    if (b.has_one_value)                                                                   \
      EACH_PLACE(T, b, OF(*out, one))                                                      \
    else if (b.picks)                                                                      \
      EACH_PLACE(T, b, OF(*out, a[b.picks[k]]))                                            \
    else                                                                                   \
      EACH_PLACE(T, b, OF(*out, a[k]))                                                     \
  }                                                                                        \
  static void rows_##how##_##id(const batch *b) {                                          \
    const int64_t width = b->width;                                                        \
    for (int64_t k = 0; k < b->count; k++) {                                               \
      const T *a = (const T *)b->a + (b->has_one_value ? 0                                 \
                                      : b->picks       ? b->picks[k]                       \
                                                       : k) *                                    \
                                         b->stride;                                        \
      T *out = (T *)b->out + place_of(b, k) * b->stride, one = a[0];                       \
      if (b->has_one_value) {                                                              \
        _Pragma("omp simd") for (int64_t j = 0; j < width; j++) out[j] = OF(out[j], one);  \
      } else {                                                                             \
        _Pragma("omp simd") for (int64_t j = 0; j < width; j++) out[j] = OF(out[j], a[j]); \
      }                                                                                    \
    }                                                                                      \
  }
SUMS(LOOPS)
EXTREMES(LOOPS)

#define ENTRY(how, id, T, Total, OF, identity) \
  [COMBINE_##how][DTYPE_##id] = {clear_##how##_##id, singles_##how##_##id, rows_##how##_##id},
static const accumulate_loops loops[COMBINE_COUNT][DTYPE_COUNT] = {SUMS(ENTRY) EXTREMES(ENTRY)};

typedef struct {
  const routine *routine;
  const accumulate_loops *loops;
  int size;     // of an element
  char *tables; // for each share of the values but the first, which goes straight to `out`
  size_t table_bytes;
  int64_t table_count;
} accumulation;

// The part of the work that one thread does.
typedef struct {
  char *table;
  piece values, places, columns;
} share;

static share whole(const accumulation *job) {
  const routine_call *call = &job->routine->call;
  return (share){job->routine->out, {0, call->length}, {0, call->outer}, {0, call->inner}};
}

// Keeps those of the batch whose places are owned, with no branch to mispredict.
static void pick(batch *b, piece owned, int64_t *places, int64_t *picks) {
  const batch all = *b;
  int64_t kept = 0;
  for (int64_t k = 0; k < all.count; k++) {
    int64_t place = place_of(&all, k);
    places[kept] = place;
    picks[kept] = k;
    kept += (uint64_t)(place - owned.first) < (uint64_t)(owned.end - owned.first);
  }
  b->places = places, b->has_long_places = true, b->picks = picks, b->count = kept;
}

static void accumulate(const accumulation *job, share s) {
  const routine *r = job->routine;
  int64_t places[BATCH], picks[BATCH], inner = r->call.inner;
  for (int64_t first = s.values.first; first < s.values.end; first += BATCH) {
    int64_t count = MIN(BATCH, s.values.end - first);
    int64_t offset = r->call.has_one_value ? 0 : first * inner + s.columns.first;
    batch b = {s.table + s.columns.first * job->size,
               (const char *)r->a + offset * job->size,
               (const char *)r->b + first * dtype_size(r->call.position_dtype),
               .count = count,
               .width = s.columns.end - s.columns.first,
               .stride = inner,
               .has_one_value = r->call.has_one_value,
               .has_long_places = r->call.position_dtype == DTYPE_INT64};
    if (s.places.end - s.places.first < r->call.outer) pick(&b, s.places, places, picks);
    (inner == 1 ? job->loops->singles : job->loops->rows)(&b);
  }
}

static void own_places(void *context, piece p) {
  share s = whole(context);
  s.places = p;
  accumulate(context, s);
}

static void own_columns(void *context, piece p) {
  share s = whole(context);
  s.columns = p;
  accumulate(context, s);
}

static void own_values(void *context, piece p) {
  const accumulation *job = context;
  share s = whole(job);
  s.values = p;
  if (p.number) {
    s.table = job->tables + job->table_bytes * (size_t)(p.number - 1);
    job->loops->clear(s.table, s.places.end * s.columns.end);
  }
  accumulate(job, s);
}

static void merge_tables(void *context, piece p) {
  const accumulation *job = context;
  for (int64_t i = 0; i < job->table_count; i++)
    job->loops->rows(&(batch){(char *)job->routine->out + p.first * job->size,
                              job->tables + job->table_bytes * (size_t)i + p.first * job->size,
                              &(int32_t){0}, .count = 1, .width = p.end - p.first});
}

static bool accumulate_in_tables(accumulation *job, team t) {
  const routine *r = job->routine;
  int64_t elements = r->call.outer * r->call.inner, length = divide_up(r->call.length, t.threads);
  job->table_bytes = round_up((size_t)(elements * job->size), CACHE_LINE);
  job->table_count = divide_up(r->call.length, length) - 1;
  size_t bytes = job->table_bytes * (size_t)job->table_count;
  job->tables = pool_allocate(r->pool, bytes);
  if (!job->tables) return false;
  team_run(t, r->call.length, length, own_values, job);
  team_share(team_for(t, elements * job->table_count), elements, merge_tables, job);
  pool_release(r->pool, job->tables, bytes);
  return true;
}

// Each thread reads all the positions, and skips about in the values.
static bool picking_pays(const routine_call *call, team t) {
  int64_t row_bytes = call->inner * dtype_size(call->dtype);
  int64_t table_bytes = call->outer * row_bytes;
  if (t.threads < PICKING_THREADS) return table_bytes > SHARED_CACHE;
  return table_bytes > OWN_CACHE || row_bytes >= CACHE_LINE;
}

bool routine_accumulate(const routine *r) {
  const routine_call *call = &r->call;
  team t = team_for(r->team, call->length * call->inner * ELEMENT_WORK);
  accumulation job = {r, &loops[call->combine][combined_dtype(call)], dtype_size(call->dtype)};
  bool is_ordered = call->combine == COMBINE_SUM && dtype_is_float(call->dtype);
  int64_t most_tables = call->length / call->outer / VALUES_PER_PLACE;
  if (t.threads > 1 && !is_ordered && most_tables > 1)
    return accumulate_in_tables(&job, (team){t.size, (int)MIN(t.threads, most_tables)});
  if (call->inner >= t.threads * NARROWEST_SHARE)
    team_run(t, call->inner, divide_up(call->inner, t.threads), own_columns, &job);
  else if (picking_pays(call, t))
    team_run(t, call->outer, divide_up(call->outer, t.threads), own_places, &job);
  else
    accumulate(&job, whole(&job));
  return true;
}
