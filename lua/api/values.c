// Arrays between the host and a script.
#include "lua/api/values.h"

void push_value(call *c, node *n, bool is_lua_value) {
  if (!is_lua_value) {
    return_array(c, n);
    return;
  }
  push_element(c->L, checked(c, n), 0);
  node_drop_temporaries(c->vm, c->temporaries);
}

bool is_value(const call *c, int index) {
  int type = lua_type(c->L, index);
  return type == LUA_TNUMBER || type == LUA_TBOOLEAN || type == LUA_TTABLE || to_handle(c, index);
}

void take_value(call *c, int index) {
  int before = c->vm->temporaries.count;
  node *n =
      lua_istable(c->L, index) ? argument_as(c, index, DTYPE_COUNT) : argument_array(c, index);
  node_keep_only(c->vm, before, n);
}
