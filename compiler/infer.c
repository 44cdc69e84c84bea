// Type and shape rules.
#include "compiler/infer.h"

#include "base/memory.h"
#include "compiler/check.h"
#include "compiler/routine.h"

#include <inttypes.h>

typedef struct {
  opcode op;
  const value_info *const *operands;
  int operand_count;
  const int64_t *attributes;
  int attribute_count;
  array_type *result; // starts as the first operand's type
  error_info *error;
} call;

#define FAIL(c, ...) error_set((c)->error, ERROR_INVALID, __VA_ARGS__)

static const shape *shape_of(const call *c, int operand) {
  return &c->operands[operand]->type.shape;
}
static dtype dtype_of(const call *c, int operand) { return c->operands[operand]->type.dtype; }

static bool malformed(const call *c) {
  return FAIL(c, "malformed %s instruction", ops[c->op].name);
}

static bool too_many_axes(const call *c, int rank) {
  return FAIL(c, "the result would have %d axes, and the limit is %d", rank, MAX_RANK);
}

static bool broadcast_operands(const call *c, int first, shape *result) {
  *result = *shape_of(c, first);
  for (int i = first + 1; i < c->operand_count; i++)
    if (!shape_broadcast(result, shape_of(c, i)))
      return FAIL(c, "shapes %s and %s do not broadcast together", shape_text(result).text,
                  shape_text(shape_of(c, i)).text);
  return true;
}

static bool infer_elementwise(const call *c) {
  type_rule rule = ops[c->op].rule;
  dtype type = dtype_of(c, c->operand_count - 1);
  for (int i = 0; i < c->operand_count - 1; i++) {
    dtype other = dtype_of(c, i), wanted = rule == RULE_CHOOSE && i == 0 ? DTYPE_BOOL : type;
    bool exact_pair = rule == RULE_COMPARE && dtype_size(type) == 8 && dtype_size(other) == 8;
    if (other != wanted && !exact_pair) return malformed(c);
  }
  if (op_working_dtype(c->op, type) != type || (c->op == OP_RANDOM && type != DTYPE_UINT64))
    return malformed(c);
  c->result->dtype = rule == RULE_COMPARE || rule == RULE_FLOAT_TEST ? DTYPE_BOOL : type;
  return broadcast_operands(c, 0, &c->result->shape);
}

static bool infer_cast(const call *c) {
  if ((uint64_t)c->attributes[0] >= DTYPE_COUNT) return malformed(c);
  dtype from = dtype_of(c, 0), to = c->result->dtype = (dtype)c->attributes[0];
  if (c->op == OP_BITCAST && dtype_size(from) != dtype_size(to))
    return FAIL(c, "%s and %s differ in size (%d and %d bytes)", dtype_name(from), dtype_name(to),
                dtype_size(from), dtype_size(to));
  return true;
}

static bool shape_from_attributes(const call *c, shape *result) {
  if (c->attribute_count > MAX_RANK) return too_many_axes(c, c->attribute_count);
  result->rank = c->attribute_count;
  for (int i = 0; i < result->rank; i++) result->sizes[i] = c->attributes[i];
  return true;
}

// What a -1 stands for, once the free sizes that both shapes have are cancelled.
static int64_t free_quotient(shape from, shape to) {
  for (int i = 0; i < from.rank; i++)
    for (int j = 0; j < to.rank; j++)
      if (size_is_free(from.sizes[i]) && from.sizes[i] == to.sizes[j])
        from.sizes[i] = to.sizes[j] = 1;
  if (shape_has_free(&from) || shape_has_free(&to)) return FREE_UNNUMBERED;
  return shape_count(&from) / MAX(shape_count(&to), 1);
}

