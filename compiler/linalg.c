// The shapes of linear algebra.
#include "compiler/linalg.h"

#include "base/memory.h"

#include <inttypes.h>

static shape matrix(int64_t rows, int64_t columns) { return (shape){2, {rows, columns}}; }

int linalg_factors(factorisation kind, int64_t m, int64_t n, shape factors[MOST_FACTORS]) {
  int64_t k = m != n && (size_is_free(m) || size_is_free(n)) ? FREE_UNNUMBERED : MIN(m, n);
  bool is_full = kind == FACTORS_COMPLETE_QR || kind == FACTORS_FULL_SVD;
  shape values = {1, {k}}, left = matrix(m, is_full ? m : k);
  factors[0] = kind == FACTORS_SINGULAR_VALUES || kind == FACTORS_EIGH ? values : left;
  switch (kind) {
  case FACTORS_QR:
  case FACTORS_COMPLETE_QR: factors[1] = matrix(left.sizes[1], n); return 2;
  case FACTORS_EIGH: factors[1] = matrix(m, n); return 2;
  case FACTORS_SINGULAR_VALUES: return 1;
  default:
    factors[1] = values;
    factors[2] = matrix(is_full ? n : k, n);
    return 3;
  }
}

bool linalg_refuse_device(error_info *error) {
  return error_set(
      error, ERROR_INVALID,
      "linear algebra runs only on the CPU: move its operands there with :to(\"cpu\")");
}

static bool malformed(opcode op, error_info *error) {
  return error_set(error, ERROR_INVALID, "malformed %s instruction", ops[op].name);
}

// Takes the last two axes off *batch, which may have fewer.
static bool split_matrix(shape *batch, shape *last, error_info *error) {
  if (batch->rank < 2)
    return error_set(error, ERROR_INVALID, "needs a matrix or a batch of them, got shape %s",
                     shape_text(batch).text);
  batch->rank -= 2;
  *last = matrix(batch->sizes[batch->rank], batch->sizes[batch->rank + 1]);
  return true;
}

static bool check_size(const shape *s, error_info *error) {
  int64_t count = 1;
  for (int i = 0; i < s->rank; i++)
    if (!size_is_free(s->sizes[i])) count *= MIN(MAX(s->sizes[i], 1), LARGEST_MATRIX + 1);
  return count <= LARGEST_MATRIX ||
         error_set(error, ERROR_INVALID,
                   "a matrix of shape %s is too large: the limit is %d elements",
                   shape_text(s).text, LARGEST_MATRIX);
}

static void append(shape *to, const shape *more) {
  for (int i = 0; i < more->rank; i++) to->sizes[to->rank++] = more->sizes[i];
}

static bool infer_solve(const shape *a, const shape *b, shape *batch, error_info *error) {
  shape other = *b, sides;
  if (!split_matrix(&other, &sides, error) || !check_size(&sides, error)) return false;
  if (!sizes_may_match(sides.sizes[0], a->sizes[a->rank - 1]))
    return error_set(error, ERROR_INVALID,
                     "the matrix has shape %s, but the right side has %" PRId64 " rows",
                     shape_text(a).text, sides.sizes[0]);
  if (!shape_broadcast(batch, &other))
    return error_set(error, ERROR_INVALID,
                     "the batch axes of shapes %s and %s do not broadcast together",
                     shape_text(a).text, shape_text(b).text);
  append(batch, &sides);
  return true;
}

static bool infer_factors(opcode op, const value_info *const *operands, const int64_t *attributes,
                          const shape *of, shape *batch, error_info *error) {
  if ((uint64_t)attributes[0] >= FACTORS_COUNT) return malformed(op, error);
  shape factors[MOST_FACTORS], packed = *batch;
  int count = linalg_factors((factorisation)attributes[0], of->sizes[0], of->sizes[1], factors);
  int64_t total = 0;
  for (int i = 0; i < count; i++) {
    if (!check_size(&factors[i], error)) return false;
    total += shape_has_free(&factors[i]) ? 0 : shape_count(&factors[i]);
  }
  packed.sizes[packed.rank++] = shape_has_free(of) ? FREE_UNNUMBERED : total;
  if (op == OP_FACTORISE) {
    *batch = packed;
    return true;
  }
  if ((uint64_t)attributes[1] >= (uint64_t)count ||
      !shapes_may_match(&packed, &operands[1]->type.shape))
    return malformed(op, error);
  append(batch, &factors[attributes[1]]);
  return true;
}

bool linalg_infer(opcode op, const value_info *const *operands, const int64_t *attributes,
                  array_type *result, error_info *error) {
  for (int i = 0; i < ops[op].operands; i++)
    if (operands[i]->type.dtype != DTYPE_FLOAT64) return malformed(op, error);
  *result = operands[0]->type;
  const shape *a = &operands[0]->type.shape;
  shape *batch = &result->shape, last;
  if (!split_matrix(batch, &last, error) || !check_size(&last, error)) return false;
  bool has_factors = op == OP_FACTORISE || op == OP_FACTOR;
  if ((!has_factors || attributes[0] == FACTORS_EIGH) &&
      !sizes_may_match(last.sizes[0], last.sizes[1]))
    return error_set(error, ERROR_INVALID, "the matrix must be square, got shape %s",
                     shape_text(a).text);
  if (has_factors) return infer_factors(op, operands, attributes, &last, batch, error);
  if (op == OP_SOLVE) return infer_solve(a, &operands[1]->type.shape, batch, error);
  if (op != OP_DETERMINANT) append(batch, &last);
  return true;
}
