// Trees of Lua's values. The recursion is at most DEEPEST_STRUCTURE deep.
#include "lua/programs/trees.h"

#include "vm/programs/program.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_STRUCTURE = 16 << 20, FEW_KEYS = 8, STACK_ROOM = 12 };

// So that the encoder never grows the bytes on the heap, where an error would leak them.
static void make_room(call *c, tree *t, size_t more) {
  size_t needed = (size_t)t->bytes.count + more + 2 * (size_t)LONGEST_VARINT;
  if (needed <= (size_t)t->bytes.capacity) return;
  if (needed > LONGEST_STRUCTURE)
    fail(c, "the tables are too large to describe: the limit is 16 MiB of keys and values");
  t->bytes.items =
      memcpy(lua_newuserdatauv(c->L, 2 * needed, 0), t->bytes.items, (size_t)t->bytes.count);
  t->bytes.capacity = (int)(2 * needed);
  lua_replace(c->L, t->objects + 1);
}

static void put(call *c, tree *t, item it) {
  make_room(c, t, it.tag == ITEM_STRING ? (size_t)it.number : 0);
  structure_put(&t->bytes, it);
}

void tree_extend(call *c, tree *t, uint64_t number) {
  make_room(c, t, 0);
  bytecode_put_number(&t->bytes, number);
}

// Its address names it, for as long as the table of objects keeps it alive.
static void put_object(call *c, tree *t, item_tag tag, int index) {
  lua_State *L = c->L;
  lua_Integer address = (lua_Integer)(intptr_t)lua_topointer(L, index);
  if (lua_isnil(L, t->objects)) {
    lua_newtable(L);
    lua_replace(L, t->objects);
  }
  lua_pushvalue(L, index);
  lua_rawseti(L, t->objects, address);
  put(c, t, (item){tag, address});
}

static void add_array(call *c, node_run *arrays, node *n) {
  node_keep_only(c->vm, arrays->first + arrays->count++, n);
}

static int compare_keys(const void *a, const void *b) {
  return structure_precedes(b, a) - structure_precedes(a, b);
}

static item read_key(call *c, int index) {
  if (lua_isinteger(c->L, index)) return (item){ITEM_INTEGER, lua_tointeger(c->L, index)};
  if (lua_type(c->L, index) != LUA_TSTRING)
    fail(c, "a table's keys must be integers or strings, got %s", describe(c, index));
  size_t length;
  const char *text = lua_tolstring(c->L, index, &length);
  return (item){ITEM_STRING, (int64_t)length, text};
}

static void push_key(lua_State *L, const item *key) {
  if (key->tag == ITEM_STRING)
    lua_pushlstring(L, key->text, (size_t)key->number);
  else
    lua_pushinteger(L, key->number);
}

static int64_t count_keys(lua_State *L, int table) {
  int64_t count = 0;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) count++;
  return count;
}

static void read_value(call *c, tree *t, int index, tree_rule rule, int depth);

static void read_table(call *c, tree *t, int table, tree_rule rule, int depth) {
  lua_State *L = c->L;
  if (depth == DEEPEST_STRUCTURE)
    fail(c, "tables are nested more than %d deep: does one contain itself?", DEEPEST_STRUCTURE);
  int top = lua_gettop(L);
  size_t room = (size_t)count_keys(L, table), count = 0;
  item few[FEW_KEYS], *keys = room <= FEW_KEYS ? few : lua_newuserdatauv(L, room * sizeof *keys, 0);
  bool is_sorted = true;
  for (lua_pushnil(L); count < room && lua_next(L, table); lua_pop(L, 1), count++) {
    keys[count] = read_key(c, -2);
    is_sorted = is_sorted && (!count || structure_precedes(&keys[count - 1], &keys[count]));
  }
  if (!is_sorted) qsort(keys, count, sizeof *keys, compare_keys);
  put(c, t, (item){ITEM_TABLE, (int64_t)count});
  for (size_t i = 0; i < count; i++) {
    put(c, t, keys[i]);
    push_key(L, &keys[i]);
    lua_rawget(L, table);
    read_value(c, t, lua_gettop(L), rule, depth + 1);
    lua_pop(L, 1);
  }
  lua_settop(L, top);
}