static bool infer_reshape(const call *c) {
  shape *to = &c->result->shape;
  if (!shape_from_attributes(c, to)) return false;
  shape asked = *to;
  int free_axis = -1;
  for (int i = 0; i < to->rank; i++) {
    if (to->sizes[i] >= 0 || size_is_free(to->sizes[i])) continue;
    if (to->sizes[i] != -1 || free_axis >= 0)
      return FAIL(c, "shape %s may have only one negative size, -1", shape_text(&asked).text);
    free_axis = i;
    to->sizes[i] = 1;
  }
  if (!shape_check_free(to, c->error)) return false;
  if (shape_has_free(to) || shape_has_free(shape_of(c, 0))) {
    if (free_axis >= 0) to->sizes[free_axis] = free_quotient(*shape_of(c, 0), *to);
    return true;
  }
  int64_t count = shape_count(shape_of(c, 0)), known = shape_count(to);
  if (free_axis >= 0 && known > 0) to->sizes[free_axis] = count / known;
  if (shape_count(to) == count && (free_axis < 0 || known > 0)) return true;
  return FAIL(c, "shape %s has %" PRId64 " elements, and cannot become %s",
              shape_text(shape_of(c, 0)).text, count, shape_text(&asked).text);
}

static bool infer_expand(const call *c) {
  shape *to = &c->result->shape;
  if (to->rank == MAX_RANK) return too_many_axes(c, MAX_RANK + 1);
  if (c->attributes[0] < 0 || c->attributes[0] > to->rank) return malformed(c);
  for (int i = to->rank++; i > c->attributes[0]; i--) to->sizes[i] = to->sizes[i - 1];
  to->sizes[c->attributes[0]] = 1;
  return true;
}

static bool infer_transpose(const call *c) {
  const shape *from = shape_of(c, 0);
  if (c->attribute_count != from->rank)
    return FAIL(c, "shape %s needs %d axes, not %d", shape_text(from).text, from->rank,
                c->attribute_count);
  unsigned seen = 0;
  for (int i = 0; i < from->rank; i++) {
    int64_t axis = c->attributes[i];
    if (axis < 0 || axis >= from->rank) return malformed(c);
    if (seen >> axis & 1) return FAIL(c, "axis %d is repeated", (int)axis + 1);
    seen |= 1U << axis;
    c->result->shape.sizes[i] = from->sizes[axis];
  }
  return true;
}

static bool infer_broadcast(const call *c) {
  shape *to = &c->result->shape;
  if (!shape_from_attributes(c, to) || !shape_check_free(to, c->error)) return false;
  return shape_broadcasts_to(shape_of(c, 0), to) ||
         FAIL(c, "shape %s does not broadcast to %s", shape_text(shape_of(c, 0)).text,
              shape_text(to).text);
}

static bool infer_sum_to(const call *c) {
  shape *to = &c->result->shape;
  if (!shape_from_attributes(c, to) || !shape_check_free(to, c->error)) return false;
  dtype type = dtype_of(c, 0);
  return (to->rank == shape_of(c, 0)->rank && shape_broadcasts_to(to, shape_of(c, 0)) &&
          type != DTYPE_BOOL && !dtype_is_half(type)) ||
         malformed(c);
}

// The shape of the region of operand 0 whose bounds start at operand `next`.
static bool infer_region(const call *c, int next, shape *region) {
  const shape *whole = shape_of(c, 0);
  for (int i = next; i < c->operand_count; i++)
    if (!c->operands[i]->is_parameter || dtype_of(c, i) != DTYPE_INT64) return malformed(c);
  region->rank = 0;
  int pair = 0;
  for (int axis = 0; axis < whole->rank; axis++) {
    int64_t size = whole->sizes[axis];
    if (pair + 1 >= c->attribute_count || c->attributes[pair] != axis) {
      region->sizes[region->rank++] = size;
      continue;
    }
    int64_t step = c->attributes[pair + 1];
    pair += 2;
    if (next + (step ? 2 : 1) > c->operand_count) return malformed(c);
    int64_t start = (int64_t)c->operands[next++]->value;
    int64_t stop = step ? (int64_t)c->operands[next++]->value : 0;
    if (step)
      region->sizes[region->rank++] =
          size_is_free(size) ? FREE_UNNUMBERED : slice_length(size, start, stop, step);
    else if (!size_is_free(size) && (start >= size || start < -size))
      return FAIL(c, "index %" PRId64 " is out of range for axis %d of shape %s",
                  start + (start >= 0 && start < INT64_MAX), axis + 1, shape_text(whole).text);
  }
  return (pair == c->attribute_count && next == c->operand_count) || malformed(c);
}

