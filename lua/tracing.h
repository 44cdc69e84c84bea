// Telling a trace which line is running, and whether in the script or in Neap. Both need a trace.
#pragma once

#include "lua/call.h"

// Runs the body of one of Neap's functions as a `record` span.
int tracing_call(call *c, const char *name, int (*run)(call *c));

// For a hook to call often. A hook on returns gives a slow C function to the line that called it.
void tracing_sample(lua_State *L, vm *vm);