static bool is_number(lua_State *L, int index) {
  return lua_type(L, index) == LUA_TNUMBER || lua_isboolean(L, index);
}

// It looks at the first table of each level; making the array checks the rest.
static bool is_list_of_numbers(lua_State *L, int index) {
  int top = lua_gettop(L);
  bool is_even = true;
  lua_pushvalue(L, index);
  for (int depth = 0; is_even && depth < MAX_RANK && lua_istable(L, top + 1); depth++) {
    int type = lua_rawgeti(L, top + 1, 1);
    for (lua_pushnil(L); is_even && lua_next(L, top + 1); lua_pop(L, 1))
      is_even = lua_isinteger(L, -2) && lua_type(L, -1) == type &&
                lua_rawlen(L, -1) == lua_rawlen(L, top + 2);
    lua_copy(L, top + 2, top + 1);
    lua_settop(L, top + 1);
  }
  is_even = is_even && is_number(L, top + 1);
  lua_settop(L, top);
  return is_even;
}

// Drawing from a copy of a generator would leave the generator itself where it was.
static bool is_generator(lua_State *L, int index) {
  if (luaL_getmetafield(L, index, "__name") == LUA_TNIL) return false;
  bool found = lua_type(L, -1) == LUA_TSTRING && !strcmp(lua_tostring(L, -1), "neap.Generator");
  lua_pop(L, 1);
  return found;
}

static void read_plain(call *c, tree *t, int index) {
  lua_State *L = c->L;
  int type = lua_type(L, index);
  if (type == LUA_TSTRING || lua_isinteger(L, index))
    put(c, t, read_key(c, index));
  else if (type == LUA_TNUMBER)
    put(c, t,
        (item){ITEM_FLOAT, (int64_t)scalar_from_double(DTYPE_FLOAT64, lua_tonumber(L, index))});
  else if (type == LUA_TBOOLEAN || type == LUA_TNIL)
    put(c, t, (item){type == LUA_TNIL ? ITEM_NIL : ITEM_BOOLEAN, lua_toboolean(L, index)});
  else
    put_object(c, t, ITEM_OBJECT, index);
}

static void read_value(call *c, tree *t, int index, tree_rule rule, int depth) {
  lua_State *L = c->L;
  luaL_checkstack(L, STACK_ROOM, NULL);
  const handle *h = to_handle(c, index);
  if (h && c->binding->recording) note_capture(c, index);
  bool is_lifted = !h && rule != KEEP_NUMBERS &&
                   (rule == LIFT_LISTS ? is_list_of_numbers(L, index) : is_number(L, index));
  node *n = h               ? checked(c, node_keep(c->vm, h->node))
            : is_lifted     ? argument_array(c, index)
            : t->read_other ? t->read_other(c, t, index)
                            : NULL;
  if (n) {
    add_array(c, &t->arrays, n);
    put(c, t, (item){ITEM_ARRAY});
  } else if (lua_istable(L, index) && !is_generator(L, index)) {
    if (rule != LIFT_EVERYTHING && lua_getmetatable(L, index)) {
      put_object(c, t, ITEM_METATABLE, lua_gettop(L));
      lua_pop(L, 1);
    }
    read_table(c, t, index, rule, depth);
  } else if (rule == LIFT_EVERYTHING) {
    fail(c, "a file's arguments and results are arrays and tables of them, got %s",
         describe(c, index));
  } else {
    read_plain(c, t, index);
  }
}

void tree_read(call *c, tree *t, int first, int count, tree_rule rule) {
  luaL_checkstack(c->L, STACK_ROOM, NULL);
  t->arrays = (node_run){c->vm->temporaries.count};
  t->bytes = (byte_vec){t->room, 0, sizeof t->room};
  t->objects = lua_gettop(c->L) + 1;
  lua_settop(c->L, t->objects + 1);
  tree_extend(c, t, (uint64_t)count);
  for (int i = 0; i < count; i++) read_value(c, t, first + i, rule, 0);
}

bool tree_equal(const tree *a, const tree *b) {
  return a->bytes.count == b->bytes.count &&
         !memcmp(a->bytes.items, b->bytes.items, (size_t)a->bytes.count);
}