bool infer_assignment(const shape *values, const shape *place, error_info *error) {
  return shape_broadcasts_to(values, place) ||
         error_set(error, ERROR_INVALID,
                   "a value of shape %s does not broadcast to the shape %s that is indexed",
                   shape_text(values).text, shape_text(place).text);
}

static bool check_assigned(const call *c, const shape *place) {
  return dtype_of(c, 1) == dtype_of(c, 0) ? infer_assignment(shape_of(c, 1), place, c->error)
                                          : malformed(c);
}

static bool infer_update(const call *c) {
  shape region;
  if (c->operand_count < 2) return malformed(c);
  return infer_region(c, 2, &region) && check_assigned(c, &region);
}

// The shape that the index arrays from operand `first` on pick out of operand 0.
static bool infer_picked(const call *c, int first, shape *picked) {
  const shape *source = shape_of(c, 0);
  int count = c->operand_count - first;
  if (count < 1 || count > source->rank || (uint64_t)c->attributes[0] > 1) return malformed(c);
  if (!broadcast_operands(c, first, picked) || !shape_check_free(picked, c->error)) return false;
  for (int i = 0; i < count; i++) {
    if (!dtype_is_integer(dtype_of(c, first + i)))
      return FAIL(c, "an index array must hold integers, not %s",
                  dtype_name(dtype_of(c, first + i)));
    if (source->sizes[i] == 0 && shape_count(picked) > 0 && !shape_has_free(picked))
      return FAIL(c, "every index is out of range for an axis of size 0");
  }
  int rank = picked->rank + source->rank - count;
  if (rank > MAX_RANK) return too_many_axes(c, rank);
  for (int i = count; i < source->rank; i++) picked->sizes[picked->rank++] = source->sizes[i];
  return shape_check_free(picked, c->error);
}

static bool infer_scatter(const call *c) {
  shape picked = {0};
  return infer_picked(c, 2, &picked) && check_assigned(c, &picked);
}

static bool infer_window(const call *c) {
  shape *to = &c->result->shape;
  int64_t axis = c->attributes[0], size = c->attributes[1], step = c->attributes[2];
  if (axis < 0 || axis >= to->rank) return malformed(c);
  if (to->rank == MAX_RANK) return too_many_axes(c, MAX_RANK + 1);
  if (step < 1) return FAIL(c, "the step must be at least 1, got %" PRId64, step);
  bool is_free = size_is_free(to->sizes[axis]);
  if (size < 0 || (!is_free && size > to->sizes[axis]))
    return FAIL(c, "a window of %" PRId64 " does not fit axis %d of shape %s", size, (int)axis + 1,
                shape_text(to).text);
  to->sizes[axis] = is_free ? FREE_UNNUMBERED : (to->sizes[axis] - size) / step + 1;
  to->sizes[to->rank++] = size;
  return true;
}

// What a routine or a segment reduction needs of its first operand, and of its last attribute.
static bool is_routine(const call *c, uint64_t choices) {
  return dtype_size(dtype_of(c, 0)) >= 4 && shape_of(c, 0)->rank > 0 &&
         (uint64_t)c->attributes[c->attribute_count - 1] < choices;
}

static bool infer_routine(const call *c) {
  switch (c->op) {
  case OP_SCAN:
    return (is_routine(c, COMBINE_COUNT) &&
            (uint64_t)c->attributes[0] < (uint64_t)shape_of(c, 0)->rank) ||
           malformed(c);
  case OP_NONZERO:
    *c->result = (array_type){DTYPE_INT64, {1, {c->attributes[0]}}};
    return (dtype_of(c, 0) == DTYPE_BOOL &&
            (uint64_t)c->attributes[0] <= (uint64_t)shape_count(shape_of(c, 0))) ||
           malformed(c);
  case OP_ACCUMULATE:
    return is_routine(c, COMBINE_COUNT) && c->attributes[1] != COMBINE_PROD ? infer_scatter(c)
                                                                            : malformed(c);
  default:
    if (c->op == OP_ARGSORT) c->result->dtype = DTYPE_INT64;
    return is_routine(c, 2) || malformed(c);
  }
}

