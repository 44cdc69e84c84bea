// Holding Lua itself to the limits: its allocator, and the hook that stops its loops and tells a
// trace where they are.
#include "lua/api/state.h"

#include "lua/tracing.h"

#include <string.h>

enum {
  HOOK_PERIOD = 100, // instructions
  LARGEST_SPARE = 64,
  LARGE_BLOCK = 64 << 10,
  RESERVE_BLOCK = 16 << 10,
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

static void sample_soon(void *context);

// Nearly every userdata is an array's handle, whose full size only Lua knows.
static void *take_userdata(state *s, size_t size) {
  if (size == s->spare_size) return spares_take(&s->spares);
  spares_free(&s->spares);
  s->spare_size = size <= LARGEST_SPARE ? size : 0;
  return NULL;
}

static void fill_reserve(state *s) {
  void *block = budget_allows(s->host->vm, RESERVE_BLOCK) ? memory_allocate(RESERVE_BLOCK) : NULL;
  if (block) s->reserve[s->reserved++] = block;
}

// Calling a finaliser may take a frame, or more stack. If Lua cannot have them it frees the handle
// all the same, and the array is lost for good. lua_gc gives -1 during such a call.
static void *take_reserve(state *s, void *block, size_t before, size_t size) {
  if (size > RESERVE_BLOCK || !s->reserved || lua_gc(s->main, LUA_GCISRUNNING) >= 0) return NULL;
  void *taken = s->reserve[--s->reserved];
  if (block) memcpy(taken, block, MIN(before, size));
  memory_free(block);
  return taken;
}

// For a new block, `old` is the type of what it will hold.
static void *allocate(void *context, void *block, size_t old, size_t size) {
  state *s = context;
  size_t before = block ? old : 0;
  void *resized = NULL;
  if (!size) {
    if (!block || old != s->spare_size || !spares_keep(&s->spares, block)) memory_free(block);
    if (s->reserved < COUNT_OF(s->reserve)) fill_reserve(s);
  } else if (size <= before || may_grow(s->host->vm, block, old, size)) {
    // A coroutine starts with the hook of the thread that makes it.
    if (!block && old == LUA_TTHREAD && s->host->front_end.set_timer) sample_soon(context);
    if (!block && old == LUA_TUSERDATA) resized = take_userdata(s, size);
    if (!resized) resized = block ? memory_resize(block, size) : memory_allocate(size);
  }
  if (size && !resized && !(resized = take_reserve(s, block, before, size))) return NULL;
  s->host->budget.heap_bytes += size - before;
  return resized;
}

state *limits_state(lua_State *L) {
  void *context;
  lua_getallocf(L, &context);
  return context;
}

static void hook(lua_State *L, lua_Debug *frame);

static bool uses_timer(const state *s) {
  return s->host->vm->trace && s->host->front_end.set_timer && !s->is_hooked;
}

// A signal can reach only the main thread, so a traced coroutine keeps its hook.
static void set_hook(lua_State *L, int period) {
  const state *s = limits_state(L);
  bool samples = s->host->vm->trace && !(uses_timer(s) && L == s->main);
  if (samples && !period) period = HOOK_PERIOD;
  lua_sethook(L, hook, (period ? LUA_MASKCOUNT : 0) | (samples ? LUA_MASKRET : 0), period);
}

static void set_usual_hook(const state *s, lua_State *L) {
  set_hook(L, s->is_hooked ? HOOK_PERIOD : 0);
}

// It runs in a signal handler, where the state may be closed, or the script may have its own hook.
static void sample_soon(void *context) {
  const state *s = context;
  if (s->host->vm->collector.collect && !lua_gethook(s->main))
    lua_sethook(s->main, hook, LUA_MASKCOUNT | LUA_MASKRET, 1);
}

void limits_check_soon(const state *s) {
  if (s->host->vm->collector.collect) set_hook(s->main, 1); // or else os.exit has closed the state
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

static void note_stopped_work(lua_State *L, const error_info *cause) {
  note_stop(limits_state(L), L, cause);
}

// Lua's emergency collection runs no finaliser and so frees no array, and its string buffers get
// none at all. So garbage goes each time that half of the remaining room has been used.
static void keep_room(state *s) {
  vm *vm = s->host->vm;
  size_t limit = budget_limit(vm), used = budget_used(vm);
  size_t before = s->used_after_collection = MIN(s->used_after_collection, used);
  if (used - before <= MAX((limit - MIN(before, limit)) / 2, limit / LEAST_GROWTH)) return;
  vm_collect(vm, true);
  s->used_after_collection = budget_used(vm);
}

static void hook(lua_State *L, lua_Debug *frame) {
  state *s = limits_state(L);
  if (s->host->vm->trace) tracing_sample(L, s->host->vm);
  bool is_once = lua_gethookcount(L) == 1;
  if (frame->event != LUA_HOOKCOUNT && !is_once) return;
  error_info cause;
  if (stop_check(&s->host->vm->stop, &cause)) {
    if (is_once) set_usual_hook(s, L);
    if (is_once && uses_timer(s)) s->host->front_end.set_timer();
    if (s->host->budget.limit) keep_room(s);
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
  set_usual_hook(s, s->main);
  if (uses_timer(s)) sample_soon(s);
  s->binding->on_stop = note_stopped_work;
}

static void retrace(void *context) {
  state *s = context;
  if (s->stopped.code) return;
  set_usual_hook(s, s->main);
  set_usual_hook(s, s->current);
  if (uses_timer(s)) sample_soon(s);
}

void limits_install(state *s) {
  vm *vm = s->host->vm;
  lua_State *L = s->main;
  s->host->budget.heap_bytes =
      ((size_t)lua_gc(L, LUA_GCCOUNT) << 10) + (size_t)lua_gc(L, LUA_GCCOUNTB);
  lua_setallocf(L, allocate, s);
  *stop_mark(L) = false;
  s->host->front_end.retrace = retrace;
  s->host->front_end.sample_soon = sample_soon;
  s->is_hooked = !s->host->front_end.is_unhooked || budget_limit(vm) || vm->options.time_limit > 0;
}

void limits_remove(state *s) {
  spares_free(&s->spares);
  while (s->reserved) memory_free(s->reserve[--s->reserved]);
}
