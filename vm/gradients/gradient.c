// The two walks over a body. The recursion, through control.c, is at most MOST_NESTING deep.
#include "vm/gradients/gradient.h"

#include "compiler/linalg.h"
#include "vm/gradients/rules.h"

static gradient_rule *const rules[OP_LIMIT] = {
#define X(id, ...) [OP_##id] = elementwise_rule,
    ELEMENTWISE_OPS(X)
#undef X
#define X(id, ...) [OP_##id] = convolution_rule,
        CONVOLUTION_OPS(X)
#undef X
#define X(id, ...) [OP_##id] = linalg_rule,
            LINALG_OPS(X)
#undef X
                [OP_CAST] = view_rule,
    [OP_COPY] = view_rule,
    [OP_TRANSFER] = view_rule,
    [OP_RESHAPE] = view_rule,
    [OP_EXPAND] = view_rule,
    [OP_TRANSPOSE] = view_rule,
    [OP_BROADCAST] = view_rule,
    [OP_SUM_TO] = view_rule,
    [OP_SLICE] = slice_rule,
    [OP_UPDATE] = update_rule,
    [OP_CONCATENATE] = concatenate_rule,
    [OP_WINDOW] = window_rule,
    [OP_GATHER] = gather_rule,
    [OP_SCATTER] = scatter_rule,
    [OP_ACCUMULATE] = accumulate_rule,
    [OP_SORT] = sort_rule,
    [OP_SEGMENT] = segment_rule,
    [OP_SUM] = sum_rule,
    [OP_PROD] = prod_rule,
    [OP_MIN] = extreme_rule,
    [OP_MAX] = extreme_rule,
    [OP_SCAN] = scan_rule,
    [OP_MATMUL] = matmul_rule,
};

// Whether its derivative is 0 wherever it has one.
static bool is_flat(opcode op) {
  return op == OP_STOP_GRADIENT || op == OP_BITCAST || op == OP_SIGN || op == OP_FLOOR_DIVIDE ||
         (op >= OP_FLOOR && op <= OP_RINT) || op == OP_COUNT || op == OP_ARGSORT ||
         ops[op].rule == RULE_COMPARE;
}

// Before the replay, when there are no values and so no dtypes, it finds more.
static void find_active(const tape *t, const bool *wanted) {
  const body *b = t->body;
  for (int i = 0; i < b->statements.count; i++) {
    const statement *s = &b->statements.items[i];
    const node *value = t->replay.values ? t->replay.values[i] : NULL;
    bool is_active = s->op == OP_INPUT && *wanted++;
    for (int o = 0; o < s->operand_count; o++) is_active |= t->is_active[s->operands[o]];
    t->is_active[i] = is_active && !is_flat(s->op) && (!value || dtype_is_float(node_dtype(value)));
  }
}

bool tape_forward(vm *vm, const body *b, node_run inputs, const bool *wanted, tape *t) {
  int count = b->statements.count;
  *t = (tape){b, .is_active = REPLAY_NEW(vm, bool, count)};
  body *keeping = REPLAY_NEW(vm, body, 1);
  statement *statements = REPLAY_NEW(vm, statement, count);
  if (!t->is_active || !keeping || !statements) return false;
  find_active(t, wanted);
  *keeping = *b;
  keeping->statements.items = statements;
  for (int i = 0; i < count; i++) {
    statement *s = &statements[i];
    *s = b->statements.items[i];
    if (s->op == OP_SCAN_LOOP && t->is_active[i] && !(s->bodies[0] = keep_carries(vm, s)))
      return false;
  }
  if (!replay_statements(vm, keeping, inputs, &t->replay)) return false;
  find_active(t, wanted);
  return true;
}

typedef struct {
  vm *vm;
  const tape *tape;
  node **adjoints;         // for each statement
  node ***result_adjoints; // for each control statement that has any
} walker;

static bool add_adjoint(vm *vm, node **total, node *more, const node *value) {
  more = record_sum_to(vm, more, node_shape(value));
  return (*total = *total ? ADD(*total, more) : more);
}

// Nothing passes through such a value, and the rules would make work of its other axes.
static bool is_empty(const node *n) { return shape_count(node_shape(n)) == 0; }

