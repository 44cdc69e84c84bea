// A host that already has a lua_State, as a game does. Its scripts get the module, and it passes
// them arrays and a C function.
#include <lauxlib.h>
#include <lualib.h>
#include <neap.h>
#include <stdio.h>

enum { BALLS = 3, FRAMES = 100 };

static const char script[] = "local np = require 'neap'\n"
                             "local speeds = 0\n"
                             "function step(heights, dt)\n"
                             "  speeds = speeds - gravity() * dt\n"
                             "  return np.maximum(heights + speeds * dt, 0)\n"
                             "end";

static neap_status gravity(neap_vm *vm, void *context, neap_array *const *arguments, int count,
                           neap_array **results) {
  (void)arguments;
  if (count) return neap_fail(vm, "takes no arguments, got %d", count);
  return neap_array_number(vm, *(const double *)context, &results[0]);
}

// One wrap serves every frame, since its memory may be refilled between calls.
static bool simulate(neap_vm *vm, double *heights) {
  neap_array *arguments[2] = {NULL, NULL};
  bool done = neap_array_wrap(vm, heights, NEAP_FLOAT64, 1, (int64_t[]){BALLS}, NULL, NULL,
                              &arguments[0]) == NEAP_OK &&
              neap_array_number(vm, 0.01, &arguments[1]) == NEAP_OK;
  for (int frame = 0; frame < FRAMES && done; frame++) {
    neap_array *next;
    done = neap_call(vm, "step", arguments, 2, &next, 1) == NEAP_OK &&
           neap_array_read(next, heights, BALLS * sizeof *heights) == NEAP_OK;
    neap_array_free(next);
  }
  neap_array_free(arguments[0]);
  neap_array_free(arguments[1]);
  return done;
}

int main(void) {
  lua_State *L = luaL_newstate();
  if (!L) return 1;
  luaL_openlibs(L);
  luaL_requiref(L, "neap", luaopen_neap, 0);
  lua_pop(L, 1);

  neap_vm *vm = neap_from_lua(L);
  double on_earth = 9.8, heights[BALLS] = {1, 10, 100};
  bool done = false;
  if (luaL_dostring(L, script) != LUA_OK)
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
  else if (!(done = neap_register(vm, "gravity", gravity, &on_earth, 1) == NEAP_OK &&
                    simulate(vm, heights)))
    fprintf(stderr, "%s\n", neap_error(vm));
  else
    printf("%.3f %.3f %.3f\n", heights[0], heights[1], heights[2]);
  lua_close(L); // which closes the VM
  return !done;
}