static bool infer_segment(const call *c) {
  const shape *offsets = shape_of(c, 1);
  if (!is_routine(c, COMBINE_COUNT) || c->attributes[0] == COMBINE_PROD ||
      dtype_of(c, 1) != DTYPE_INT64 || offsets->rank != 1 || offsets->sizes[0] == 0)
    return malformed(c);
  c->result->shape.sizes[0] = shape_has_free(offsets) ? FREE_UNNUMBERED : offsets->sizes[0] - 1;
  return true;
}

static bool infer_require(const call *c) {
  if (!dtype_is_integer(dtype_of(c, 0)) || dtype_of(c, 1) != DTYPE_BOOL ||
      (uint64_t)c->attributes[0] >= CHECK_RULE_COUNT)
    return malformed(c);
  return broadcast_operands(c, 0, &c->result->shape);
}

static bool is_axis_mask(const call *c) {
  return (uint64_t)c->attributes[0] < 1U << shape_of(c, 0)->rank;
}

static bool infer_reduce(const call *c) {
  const shape *from = shape_of(c, 0);
  bool has_identity = c->op == OP_SUM || c->op == OP_PROD;
  dtype type = dtype_of(c, 0);
  if (!is_axis_mask(c) || (has_identity && (type == DTYPE_BOOL || dtype_is_half(type))))
    return malformed(c);
  shape *to = &c->result->shape;
  to->rank = 0;
  for (int axis = 0; axis < from->rank; axis++) {
    bool reduced = c->attributes[0] >> axis & 1;
    if (reduced && !has_identity && from->sizes[axis] == 0)
      return FAIL(c, "axis %d of shape %s is empty, so it has no %s", axis + 1,
                  shape_text(from).text, c->op == OP_MIN ? "minimum" : "maximum");
    if (!reduced || c->attributes[1]) to->sizes[to->rank++] = reduced ? 1 : from->sizes[axis];
  }
  return true;
}

static bool infer_concatenate(const call *c) {
  shape *to = &c->result->shape;
  int64_t axis = c->attributes[0];
  if (axis < 0 || axis >= to->rank) return malformed(c);
  for (int i = 1; i < c->operand_count; i++) {
    if (dtype_of(c, i) != dtype_of(c, 0)) return malformed(c);
    shape piece = *shape_of(c, i);
    int64_t length = piece.sizes[axis];
    piece.sizes[axis] = to->sizes[axis];
    if (!shapes_may_match(&piece, to))
      return FAIL(c, "shapes %s and %s must match except along axis %d",
                  shape_text(shape_of(c, 0)).text, shape_text(shape_of(c, i)).text, (int)axis + 1);
    to->sizes[axis] = size_is_free(length) || size_is_free(to->sizes[axis])
                          ? FREE_UNNUMBERED
                          : to->sizes[axis] + length;
    if (!shape_check_free(to, c->error)) return false;
  }
  return true;
}

bool infer_inner_sizes(const shape *a, const shape *b, error_info *error) {
  int64_t columns = a->sizes[a->rank - 1], rows = b->sizes[b->rank > 1 ? b->rank - 2 : 0];
  return sizes_may_match(columns, rows) ||
         error_set(error, ERROR_INVALID,
                   "shapes %s and %s do not multiply: %" PRId64 " columns against %" PRId64 " rows",
                   shape_text(a).text, shape_text(b).text, columns, rows);
}

