// Reading arguments that are not arrays: integers, axes, shapes, dtypes and options.
#include "lua/call.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_QUOTED = 60 };

const char *describe(call *c, int index) {
  lua_State *L = c->L;
  if (to_handle(c, index)) return "an array";
  if (to_free_size(c, index)) return "a free size, which serves only as a size in a shape";
  switch (lua_type(L, index)) {
  case LUA_TNONE:
  case LUA_TNIL: return "nil";
  case LUA_TBOOLEAN:
  case LUA_TNUMBER: return luaL_tolstring(L, lua_absindex(L, index), NULL);
  case LUA_TSTRING:
    return lua_rawlen(L, index) > LONGEST_QUOTED
               ? "a long string"
               : lua_pushfstring(L, "the string \"%s\"", lua_tostring(L, index));
  default: return lua_pushfstring(L, "a %s", luaL_typename(L, index));
  }
}

const char *suggestion(call *c, const char *word, const char *const *candidates, size_t count) {
  const char *nearest = text_nearest(word, candidates, count);
  return nearest ? lua_pushfstring(c->L, "; did you mean \"%s\"?", nearest) : "";
}

int64_t argument_integer(call *c, int index, const char *what) {
  int is_whole = 0;
  int64_t value = lua_type(c->L, index) == LUA_TNUMBER ? lua_tointegerx(c->L, index, &is_whole) : 0;
  if (!is_whole) {
    const char *advice = to_handle(c, index) ? ": read it with :item()" : "";
    fail(c, "%s must be an integer, got %s%s", what, describe(c, index), advice);
  }
  return value;
}

const char *argument_string(call *c, int index, const char *what, size_t *length) {
  if (lua_type(c->L, index) != LUA_TSTRING)
    fail(c, "%s must be a string, got %s", what, describe(c, index));
  return lua_tolstring(c->L, index, length);
}

const char *argument_path(call *c, int index) {
  if (c->vm->options.sandbox) fail(c, "files are not allowed in the sandbox");
  size_t length;
  const char *path = argument_string(c, index, "the path", &length);
  if (strlen(path) != length) fail(c, "the path has a zero byte in it");
  return path;
}

int argument_axis(call *c, int index, int rank) {
  int64_t axis = argument_integer(c, index, "an axis");
  if (axis == 0) fail(c, "axis 0 is out of range: indices start at 1");
  if (axis > rank || axis < -rank)
    fail(c, "axis %" PRId64 " is out of range for an array of rank %d", axis, rank);
  return (int)(axis < 0 ? axis + rank : axis - 1);
}

int64_t argument_length(call *c, int index, const char *what) {
  lua_State *L = c->L;
  if (!lua_istable(L, index)) fail(c, "%s must be a table, got %s", what, describe(c, index));
  index = lua_absindex(L, index);
  int64_t length = (int64_t)lua_rawlen(L, index), count = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1), count++)
    if (!lua_isinteger(L, -2) || lua_tointeger(L, -2) < 1 || lua_tointeger(L, -2) > length)
      fail(c, "%s must be a list with no gaps, but it has the key %s", what, describe(c, -2));
  if (count != length) fail(c, "%s must be a list with no gaps, but it has a nil in it", what);
  return length;
}

shape argument_sizes(call *c, int index) {
  if (lua_type(c->L, index) == LUA_TNUMBER || to_free_size(c, index))
    return (shape){1, {argument_size(c, index, "a size")}};
  if (!lua_istable(c->L, index))
    fail(c, "a shape must be a table or an integer, got %s", describe(c, index));
  int64_t rank = argument_length(c, index, "a shape");
  if (rank > MAX_RANK)
    fail(c, "the shape has %" PRId64 " axes, and the limit is %d", rank, MAX_RANK);
  shape result = {(int)rank};
  for (int i = 0; i < rank; i++) {
    lua_rawgeti(c->L, index, i + 1);
    result.sizes[i] = argument_size(c, -1, "a size");
    lua_pop(c->L, 1);
  }
  return result;
}

shape argument_shape(call *c, int index) {
  shape result = argument_sizes(c, index);
  if (!shape_check_free(&result, &c->vm->error)) fail_from_vm(c);
  return result;
}

unsigned argument_axes(call *c, int index, int rank) {
  if (!lua_istable(c->L, index)) return 1U << argument_axis(c, index, rank);
  unsigned axes = 0;
  for (int64_t i = 1, count = argument_length(c, index, "the axes"); i <= count; i++) {
    lua_rawgeti(c->L, index, i);
    int axis = argument_axis(c, -1, rank);
    lua_pop(c->L, 1);
    if (axes >> axis & 1) fail(c, "axis %d is repeated", axis + 1);
    axes |= 1U << axis;
  }
  return axes;
}

dtype optional_dtype(call *c, int index) {
  return lua_isnil(c->L, index) ? DTYPE_COUNT : argument_dtype(c, index);
}

dtype argument_dtype(call *c, int index) {
  size_t length;
  const char *name = argument_string(c, index, "a dtype", &length);
  for (int type = 0; type < DTYPE_COUNT; type++)
    if (!strcmp(name, dtype_names[type]) && strlen(name) == length) return (dtype)type;
  if (!strcmp(name, "float") || !strcmp(name, "int"))
    fail(c, "unknown dtype \"%s\"; did you mean \"%s64\"?", name, name);
  fail(c, "unknown dtype \"%.40s\"%s", name, suggestion(c, name, dtype_names, DTYPE_COUNT));
}

