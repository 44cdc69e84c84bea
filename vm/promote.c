// Promotion: bringing an elementwise op's operands to the dtype that it works in.
#include "vm/record.h"

#include <inttypes.h>

dtype promoted_dtype(node *const *operands, int count) {
  dtype of[2] = {DTYPE_COUNT, DTYPE_COUNT}; // the strong and the weak
  for (int i = 0; i < count; i++) {
    dtype *so_far = &of[operands[i]->weak], type = node_dtype(operands[i]);
    *so_far = *so_far == DTYPE_COUNT ? type : dtype_promote(*so_far, type);
  }
  if (of[0] == DTYPE_COUNT || of[1] == DTYPE_COUNT) return MIN(of[0], of[1]);
  return dtype_promote_weak(of[0], of[1]);
}

// The Lua integers that a node was made from, or NULL.
static const void *lua_integers(const node *n) {
  if (n->weak && n->op == OP_EXPAND && n->operand_count) n = n->operands[0]; // a row of a table
  bool is_literal = n->weak && ops[n->op].class == CLASS_LEAF && node_dtype(n) == DTYPE_INT64;
  return is_literal ? node_data(n) : NULL;
}

static int64_t integer_at(const void *integers, int64_t i) {
  return (int64_t)scalar_load(DTYPE_INT64, integers, i);
}

static bool is_in_range(int64_t value, dtype type) {
  return value >= dtype_lowest(type) && (value < 0 || (uint64_t)value <= dtype_highest(type));
}

bool check_integer_fits(vm *vm, int64_t value, dtype type) {
  if (!dtype_is_integer(type) || type == DTYPE_UINT64 || is_in_range(value, type)) return true;
  return error_set(&vm->error, ERROR_INVALID,
                   "%" PRId64 " does not fit %s, which holds %" PRId64 " to %" PRIu64, value,
                   dtype_name(type), dtype_lowest(type), dtype_highest(type));
}

node *record_coerce(vm *vm, node *a, dtype type) {
  const void *integers = a ? lua_integers(a) : NULL;
  for (int64_t i = 0, count = integers ? node_count(a) : 0; i < count; i++)
    if (!check_integer_fits(vm, integer_at(integers, i), type)) return NULL;
  return record_cast(vm, a, type);
}

static bool holds_integer(dtype type, int64_t value) {
  if (!dtype_is_float(type)) return is_in_range(value, type);
  double near = scalar_to_double(type, scalar_from_integer(type, value));
  return near >= -0x1p63 && near < 0x1p63 && (int64_t)near == value;
}

// Whether an operand of a comparison keeps its true value in `type`.
static bool survives(const node *n, dtype type) {
  const void *integers = lua_integers(n);
  if (!integers) return !dtype_is_integer(node_dtype(n)) || dtype_holds(type, node_dtype(n));
  for (int64_t i = 0, count = node_count(n); i < count; i++)
    if (!holds_integer(type, integer_at(integers, i))) return false;
  return true;
}

static dtype widest_of_kind(dtype type) {
  if (dtype_is_float(type)) return DTYPE_FLOAT64;
  return type == DTYPE_UINT64 ? type : DTYPE_INT64;
}

static dtype working_dtype(opcode op, node *const *operands, int count) {
  dtype promoted = promoted_dtype(operands, count);
  // NumPy finds each integer operand a float of its own: int8 with uint8 gives float16.
  if (ops[op].rule == RULE_FLOAT && count == 2 && !operands[0]->weak && !operands[1]->weak &&
      !dtype_is_float(promoted))
    return dtype_promote(op_working_dtype(op, node_dtype(operands[0])),
                         op_working_dtype(op, node_dtype(operands[1])));
  return op_working_dtype(op, promoted);
}

static node *refuse_dtypes(vm *vm, node *const *operands, int count) {
  const char *first = dtype_name(node_dtype(operands[0])),
             *last = dtype_name(node_dtype(operands[count - 1]));
  const char *advice = promoted_dtype(operands, count) == DTYPE_BOOL
                           ? "use ~ or the logical functions, or cast with astype"
                           : "it needs integers with a common dtype";
  if (count == 1)
    error_set(&vm->error, ERROR_INVALID, "not defined for %s: %s", first, advice);
  else
    error_set(&vm->error, ERROR_INVALID, "not defined for %s and %s: %s", first, last, advice);
  return NULL;
}

static bool check_exponents(vm *vm, const node *exponents, dtype type) {
  const void *integers =
      dtype_is_float(type) || !node_is_number(exponents) ? NULL : lua_integers(exponents);
  if (!integers || integer_at(integers, 0) >= 0) return true;
  return error_set(&vm->error, ERROR_INVALID,
                   "%s cannot be raised to the negative power %" PRId64
                   ": cast it to a float first",
                   dtype_name(type), integer_at(integers, 0));
}

static node *promote_and_record(vm *vm, opcode op, node *const *operands) {
  int count = ops[op].operands, first = ops[op].rule == RULE_CHOOSE;
  bool weak = true;
  for (int i = 0; i < count; i++) {
    if (!operands[i]) return NULL;
    weak &= operands[i]->weak;
  }
  dtype type = working_dtype(op, operands + first, count - first);
  if (type == DTYPE_COUNT) return refuse_dtypes(vm, operands, count);
  if (op == OP_POW && !check_exponents(vm, operands[1], type)) return NULL;
  bool exact =
      ops[op].rule == RULE_COMPARE && !(survives(operands[0], type) && survives(operands[1], type));
  node *ready[3] = {0};
  for (int i = 0; i < count; i++) {
    ready[i] = record_coerce(vm, operands[i],
                             i < first ? DTYPE_BOOL
                             : exact   ? widest_of_kind(node_dtype(operands[i]))
                                       : type);
    if (!ready[i]) return NULL;
  }
  bool is_plain_power = op == OP_POW && node_is_number(operands[1]) && operands[1]->weak;
  node *result =
      is_plain_power
          ? record_power(vm, ready,
                         scalar_to_double(node_dtype(operands[1]), operands[1]->value.value))
          : record(vm, op, ready, count, NULL, 0);
  if (result) result->weak = weak && node_rank(result) == 0;
  return result;
}

// Most arithmetic is on a float array and a Lua number, or another array of its type. That needs
// none of the rules, and they would take as long as all the rest of recording.
node *record_elementwise(vm *vm, opcode op, node *const *operands) {
  bool is_arithmetic = op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY || op == OP_DIVIDE;
  if (!is_arithmetic) return promote_and_record(vm, op, operands);
  if (!operands[0] || !operands[1]) return NULL;
  int lead = operands[0]->weak;
  node *ready[] = {operands[0], operands[1]}, *other = operands[!lead];
  const array_type *type = &ready[lead]->value.type;
  bool is_plain = other->weak ? node_is_number(other)
                              : node_dtype(other) == type->dtype &&
                                    shape_equal(node_shape(other), &type->shape);
  if (!is_plain || ready[lead]->weak || !dtype_is_float(type->dtype))
    return promote_and_record(vm, op, operands);
  if (node_dtype(other) != type->dtype) ready[!lead] = record_cast(vm, other, type->dtype);
  return ready[!lead] ? record_inferred(vm, op, type, ready, 2, NULL, 0) : NULL;
}
