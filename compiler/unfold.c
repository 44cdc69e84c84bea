// Unfolding bodies. The recursion is at most MOST_NESTING deep.
#include "compiler/unfold.h"

typedef struct {
  arena *arena;
  const unfold_request *request;
  unfolding *out;
  error_info *error;
  int block, free_sizes, home;
  const statement *statement; // that is being unfolded
} unfolder;

// One control statement.
typedef struct {
  const statement *statement;
  const int *operands;
  int *results;
  int listed[2]; // where its bodies start in the listing
} control_use;

#define FAIL(u, ...) error_set((u)->error, ERROR_INVALID, __VA_ARGS__)

static bool unfold_body(unfolder *u, const body *b, const int *inputs, int *outputs, int listed);

static term *term_at(const unfolder *u, int index) { return &u->out->terms.items[index]; }
static block *block_at(const unfolder *u, int index) { return &u->out->blocks.items[index]; }
static array_type type_at(const unfolder *u, int index) { return term_at(u, index)->value.type; }

static int16_t device_or(int16_t device, int otherwise) {
  return (int16_t)(device == DEVICE_NONE ? otherwise : device);
}

static int add_term(unfolder *u, term t, const int *operands, int count) {
  t.operands = ARENA_COPY(u->arena, operands, count);
  t.operand_count = count;
  if (u->statement) t.site = u->statement->site;
  if (t.kind != TERM_HANDOVER && t.kind != TERM_EXIT) t.target = -1;
  for (int i = 0; i < t.value.type.shape.rank; i++)
    if (t.value.type.shape.sizes[i] == FREE_UNNUMBERED)
      t.value.type.shape.sizes[i] = free_size(u->free_sizes++);
  return ARENA_PUSH(u->arena, u->out->terms, t);
}

static int add_number(unfolder *u, term_kind kind, dtype type, scalar value) {
  term t = {kind, OP_PARAMETER, .value = {{type}, kind == TERM_NUMBER, value},
            .residence = {DEVICE_NONE, true}, .block = kind == TERM_STEP ? u->block : 0};
  return add_term(u, t, NULL, 0);
}

static bool can_fail(opcode op) {
  return op == OP_GATHER || op == OP_SCATTER || op == OP_ACCUMULATE || op == OP_REQUIRE;
}

// What can fail stays behind a loop's guard, since the loop may not run.
static int outermost_block(const unfolder *u, opcode op, const int *operands, int count) {
  int depth = 0, at = u->block;
  for (int i = 0; i < count; i++)
    depth = MAX(depth, block_at(u, term_at(u, operands[i])->block)->depth);
  for (const block *b; u->request->hoists && (b = block_at(u, at))->depth > depth; at = b->parent)
    if (b->kind == BLOCK_BRANCH || (b->kind == BLOCK_GUARD && can_fail(op))) break;
  return at;
}

static int add_work(unfolder *u, term t, const int *operands, int count) {
  t.kind = TERM_WORK;
  t.block = outermost_block(u, t.op, operands, count);
  t.attributes = ARENA_COPY(u->arena, t.attributes, t.attribute_count);
  return add_term(u, t, operands, count);
}

static int add_join(unfolder *u, array_type type, int device, const int *operands, int count) {
  term t = {
      TERM_JOIN, OP_INPUT, .value.type = type, .block = u->block,
      .residence = {device_or((int16_t)device, u->home), shape_count(&type.shape) <= MOST_PINNED}};
  return add_term(u, t, operands, count);
}

static int add_handover(unfolder *u, int source, int target) {
  term t = {TERM_HANDOVER,
            OP_CAST,
            .value.type = type_at(u, source),
            .residence = {device_or(term_at(u, source)->residence.device, u->home), true},
            .block = u->block,
            .gap = block_at(u, u->block)->controls.count,
            .target = target};
  return add_term(u, t, &source, 1);
}

static int add_yield(unfolder *u, int source, int target) {
  int handover = add_handover(u, source, target);
  ARENA_PUSH(u->arena, block_at(u, u->block)->yields, handover);
  return handover;
}

static int open_block(unfolder *u, int kind) {
  const block *parent = block_at(u, u->block);
  block b = {kind, u->block, parent->depth + 1, parent->controls.count,
             parent->loops + (kind == BLOCK_LOOP)};
  return u->block = ARENA_PUSH(u->arena, u->out->blocks, b);
}

