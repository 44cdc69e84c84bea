// Reductions, scans, sorts, products and concatenation with NumPy's dtypes and shapes.
#include "vm/liveness.h"
#include "vm/record.h"

#include <inttypes.h>

static node *reduce(vm *vm, opcode op, node *a, unsigned axes, bool keepdims) {
  return record(vm, op, &a, 1, (int64_t[]){axes, keepdims}, 2);
}

static node *reduce_logical(vm *vm, bool all, node *a, unsigned axes, bool keepdims) {
  a = record_cast(vm, a, DTYPE_BOOL);
  if (!a || (node_count(a) > 0 && !shape_has_free(node_shape(a))))
    return reduce(vm, all ? OP_MIN : OP_MAX, a, axes, keepdims);
  // An empty axis has no minimum, but it has a sum and a product.
  return record_cast(
      vm, reduce(vm, all ? OP_PROD : OP_SUM, record_cast(vm, a, DTYPE_UINT8), axes, keepdims),
      DTYPE_BOOL);
}

static dtype default_dtype(reduction_kind kind, dtype of) {
  if (dtype_is_float(of)) return of;
  if (kind == REDUCE_MEAN) return DTYPE_FLOAT64;
  return dtype_is_unsigned(of) ? DTYPE_UINT64 : DTYPE_INT64;
}

node *record_reduction(vm *vm, reduction_kind kind, node *a, unsigned axes, bool keepdims,
                       dtype type) {
  if (!a) return NULL;
  if (kind == REDUCE_MIN || kind == REDUCE_MAX)
    return reduce(vm, kind == REDUCE_MIN ? OP_MIN : OP_MAX, a, axes, keepdims);
  if (kind == REDUCE_ANY || kind == REDUCE_ALL || type == DTYPE_BOOL)
    return reduce_logical(vm, kind == REDUCE_ALL || kind == REDUCE_PROD, a, axes, keepdims);
  if (type == DTYPE_COUNT) type = default_dtype(kind, node_dtype(a));
  a = record_cast(vm, record_cast(vm, a, type), dtype_computed(type));
  node *total = reduce(vm, kind == REDUCE_PROD ? OP_PROD : OP_SUM, a, axes, keepdims);
  if (!axes && kind != REDUCE_PROD && dtype_is_float(type)) // sums start from +0, so none is -0
    total = record_elementwise(vm, OP_ADD,
                               (node *[]){total, record_number(vm, DTYPE_FLOAT64, 0, true)});
  if (kind == REDUCE_MEAN)
    total = record_elementwise(
        vm, OP_DIVIDE,
        (node *[]){total, record_weakness(vm, record_unary(vm, OP_COUNT, a, axes), true)});
  return record_cast(vm, total, type);
}

node *record_sum_to(vm *vm, node *a, const shape *to) {
  if (!a || shape_equal(node_shape(a), to)) return a;
  shape kept = {node_rank(a)};
  bool is_known = true; // which axes to sum, as a free size may turn out to be 1
  for (int axis = 0, own = to->rank - kept.rank; axis < kept.rank; axis++, own++) {
    kept.sizes[axis] = own < 0 ? 1 : to->sizes[own];
    is_known &= kept.sizes[axis] == 1 || kept.sizes[axis] == node_shape(a)->sizes[axis];
  }
  dtype type = node_dtype(a);
  node *wide = record_cast(vm, a, dtype_computed(type));
  unsigned axes = shape_differences(&kept, node_shape(a));
  node *sum = !is_known ? record(vm, OP_SUM_TO, &wide, 1, kept.sizes, kept.rank)
              : axes    ? reduce(vm, OP_SUM, wide, axes, true)
                        : wide;
  return record_reshape(vm, record_cast(vm, sum, type), to);
}

// Only what depends on a placeholder is ever differentiated.
node *record_stop_gradient(vm *vm, node *a) {
  if (!a || !a->scope) return a;
  node *n = record_unary(vm, OP_STOP_GRADIENT, a, 0);
  if (n) n->weak = a->weak;
  return n;
}

dtype routine_dtype(dtype type) {
  return dtype_size(type) >= 4 ? type : dtype_is_float(type) ? DTYPE_FLOAT32 : DTYPE_INT32;
}

