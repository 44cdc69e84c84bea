// The neap command: runs a script in a Lua state that can require "neap".
#include "backends/module.h"
#include "lua/binding.h"
#include "lua/command/arguments.h"
#include "lua/command/traceback.h"
#include "lua/repl/repl.h"
#include "vm/devices.h"

#include <errno.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static int open_module(lua_State *L) {
  binding_open(L, lua_touserdata(L, lua_upvalueindex(1)));
  return 1;
}

static void preload_module(lua_State *L, vm_options *options) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushlightuserdata(L, options);
  lua_pushcclosure(L, open_module, 1);
  lua_setfield(L, -2, "neap");
  lua_pop(L, 1);
}

// The script is at 0, its arguments follow, and the command and its options come before.
static void define_arg(lua_State *L, const command *command) {
  lua_newtable(L);
  for (int i = 0; i < command->count; i++) {
    lua_pushstring(L, command->words[i]);
    lua_rawseti(L, -2, i - command->script);
  }
  lua_setglobal(L, "arg");
}

static void require_module(lua_State *L) {
  lua_getglobal(L, "require");
  lua_pushliteral(L, "neap");
  lua_call(L, 1, 1);
}

static void run_code(lua_State *L, const char *code) {
  if (luaL_loadbuffer(L, code, strlen(code), "=(command line)") != LUA_OK) lua_error(L);
  require_module(L);
  lua_setglobal(L, "np");
  lua_call(L, 0, 0);
}

static void run_script(lua_State *L, const command *command) {
  if (luaL_loadfile(L, command->path) != LUA_OK) lua_error(L);
  int count = command->count - command->script - 1;
  luaL_checkstack(L, count, "too many arguments to the script");
  for (int i = 1; i <= count; i++) lua_pushstring(L, command->words[command->script + i]);
  lua_call(L, count, 0);
}

static int run_protected(lua_State *L) {
  command *command = lua_touserdata(L, 1);
  lua_gc(L, LUA_GCSTOP); // the libraries make no garbage
  luaL_openlibs(L);
  preload_module(L, &command->options);
  define_arg(L, command);
  lua_gc(L, LUA_GCRESTART);
  lua_gc(L, LUA_GCGEN, 0, 0); // the incremental mode falls behind on arrays' finalisers
  // A missing device is reported before the script has done anything.
  if (command->options.device) require_module(L);
  if (command->code)
    run_code(L, command->code);
  else if (command->kind == COMMAND_SCRIPT)
    run_script(L, command);
  return 0;
}

static int fail(const char *message) {
  fflush(stdout); // so that the message comes last where the two streams meet
  fprintf(stderr, "neap: %s\n", message ? message : "unknown error");
  return EXIT_FAILURE;
}

static void raise_interrupt(lua_State *L, lua_Debug *frame) {
  (void)frame;
  luaL_error(L, "interrupted");
}

static void interrupt(void *L) { lua_sethook(L, raise_interrupt, LUA_MASKCOUNT, 1); }

static const char *call_for_repl(void *L, lua_CFunction function, void *argument) {
  lua_sethook(L, NULL, 0, 0);
  lua_settop(L, 1); // the message handler
  lua_pushcfunction(L, function);
  lua_pushlightuserdata(L, argument);
  return lua_pcall(L, 1, 0, 1) == LUA_OK ? NULL : lua_tostring(L, -1);
}

static int run_repl(lua_State *L, const command *command) {
  error_info error;
  const repl_module *repl = module_load("repl", &error);
  char **script = command->script ? command->words + command->script : NULL;
  return repl ? repl->run(&(repl_host){L, call_for_repl, interrupt, script}) : fail(error.message);
}

static int run(command *command) {
  lua_State *L = luaL_newstate();
  if (!L) return fail("out of memory");
  lua_pushcfunction(L, traceback_describe_error);
  lua_pushcfunction(L, run_protected);
  lua_pushlightuserdata(L, command);
  int status = lua_pcall(L, 1, 0, 1) == LUA_OK ? EXIT_SUCCESS : fail(lua_tostring(L, -1));
  if (status == EXIT_SUCCESS && command->kind == COMMAND_REPL) status = run_repl(L, command);
  lua_close(L);
  return status;
}

static void print_device(void *context, const device_entry *entry) {
  (void)context;
  printf("%-8s%s%s\n", entry->name,
         entry->exists ? "" : "none: ", entry->description ? entry->description : "");
}

// Lua's print ignores a failed write. This runs at exit so that os.exit cannot skip it.
static void check_output(void) {
  int failure = fflush(stdout) == 0 ? 0 : errno;
  if (!ferror(stdout)) return;
  fprintf(stderr, "neap: cannot write to standard output%s%s\n", failure ? ": " : "",
          failure ? strerror(failure) : "");
  fflush(NULL);
  _Exit(EXIT_FAILURE);
}

int main(int count, char **words) {
  command command;
  error_info error;
  atexit(check_output);
  if (!command_parse(&command, count, words, &error)) {
    fprintf(stderr, "neap: %s\nTry 'neap --help'.\n", error.message);
    return EXIT_USAGE;
  }
  switch (command.kind) {
  case COMMAND_HELP: fputs(command_usage, stdout); return EXIT_SUCCESS;
  case COMMAND_VERSION: puts("neap " NEAP_VERSION); return EXIT_SUCCESS;
  case COMMAND_DEVICES: devices_list(true, print_device, NULL); return EXIT_SUCCESS;
  default: return run(&command);
  }
}
