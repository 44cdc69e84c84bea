// Holding Lua itself to the limits: its allocator, and the hook that stops its loops.
#include "lua/api/state.h"

#include "lua/tracing.h"

enum {
  HOOK_PERIOD = 100, // instructions
  LARGE_BLOCK = 64 << 10,
  LEAST_GROWTH = 16, // between collections, as a fraction of the limit
};

static bool *stop_mark(lua_State *thread) { return lua_getextraspace(thread); }

// Once stopped, a script gets no large block, since each may take long to fill, and no coroutine,
// since each would have instructions of its own to spend before its first hook.
static bool may_grow(const vm *vm, const void *block, size_t old, size_t size) {
  if (stop_is_requested(&vm->stop) && (size >= LARGE_BLOCK || (!block && old == LUA_TTHREAD)))
    return false;
  return budget_allows(vm, block ? size - old : size);
}

// For a new block, `old` is the type of what it will hold.
static void *allocate(void *context, void *block, size_t old, size_t size) {
  neap_vm *host = ((state *)context)->host;
  size_t before = block ? old : 0;
  void *resized = NULL;
  if (!size) {
    memory_free(block);
  } else {
    if (size > before && !may_grow(host->vm, block, old, size)) return NULL;
    resized = block ? memory_resize(block, size) : memory_allocate(size);
    if (!resized) return NULL;
  }
  host->budget.heap_bytes += size - before;
  return resized;
}

state *limits_state(lua_State *L) {
  void *context;
  lua_getallocf(L, &context);
  return context;
}

static void hook(lua_State *L, lua_Debug *frame);

static void set_hook(lua_State *L, int period) {
  bool is_traced = limits_state(L)->host->vm->trace;
  if (is_traced && !period) period = HOOK_PERIOD;
  lua_sethook(L, hook, (period ? LUA_MASKCOUNT : 0) | (is_traced ? LUA_MASKRET : 0), period);
}

// From now on each instruction raises again, so pcall gains nothing.
static void note_stop(state *s, lua_State *L, const error_info *cause) {
  if (!s->stopped.code) {
    lua_Debug frame;
    if (find_user_frame(L, 0, &frame))
      error_set(&s->stopped, cause->code, "%s:%d: %s", frame.short_src, frame.currentline,
                cause->message);
    else
      s->stopped = *cause;
  }
  set_hook(L, 1);
  set_hook(s->main, 1);
}

static void note_stopped_work(binding *b, const error_info *cause) {
  note_stop(limits_state(b->L), b->L, cause);
}

// Lua's emergency collection runs no finaliser and so frees no array, and its string buffers get
// none at all. So garbage goes each time that half of the remaining room has been used.
static void keep_room(state *s, lua_State *L) {
  vm *vm = s->host->vm;
  size_t limit = budget_limit(vm), used = budget_used(vm);
  size_t before = s->used_after_collection = MIN(s->used_after_collection, used);
  if (used - before <= MAX((limit - MIN(before, limit)) / 2, limit / LEAST_GROWTH)) return;
  s->binding->L = L;
  vm_collect(vm, true);
  s->used_after_collection = budget_used(vm);
}

static void hook(lua_State *L, lua_Debug *frame) {
  state *s = limits_state(L);
  if (s->host->vm->trace) tracing_sample(L, s->host->vm);
  if (frame->event != LUA_HOOKCOUNT) return;
  error_info cause;
  if (stop_check(&s->host->vm->stop, &cause)) {
    if (lua_gethookcount(L) == 1) set_hook(L, s->is_hooked ? HOOK_PERIOD : 0);
    if (s->host->budget.limit) keep_room(s, L);
    return;
  }
  note_stop(s, L, &cause);
  *stop_mark(L) = L != s->main;
  // Lua raises this very string as a memory error, which goes to no message handler. One that
  // xpcall had set would run inside this hook, where nothing could stop it.
  lua_pushliteral(L, "not enough memory");
  lua_error(L);
}

bool limits_have_stopped(lua_State *thread) { return *stop_mark(thread); }

void limits_rearm(state *s) {
  s->stopped.code = ERROR_NONE;
  set_hook(s->main, s->is_hooked ? HOOK_PERIOD : 0);
  s->binding->on_stop = note_stopped_work;
}

static void retrace(void *context) {
  state *s = context;
  if (s->stopped.code) return;
  set_hook(s->main, s->is_hooked ? HOOK_PERIOD : 0);
  set_hook(s->current, s->is_hooked ? HOOK_PERIOD : 0);
}

void limits_install(state *s) {
  vm *vm = s->host->vm;
  lua_State *L = s->main;
  s->host->budget.heap_bytes =
      ((size_t)lua_gc(L, LUA_GCCOUNT) << 10) + (size_t)lua_gc(L, LUA_GCCOUNTB);
  lua_setallocf(L, allocate, s);
  *stop_mark(L) = false;
  s->host->front_end.retrace = retrace;
  s->is_hooked = !s->host->front_end.is_unhooked || budget_limit(vm) || vm->options.time_limit > 0;
}