node *record_scan(vm *vm, combination combine, node *a, int axis, dtype type) {
  if (!a) return NULL;
  if (type == DTYPE_COUNT)
    type = combine >= COMBINE_MIN ? node_dtype(a) : default_dtype(REDUCE_SUM, node_dtype(a));
  a = record_cast(vm, record_cast(vm, a, type), routine_dtype(type));
  return record_cast(vm, record(vm, OP_SCAN, &a, 1, (int64_t[]){axis, combine}, 2), type);
}

node *record_sort(vm *vm, opcode op, node *a, int axis, bool descends) {
  if (!a) return NULL;
  int64_t swapped[MAX_RANK];
  int last = node_rank(a) - 1;
  for (int i = 0; i <= last; i++) swapped[i] = i == axis ? last : i == last ? axis : i;
  node *rows = record_cast(vm, record_transpose(vm, a, swapped), routine_dtype(node_dtype(a)));
  rows = record_unary(vm, op, rows, descends);
  return record_transpose(vm, op == OP_SORT ? record_cast(vm, rows, node_dtype(a)) : rows, swapped);
}

static bool check_factors(vm *vm, const shape *a, const shape *b) {
  if (a->rank == 0 || b->rank == 0)
    return error_set(&vm->error, ERROR_INVALID,
                     "shapes %s and %s do not multiply: use * for a number", shape_text(a).text,
                     shape_text(b).text);
  return infer_inner_sizes(a, b, &vm->error);
}

// A vector is a matrix of one row on the left, or one column on the right and then loses that axis.
node *record_matmul(vm *vm, node *a, node *b) {
  if (!a || !b || !check_factors(vm, node_shape(a), node_shape(b))) return NULL;
  node *factors[] = {a, b};
  dtype type = promoted_dtype(factors, 2);
  // The host multiplies no 16-bit floats. Recorded by themselves, its casts are shared and hoisted.
  bool widens = a->residence.device == DEVICE_HOST || b->residence.device == DEVICE_HOST;
  for (int i = 0; i < 2; i++) {
    bool is_vector = node_rank(factors[i]) == 1;
    factors[i] = record_coerce(vm, factors[i], type);
    if (widens) factors[i] = record_cast(vm, factors[i], dtype_computed(type));
    if (is_vector) factors[i] = record_unary(vm, OP_EXPAND, factors[i], i);
  }
  node *product = record_cast(vm, record(vm, OP_MATMUL, factors, 2, NULL, 0), type);
  if (!product) return NULL;
  shape result = *node_shape(product);
  if (node_rank(a) == 1) result.sizes[result.rank - 2] = result.sizes[result.rank - 1];
  result.rank -= (node_rank(a) == 1) + (node_rank(b) == 1);
  return record_reshape(vm, product, &result);
}

// Joins up to MOST_PARTS temporaries. They are found by position, since recording moves the list.
static node *join(vm *vm, int first, int count, int64_t axis, dtype type) {
  node *pieces[MOST_PARTS];
  for (int i = 0; i < count; i++)
    pieces[i] = record_coerce(vm, vm->temporaries.items[first + i], type);
  return record(vm, OP_CONCATENATE, pieces, count, &axis, 1);
}

node *record_concatenate(vm *vm, int count, int axis) {
  int first = vm->temporaries.count - count;
  dtype type = promoted_dtype(vm->temporaries.items + first, count);
  // Each piece is a kernel, so a history of summaries would store every array that it summarises.
  if (MIN(count, vm->summaries.count) >= LONG_HISTORY) liveness_store_summaries(vm, 0);
  while (count > MOST_PARTS) {
    int parts = 0;
    for (int done = 0; done < count; done += MOST_PARTS) {
      node *part = join(vm, first + done, MIN(MOST_PARTS, count - done), axis, type);
      if (!part) return NULL;
      liveness_evaluate_early(vm, part);
      // The part takes the place of a piece that has been used.
      node **place = &vm->temporaries.items[first + parts++];
      vm->temporaries.items[vm->temporaries.count - 1] = *place;
      *place = part;
    }
    count = parts;
  }
  return join(vm, first, count, axis, type);
}
