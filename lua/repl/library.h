// The REPL's Lua half: the files beside this one, which share the table `repl`.
#pragma once

#include <lua.h>
#include <stdbool.h>

// These two raise Lua errors.
void library_open(lua_State *L, bool has_colour);
void library_push(lua_State *L, const char *field); // of `repl`