static bool walk_work(const walker *w, int index) {
  const statement *own = &w->tape->body->statements.items[index];
  node *const *values = w->tape->replay.values;
  if (!rules[own->op])
    return error_set(&w->vm->error, ERROR_INVALID, "%s has no derivative", ops[own->op].name);
  backward s = {w->vm,
                own->op,
                own->attributes,
                own->attribute_count,
                own->operand_count,
                .value = values[index],
                w->adjoints[index]};
  for (int i = 0; i < s.operand_count; i++) s.operands[i] = values[own->operands[i]];
  for (int i = 0; i < s.operand_count; i++) {
    if (!w->tape->is_active[own->operands[i]] || is_empty(s.operands[i]) || is_empty(s.value))
      continue;
    node **total = &w->adjoints[own->operands[i]];
    s.total = *total;
    node *more = rules[own->op](&s, i);
    *total = s.total;
    if (!add_adjoint(w->vm, total, more, s.operands[i])) return false;
  }
  return true;
}

static bool walk_result(const walker *w, int index) {
  const statement *statements = w->tape->body->statements.items, *s = &statements[index];
  node ***all = &w->result_adjoints[s->operands[0]];
  if (!*all) *all = REPLAY_NEW(w->vm, node *, statement_results(&statements[s->operands[0]]));
  return *all && add_adjoint(w->vm, &(*all)[s->attributes[0]], w->adjoints[index],
                             w->tape->replay.values[index]);
}

static bool walk_control(const walker *w, int index) {
  vm *vm = w->vm;
  const statement *own = &w->tape->body->statements.items[index];
  bool *wanted = REPLAY_NEW(vm, bool, own->operand_count);
  backward_control s = {own,
                        REPLAY_NEW(vm, node *, own->operand_count),
                        wanted,
                        w->tape->replay.results[index],
                        w->result_adjoints[index],
                        REPLAY_NEW(vm, node *, own->operand_count)};
  if (!wanted || !s.operands || !s.gradients) return false;
  for (int i = 0; i < own->operand_count; i++) {
    s.operands[i] = w->tape->replay.values[own->operands[i]];
    wanted[i] = w->tape->is_active[own->operands[i]];
  }
  if (!control_rule(vm, &s)) return false;
  for (int i = 0; i < own->operand_count; i++)
    if (wanted[i] && s.gradients[i] &&
        !add_adjoint(vm, &w->adjoints[own->operands[i]], s.gradients[i], s.operands[i]))
      return false;
  return true;
}

static bool walk(const walker *w, int index) {
  const statement *s = &w->tape->body->statements.items[index];
  if (w->result_adjoints[index]) return walk_control(w, index);
  if (!w->adjoints[index] || !w->tape->is_active[index] || s->op == OP_INPUT) return true;
  if (s->op == OP_RESULT) return walk_result(w, index);
  if (s->op != OP_OUTPUT) return walk_work(w, index);
  return add_adjoint(w->vm, &w->adjoints[s->operands[0]], w->adjoints[index],
                     w->tape->replay.values[index]);
}

// Backward work has the line of the work that it comes from.
bool tape_backward(vm *vm, const tape *t, node *const *outputs, node **inputs) {
  const body *b = t->body;
  int count = b->statements.count;
  walker w = {vm, t, REPLAY_NEW(vm, node *, count), REPLAY_NEW(vm, node **, count)};
  if (!w.adjoints || !w.result_adjoints) return false;
  site caller = vm->site;
  for (int i = count - 1, input = b->inputs, output = b->outputs; i >= 0; i--) {
    const statement *s = &b->statements.items[i];
    vm->site = s->site;
    if (s->op == OP_OUTPUT) w.adjoints[i] = outputs[--output];
    if (s->op == OP_INPUT) inputs[--input] = w.adjoints[i];
    if (!walk(&w, i)) return replay_blame(vm, caller);
  }
  vm->site = caller;
  return true;
}

bool gradient_record(vm *vm, const body *b, node_run inputs, int wanted) {
  int before = vm->temporaries.count;
  bool *is_wanted = REPLAY_NEW(vm, bool, b->inputs);
  node **seeds = REPLAY_NEW(vm, node *, b->outputs),
       **results = REPLAY_NEW(vm, node *, b->inputs + b->outputs);
  if (!is_wanted || !seeds || !results) return false;
  for (int i = 0; i < wanted; i++) is_wanted[i] = true;
  tape t;
  if (!tape_forward(vm, b, inputs, is_wanted, &t)) return false;
  const node *value = t.replay.outputs[0];
  seeds[0] = filled(vm, value, node_dtype(value), (shape){0}, 1);
  if (!seeds[0] || !tape_backward(vm, &t, seeds, results)) return false;
  for (int i = 0; i < wanted; i++)
    if (!results[i] && !(results[i] = zeros_like(vm, run_node(vm, inputs, i)))) return false;
  for (int i = 0; i < b->outputs; i++) results[wanted + i] = t.replay.outputs[i];
  return run_leave(vm, before, results, wanted + b->outputs);
}
