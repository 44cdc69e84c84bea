// A VM's Lua state: one that Neap makes and guards, or a host's own that has opened the module.
#pragma once

#include "lua/call.h"
#include "vm/api/api.h"

typedef struct {
  neap_vm *host;
  lua_State *main;
  lua_State *current; // the thread that called the running host function, or else `main`
  binding *binding;
  error_info stopped;           // why the running call was stopped, once that has been noticed
  size_t used_after_collection; // of the memory limit
  bool is_hooked;
  spares spares; // of its allocator
  size_t spare_size;
  void *reserve[4]; // blocks for calling finalisers when there is no other memory
  size_t reserved;
} state;

// state.c

// Calls `function` with one light userdata, in protected mode, and makes the state if need be.
neap_status state_run(neap_vm *host, const char *name, lua_CFunction function, void *context);
call state_call(const state *s, lua_State *L); // for the binding's functions

// limits.c: for a state that Neap has made.

void limits_install(state *s);
void limits_remove(state *s); // once the state is closed
void limits_rearm(state *s);  // after a stop
// Has the main thread look for a stop before its next instruction. It is for a signal handler that
// runs in place of the state's code, and for no other thread.
void limits_check_soon(const state *s);
state *limits_state(lua_State *L);
// Whether the coroutine was ended by a stop. Lua then leaves its hook switched off.
bool limits_have_stopped(lua_State *thread);

// sandbox.c

// In place of luaL_openlibs.
void sandbox_open_libraries(lua_State *L);
// What to add to a message that comes from the lack of something that was removed, or "".
const char *sandbox_hint(const char *message);
