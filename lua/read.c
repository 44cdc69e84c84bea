// Reads: the functions that need an array's data, and so run the work behind it.
#include "lua/call.h"

#include "vm/format.h"
#include "vm/programs/replay.h"
#include "vm/residency.h"

#include <inttypes.h>
#include <limits.h>

node *read_node(call *c, node *n) {
  if (checked(c, n)->scope) n = replay_for_read(c->vm, n);
  if (!residency_read(c->vm, checked(c, n))) fail_from_vm(c);
  return n;
}

// A second node that holds the buffer rules out an update in place.
const node *read_pinned(call *c, int index) {
  node *n = read_node(c, argument_array(c, index));
  if (!n->buffer) return n;
  node *pin = checked(c, node_new(c->vm, OP_INPUT, &n->value.type, 0, 0));
  node_store(c->vm, pin, n->buffer);
  return pin;
}

void push_element(lua_State *L, const node *n, int64_t index) {
  dtype type = node_dtype(n);
  scalar value = scalar_load(type, node_data(n), index);
  if (type == DTYPE_BOOL)
    lua_pushboolean(L, (int)value);
  else if (dtype_is_float(type))
    lua_pushnumber(L, scalar_to_double(type, value));
  else
    lua_pushinteger(L, scalar_to_integer(type, value));
}

static int item(call *c) {
  node *a = argument_array(c, 1);
  if (node_count(a) != 1 && !shape_has_free(node_shape(a)))
    fail(c, "needs one element, but shape %s has %" PRId64, shape_text(node_shape(a)).text,
         node_count(a));
  push_element(c->L, read_node(c, a), 0);
  return 1;
}

static void push_level(lua_State *L, const node *n, int depth, int64_t *next) {
  if (depth == node_rank(n)) {
    push_element(L, n, (*next)++);
    return;
  }
  int length = (int)node_shape(n)->sizes[depth];
  lua_createtable(L, length, 0);
  for (int i = 1; i <= length; i++) {
    push_level(L, n, depth + 1, next);
    lua_rawseti(L, -2, i);
  }
}

static int totable(call *c) {
  const shape *of = node_shape(argument_array(c, 1));
  int64_t cells = 1, next = 0;
  trace_relabel(c->vm->trace, TRACE_LOAD, "totable");
  for (int i = 0; i < of->rank && of->sizes[i] > 0; i++) cells *= of->sizes[i];
  if (cells >= INT_MAX)
    fail(c, "shape %s is too large for a table: the limit is 2^31 - 2 elements",
         shape_text(of).text);
  push_level(c->L, read_pinned(c, 1), 0, &next);
  return 1;
}

static int tobytes(call *c) {
  trace_relabel(c->vm->trace, TRACE_LOAD, "tobytes");
  const node *n = read_pinned(c, 1);
  lua_pushlstring(c->L, node_data(n), node_bytes(n));
  return 1;
}

static void push_formatted(call *c, int index) {
  const node *n = read_node(c, argument_array(c, index));
  format_array(begin_text(c), &n->value.type, node_data(n));
  push_text(c);
}

static int tostring(call *c) {
  push_formatted(c, 1);
  return 1;
}

static int join(call *c) {
  for (int i = 1; i <= 2; i++) {
    if (to_handle(c, i))
      push_formatted(c, i);
    else if (lua_isstring(c->L, i))
      lua_pushvalue(c->L, i);
    else
      fail(c, "cannot join an array and %s with ..", describe(c, i));
  }
  lua_concat(c->L, 2);
  return 1;
}

static int compare(call *c) {
  opcode op = (opcode)c->function->variant;
  if (op == OP_EQ && (!to_handle(c, 1) || !to_handle(c, 2))) return 0; // some other userdata
  node *operands[2];
  for (int i = 0; i < 2; i++) operands[i] = argument_array(c, i + 1);
  if (node_count(operands[0]) != 1 || node_count(operands[1]) != 1)
    fail(c,
         "Lua's comparisons need arrays of one element, got shapes %s and %s; use a:%s to compare "
         "each element",
         shape_text(node_shape(operands[0])).text, shape_text(node_shape(operands[1])).text,
         op == OP_EQ   ? "eq(b) or a:ne(b)"
         : op == OP_LT ? "lt(b) or a:gt(b)"
                       : "le(b) or a:ge(b)");
  push_element(c->L, read_node(c, record_elementwise(c->vm, op, operands)), 0);
  return 1;
}

const function read_functions[] = {
    {"item", item, 1, AS_METHOD},
    {"totable", totable, 1, AS_METHOD},
    {"tobytes", tobytes, 1, AS_METHOD},
    {"__tostring", tostring, 1, IN_METATABLE},
    {"__concat", join, 2, IN_METATABLE},
    {"__eq", compare, 2, IN_METATABLE, OP_EQ},
    {"__lt", compare, 2, IN_METATABLE, OP_LT},
    {"__le", compare, 2, IN_METATABLE, OP_LE},
    {0},
};
