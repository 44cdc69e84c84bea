// Choosing an op's rule, and the rules of the ops that compute.
#include "compiler/inference.h"

#include "compiler/check.h"
#include "compiler/routine.h"

#include <inttypes.h>

static bool infer_elementwise(const inference *c) {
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

static bool infer_cast(const inference *c) {
  if ((uint64_t)c->attributes[0] >= DTYPE_COUNT) return malformed(c);
  dtype from = dtype_of(c, 0), to = c->result->dtype = (dtype)c->attributes[0];
  if (c->op == OP_BITCAST && dtype_size(from) != dtype_size(to))
    return FAIL(c, "%s and %s differ in size (%d and %d bytes)", dtype_name(from), dtype_name(to),
                dtype_size(from), dtype_size(to));
  return true;
}

// What a routine or a segment reduction needs of its first operand, and of its last attribute.
static bool is_routine(const inference *c, uint64_t choices) {
  return dtype_size(dtype_of(c, 0)) >= 4 && shape_of(c, 0)->rank > 0 &&
         (uint64_t)c->attributes[c->attribute_count - 1] < choices;
}

static bool infer_routine(const inference *c) {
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

static bool infer_segment(const inference *c) {
  const shape *offsets = shape_of(c, 1);
  if (!is_routine(c, COMBINE_COUNT) || c->attributes[0] == COMBINE_PROD ||
      dtype_of(c, 1) != DTYPE_INT64 || offsets->rank != 1 || offsets->sizes[0] == 0)
    return malformed(c);
  c->result->shape.sizes[0] = shape_has_free(offsets) ? FREE_UNNUMBERED : offsets->sizes[0] - 1;
  return true;
}

static bool infer_require(const inference *c) {
  if (!dtype_is_integer(dtype_of(c, 0)) || dtype_of(c, 1) != DTYPE_BOOL ||
      (uint64_t)c->attributes[0] >= CHECK_RULE_COUNT)
    return malformed(c);
  return broadcast_operands(c, 0, &c->result->shape);
}

static bool is_axis_mask(const inference *c) {
  return (uint64_t)c->attributes[0] < 1U << shape_of(c, 0)->rank;
}

static bool infer_reduce(const inference *c) {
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

bool infer_inner_sizes(const shape *a, const shape *b, error_info *error) {
  int64_t columns = a->sizes[a->rank - 1], rows = b->sizes[b->rank > 1 ? b->rank - 2 : 0];
  return sizes_may_match(columns, rows) ||
         error_set(error, ERROR_INVALID,
                   "shapes %s and %s do not multiply: %" PRId64 " columns against %" PRId64 " rows",
                   shape_text(a).text, shape_text(b).text, columns, rows);
}

static bool infer_matmul(const inference *c) {
  const shape *a = shape_of(c, 0), *b = shape_of(c, 1);
  if (a->rank < 2 || b->rank < 2 || dtype_of(c, 0) != dtype_of(c, 1)) return malformed(c);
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

static bool infer_convolution(const inference *c) {
  convolution read;
  if (dtype_of(c, 0) != dtype_of(c, 1) || dtype_is_half(dtype_of(c, 0))) return malformed(c);
  if (!convolution_read(c->op, shape_of(c, 0), shape_of(c, 1), c->attributes, &read, c->error))
    return false;
  c->result->shape = convolution_shape(&read, (convolution_part)read.made);
  return true;
}

static bool dispatch(const inference *c) {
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
  inference c = {op, operands, operand_count, attributes, attribute_count, result, error};
  const op_info *info = &ops[op];
  if (info->operands == VARIES ? operand_count < 1 : operand_count != info->operands)
    return malformed(&c);
  if (info->attributes != VARIES && attribute_count != info->attributes) return malformed(&c);
  if (operand_count) *result = operands[0]->type;
  return dispatch(&c) && shape_check_free(&result->shape, error);
}
