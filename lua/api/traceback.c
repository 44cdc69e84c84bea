// Describing an error that no script caught.
#include "lua/api/traceback.h"

#include <lauxlib.h>
#include <stdbool.h>
#include <string.h>

// Finding a level takes time in proportion to it, and an overflowed stack has 200,000 of them.
enum { MOST_FRAMES = 16, DEEPEST_LEVEL = 1000 };

// Finds the next frame past *level that is neither C nor one of Neap's own Lua functions.
static bool next_user_frame(lua_State *L, int *level, lua_Debug *frame) {
  while (++*level < DEEPEST_LEVEL && lua_getstack(L, *level, frame)) {
    lua_getinfo(L, "Sln", frame);
    if (frame->currentline > 0 && strcmp(frame->source, "=[neap]") != 0) return true;
  }
  return false;
}

static void push_place(lua_State *L) {
  lua_Debug frame;
  int level = 0;
  if (next_user_frame(L, &level, &frame))
    lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
  else
    lua_pushliteral(L, "");
}

// A __tostring that fails must not hide the error that it was to describe.
static void push_object_text(lua_State *L, int object) {
  if (luaL_getmetafield(L, object, "__tostring") != LUA_TNIL) {
    lua_pushvalue(L, object);
    if (lua_pcall(L, 1, 1, 0) == LUA_OK && lua_isstring(L, -1)) return;
    lua_pop(L, 1);
  }
  if (lua_isnumber(L, object))
    luaL_tolstring(L, object, NULL);
  else
    lua_pushfstring(L, "(error object is a %s value)", luaL_typename(L, object));
}

static void push_frame(lua_State *L, const lua_Debug *frame) {
  lua_pushfstring(L, "\n\t%s:%d: in ", frame->short_src, frame->currentline);
  if (strcmp(frame->what, "main") == 0)
    lua_pushliteral(L, "main chunk");
  else if (frame->name)
    lua_pushfstring(L, "function '%s'", frame->name);
  else
    lua_pushfstring(L, "function <%s:%d>", frame->short_src, frame->linedefined);
  lua_concat(L, 2);
}

static void push_traceback(lua_State *L) {
  lua_Debug frame;
  int level = 0, frames = 0;
  lua_pushliteral(L, "\nstack traceback:");
  while (frames <= MOST_FRAMES && next_user_frame(L, &level, &frame)) {
    if (frames++ < MOST_FRAMES)
      push_frame(L, &frame);
    else
      lua_pushliteral(L, "\n\t...");
    lua_concat(L, 2);
  }
  if (frames > 1) return;
  lua_pop(L, 1);
  lua_pushliteral(L, "");
}

int traceback_describe_error(lua_State *L) {
  if (lua_type(L, 1) != LUA_TSTRING) {
    push_place(L);
    push_object_text(L, 1);
    lua_concat(L, 2);
  }
  push_traceback(L);
  lua_concat(L, 2);
  return 1;
}
