// Arrays between the host and a script, where a Lua number or boolean stands for one of rank 0.
#pragma once

#include "lua/api/state.h"

// Drops the call's temporaries. NULL raises the VM's error.
void push_value(call *c, node *n, bool is_lua_value);

bool is_value(const call *c, int index);
// Adds exactly one temporary.
void take_value(call *c, int index);
