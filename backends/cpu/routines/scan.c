// Running totals.
//
// The axis is cut into blocks of a fixed length. A result is its block's own running total combined
// with a carry, which is the last result of the block before. So a sum of terms that are not
// negative never decreases, and threads that first find each block's total get the bits that one
// thread gets in a single pass.
#include "backends/cpu/routine.h"
#include "backends/cpu/routines/combine.h"
#include "base/memory.h"

#include <string.h>

enum {
  BLOCK = 1024,
  WIDEST_STRIP = 1024, // of the columns that are scanned together
  NARROWEST_STRIP = 64,
  ELEMENT_WORK = 4,
  BLOCKWISE_THREADS = 3, // that make up for reading the input twice
};

// `length` rows of `width` elements, which start `stride` apart.
typedef struct {
  const char *a;
  char *out; // NULL if only the carries are wanted
  int64_t length, width, stride;
} tile;

typedef struct {
  void (*start)(void *carries, int64_t width);
  void (*line)(const tile *t, void *carry); // these two move the carries past the tile
  void (*columns)(const tile *t, void *carries);
  void (*chain)(void *totals, int64_t blocks,
                int64_t width); // each block's total becomes its carry
  int total_size;
} scan_loops;

#define LOOPS(how, id, T, Total, OF, identity)                                                  \
  static void start_##how##_##id(void *carries, int64_t width) {                                \
    for (int64_t j = 0; j < width; j++) ((Total *)carries)[j] = identity;                       \
  }                                                                                             \
  static void line_##how##_##id(const tile *t, void *carries) {                                 \
    const T *a = (const T *)t->a;                                                               \
    T *out = (T *)t->out;                                                                       \
    Total carry = *(Total *)carries, own = identity;                                            \
    for (int64_t i = 0, length = t->length; i < length; i++) {                                  \
      own = OF(own, a[i]);                                                                      \
      if (out) out[i] = (T)OF(carry, own);                                                      \
    }                                                                                           \
    *(Total *)carries = OF(carry, own);                                                         \
  }                                                                                             \
  static void columns_##how##_##id(const tile *t, void *carries) {                              \
    Total *carry = carries, own[WIDEST_STRIP];                                                  \
    int64_t width = t->width;                                                                   \
    start_##how##_##id(own, width);                                                             \
    for (int64_t i = 0; i < t->length; i++) {                                                   \
      const T *a = (const T *)t->a + i * t->stride;                                             \
      T *out = t->out ? (T *)t->out + i * t->stride : NULL;                                     \
      _Pragma("omp simd") for (int64_t j = 0; j < width; j++) own[j] = OF(own[j], a[j]);        \
      if (!out) continue;                                                                       \
      _Pragma("omp simd") for (int64_t j = 0; j < width; j++) out[j] = (T)OF(carry[j], own[j]); \
    }                                                                                           \
    for (int64_t j = 0; j < width; j++) carry[j] = OF(carry[j], own[j]);                        \
  }                                                                                             \
  static void chain_##how##_##id(void *totals, int64_t blocks, int64_t width) {                 \
    for (int64_t j = 0; j < width; j++) {                                                       \
      Total carry = identity, *total = (Total *)totals + j;                                     \
      for (int64_t block = 0; block < blocks; block++) {                                        \
        Total own = total[block * width];                                                       \
        total[block * width] = carry;                                                           \
        carry = OF(carry, own);                                                                 \
      }                                                                                         \
    }                                                                                           \
  }
SUMS(LOOPS)
PRODUCTS(LOOPS)
EXTREMES(LOOPS)

#define ENTRY(how, id, T, Total, OF, identity)                                                \
  [COMBINE_##how][DTYPE_##id] = {start_##how##_##id, line_##how##_##id, columns_##how##_##id, \
                                 chain_##how##_##id, sizeof(Total)},
static const scan_loops loops[COMBINE_COUNT][DTYPE_COUNT] = {SUMS(ENTRY) PRODUCTS(ENTRY)
                                                                 EXTREMES(ENTRY)};

typedef struct {
  const routine *routine;
  const scan_loops *loops;
  int64_t block, blocks; // along the axis
  int64_t width, strips; // across it
  char *carries;         // [outer, blocks, inner], if threads share the axis
  bool writes;
} scan;

// The block that starts at `row` along the axis, in the strip that starts at `column`.
static inline void scan_tile(const scan *s, int64_t outer, int64_t row, int64_t column,
                             void *carries) {
  const routine *r = s->routine;
  int64_t length = r->call.length, inner = r->call.inner;
  int64_t offset = ((outer * length + row) * inner + column) * dtype_size(r->call.dtype);
  tile t = {(const char *)r->a + offset, s->writes ? (char *)r->out + offset : NULL,
            MIN(s->block, length - row), MIN(s->width, inner - column), inner};
  (inner == 1 ? s->loops->line : s->loops->columns)(&t, carries);
}

static void scan_strips(void *context, piece p) {
  const scan *s = context;
  scalar carries[WIDEST_STRIP];
  int64_t outer = p.first / s->strips, strip = p.first % s->strips;
  for (int64_t i = p.first; i < p.end; i++) {
    s->loops->start(carries, s->width);
    for (int64_t row = 0; row < s->routine->call.length; row += s->block)
      scan_tile(s, outer, row, strip * s->width, carries);
    if (++strip == s->strips) strip = 0, outer++;
  }
}

static void scan_blocks(void *context, piece p) {
  const scan *s = context;
  int64_t inner = s->routine->call.inner, size = s->loops->total_size;
  for (int64_t i = p.first; i < p.end; i++) {
    char *carries = s->carries + i * inner * size;
    if (!s->writes) s->loops->start(carries, inner);
    for (int64_t column = 0; column < inner; column += s->width)
      scan_tile(s, i / s->blocks, i % s->blocks * s->block, column, carries + column * size);
  }
}

static bool scan_blockwise(scan *s, team t) {
  const routine_call *call = &s->routine->call;
  size_t each = (size_t)(s->blocks * call->inner * s->loops->total_size);
  s->carries = pool_allocate(s->routine->pool, each * (size_t)call->outer);
  if (!s->carries) return false;
  s->writes = false;
  team_share(t, call->outer * s->blocks, scan_blocks, s);
  for (int64_t i = 0; i < call->outer; i++)
    s->loops->chain(s->carries + each * (size_t)i, s->blocks, call->inner);
  s->writes = true;
  team_share(t, call->outer * s->blocks, scan_blocks, s);
  pool_release(s->routine->pool, s->carries, each * (size_t)call->outer);
  return true;
}

bool routine_scan(const routine *r) {
  const routine_call *call = &r->call;
  team t = team_for(r->team, call->outer * call->length * call->inner * ELEMENT_WORK);
  scan s = {r, &loops[call->combine][combined_dtype(call)], .writes = true};
  // A block's own product might overflow where the true one does not.
  s.block = call->combine == COMBINE_PROD && dtype_is_float(call->dtype) ? call->length : BLOCK;
  s.blocks = divide_up(call->length, s.block);
  int64_t wanted = MIN(divide_up(t.threads, call->outer), call->inner / NARROWEST_STRIP);
  s.width = divide_up(call->inner, MAX(wanted, divide_up(call->inner, WIDEST_STRIP)));
  s.strips = divide_up(call->inner, s.width);
  if (MIN(t.threads, call->outer * s.blocks) >= BLOCKWISE_THREADS * call->outer * s.strips)
    return scan_blockwise(&s, t);
  team_share(t, call->outer * s.strips, scan_strips, &s);
  return true;
}
