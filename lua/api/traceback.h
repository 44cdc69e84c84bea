// Describing an error that no script caught.
#pragma once

#include <lua.h>

// A message handler for lua_pcall. Turns any error object into text, and adds the user's frames if
// there is more than one.
int traceback_describe_error(lua_State *L);
