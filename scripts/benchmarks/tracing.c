// Runs tracing.lua with functions that start and stop a trace, so that one process can time a
// workload both ways in turn. Usage: bench_tracing SCRIPT WORKLOAD TRACE
#include "lua/command/sampler.h"

#include <lua.h>
#include <stdio.h>
#include <stdlib.h>

static neap_status start(neap_vm *vm, void *path, neap_array *const *arguments, int count,
                         neap_array **results) {
  (void)arguments, (void)count, (void)results;
  return neap_trace_start(vm, path);
}

static neap_status stop(neap_vm *vm, void *unused, neap_array *const *arguments, int count,
                        neap_array **results) {
  (void)unused, (void)arguments, (void)count, (void)results;
  return neap_trace_stop(vm);
}

static int define_arg(lua_State *L) {
  char **words = (char **)lua_touserdata(L, 1);
  lua_newtable(L);
  for (int i = 0; words[i]; i++) {
    lua_pushstring(L, words[i]);
    lua_rawseti(L, -2, i);
  }
  lua_setglobal(L, "arg");
  return 0;
}

int main(int count, char **words) {
  if (count != 4) return EXIT_FAILURE;
  neap_options options = NEAP_OPTIONS_INIT;
  options.unhooked = true;
  neap_vm *vm;
  if (neap_open(&options, &vm) != NEAP_OK) return EXIT_FAILURE;
  sampler_open(vm); // as --trace does
  bool failed = neap_register(vm, "start_trace", start, words[3], 0) ||
                neap_register(vm, "stop_trace", stop, NULL, 0) ||
                neap_with_lua(vm, define_arg, (void *)(words + 1)) || neap_run_file(vm, words[1]);
  if (failed) fprintf(stderr, "%s\n", neap_error(vm));
  sampler_close();
  neap_close(vm);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
