// The `neap` module for Lua.
#pragma once

#include "lua/call.h"

// Pushes the module's table. The VM must outlast the Lua state's arrays. Raises a Lua error on
// failure, so call it in protected mode.
binding *binding_open(lua_State *L, vm *vm);

// The files of lua/lib, which the build embeds. `name` is the file's, without ".lua".
typedef struct {
  const char *name;
  const unsigned char *chunk;
  size_t size;
} embedded_chunk;

extern const embedded_chunk embedded_chunks[]; // ends with a NULL name
