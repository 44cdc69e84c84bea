// Devices: choosing one, moving arrays, and seeing or forbidding what moves.
#include "lua/call.h"

#include "vm/residency.h"

#include <string.h>

node *place_new(call *c, node *n, int device) {
  int own = checked(c, n)->residence.device;
  if (device == DEVICE_NONE || device == own) return n;
  if (own != DEVICE_NONE)
    fail(c, "an operand is on %s, but the result must be on %s: move it with :to(\"%s\")",
         devices_name(c->vm, own), devices_name(c->vm, device), devices_name(c->vm, device));

  residency_settle(n, device);
  return n;
}

static int place(call *c) {
  int device = optional_device(c, 2);
  if (device != DEVICE_NONE)
    return return_array(c, place_new(c, argument_as(c, 1, DTYPE_COUNT), device));
  lua_pop(c->L, 1);
  return 1;
}

static int push_name(const call *c, int device) {
  lua_pushstring(c->L, devices_name(c->vm, device));
  return 1;
}

static int device_of(call *c) {
  int device = argument_array(c, 1)->residence.device;
  return device == DEVICE_NONE ? 0 : push_name(c, device);
}

static int to(call *c) {
  int device = argument_device(c, 2);
  return return_array(c, record_to(c->vm, argument_array(c, 1), device));
}

static int enter(call *c) {
  node *a = argument_array(c, 1);
  int device = argument_array(c, 2)->residence.device;
  bool enters = a->residence.device == DEVICE_HOST && device != DEVICE_NONE;
  return return_array(c, enters ? record_transfer(c->vm, a, device, REASON_ENTER) : a);
}

// Names are gathered first, since a Lua error must not pass through the listing.
static void add_name(void *context, const device_entry *entry) {
  if (entry->exists) text_append(context, entry->name, strlen(entry->name) + 1);
}

static int devices(call *c) {
  devices_list(false, add_name, begin_text(c));
  push_text(c);
  size_t length;
  const char *name = lua_tolstring(c->L, -1, &length), *end = name + length;
  lua_newtable(c->L);
  for (int i = 1; name < end; name += strlen(name) + 1) {
    lua_pushstring(c->L, name);
    lua_rawseti(c->L, -2, i++);
  }
  return 1;
}

static int default_device(call *c) { return push_name(c, c->vm->default_device); }

static int set_device(call *c) {
  c->vm->default_device = argument_device(c, 1);
  return 0;
}

// Calls the function at `index` with all that follows it. The error is caught and raised again,
// since a to-be-closed value would stay open in a coroutine that failed.
static int call_protected(call *c, int index) {
  return lua_pcall(c->L, lua_gettop(c->L) - index, LUA_MULTRET, 0);
}

static int on(call *c) {
  int device = argument_device(c, 1), before = c->vm->default_device;
  check_function(c, 2);
  c->vm->default_device = device;
  int status = call_protected(c, 2);
  c->vm->default_device = before;
  return status == LUA_OK ? lua_gettop(c->L) - 1 : lua_error(c->L);
}

static int no_transfers(call *c) {
  bool before = c->vm->forbids_transfers;
  check_function(c, 1);
  c->vm->forbids_transfers = true;
  int status = call_protected(c, 1);
  c->vm->forbids_transfers = before;
  return status == LUA_OK ? lua_gettop(c->L) : lua_error(c->L);
}

static void push_transfer(const call *c, ledger_entry entry) {
  lua_State *L = c->L;
  lua_createtable(L, 0, 5);
  push_name(c, entry.from);
  lua_setfield(L, -2, "from");
  push_name(c, entry.to);
  lua_setfield(L, -2, "to");
  lua_pushinteger(L, (lua_Integer)entry.bytes);
  lua_setfield(L, -2, "bytes");
  lua_pushstring(L, transfer_reasons[entry.boundary.reason]);
  lua_setfield(L, -2, "reason");
  lua_pushfstring(L, "%s:%d", vm_file_name(c->vm, entry.boundary.where), entry.boundary.where.line);
  lua_setfield(L, -2, "where");
}

static int transfers(call *c) {
  const ledger *book = &c->vm->ledger;
  lua_createtable(c->L, ledger_length(book), 0);
  for (int i = 0; i < ledger_length(book); i++) {
    push_transfer(c, ledger_at(book, i));
    lua_rawseti(c->L, -2, i + 1);
  }
  return 1;
}

const function device_functions[] = {
    {"devices", devices, 0, IN_NP},
    {"device", default_device, 0, IN_NP},
    {"set_device", set_device, 1, IN_NP},
    {"on", on, ANY_NUMBER, IN_NP},
    {"to", to, 2, AS_METHOD},
    {"transfers", transfers, 0, IN_NP},
    {"no_transfers", no_transfers, ANY_NUMBER, IN_NP},
    {"place", place, 2, IN_CORE},
    {"enter", enter, 2, IN_CORE},
    {"device_of", device_of, 1, IN_CORE},
    {0},
};
