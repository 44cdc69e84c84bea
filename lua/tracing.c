// Tracing scripts.
#include "lua/tracing.h"

// The VM keeps the file's name, as Lua may collect its own.
static trace_place find_place(lua_State *L, vm *vm) {
  lua_Debug frame;
  site recording = vm->site;
  bool found = find_user_frame(L, 0, &frame) && vm_set_site(vm, frame.short_src, frame.currentline);
  trace_place place = found ? tracing_place(vm, vm->site) : (trace_place){0};
  vm->site = recording;
  return place;
}

// It may have called back into the script, or stopped the trace.
static void end_call(trace *t, const trace_activity *own, const trace_activity *after) {
  if (!t) return;
  const trace_activity *now = trace_current(t);
  if (now->category == TRACE_SCRIPT) trace_sample(t, own);
  if (now->category != after->category || !trace_same_place(now->where, after->where))
    trace_switch(t, after);
}

int tracing_call(call *c, const char *name, int (*run)(call *c)) {
  trace *t = c->vm->trace;
  trace_activity own = *trace_current(t);
  bool is_inner = own.category != TRACE_SCRIPT && is_called_by_library(c->L);
  if (!is_inner) {
    note_site(c);
    own = (trace_activity){TRACE_RECORD, name, tracing_place(c->vm, c->vm->site)};
    trace_switch(t, &own);
  }
  int results = run(c);
  end_call(c->vm->trace, &own, is_inner ? &own : &(trace_activity){TRACE_SCRIPT, "Lua", own.where});
  return results;
}

void tracing_sample(lua_State *L, vm *vm) {
  trace *t = vm->trace;
  if (!trace_wants_sample(t)) return;
  trace_place where = find_place(L, vm);
  if (is_in_library(L))
    trace_sample(t, &(trace_activity){TRACE_RECORD, "record", where});
  else if (where.file)
    trace_sample(t, &(trace_activity){TRACE_SCRIPT, "Lua", where});
}