static void close_block(unfolder *u) { u->block = block_at(u, u->block)->parent; }

// Its operands are what it needs whichever of its results are used.
static int add_control(unfolder *u, const control *c) {
  term_list needs = {0};
  if (c->predicate >= 0) ARENA_PUSH(u->arena, needs, c->predicate);
  VEC_EACH (entry, c->entries) ARENA_PUSH(u->arena, needs, *entry);
  if (c->blocks[1] < 0)
    VEC_EACH (yield, block_at(u, c->blocks[0])->yields) ARENA_PUSH(u->arena, needs, *yield);
  term t = {TERM_CONTROL, .block = u->block, .control = ARENA_COPY(u->arena, c, 1)};
  int index = add_term(u, t, needs.items, needs.count);
  ARENA_PUSH(u->arena, block_at(u, u->block)->controls, index);
  return index;
}

static bool check_predicate(const unfolder *u, int predicate) {
  array_type type = type_at(u, predicate);
  return (type.dtype == DTYPE_BOOL && type.shape.rank == 0) ||
         FAIL(u, "a predicate must be one bool, not %s%s", dtype_name(type.dtype),
              shape_text(&type.shape).text);
}

static bool check_alike(const unfolder *u, int first, int second, const char *what) {
  array_type a = type_at(u, first), b = type_at(u, second);
  return (a.dtype == b.dtype && shapes_may_match(&a.shape, &b.shape)) ||
         FAIL(u, "%s %s%s and %s%s", what, dtype_name(a.dtype), shape_text(&a.shape).text,
              dtype_name(b.dtype), shape_text(&b.shape).text);
}

// Joins what the two blocks have yielded.
static bool add_branch(unfolder *u, const control *c, int *results) {
  int branch = add_control(u, c);
  for (int i = 0; i < block_at(u, c->blocks[0])->yields.count; i++) {
    int first = block_at(u, c->blocks[0])->yields.items[i],
        second = block_at(u, c->blocks[1])->yields.items[i];
    if (!check_alike(u, first, second, "the branches give")) return false;
    array_type type = type_at(u, first);
    for (int axis = 0; axis < type.shape.rank; axis++)
      if (type.shape.sizes[axis] != type_at(u, second).shape.sizes[axis])
        type.shape.sizes[axis] = FREE_UNNUMBERED;
    int device = term_at(u, term_at(u, first)->operands[0])->residence.device;
    if (device == DEVICE_NONE) device = term_at(u, second)->residence.device;
    results[i] = add_join(u, type, device, (int[]){branch, first, second}, 3);
    term_at(u, first)->target = term_at(u, second)->target = results[i];
  }
  return true;
}

static bool unfold_cond(unfolder *u, const control_use *at) {
  if (!check_predicate(u, at->operands[0])) return false;
  control c = {add_handover(u, at->operands[0], -1)};
  const int *captures = at->operands + 1;
  for (int side = 0; side < 2; captures += at->statement->bodies[side++]->inputs) {
    const body *b = at->statement->bodies[side];
    c.blocks[side] = open_block(u, BLOCK_BRANCH);
    if (!unfold_body(u, b, captures, at->results, at->listed[side])) return false;
    for (int i = 0; i < b->outputs; i++) add_yield(u, at->results[i], -1);
    close_block(u);
  }
  return add_branch(u, &c, at->results);
}

// A loop's body takes the step, then `count` values of its own, then the rest.
static int *loop_inputs(const unfolder *u, const body *b, int step, const int *own, int count,
                        const int *rest) {
  int *inputs = ARENA_NEW(u->arena, int, b->inputs);
  inputs[0] = step;
  for (int i = 1; i < b->inputs; i++) inputs[i] = i <= count ? own[i - 1] : rest[i - 1 - count];
  return inputs;
}

static int16_t input_device(const body *b, int number) {
  VEC_EACH (s, b->statements)
    if (s->op == OP_INPUT && number-- == 0) return s->device;
  return DEVICE_NONE;
}

// Opens the loop's block. Gives its carries, with room after them.
static int *open_loop(unfolder *u, const control_use *at, const body *b, control *c) {
  int count = (int)at->statement->attributes[0], *carries = ARENA_NEW(u->arena, int, b->inputs);
  for (int i = 0; i < count; i++)
    ARENA_PUSH(u->arena, c->entries, add_handover(u, at->operands[i], -1));
  c->blocks[0] = open_block(u, BLOCK_LOOP);
  c->blocks[1] = -1;
  for (int i = 0; i < count; i++) {
    int device = device_or(input_device(b, i + 1), term_at(u, at->operands[i])->residence.device);
    carries[i] = add_join(u, type_at(u, at->operands[i]), device, NULL, 0);
    term_at(u, c->entries.items[i])->target = carries[i];
  }
  return carries;
}