bool is_options(const call *c, int index) {
  if (!lua_istable(c->L, index)) return false;
  index = lua_absindex(c->L, index);
  for (lua_pushnil(c->L); lua_next(c->L, index); lua_pop(c->L, 1)) {
    if (lua_type(c->L, -2) != LUA_TSTRING) continue;
    lua_pop(c->L, 2);
    return true;
  }
  return false;
}

static _Noreturn void fail_unknown_option(call *c, const char *key, const char *const *names,
                                          size_t count) {
  const char *nearest = suggestion(c, key, names, count);
  if (*nearest) fail(c, "unknown option \"%s\"%s", key, nearest);
  luaL_Buffer list;
  luaL_buffinit(c->L, &list);
  for (size_t i = 0; i < count; i++) {
    luaL_addstring(&list, i ? ", " : "");
    luaL_addstring(&list, names[i]);
  }
  luaL_pushresult(&list);
  fail(c, "unknown option \"%s\"; the options are: %s", key,
       count ? lua_tostring(c->L, -1) : "none");
}

void check_function(call *c, int index) {
  if (lua_isfunction(c->L, index)) return;
  if (luaL_getmetafield(c->L, index, "__call") == LUA_TNIL)
    fail(c, "expected a function to call, got %s", describe(c, index));
  lua_pop(c->L, 1);
}

int argument_device(call *c, int index) {
  size_t length;
  const char *name = argument_string(c, index, "a device", &length);
  if (strlen(name) != length) fail(c, "the device's name has a zero byte in it");
  int device = devices_find(c->vm, name);
  if (device == DEVICE_NONE) fail_from_vm(c);
  return device;
}

int optional_device(call *c, int index) {
  return lua_isnil(c->L, index) ? DEVICE_NONE : argument_device(c, index);
}

void check_options(call *c, int index, const char *const *names) {
  lua_State *L = c->L;
  if (lua_isnoneornil(L, index)) return;
  if (!lua_istable(L, index))
    fail(c, "options go in a table, such as {%s = ...}; got %s", names[0] ? names[0] : "name",
         describe(c, index));
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING)
      fail(c, "options have only string keys, got the key %s", describe(c, -2));
    const char *key = lua_tostring(L, -2);
    size_t i = 0;
    while (names[i] && strcmp(key, names[i]) != 0) i++;
    if (!names[i]) fail_unknown_option(c, key, names, i);
  }
}

int push_option(const call *c, int options, const char *name) {
  if (lua_istable(c->L, options))
    lua_getfield(c->L, options, name);
  else
    lua_pushnil(c->L);
  return lua_gettop(c->L);
}

bool optional_flag(call *c, int options, const char *name) {
  int flag = push_option(c, options, name);
  if (!lua_isnil(c->L, flag) && !lua_isboolean(c->L, flag))
    fail(c, "%s must be true or false, got %s", name, describe(c, flag));
  return lua_toboolean(c->L, flag);
}

int argument_keyword(call *c, int index, const char *const *names, int *options) {
  lua_State *L = c->L;
  // { axis = nil } is an empty table, and must not mean "no axes".
  bool is_last_table =
      lua_istable(L, index) && lua_rawlen(L, index) == 0 && lua_isnil(L, index + 1);
  if (is_last_table || is_options(c, index)) {
    if (!lua_isnil(L, index + 1)) fail(c, "the table of options must come last");
    lua_copy(L, index, index + 1);
    lua_pushnil(L);
    lua_replace(L, index);
  }
  *options = index + 1;
  if (lua_isnil(L, *options)) return index;
  check_options(c, *options, names);
  int named = push_option(c, *options, names[0]);
  if (!lua_isnil(L, named) && !lua_isnil(L, index)) fail(c, "%s is given twice", names[0]);
  return lua_isnil(L, named) ? index : named;
}

static bool is_axis(const call *c, int index, int rank) {
  lua_Integer axis = lua_tointeger(c->L, index);
  return axis != 0 && axis >= -rank && axis <= rank;
}

reduction_arguments argument_reduction(call *c, int index, const char *const *names) {
  reduction_arguments r = {argument_array(c, index)};
  // np.max(a, b) and np.max(a, 0.5) are attempts at np.maximum.
  bool is_operand = to_handle(c, index + 1) || (lua_type(c->L, index + 1) == LUA_TNUMBER &&
                                                !is_axis(c, index + 1, node_rank(r.array)));
  const char *advice = is_operand ? surplus_advice(c->function->name) : "";
  if (*advice)
    fail(c, "%s is not an axis of an array of rank %d (indices start at 1)%s",
         describe(c, index + 1), node_rank(r.array), advice);
  int axes = argument_keyword(c, index + 1, names, &r.options), rank = node_rank(r.array);
  r.axes = lua_isnil(c->L, axes) ? (1U << rank) - 1 : argument_axes(c, axes, rank);
  r.keepdims = optional_flag(c, r.options, "keepdims");
  return r;
}
