// Arrays as Lua sees them: their handles, properties and lives.
#include "lua/call.h"

#include "vm/liveness.h"
#include "vm/residency.h"

handle *to_handle(const call *c, int index) {
  handle *h = lua_touserdata(c->L, index);
  if (!h || lua_rawlen(c->L, index) != sizeof(handle)) return NULL;
  return h->owner == c->binding && h->node ? h : NULL;
}

static void point_at(vm *vm, handle *h, node *n) {
  node *old = h->node;
  h->node = n;
  if (n) {
    n->references++;
    n->handles++;
  }
  if (!old) return;
  old->handles--;
  node_release(vm, old);
}

// The call's temporaries go first, as they would keep buffers from being reused.
void assign_handle(call *c, handle *h, node *n) {
  point_at(c->vm, h, checked(c, n));
  node_drop_temporaries(c->vm, c->temporaries);
  n->references++;
  liveness_settle(c->vm, n);
  node_release(c->vm, n);
}

static int push_result(call *c, node *n, bool read_only) {
  // A library's working values stay on no device, so that they can meet arrays on any.
  if (residency_is_open(checked(c, n)) && !is_called_by_library(c->L))
    residency_settle(n, c->vm->default_device);
  handle *h = lua_newuserdatauv(c->L, sizeof *h, 0);
  *h = (handle){c->binding, NULL, read_only, .scope = scope_current(&c->vm->scopes)};
  lua_rawgeti(c->L, LUA_REGISTRYINDEX, c->binding->metatable);
  lua_setmetatable(c->L, -2);
  assign_handle(c, h, n);
  return 1;
}

int return_array(call *c, node *n) { return push_result(c, n, false); }
int return_read_only(call *c, node *n) { return push_result(c, n, true); }

int collect_array(lua_State *L) {
  handle *h = lua_touserdata(L, 1);
  if (h && h->owner->vm) point_at(h->owner->vm, h, NULL);
  return 0;
}

void push_shape(lua_State *L, const shape *shape) {
  lua_createtable(L, shape->rank, 0);
  for (int i = 0; i < shape->rank; i++) {
    push_size(L, shape->sizes[i]);
    lua_rawseti(L, -2, i + 1);
  }
}

static int is_array(call *c) {
  lua_pushboolean(c->L, to_handle(c, 1) != NULL);
  return 1;
}

static int length(call *c) {
  const node *a = argument_array(c, 1);
  if (node_rank(a) == 0) fail(c, "an array of rank 0 has no length");
  push_size(c->L, node_shape(a)->sizes[0]);
  return 1;
}

const function array_functions[] = {
    {"isarray", is_array, 1, AS_METHOD},
    {"__len", length, 2, IN_METATABLE},
    {0},
};
