// Running a host's scripts, and calling their functions.
#include "lua/api/values.h"

#include <string.h>

typedef struct {
  const char *code, *name; // a file has only a name
  const char *mode;
  bool is_unreadable;
} chunk;

static int run_chunk(lua_State *L) {
  chunk *c = lua_touserdata(L, 1);
  int outcome = c->code ? luaL_loadbufferx(L, c->code, strlen(c->code),
                                           lua_pushfstring(L, "@%s", c->name), c->mode)
                        : luaL_loadfilex(L, c->name, c->mode);
  c->is_unreadable = outcome == LUA_ERRFILE;
  if (outcome != LUA_OK) return lua_error(L);
  lua_call(L, 0, 0);
  return 0;
}

neap_status neap_run_string(neap_vm *host, const char *code, const char *name) {
  if (host && !code) return api_refuse(host, "%s: the code is NULL", __func__);
  return state_run(host, __func__, run_chunk, &(chunk){code, name ? name : "script", "t"});
}

neap_status neap_run_file(neap_vm *host, const char *path) {
  if (host && !path) return api_refuse(host, "%s: the path is NULL", __func__);
  chunk c = {NULL, path, host && host->vm->options.sandbox ? "t" : "bt"};
  neap_status status = state_run(host, __func__, run_chunk, &c);
  return c.is_unreadable ? NEAP_ERROR_SYSTEM : status;
}

neap_status neap_with_lua(neap_vm *host, lua_CFunction function, void *context) {
  if (host && !function) return api_refuse(host, "%s: the function is NULL", __func__);
  return state_run(host, __func__, function, context);
}

typedef struct {
  neap_vm *host;
  const char *name;
  neap_array *const *arguments;
  int argument_count;
  neap_array **results;
  int result_count;
  bool is_missing;
} request;

static void push_named(lua_State *L, request *r) {
  if (!strchr(r->name, '.')) {
    lua_getglobal(L, r->name);
  } else {
    lua_pushglobaltable(L);
    for (const char *part = r->name, *end = part; *end; part = end + 1) {
      end = strchrnul(part, '.');
      lua_pushlstring(L, part, (size_t)(end - part));
      if (lua_istable(L, -2))
        lua_gettable(L, -2);
      else
        lua_pushnil(L);
      lua_replace(L, 2);
      lua_settop(L, 2);
    }
  }
  if (lua_isfunction(L, 2)) return;
  r->is_missing = luaL_getmetafield(L, 2, "__call") == LUA_TNIL;
  if (r->is_missing)
    luaL_error(L, "neap_call: '%s' is %s%s, and not a function", r->name,
               lua_isnil(L, 2) ? "" : "a ", luaL_typename(L, 2));
  lua_pop(L, 1);
}

static int call_named(lua_State *L) {
  request *r = lua_touserdata(L, 1);
  const state *s = r->host->front_end.state;
  luaL_checkstack(L, MIN(MAX(r->argument_count, r->result_count), LUAI_MAXSTACK) + LUA_MINSTACK,
                  "too many arguments or results");
  push_named(L, r);
  call c = state_call(s, L);
  for (int i = 0; i < r->argument_count; i++)
    push_value(&c, api_lend(r->arguments[i]), r->arguments[i]->is_lua_value);
  lua_call(L, r->argument_count, LUA_MULTRET);
  c = state_call(s, L);
  c.has_site = true; // no line of a script is running
  int given = lua_gettop(L) - 1;
  if (given < r->result_count)
    fail(&c, "'%s' gave %d result%s, and the host wants %d", r->name, given, given == 1 ? "" : "s",
         r->result_count);
  lua_settop(L, r->result_count + 1);
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  for (int i = 0; i < r->result_count; i++) {
    if (!is_value(&c, i + 2))
      fail(&c, "result %d of '%s' must be an array, a number or a table, got %s", i + 1, r->name,
           describe(&c, i + 2));
    take_value(&c, i + 2);
  }
  if (!api_take_results(r->host, r->results, r->result_count)) fail_from_vm(&c);
  return 0;
}

neap_status neap_call(neap_vm *host, const char *name, neap_array *const *arguments,
                      int argument_count, neap_array **results, int result_count) {
  neap_status status =
      api_check_arrays(host, __func__, arguments, argument_count, results, result_count);
  if (status != NEAP_OK) return status;
  if (!name) return api_refuse(host, "%s: the function's name is NULL", __func__);
  request r = {host, name, arguments, argument_count, results, result_count};
  status = state_run(host, __func__, call_named, &r);
  return api_keep_results(r.is_missing ? NEAP_ERROR_ARGUMENT : status, results, result_count);
}
