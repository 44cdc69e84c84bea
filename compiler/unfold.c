// Unfolding a body's statements. The recursion is at most MOST_NESTING deep.
#include "compiler/unfolder.h"

int unfold_term(unfolder *u, term t, const int *operands, int count) {
  t.operands = ARENA_COPY(u->arena, operands, count);
  t.operand_count = count;
  if (u->statement) t.site = u->statement->site;
  if (t.kind != TERM_HANDOVER && t.kind != TERM_EXIT) t.target = -1;
  for (int i = 0; i < t.value.type.shape.rank; i++)
    if (t.value.type.shape.sizes[i] == FREE_UNNUMBERED)
      t.value.type.shape.sizes[i] = free_size(u->free_sizes++);
  return ARENA_PUSH(u->arena, u->out->terms, t);
}

int unfold_number(unfolder *u, term_kind kind, dtype type, scalar value) {
  term t = {kind, OP_PARAMETER, .value = {{type}, kind == TERM_NUMBER, value},
            .residence = {DEVICE_NONE, true}, .block = kind == TERM_STEP ? u->block : 0};
  return unfold_term(u, t, NULL, 0);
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

int unfold_work(unfolder *u, term t, const int *operands, int count) {
  t.kind = TERM_WORK;
  t.block = outermost_block(u, t.op, operands, count);
  t.attributes = ARENA_COPY(u->arena, t.attributes, t.attribute_count);
  return unfold_term(u, t, operands, count);
}

int unfold_handover(unfolder *u, int source, int target) {
  term t = {TERM_HANDOVER,
            OP_CAST,
            .value.type = type_at(u, source),
            .residence = {device_or(term_at(u, source)->residence.device, u->home), true},
            .block = u->block,
            .gap = block_at(u, u->block)->controls.count,
            .target = target};
  return unfold_term(u, t, &source, 1);
}

int unfold_yield(unfolder *u, int source, int target) {
  int handover = unfold_handover(u, source, target);
  ARENA_PUSH(u->arena, block_at(u, u->block)->yields, handover);
  return handover;
}

static int add_size(unfolder *u, int operand, int64_t axes) {
  shape of = shape_along(&term_at(u, operand)->value.type.shape, (unsigned)axes);
  int64_t size = of.rank == 1          ? of.sizes[0]
                 : shape_has_free(&of) ? free_size(u->free_sizes++)
                                       : shape_count(&of);
  return unfold_number(u, TERM_SIZE, DTYPE_INT64, (scalar)size);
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
  return axes ? unfold_work(u, t, &operand, 1) : operand;
}

static int add_cast(unfolder *u, int operand, dtype type) {
  const term *from = term_at(u, operand);
  term t = {.op = OP_CAST,
            .attribute_count = 1,
            .attributes = (int64_t[]){type},
            .value.type = {type, from->value.type.shape},
            .residence = {from->residence.device}};
  return unfold_work(u, t, &operand, 1);
}

// What record_matmul does for the host, where a program named no device.
static int add_widened_product(unfolder *u, term t, const int *operands) {
  dtype type = t.value.type.dtype;
  t.value.type.dtype = DTYPE_FLOAT32;
  int factors[2];
  for (int i = 0; i < 2; i++) factors[i] = add_cast(u, operands[i], DTYPE_FLOAT32);
  return add_cast(u, unfold_work(u, t, factors, 2), type);
}

// The terms of the statements before this one lie before `values_end`. -1 on failure.
static int unfold_operation(unfolder *u, const statement *s, const int *operands,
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
  if (s->op == OP_MATMUL && dtype_is_half(t.value.type.dtype) &&
      device_or(t.residence.device, u->home) == DEVICE_HOST)
    return add_widened_product(u, t, operands);
  return unfold_work(u, t, operands, s->operand_count);
}

static bool check_input(const unfolder *u, const statement *s, int given) {
  array_type type = type_at(u, given);
  return (s->attributes[0] == type.dtype && s->attributes[1] == type.shape.rank) ||
         FAIL(u, "an input has the wrong dtype or rank");
}

// `*value` is the statement's term, and the earlier ones' lie before it.
static bool unfold_statement(unfolder *u, const statement *s, const int *operands, int *value) {
  if (s->op == OP_PARAMETER)
    *value = unfold_number(u, TERM_NUMBER, (dtype)s->attributes[0], s->number);
  else
    *value = unfold_operation(u, s, operands, value);
  return *value >= 0;
}

bool unfold_body(unfolder *u, const body *b, const int *inputs, int *outputs, int listed) {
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
    inputs[i] = unfold_term(&u, t, NULL, 0);
  }
  if (!unfold_body(&u, b, inputs, outputs, 0)) {
    result->failed_at = u.statement->site;
    return false;
  }
  VEC_EACH (s, b->statements) {
    u.statement = s;
    if (s->op != OP_OUTPUT) continue;
    residence *at = &term_at(&u, unfold_yield(&u, *outputs++, -1))->residence;
    at->device = device_or(s->device, at->device);
  }
  return true;
}
