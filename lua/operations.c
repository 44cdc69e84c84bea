// Elementwise functions and operators, casts, reductions, scans, sorts and matmul.
#include "lua/call.h"

static int elementwise(call *c) {
  opcode op = (opcode)c->function->variant;
  if (op == OP_WHERE && lua_isnil(c->L, 2))
    fail(c, "takes a condition and two values; np.nonzero gives the indices where it holds");
  node *operands[3];
  for (int i = 0; i < ops[op].operands; i++) operands[i] = argument_array(c, i + 1);
  return return_array(c, record_elementwise(c->vm, op, operands));
}

static int cast(call *c) {
  node *a = argument_array(c, 1);
  dtype type = argument_dtype(c, 2);
  a = c->function->variant == OP_CAST ? record_cast(c->vm, a, type)
                                      : record_unary(c->vm, OP_BITCAST, a, type);
  return return_array(c, record_weakness(c->vm, a, false));
}

static int reduce(call *c) {
  static const char *const plain[] = {"axis", "keepdims", NULL}, *const typed[] = {"axis",
                                                                                   "keepdims",
                                                                                   "dtype", NULL};
  reduction_kind kind = (reduction_kind)c->function->variant;
  reduction_arguments r = argument_reduction(
      c, 1, kind == REDUCE_SUM || kind == REDUCE_PROD || kind == REDUCE_MEAN ? typed : plain);
  dtype type = optional_dtype(c, push_option(c, r.options, "dtype"));
  return return_array(c, record_reduction(c->vm, kind, r.array, r.axes, r.keepdims, type));
}

static int scan(call *c) {
  static const char *const plain[] = {"axis", NULL}, *const typed[] = {"axis", "dtype", NULL};
  combination combine = (combination)c->function->variant;
  node *a = argument_as(c, 1, DTYPE_COUNT);
  int options, axis = argument_keyword(c, 2, combine >= COMBINE_MIN ? plain : typed, &options);
  dtype type = optional_dtype(c, push_option(c, options, "dtype"));
  if (lua_isnil(c->L, axis) || node_rank(a) == 0)
    a = checked(c, node_rank(a) == 1 ? a : record_reshape(c->vm, a, &(shape){1, {-1}}));
  axis = lua_isnil(c->L, axis) ? 0 : argument_axis(c, axis, node_rank(a));
  return return_array(c, record_scan(c->vm, combine, a, axis, type));
}

static int sort(call *c) {
  node *a = argument_as(c, 1, DTYPE_COUNT);
  int options, axis = argument_keyword(c, 2, (const char *[]){"axis", "descending", "stable", NULL},
                                       &options);
  optional_flag(c, options, "stable"); // which it always is
  if (node_rank(a) == 0) fail(c, "an array of rank 0 has no axis to sort along");
  axis = lua_isnil(c->L, axis) ? node_rank(a) - 1 : argument_axis(c, axis, node_rank(a));
  node *result = record_sort(c->vm, (opcode)c->function->variant, a, axis,
                             optional_flag(c, options, "descending"));
  if (c->function->variant == OP_SORT) return return_array(c, result);
  node *one = record_number(c->vm, DTYPE_INT64, 1, true);
  return return_array(c, record_elementwise(c->vm, OP_ADD, (node *[]){result, one}));
}

static int matmul(call *c) {
  node *a = argument_array(c, 1);
  return return_array(c, record_matmul(c->vm, a, argument_array(c, 2)));
}

// Lua passes a unary operator's operand twice.
#define OPERATOR(name, op) {name, elementwise, 2, IN_METATABLE, OP_##op}
#define X(id, code, name, operands, rule) {name, elementwise, operands, AS_METHOD, OP_##id},

const function operation_functions[] = {
    ELEMENTWISE_OPS(X) //
    OPERATOR("__add", ADD),
    OPERATOR("__sub", SUBTRACT),
    OPERATOR("__mul", MULTIPLY),
    OPERATOR("__div", DIVIDE),
    OPERATOR("__idiv", FLOOR_DIVIDE),
    OPERATOR("__mod", REMAINDER),
    OPERATOR("__pow", POW),
    OPERATOR("__unm", NEGATIVE),
    OPERATOR("__band", AND),
    OPERATOR("__bor", OR),
    OPERATOR("__bxor", XOR),
    OPERATOR("__bnot", INVERT),
    OPERATOR("__shl", LEFT_SHIFT),
    OPERATOR("__shr", RIGHT_SHIFT),
    {"astype", cast, 2, AS_METHOD, OP_CAST},
    {"bitcast", cast, 2, AS_METHOD, OP_BITCAST},
    {"sum", reduce, 3, AS_METHOD, REDUCE_SUM},
    {"prod", reduce, 3, AS_METHOD, REDUCE_PROD},
    {"min", reduce, 3, AS_METHOD, REDUCE_MIN},
    {"max", reduce, 3, AS_METHOD, REDUCE_MAX},
    {"any", reduce, 3, AS_METHOD, REDUCE_ANY},
    {"all", reduce, 3, AS_METHOD, REDUCE_ALL},
    {"mean", reduce, 3, AS_METHOD, REDUCE_MEAN},
    {"cumsum", scan, 3, AS_METHOD, COMBINE_SUM},
    {"cumprod", scan, 3, AS_METHOD, COMBINE_PROD},
    {"cummin", scan, 3, AS_METHOD, COMBINE_MIN},
    {"cummax", scan, 3, AS_METHOD, COMBINE_MAX},
    {"sort", sort, 3, AS_METHOD, OP_SORT},
    {"argsort", sort, 3, AS_METHOD, OP_ARGSORT},
    {"matmul", matmul, 2, AS_METHOD},
    {0},
};