static bool match_value(call *c, byte_reader *r, int index, node_run *arrays) {
  lua_State *L = c->L;
  item it, key;
  structure_take(r, &it);
  luaL_checkstack(L, STACK_ROOM, NULL);
  if (it.tag == ITEM_ARRAY) {
    if (lua_isnil(L, index) || is_options(c, index)) return false;
    add_array(c, arrays, argument_array(c, index));
    return true;
  }
  if (!lua_istable(L, index) || count_keys(L, index) != it.number) return false;
  for (int64_t i = 0; i < it.number; i++) {
    structure_take(r, &key);
    push_key(L, &key);
    lua_rawget(L, index);
    if (!match_value(c, r, lua_gettop(L), arrays)) return false;
    lua_pop(L, 1);
  }
  return true;
}

void tree_match(call *c, structure wanted, int first, int count) {
  byte_reader r;
  int needed = structure_open(wanted, &r);
  if (count != needed)
    fail(c, "the program takes %d argument%s, but was given %d", needed, needed == 1 ? "" : "s",
         count);
  node_run arrays = {c->vm->temporaries.count};
  for (int i = 0; i < count; i++)
    if (!match_value(c, &r, first + i, &arrays))
      fail(c, "argument %d has the wrong structure: the program takes %s", i + 1,
           tree_text(c, wanted));
}

typedef struct {
  call *call;
  byte_reader reader;
  int objects;
  node_run arrays; // that are left
  bool as_arguments;
} builder;

static void push_array(builder *b) {
  call rest = *b->call; // which drops no temporary
  rest.temporaries = rest.vm->temporaries.count;
  return_array(&rest, run_node(rest.vm, b->arrays, 0));
  b->arrays = run_after(b->arrays, 1);
  if (b->as_arguments) ((handle *)lua_touserdata(rest.L, -1))->scope = 0;
}

// A script may have given the metatable a finaliser since the sandbox last saw it.
static void set_metatable(call *c) {
  if (c->vm->options.sandbox) {
    lua_pushliteral(c->L, "__gc");
    if (lua_rawget(c->L, -2) != LUA_TNIL) fail(c, "__gc is not allowed in the sandbox");
    lua_pop(c->L, 1);
  }
  lua_setmetatable(c->L, -2);
}

static void push_value(builder *b) {
  lua_State *L = b->call->L;
  luaL_checkstack(L, STACK_ROOM, NULL);
  item it;
  structure_take(&b->reader, &it);
  switch (it.tag) {
  case ITEM_ARRAY: push_array(b); break;
  case ITEM_INTEGER:
  case ITEM_STRING: push_key(L, &it); break;
  case ITEM_FLOAT: lua_pushnumber(L, scalar_to_double(DTYPE_FLOAT64, (scalar)it.number)); break;
  case ITEM_BOOLEAN: lua_pushboolean(L, (int)it.number); break;
  case ITEM_NIL: lua_pushnil(L); break;
  case ITEM_OBJECT: lua_rawgeti(L, b->objects, it.number); break;
  case ITEM_METATABLE:
    push_value(b);
    lua_rawgeti(L, b->objects, it.number);
    set_metatable(b->call);
    break;
  case ITEM_TABLE:
    lua_newtable(L);
    for (int64_t i = 0; i < it.number; i++) {
      push_value(b);
      push_value(b);
      lua_rawset(L, -3);
    }
  }
}

int tree_push(call *c, structure s, int objects, node_run arrays, bool as_arguments) {
  builder b = {c, .objects = objects, arrays, as_arguments};
  int count = structure_open(s, &b.reader);
  for (int i = 0; i < count; i++) push_value(&b);
  return count;
}

static const char *pushed_text(call *c) {
  luaL_checkstack(c->L, 1, NULL);
  push_text(c);
  return lua_tostring(c->L, -1);
}

const char *tree_text(call *c, structure s) {
  structure_print(begin_text(c), s);
  return pushed_text(c);
}

const char *tree_name(call *c, structure s, int array) {
  structure_name(begin_text(c), s, array);
  return pushed_text(c);
}

const char *type_text(call *c, const node *n) {
  program_print_type(begin_text(c), NULL, &n->value.type);
  return pushed_text(c);
}