static bool infer_matmul(const call *c) {
  const shape *a = shape_of(c, 0), *b = shape_of(c, 1);
  if (a->rank < 2 || b->rank < 2 || dtype_of(c, 0) != dtype_of(c, 1) ||
      dtype_is_half(dtype_of(c, 0)))
    return malformed(c);
  if (!infer_inner_sizes(a, b, c->error)) return false;
  shape *to = &c->result->shape, batch = *b;
  to->rank -= 2;
  batch.rank -= 2;
  if (!shape_broadcast(to, &batch))
    return FAIL(c, "the batch axes of shapes %s and %s do not broadcast together",
                shape_text(a).text, shape_text(b).text);
  to->sizes[to->rank++] = a->sizes[a->rank - 2];
  to->sizes[to->rank++] = b->sizes[b->rank - 1];
  int64_t products;
  if (!shape_check_free(to, c->error)) return false;
  if (shape_has_free(to) || shape_has_free(a)) return true;
  if (__builtin_mul_overflow(shape_count(to), a->sizes[a->rank - 1], &products) ||
      products > MAX_ELEMENTS)
    return FAIL(c, "shapes %s and %s are too large: the limit is 2^56 products", shape_text(a).text,
                shape_text(b).text);
  return true;
}

static bool infer_convolution(const call *c) {
  convolution read;
  if (dtype_of(c, 0) != dtype_of(c, 1) || dtype_is_half(dtype_of(c, 0))) return malformed(c);
  if (!convolution_read(c->op, shape_of(c, 0), shape_of(c, 1), c->attributes, &read, c->error))
    return false;
  c->result->shape = convolution_shape(&read, (convolution_part)read.made);
  return true;
}

static bool dispatch(const call *c) {
  if (op_is_linalg(c->op))
    return linalg_infer(c->op, c->operands, c->attributes, c->result, c->error);
  switch (c->op) {
  case OP_INPUT:
  case OP_PARAMETER:
  case OP_COND:
  case OP_WHILE_LOOP:
  case OP_SCAN_LOOP:
  case OP_RESULT: return malformed(c);
  case OP_OUTPUT:
  case OP_STOP_GRADIENT:
  case OP_COPY: return true;
  case OP_TRANSFER: return (uint64_t)c->attributes[0] < 2 || malformed(c);
  case OP_IOTA: *c->result = (array_type){DTYPE_INT64, {1, {c->attributes[0]}}}; return true;
  case OP_COUNT:
    *c->result = (array_type){.dtype = DTYPE_INT64};
    return is_axis_mask(c) || malformed(c);
  case OP_CAST:
  case OP_BITCAST: return infer_cast(c);
  case OP_RESHAPE: return infer_reshape(c);
  case OP_EXPAND: return infer_expand(c);
  case OP_TRANSPOSE: return infer_transpose(c);
  case OP_BROADCAST: return infer_broadcast(c);
  case OP_SUM_TO: return infer_sum_to(c);
  case OP_SLICE: return infer_region(c, 1, &c->result->shape);
  case OP_GATHER: return infer_picked(c, 1, &c->result->shape);
  case OP_SCATTER: return infer_scatter(c);
  case OP_UPDATE: return infer_update(c);
  case OP_CONCATENATE: return infer_concatenate(c);
  case OP_MATMUL: return infer_matmul(c);
  case OP_CONVOLVE:
  case OP_CONVOLVE_DATA:
  case OP_CONVOLVE_WEIGHTS: return infer_convolution(c);
  case OP_WINDOW: return infer_window(c);
  case OP_SCAN:
  case OP_SORT:
  case OP_ARGSORT:
  case OP_NONZERO:
  case OP_ACCUMULATE: return infer_routine(c);
  case OP_SEGMENT: return infer_segment(c);
  case OP_REQUIRE: return infer_require(c);
  default: return ops[c->op].class == CLASS_REDUCE ? infer_reduce(c) : infer_elementwise(c);
  }
}

bool infer(opcode op, const value_info *const *operands, int operand_count,
           const int64_t *attributes, int attribute_count, array_type *result, error_info *error) {
  call c = {op, operands, operand_count, attributes, attribute_count, result, error};
  const op_info *info = &ops[op];
  if (info->operands == VARIES ? operand_count < 1 : operand_count != info->operands)
    return malformed(&c);
  if (info->attributes != VARIES && attribute_count != info->attributes) return malformed(&c);
  if (operand_count) *result = operands[0]->type;
  return dispatch(&c) && shape_check_free(&result->shape, error);
}
