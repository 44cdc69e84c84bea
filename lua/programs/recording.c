// Recording Lua functions, with the arrays that they capture and the random numbers that they draw.
#include "lua/programs/recording.h"

#include <string.h>

#define HELD_TYPE "neap.program"

// Of a function that is becoming a program.
typedef struct recording {
  int depth;    // of its scope
  int self;     // references in the registry: to this,
  int captures; // to HELD_CAPTURES,
  int draws;    // and to the table that core.recording gives
  struct recording *outer;
} recording;

typedef struct {
  call *call;
  int (*work)(call *c);
} scoped_work;

static int run_work(lua_State *L) {
  const scoped_work *w = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return w->work(w->call);
}

static void end_recording(call *c) {
  recording r = *c->binding->recording;
  c->binding->recording = r.outer;
  luaL_unref(c->L, LUA_REGISTRYINDEX, r.draws);
  luaL_unref(c->L, LUA_REGISTRYINDEX, r.captures);
  luaL_unref(c->L, LUA_REGISTRYINDEX, r.self);
}

// The error is caught and raised again, since a to-be-closed value would stay open in a coroutine
// that failed.
int with_scopes(call *c, int (*work)(call *c)) {
  lua_State *L = c->L;
  note_site(c);
  luaL_checkstack(L, 2, NULL);
  int depth = c->vm->scopes.depth;
  lua_pushcfunction(L, run_work);
  lua_insert(L, 1);
  lua_pushlightuserdata(L, &(scoped_work){c, work});
  c->vm->scopes.holds++;
  int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
  node_drop_temporaries(c->vm, c->temporaries);
  while (c->binding->recording && c->binding->recording->depth > depth) end_recording(c);
  scopes_release(c->vm, depth);
  return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

void open_scope(call *c, scope_kind kind) {
  if (!scope_open(c->vm, kind)) fail_from_vm(c);
}

void keep_run(call *c, node_run run) {
  if (!run_append(c->vm, run)) fail_from_vm(c);
}

node_run placeholders_like(call *c, node_run nodes) {
  vm *vm = c->vm;
  int first = vm->temporaries.count;
  for (int i = 0; i < nodes.count; i++) {
    const node *n = run_node(vm, nodes, i);
    if (!scope_allows_use(vm, n)) fail_from_vm(c);
    checked(c, scope_placeholder(vm, vm->scopes.depth, &n->value.type,
                                 (residence){n->residence.device}, n->weak && !node_rank(n)));
  }
  return run_since(vm, first);
}

static int call_protected(call *c, int fn, int count, int wanted) {
  site where = c->vm->site;
  luaL_checkstack(c->L, LUA_MINSTACK, NULL);
  lua_pushvalue(c->L, fn);
  lua_insert(c->L, -count - 1);
  trace_activity previous = trace_begin(c->vm->trace, TRACE_SCRIPT, "Lua");
  int status = lua_pcall(c->L, count, wanted, 0);
  trace_end(c->vm->trace, &previous);
  c->vm->site = where;
  return status;
}

int call_recorded(call *c, int fn, int count, int wanted) {
  int below = lua_gettop(c->L) - count;
  if (call_protected(c, fn, count, wanted) != LUA_OK) lua_error(c->L);
  luaL_checkstack(c->L, LUA_MINSTACK, NULL);
  return lua_gettop(c->L) - below;
}

void note_capture(call *c, int index) {
  lua_State *L = c->L;
  handle *h = lua_touserdata(L, index);
  index = lua_absindex(L, index);
  luaL_checkstack(L, 3, NULL);
  for (const recording *r = c->binding->recording; r; r = r->outer) {
    uint32_t id = c->vm->scopes.open[r->depth - 1].id;
    if (h->scope >= id || h->node->scope >= id) return;
    h->is_captured = true;
    lua_rawgeti(L, LUA_REGISTRYINDEX, r->captures);
    lua_pushvalue(L, index);
    lua_pushinteger(L, (lua_Integer)h->version);
    lua_rawset(L, -3);
    lua_pop(L, 1);
  }
}

// The assignment would happen once, now, however often the function runs; or it would leave a
// placeholder where the array was.
void check_assignment(call *c, const handle *h, const node *updated) {
  const scope_stack *s = &c->vm->scopes;
  int deferring = MAX(scope_find(s, SCOPE_FUNCTION), scope_find(s, SCOPE_BODY));
  if ((deferring && h->scope < s->open[deferring - 1].id) || (updated && h->scope < updated->scope))
    fail(c, "a function that is being recorded cannot assign into its argument, or into an array "
            "from outside it: assign into a :copy(), and return that");
}

static int collect_held(lua_State *L) {
  held_program *held = lua_touserdata(L, 1);
  if (held->owner->vm) program_free(held->owner->vm, held->program);
  held->program = NULL;
  return 0;
}

held_program *push_held(call *c, structure signature) {
  lua_State *L = c->L;
  held_program *held = lua_newuserdatauv(L, sizeof *held + signature.size, HELD_VALUES);
  *held = (held_program){NULL, c->binding, .signature_size = signature.size};
  if (signature.size) memcpy(held->signature, signature.bytes, signature.size);
  if (luaL_newmetatable(L, HELD_TYPE)) {
    lua_pushcfunction(L, collect_held);
    lua_setfield(L, -2, "__gc");
  }
  lua_setmetatable(L, -2);
  return held;
}

static int push_new_reference(lua_State *L) {
  lua_newtable(L);
  lua_pushvalue(L, -1);
  return luaL_ref(L, LUA_REGISTRYINDEX);
}

// Makes the innermost scope's recording the binding's, and pushes its table of draws. It is kept in
// a userdata, since with_scopes ends it if there is an error.
static void begin_recording(call *c, int held) {
  lua_State *L = c->L;
  recording *r = lua_newuserdatauv(L, sizeof *r, 0);
  *r = (recording){c->vm->scopes.depth, .outer = c->binding->recording};
  r->captures = push_new_reference(L);
  lua_setiuservalue(L, held, HELD_CAPTURES);
  r->draws = push_new_reference(L);
  lua_rotate(L, -2, 1);
  r->self = luaL_ref(L, LUA_REGISTRYINDEX);
  c->binding->recording = r;
}

// Each entry of the table is {stream, seed, draws}.
static void add_seeds(call *c, int table, int held, vm_program *parts) {
  lua_State *L = c->L;
  parts->seed_count = (int)lua_rawlen(L, table);
  uint64_t *draws = lua_newuserdatauv(L, sizeof *draws * (size_t)parts->seed_count, 0);
  parts->draws = draws;
  lua_createtable(L, parts->seed_count, 0);
  for (int i = 0; i < parts->seed_count; i++, lua_pop(L, 3)) {
    lua_rawgeti(L, table, i + 1);
    lua_getfield(L, -1, "stream");
    lua_rawseti(L, -3, i + 1);
    lua_getfield(L, -1, "seed");
    checked(c, node_keep(c->vm, to_handle(c, -1)->node));
    lua_getfield(L, -2, "draws");
    draws[i] = (uint64_t)lua_tointeger(L, -1);
  }
  lua_setiuservalue(L, held, HELD_STREAMS);
}

void record_program(call *c, int fn, int held, vm_program parts, int objects, node_run placeholders,
                    tree_rule rule) {
  lua_State *L = c->L;
  vm *vm = c->vm;
  int top = lua_gettop(L), draws = top + 1;
  begin_recording(c, held);
  int count = tree_push(c, parts.arguments, objects, placeholders, true);
  count = call_recorded(c, fn, count, LUA_MULTRET);
  tree results = {0};
  tree_read(c, &results, draws + 1, count, rule);
  end_recording(c);
  int first = vm->temporaries.count;
  keep_run(c, placeholders);
  add_seeds(c, draws, held, &parts);
  node_run inputs = run_since(vm, first);
  array_type *types = lua_newuserdatauv(L, sizeof *types * (size_t)placeholders.count, 0);
  bool *weak = lua_newuserdatauv(L, sizeof *weak * (size_t)results.arrays.count, 0);
  for (int i = 0; i < placeholders.count; i++) types[i] = run_node(vm, placeholders, i)->value.type;
  for (int i = 0; i < results.arrays.count; i++) weak[i] = run_node(vm, results.arrays, i)->weak;
  parts.argument_count = placeholders.count;
  parts.argument_types = types;
  parts.result_count = results.arrays.count;
  parts.results = tree_structure(&results);
  parts.weak_results = weak;
  parts.body = scope_write(vm, inputs, results.arrays);
  held_program *own = lua_touserdata(L, held);
  if (parts.body) own->program = program_new(vm, &parts, run_since(vm, first + inputs.count));
  if (!own->program) fail_from_vm(c);
  scope_close(vm);
  own->assignments = c->binding->assignments;
  lua_pushvalue(L, results.objects);
  lua_setiuservalue(L, held, HELD_RESULT_OBJECTS);
  lua_pushvalue(L, objects);
  lua_setiuservalue(L, held, HELD_ARGUMENT_OBJECTS);
  lua_settop(L, top);
}

static void take_seed(call *c, int held, int index, uint64_t draws) {
  lua_State *L = c->L;
  int top = lua_gettop(L), before = c->vm->temporaries.count;
  lua_rawgeti(L, LUA_REGISTRYINDEX, c->binding->seeder);
  lua_pushinteger(L, (lua_Integer)draws);
  if (lua_getiuservalue(L, held, HELD_STREAMS) == LUA_TTABLE) lua_rawgeti(L, -1, index + 1);
  lua_copy(L, -1, top + 3);
  lua_settop(L, top + 3);
  if (call_protected(c, top + 1, 2, 1) != LUA_OK) {
    node_drop_temporaries(c->vm, c->temporaries);
    lua_error(L);
  }
  node_keep_only(c->vm, before, argument_as(c, top + 2, DTYPE_UINT64));
  lua_settop(L, top);
}

int call_program(call *c, int held, int first) {
  vm *vm = c->vm;
  vm_program *p = ((held_program *)lua_touserdata(c->L, held))->program;
  if (!p) fail(c, "this function has been collected");
  for (int i = 0; i < p->seed_count; i++) take_seed(c, held, i, p->draws[i]);
  if (!(vm->scopes.depth ? program_record_call(vm, p, first) : program_call(vm, p, first)))
    fail_from_vm(c);
  lua_getiuservalue(c->L, held, HELD_RESULT_OBJECTS);
  return tree_push(c, p->results, lua_gettop(c->L),
                   run_since(vm, vm->temporaries.count - p->result_count), false);
}

static int set_seeder(call *c) {
  lua_rawseti(c->L, LUA_REGISTRYINDEX, c->binding->seeder);
  return 0;
}

static int get_scope(call *c) {
  const scope_stack *s = &c->vm->scopes;
  uint32_t branch = 0;
  for (int i = 0; i < s->depth; i++)
    if (s->open[i].kind == SCOPE_BODY && !s->open[i].step) branch = s->open[i].id;
  lua_pushinteger(c->L, scope_current(s));
  lua_pushinteger(c->L, branch);
  return 2;
}

// The table of draws or nil, and then the step of each loop that is being recorded both inside it
// and inside the scope that is given.
static int get_recording(call *c) {
  lua_Integer outer = lua_tointeger(c->L, 1);
  lua_settop(c->L, 0);
  const recording *r = c->binding->recording;
  const scope_stack *s = &c->vm->scopes;
  luaL_checkstack(c->L, MOST_NESTING + LUA_MINSTACK, NULL);
  if (r)
    lua_rawgeti(c->L, LUA_REGISTRYINDEX, r->draws);
  else
    lua_pushnil(c->L);
  for (int i = r ? r->depth : 0; i < s->depth; i++)
    if (s->open[i].step && s->open[i].id > outer) return_array(c, s->open[i].step);
  return lua_gettop(c->L);
}

static int new_seed(call *c) {
  note_site(c);
  return return_array(c, scope_placeholder(c->vm, c->binding->recording->depth,
                                           &(array_type){DTYPE_UINT64}, (residence){DEVICE_NONE},
                                           false));
}

const function recording_functions[] = {
    {"seeder", set_seeder, 1, IN_CORE},
    {"scope", get_scope, 0, IN_CORE},
    {"recording", get_recording, 1, IN_CORE},
    {"new_seed", new_seed, 0, IN_CORE},
    {0},
};
