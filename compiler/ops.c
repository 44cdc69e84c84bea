// The op table.
#include "compiler/ops.h"

#define STRUCTURE(id, code, name, operands, attributes, class) \
  [code] = {name, operands, attributes, class, RULE_NONE},
#define ELEMENTWISE(id, code, name, operands, rule) [code] = {name, operands, 0, CLASS_MAP, rule},
const op_info ops[OP_LIMIT] = {STRUCTURE_OPS(STRUCTURE) ELEMENTWISE_OPS(ELEMENTWISE) CONTROL_OPS(
    STRUCTURE) CONVOLUTION_OPS(STRUCTURE) LINALG_OPS(STRUCTURE)};

dtype op_working_dtype(opcode op, dtype type) {
  bool real = dtype_is_float(type);
  dtype widened = type == DTYPE_BOOL ? DTYPE_INT8 : type;
  switch (ops[op].rule) {
  case RULE_NUMBER: return type == DTYPE_BOOL ? DTYPE_COUNT : type;
  case RULE_WIDEN_BOOL: return widened;
  case RULE_DIVIDE: return real ? type : DTYPE_FLOAT64;
  case RULE_FLOAT:
  case RULE_FLOAT_TEST: return real ? type : dtype_promote(type, DTYPE_FLOAT16);
  case RULE_BITS: return real ? DTYPE_COUNT : type;
  case RULE_SHIFT: return real ? DTYPE_COUNT : widened;
  default: return type;
  }
}