static bool check_carries(const unfolder *u, const int *carries, const int *next, int count) {
  for (int i = 0; i < count; i++)
    if (!check_alike(u, carries[i], next[i], "a carry must keep its type, but has")) return false;
  return true;
}

static int add_exit(unfolder *u, int loop, int carry) {
  term t = {TERM_EXIT,
            OP_INPUT,
            .value.type = type_at(u, carry),
            .residence = term_at(u, carry)->residence,
            .block = u->block,
            .target = carry};
  return add_term(u, t, &loop, 1);
}

// Gives the predicate's handover, or -1.
static int unfold_test(unfolder *u, const control_use *at, int step, const int *carries) {
  const body *test = at->statement->bodies[0];
  int count = (int)at->statement->attributes[0], predicate;
  const int *inputs = loop_inputs(u, test, step, carries, count, at->operands + count);
  if (!unfold_body(u, test, inputs, &predicate, at->listed[0]) || !check_predicate(u, predicate))
    return -1;
  return add_handover(u, predicate, -1);
}

static bool unfold_while(unfolder *u, const control_use *at) {
  const body *b = at->statement->bodies[1];
  int count = b->outputs, *next = ARENA_NEW(u->arena, int, count);
  control guard = {unfold_test(u, at, add_number(u, TERM_NUMBER, DTYPE_INT64, 0), at->operands)},
          loop = {0};
  if (guard.predicate < 0) return false;
  guard.blocks[0] = open_block(u, BLOCK_GUARD);
  const int *carries = open_loop(u, at, b, &loop);
  int step = add_number(u, TERM_STEP, DTYPE_INT64, 0);
  const int *captures = at->operands + at->statement->bodies[0]->inputs - 1;
  if (!unfold_body(u, b, loop_inputs(u, b, step, carries, count, captures), next, at->listed[1]))
    return false;
  term after = {.op = OP_ADD, .value.type = {DTYPE_INT64}, .residence = {DEVICE_NONE}};
  step = add_work(u, after, (int[]){step, add_number(u, TERM_NUMBER, DTYPE_INT64, 1)}, 2);
  loop.predicate = check_carries(u, carries, next, count) ? unfold_test(u, at, step, next) : -1;
  if (loop.predicate < 0) return false;
  for (int i = 0; i < count; i++) add_yield(u, next[i], carries[i]);
  ARENA_PUSH(u->arena, block_at(u, u->block)->yields, loop.predicate);
  close_block(u);
  int index = add_control(u, &loop);
  for (int i = 0; i < count; i++) add_yield(u, add_exit(u, index, carries[i]), -1);
  close_block(u);
  guard.blocks[1] = open_block(u, BLOCK_BRANCH);
  for (int i = 0; i < count; i++) add_yield(u, at->operands[i], -1);
  close_block(u);
  return add_branch(u, &guard, at->results);
}

static bool find_length(const unfolder *u, const int *xs, int count, int64_t *length) {
  for (int i = 0; i < count; i++) {
    shape of = type_at(u, xs[i]).shape;
    if (of.rank == 0) return FAIL(u, "an array of rank 0 has no axis to scan along");
    if (i && !sizes_may_match(*length, of.sizes[0]))
      return FAIL(u, "the arrays to scan differ in length: shapes %s and %s",
                  shape_text(&term_at(u, xs[0])->value.type.shape).text, shape_text(&of).text);
    if (!i || size_is_free(*length)) *length = of.sizes[0];
  }
  return true;
}

static int add_row(unfolder *u, int xs, int step) {
  term t = {.op = OP_SLICE,
            .attribute_count = 2,
            .attributes = (int64_t[]){0, 0},
            .value.type = type_at(u, xs),
            .residence = term_at(u, xs)->residence};
  t.value.type.shape = shape_of_row(&t.value.type.shape);
  return add_work(u, t, (int[]){xs, step}, 2);
}

