// The REPL, which is the module neap-repl.so, so that a script's start-up pays nothing for libedit.
#pragma once

#include <lua.h>

// What the command lends to the REPL.
typedef struct {
  void *context;
  // Calls a function with one light userdata, in a state that can require "neap", as an outermost
  // call under the VM's limits. Gives NULL, or a message that lasts until the next call.
  const char *(*call)(void *context, lua_CFunction function, void *argument);
  void (*interrupt)(void *context); // stops that call, from a signal handler in its thread
  char **script;                    // to run first, then its arguments and NULL; or NULL
} repl_host;

typedef struct {
  int (*run)(const repl_host *host); // gives the exit status
} repl_module;
