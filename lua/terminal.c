// The terminal, for lua/lib/show.lua and lua/lib/progress.lua.
#include "lua/call.h"

#include "base/terminal.h"

#include <unistd.h>

static int describe_terminal(call *c) {
  int descriptor = lua_toboolean(c->L, 1) ? STDERR_FILENO : STDOUT_FILENO;
  terminal_size size = terminal_size_of(descriptor);
  lua_createtable(c->L, 0, 5);
  lua_pushinteger(c->L, size.columns);
  lua_setfield(c->L, -2, "columns");
  lua_pushinteger(c->L, size.rows);
  lua_setfield(c->L, -2, "rows");
  lua_pushboolean(c->L, terminal_is_capable(descriptor));
  lua_setfield(c->L, -2, "is_capable");
  lua_pushboolean(c->L, terminal_has_colour(descriptor));
  lua_setfield(c->L, -2, "has_colour");
  lua_pushboolean(c->L, terminal_has_unicode());
  lua_setfield(c->L, -2, "has_unicode");
  return 1;
}

static int write_status(call *c) {
  fputs(luaL_checkstring(c->L, 1), stderr);
  return 0;
}

// In C, since no Lua runs once a script is stopped. After Ctrl-C, the REPL ends the line.
static int close_bar(call *c) {
  lua_State *L = c->L;
  luaL_checktype(L, 1, LUA_TTABLE);
  bool is_open = lua_getfield(L, 1, "finish") != LUA_TNIL;
  lua_pushnil(L);
  lua_setfield(L, 1, "finish");
  if (is_open && c->vm->stop == ERROR_TIME) fputc('\n', stderr);
  if (is_open && !stop_is_requested(&c->vm->stop)) lua_call(L, 0, 0);
  return 0;
}

const function terminal_functions[] = {
    {"terminal", describe_terminal, 1, IN_CORE},
    {"write_status", write_status, 1, IN_CORE},
    {"close_bar", close_bar, 2, IN_CORE},
    {0},
};