// `loop` is -1 if it has no steps, and so no rows.
static bool add_stack(unfolder *u, int loop, int row, int64_t length, int *result) {
  array_type type = type_at(u, row);
  if (type.shape.rank == MAX_RANK)
    return FAIL(u, "the stacked results would have %d axes, and the limit is %d", MAX_RANK + 1,
                MAX_RANK);
  for (int axis = type.shape.rank++; axis > 0; axis--)
    type.shape.sizes[axis] = type.shape.sizes[axis - 1];
  type.shape.sizes[0] = length;
  if (!shape_check_free(&type.shape, u->error)) return false;
  int16_t device = term_at(u, row)->residence.device;
  if (loop >= 0) {
    *result = add_join(u, type, device, &loop, 1);
    term_at(u, row)->target = *result;
    return true;
  }
  term empty = {.op = OP_BROADCAST,
                .attribute_count = type.shape.rank,
                .attributes = type.shape.sizes,
                .value.type = type,
                .residence = {device}};
  *result = add_work(u, empty, (int[]){add_number(u, TERM_NUMBER, type.dtype, 0)}, 1);
  return true;
}

static bool unfold_scan(unfolder *u, const control_use *at) {
  const body *b = at->statement->bodies[0];
  int count = (int)at->statement->attributes[0], own = count + (int)at->statement->attributes[1];
  control loop = {-1};
  if (!find_length(u, at->operands + count, own - count, &loop.length)) return false;
  int *carries = open_loop(u, at, b, &loop), *next = ARENA_NEW(u->arena, int, b->outputs);
  int step = add_number(u, TERM_STEP, DTYPE_INT64, 0);
  for (int i = count; i < own; i++) carries[i] = add_row(u, at->operands[i], step);
  if (!unfold_body(u, b, loop_inputs(u, b, step, carries, own, at->operands + own), next,
                   at->listed[0]) ||
      !check_carries(u, carries, next, count))
    return false;
  for (int i = 0; i < count; i++) add_yield(u, next[i], carries[i]);
  for (int i = count; i < b->outputs; i++)
    ARENA_PUSH(u->arena, loop.rows, add_yield(u, next[i], -1));
  close_block(u);
  int index = loop.length ? add_control(u, &loop) : -1;
  for (int i = 0; i < count; i++)
    at->results[i] = index < 0 ? at->operands[i] : add_exit(u, index, carries[i]);
  for (int i = count; i < b->outputs; i++)
    if (!add_stack(u, index, loop.rows.items[i - count], loop.length, &at->results[i]))
      return false;
  return true;
}

static bool unfold_control(unfolder *u, const control_use *at) {
  const statement *s = at->statement;
  int home = u->home;
  u->home = device_or(s->device, home);
  bool done = s->op == OP_COND         ? unfold_cond(u, at)
              : s->op == OP_WHILE_LOOP ? unfold_while(u, at)
                                       : unfold_scan(u, at);
  u->home = home;
  return done;
}

static int add_size(unfolder *u, int operand, int64_t axes) {
  shape of = type_at(u, operand).shape;
  for (int axis = 0; axis < of.rank; axis++)
    if (!(axes >> axis & 1)) of.sizes[axis] = 1;
  of = shape_squeezed(&of);
  int64_t size = of.rank == 1          ? of.sizes[0]
                 : shape_has_free(&of) ? free_size(u->free_sizes++)
                                       : shape_count(&of);
  return add_number(u, TERM_SIZE, DTYPE_INT64, (scalar)size);
}

static bool is_size(const term *t) {
  return t->kind == TERM_SIZE || (t->kind == TERM_NUMBER && t->value.type.dtype == DTYPE_INT64 &&
                                  (int64_t)t->value.value >= 0);
}

static int add_sum_to(unfolder *u, term t, int operand) {
  unsigned axes = shape_differences(&t.value.type.shape, &term_at(u, operand)->value.type.shape);
  t.op = OP_SUM;
  t.attributes = (int64_t[]){axes, true};
  t.attribute_count = 2;
  return axes ? add_work(u, t, &operand, 1) : operand;
}

