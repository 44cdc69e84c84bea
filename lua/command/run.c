// Running what the command line asks for, as a host of the library.
#include "lua/command/run.h"

#include "backends/module.h"
#include "lua/api/state.h"
#include "lua/command/observe.h"
#include "lua/command/programs.h"
#include "lua/command/watchdog.h"
#include "lua/repl/repl.h"
#include "vm/dist/dist.h"

#include <lauxlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Static, so that a leak checker can still reach it when the command leaves without closing it.
static neap_vm *host;

// The script is at 0, its arguments follow, and the command and its options come before.
static void define_arg(lua_State *L, const command *command) {
  lua_newtable(L);
  for (int i = 0; i < command->count; i++) {
    lua_pushstring(L, command->words[i]);
    lua_rawseti(L, -2, i - command->script);
  }
  lua_setglobal(L, "arg");
}

static void run_code(lua_State *L, const char *code) {
  if (luaL_loadbufferx(L, code, strlen(code), "=(command line)", "t") != LUA_OK) lua_error(L);
  luaopen_neap(L);
  lua_setglobal(L, "np");
  lua_call(L, 0, 0);
}

static void run_script(lua_State *L, const command *command) {
  observe_loading("the script");
  if (luaL_loadfilex(L, command->path, command->options.sandbox ? "t" : "bt") != LUA_OK)
    lua_error(L);
  observe_running();
  int count = command->count - command->script - 1;
  luaL_checkstack(L, count, "too many arguments to the script");
  for (int i = 1; i <= count; i++) lua_pushstring(L, command->words[command->script + i]);
  lua_call(L, count, LUA_MULTRET);
}

static void compile_script(lua_State *L, const command *command) {
  push_export_for_host(L, limits_state(L)->binding);
  int export = lua_gettop(L);
  lua_pushstring(L, command->output);
  run_script(L, command);
  if (lua_gettop(L) < export + 2 || !lua_isfunction(L, export + 2))
    luaL_error(L, "%s must end with `return fn, spec, ...`", command->path);
  lua_call(L, lua_gettop(L) - export, 0);
}

static int start(lua_State *L) {
  const command *command = lua_touserdata(L, 1);
  define_arg(L, command);
  if (command->code)
    run_code(L, command->code);
  else if (command->kind == COMMAND_SCRIPT)
    run_script(L, command);
  else if (command->kind == COMMAND_COMPILE)
    compile_script(L, command);
  return 0;
}

int command_fail(const char *message) {
  fflush(stdout); // so that the message comes last where the two streams meet
  fprintf(stderr, "neap: %s\n", message);
  return EXIT_FAILURE;
}

static neap_status call_watched(lua_CFunction function, void *argument) {
  watchdog_start();
  neap_status status = neap_with_lua(host, function, argument);
  watchdog_stop();
  return status;
}

static neap_status run_watched(const command *command) {
  if (command->kind != COMMAND_RUN && command->kind != COMMAND_DISASSEMBLE)
    return call_watched(start, (void *)command);
  watchdog_start();
  neap_status status = command_run_program(host, command);
  watchdog_stop();
  return status;
}

static const char *call_for_repl(void *context, lua_CFunction function, void *argument) {
  return call_watched(function, argument) == NEAP_OK ? NULL : neap_error(context);
}

// The script must not go on to act on the nil that an interrupted read gives. A coroutine may,
// until its next hook: Lua does not say which one is running.
static void interrupt(void *context) {
  neap_interrupt(context);
  if (host->front_end.state) limits_check_soon(host->front_end.state);
}

static int run_repl(const command *command) {
  error_info error;
  const repl_module *repl = module_load("repl", &error);
  if (!repl) return command_fail(error.message);
  char **script = command->script ? command->words + command->script : NULL;
  observe_waiting("input");
  return repl->run(&(repl_host){host, call_for_repl, interrupt, script});
}

int command_run(const command *command) {
  neap_options options = command->options;
  options.unhooked = command->kind != COMMAND_REPL; // Ctrl-C ends a script with its process
  error_info error;
  if (options.time_limit > 0 && !watchdog_open(options.time_limit, &error))
    return command_fail(error.message);
  if (!options.sandbox) dist_join_by_exit();
  if (neap_open(&options, &host) != NEAP_OK) return command_fail(neap_error(NULL));
  if (!observe_start(host, command, &error)) return command_fail(error.message);
  neap_status status = run_watched(command);
  observe_loading("exit");
  observe_check_signal();
  int exit_status = status != NEAP_OK               ? command_fail(neap_error(host))
                    : command->kind == COMMAND_REPL ? run_repl(command)
                                                    : EXIT_SUCCESS;
  // Closing runs the script's finalisers, for which no time is left.
  if (status == NEAP_ERROR_TIME) return observe_finish(exit_status, false);
  watchdog_start();
  exit_status = observe_finish(exit_status, true);
  neap_close(host);
  watchdog_stop();
  return exit_status;
}
