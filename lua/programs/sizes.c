// Free sizes as Lua sees them: opaque to a script, though lua/lib may add and multiply them.
#include "lua/call.h"

#include <inttypes.h>

#define SIZE_TYPE "neap.size"

typedef struct {
  int64_t size;
  uint32_t scope; // that it belongs to; 0 if that had closed when this was made
} size_value;

int64_t to_free_size(call *c, int index) {
  if (lua_type(c->L, index) != LUA_TUSERDATA || !lua_checkstack(c->L, 2)) return 0;
  const size_value *value = luaL_testudata(c->L, index, SIZE_TYPE);
  if (value && !scope_is_open(&c->vm->scopes, value->scope))
    fail(c, "this free size is from a function that has been recorded, and has returned");
  return value ? value->size : 0;
}

int64_t argument_size(call *c, int index, const char *what) {
  int64_t size = to_free_size(c, index);
  if (size) return size;
  size = argument_integer(c, index, what);
  if (size_is_free(size)) fail(c, "%s must not be negative, got %" PRId64, what, size);
  return size;
}

static int refuse(call *c) {
  fail(c, is_in_library(c->L)
              ? "this needs to know a size that is free: give that axis a fixed size"
              : "a free size serves only as a size in a shape, and not in arithmetic or an order: "
                "reshape takes -1, and indices count from the end");
}

// An array that only has a shape: a new size can only be the count of some array's axes.
static node *blank(call *c, shape of) {
  return checked(c, record_broadcast(c->vm, record_number(c->vm, DTYPE_BOOL, 0, false), &of));
}

static int calculate(call *c) {
  vm *vm = c->vm;
  opcode op = (opcode)c->function->variant;
  if (!is_called_by_library(c->L)) refuse(c);
  note_site(c);
  if (to_handle(c, 2))
    return return_array(
        c, record_elementwise(vm, op, (node *[]){argument_array(c, 1), argument_array(c, 2)}));
  for (int i = 1; i <= 2; i++)
    if (!to_free_size(c, i) && (!lua_isinteger(c->L, i) || lua_tointeger(c->L, i) < 0)) refuse(c);
  int64_t a = argument_size(c, 1, "a size"), b = argument_size(c, 2, "a size");
  node *whole = op == OP_MULTIPLY
                    ? blank(c, (shape){2, {a, b}})
                    : record(vm, OP_CONCATENATE,
                             (node *[]){blank(c, (shape){1, {a}}), blank(c, (shape){1, {b}})}, 2,
                             (int64_t[]){0}, 1);
  int64_t size = scope_measure(vm, checked(c, whole), op == OP_MULTIPLY ? 3 : 1);
  if (size == -1) fail_from_vm(c);
  push_size(c->L, size);
  return 1;
}

static int equal(call *c) {
  lua_pushboolean(c->L, to_free_size(c, 1) == to_free_size(c, 2));
  return 1;
}

static int print(call *c) {
  lua_pushliteral(c->L, "?");
  return 1;
}

static const function metamethods[] = {
    {"__add", calculate, 2, .variant = OP_ADD},
    {"__mul", calculate, 2, .variant = OP_MULTIPLY},
    {"__eq", equal, 2},
    {"__tostring", print, 1},
    {"__sub", refuse, 2},
    {"__div", refuse, 2},
    {"__idiv", refuse, 2},
    {"__mod", refuse, 2},
    {"__pow", refuse, 2},
    {"__unm", refuse, 2},
    {"__shl", refuse, 2},
    {"__shr", refuse, 2},
    {"__lt", refuse, 2},
    {"__le", refuse, 2},
};

// Only the binding's own functions call this, and each has the binding as its first upvalue.
void push_size(lua_State *L, int64_t size) {
  if (!size_is_free(size)) {
    lua_pushinteger(L, size);
    return;
  }
  binding *b = lua_touserdata(L, lua_upvalueindex(1));
  const scope_stack *s = &b->vm->scopes;
  luaL_checkstack(L, 5, NULL);
  size_value value = {size, free_number(size) < s->sizes.count ? scope_size(s, size)->scope : 0};
  *(size_value *)lua_newuserdatauv(L, sizeof value, 0) = value;
  if (luaL_newmetatable(L, SIZE_TYPE)) {
    for (size_t i = 0; i < COUNT_OF(metamethods); i++) {
      push_function(L, b, &metamethods[i]);
      lua_setfield(L, -2, metamethods[i].name);
    }
    lua_pushliteral(L, SIZE_TYPE);
    lua_setfield(L, -2, "__metatable");
  }
  lua_setmetatable(L, -2);
}

static int is_free(call *c) {
  lua_pushboolean(c->L, to_free_size(c, 1) != 0);
  return 1;
}

const function size_functions[] = {
    {"is_free", is_free, 1, IN_CORE},
    {0},
};