// The terms of the statements before this one lie before `values_end`. -1 on failure.
static int unfold_work(unfolder *u, const statement *s, const int *operands,
                       const int *values_end) {
  int64_t sizes[MAX_RANK];
  term t = {.op = s->op,
            .attribute_count = s->attribute_count,
            .attributes = s->attributes,
            .residence = {s->device}};
  if (op_takes_sizes(s->op) && s->attribute_count <= MAX_RANK) t.attributes = sizes;
  for (int i = 0; i < s->attribute_count && t.attributes == sizes; i++) {
    const term *size =
        s->attributes[i] < -1 ? term_at(u, values_end[-size_distance(s->attributes[i])]) : NULL;
    if (size && !is_size(size)) return FAIL(u, "a size does not come from a count"), -1;
    sizes[i] = size ? (int64_t)size->value.value : s->attributes[i];
  }
  const value_info **values = ARENA_NEW(u->arena, const value_info *, s->operand_count);
  for (int i = 0; i < s->operand_count; i++) {
    values[i] = &term_at(u, operands[i])->value;
    t.residence.device = device_or(t.residence.device, term_at(u, operands[i])->residence.device);
  }
  if (!infer(s->op, values, s->operand_count, t.attributes, s->attribute_count, &t.value.type,
             u->error))
    return -1;
  if (s->op == OP_COUNT) return add_size(u, operands[0], s->attributes[0]);
  if (s->op == OP_STOP_GRADIENT) return operands[0];
  if (s->op == OP_SUM_TO) return add_sum_to(u, t, operands[0]);
  return add_work(u, t, operands, s->operand_count);
}

static bool check_input(const unfolder *u, const statement *s, int given) {
  array_type type = type_at(u, given);
  return (s->attributes[0] == type.dtype && s->attributes[1] == type.shape.rank) ||
         FAIL(u, "an input has the wrong dtype or rank");
}

// `*value` is the statement's term, and the earlier ones' lie before it.
static bool unfold_statement(unfolder *u, const statement *s, const int *operands, int *value) {
  if (s->op == OP_PARAMETER)
    *value = add_number(u, TERM_NUMBER, (dtype)s->attributes[0], s->number);
  else
    *value = unfold_work(u, s, operands, value);
  return *value >= 0;
}

static bool unfold_body(unfolder *u, const body *b, const int *inputs, int *outputs, int listed) {
  const statement *outer = u->statement;
  int *values = ARENA_NEW(u->arena, int, b->statements.count);
  int **results = ARENA_NEW(u->arena, int *, b->statements.count);
  for (int i = 0; i < b->statements.count; i++, listed++) {
    const statement *s = u->statement = &b->statements.items[i];
    int *operands = ARENA_NEW(u->arena, int, s->operand_count);
    for (int o = 0; o < s->operand_count; o++) operands[o] = values[s->operands[o]];
    if (op_bodies(s->op)) {
      results[i] = ARENA_NEW(u->arena, int, statement_results(s));
      control_use at = {s, operands, results[i], {listed + 1, listed + 1 + s->bodies[0]->total}};
      if (!unfold_control(u, &at)) return false;
      for (int side = 0; side < op_bodies(s->op); side++) listed += s->bodies[side]->total;
      continue;
    }
    if (s->op == OP_OUTPUT)
      values[i] = *outputs++ = operands[0];
    else if (s->op == OP_RESULT)
      values[i] = results[s->operands[0]][s->attributes[0]];
    else if (s->op == OP_INPUT ? !check_input(u, s, values[i] = *inputs++)
                               : !unfold_statement(u, s, operands, &values[i]))
      return false;
    if (u->request->listing) u->request->listing[listed] = type_at(u, values[i]);
  }
  u->statement = outer;
  return true;
}

bool unfold(arena *arena, const unfold_request *request, unfolding *result, error_info *error) {
  const body *b = request->body;
  *result = (unfolding){0};
  unfolder u = {arena, request, result, error, 0, request->free_sizes, request->home};
  ARENA_PUSH(arena, result->blocks, (block){BLOCK_BRANCH, -1});
  int *inputs = ARENA_NEW(arena, int, b->inputs), *outputs = ARENA_NEW(arena, int, b->outputs);
  for (int i = 0; i < b->inputs; i++) {
    term t = {TERM_ARGUMENT, OP_INPUT, .value.type = request->types[i]};
    if (request->residences) t.residence = request->residences[i];
    inputs[i] = add_term(&u, t, NULL, 0);
  }
  if (!unfold_body(&u, b, inputs, outputs, 0)) {
    result->failed_at = u.statement->site;
    return false;
  }
  VEC_EACH (s, b->statements) {
    u.statement = s;
    if (s->op != OP_OUTPUT) continue;
    residence *at = &term_at(&u, add_yield(&u, *outputs++, -1))->residence;
    at->device = device_or(s->device, at->device);
  }
  return true;
}
