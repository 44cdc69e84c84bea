// np.compile: a program for each signature, of which the latest are kept.
#include "lua/programs/recording.h"

#include <string.h>

enum { MOST_SIGNATURES = 64 };

// A userdata, with these user values:
enum { COMPILED_FUNCTION = 1, COMPILED_PROGRAMS /* a table of them by their addresses */ };

typedef struct {
  int count;
  held_program *programs[MOST_SIGNATURES]; // the latest first
} compiled;

// Reads the arguments, and adds all else that recording them could depend on. Gives the size of the
// structure alone.
static size_t read_signature(call *c, tree *t, int first, int count) {
  t->read_other = NULL;
  tree_read(c, t, first, count, KEEP_NUMBERS);
  size_t size = (size_t)t->bytes.count;
  tree_extend(c, t, (uint64_t)c->vm->default_device);
  for (int i = 0; i < t->arrays.count; i++) {
    const node *n = run_node(c->vm, t->arrays, i);
    uint64_t kind = (uint64_t)(n->residence.device + 1) * (MAX_RANK + 1) + (uint64_t)node_rank(n);
    tree_extend(c, t, (kind * DTYPE_COUNT + node_dtype(n)) * 2 + n->weak);
    for (int axis = 0; axis < node_rank(n); axis++)
      tree_extend(c, t, (uint64_t)node_shape(n)->sizes[axis]);
  }
  return size;
}

static void forget(call *c, int self, int at) {
  compiled *own = lua_touserdata(c->L, self);
  lua_getiuservalue(c->L, self, COMPILED_PROGRAMS);
  lua_pushnil(c->L);
  lua_rawsetp(c->L, -2, own->programs[at]);
  lua_pop(c->L, 1);
  for (own->count--; at < own->count; at++) own->programs[at] = own->programs[at + 1];
}

static void put_first(compiled *own, int at, held_program *held) {
  for (; at > 0; at--) own->programs[at] = own->programs[at - 1];
  own->programs[0] = held;
}

// Whether no array that the program on top of the stack captured has been assigned into since. They
// are also the captures of any function that is being compiled around this call.
static bool is_current(call *c, held_program *held) {
  lua_State *L = c->L;
  if (held->assignments == c->binding->assignments && !c->binding->recording) return true;
  int top = lua_gettop(L);
  bool is_same = true;
  lua_getiuservalue(L, top, HELD_CAPTURES);
  for (lua_pushnil(L); is_same && lua_next(L, top + 1); lua_pop(L, 1)) {
    const handle *h = to_handle(c, -2);
    is_same = h && h->version == (uint64_t)lua_tointeger(L, -1);
    if (h && c->binding->recording) note_capture(c, -2);
  }
  lua_settop(L, top);
  if (is_same) held->assignments = c->binding->assignments;
  return is_same;
}

// Pushes the program, if there is one.
static bool find_program(call *c, int self, structure signature) {
  compiled *own = lua_touserdata(c->L, self);
  for (int at = 0; at < own->count; at++) {
    held_program *held = own->programs[at];
    if (held->signature_size != signature.size ||
        memcmp(held->signature, signature.bytes, signature.size) != 0)
      continue;
    put_first(own, at, held);
    lua_getiuservalue(c->L, self, COMPILED_PROGRAMS);
    lua_rawgetp(c->L, -1, held);
    if (is_current(c, held)) return true;
    forget(c, self, 0);
    break;
  }
  return false;
}

// One that captured a placeholder is good only until that placeholder's scope closes.
static void remember(call *c, int self, int held) {
  held_program *new = lua_touserdata(c->L, held);
  VEC_EACH (constant, new->program->constants)
    if ((*constant)->scope) return;
  lua_getiuservalue(c->L, self, COMPILED_PROGRAMS);
  lua_pushvalue(c->L, held);
  lua_rawsetp(c->L, -2, new);
  lua_pop(c->L, 1);
  compiled *own = lua_touserdata(c->L, self);
  if (own->count == MOST_SIGNATURES) forget(c, self, MOST_SIGNATURES - 1);
  put_first(own, own->count++, new);
}

// The compiled function is at 1, and its arguments follow.
static int record_and_call(call *c) {
  lua_State *L = c->L;
  tree t;
  size_t size = read_signature(c, &t, 2, lua_gettop(L) - 1);
  push_held(c, tree_structure(&t));
  int held = lua_gettop(L);
  lua_getiuservalue(L, 1, COMPILED_FUNCTION);
  open_scope(c, SCOPE_FUNCTION);
  record_program(c, held + 1, held, (vm_program){.arguments = {t.bytes.items, size}}, t.objects,
                 placeholders_like(c, t.arrays), KEEP_NUMBERS);
  remember(c, 1, held);
  node_drop_temporaries(c->vm, t.arrays.first + t.arrays.count);
  return call_program(c, held, t.arrays.first);
}

// Each side gets arrays and tables of its own, as it would from a program.
static int call_directly(call *c, int count) {
  tree t = {0};
  tree_read(c, &t, 1, count, KEEP_NUMBERS);
  lua_getiuservalue(c->L, OWN_VALUE, COMPILED_FUNCTION);
  int fn = lua_gettop(c->L);
  count = tree_push(c, tree_structure(&t), t.objects, t.arrays, true);
  node_drop_temporaries(c->vm, t.arrays.first);
  count = call_recorded(c, fn, count, LUA_MULTRET);
  tree_read(c, &t, fn + 1, count, KEEP_NUMBERS);
  return tree_push(c, tree_structure(&t), t.objects, t.arrays, false);
}

static int call_compiled(call *c) {
  lua_State *L = c->L;
  int count = lua_gettop(L);
  // Free sizes have no place in a signature.
  if (c->vm->scopes.sizes.count) return call_directly(c, count);
  tree t;
  read_signature(c, &t, 1, count);
  if (find_program(c, OWN_VALUE, tree_structure(&t)))
    return call_program(c, lua_gettop(L), t.arrays.first);
  node_drop_temporaries(c->vm, t.arrays.first);
  lua_settop(L, count);
  lua_pushvalue(L, OWN_VALUE);
  lua_insert(L, 1);
  return with_scopes(c, record_and_call);
}

static int compile(call *c) {
  static const function caller = {"_compiled", call_compiled, ANY_NUMBER};
  lua_State *L = c->L;
  check_function(c, 1);
  ((compiled *)lua_newuserdatauv(L, sizeof(compiled), COMPILED_PROGRAMS))->count = 0;
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, COMPILED_FUNCTION);
  lua_newtable(L);
  lua_setiuservalue(L, -2, COMPILED_PROGRAMS);
  push_closure(L, c->binding, &caller);
  return 1;
}

const function compile_functions[] = {
    {"compile", compile, 1, IN_NP},
    {0},
};
