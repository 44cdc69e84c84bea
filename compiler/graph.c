// Turning a verified program into the graph that fusion works on.
#include "compiler/graph_builder.h"

#include "compiler/order.h"

int add_value(builder *b, value v) {
  v.instruction = b->current;
  v.location = b->program->items[b->current].location;
  v.operands = ARENA_COPY(b->arena, v.operands, v.operand_count);
  return ARENA_PUSH(b->arena, b->graph.values, v);
}

int add_unary(builder *b, value v, int operand) {
  v.operands = &operand;
  v.operand_count = 1;
  return add_value(b, v);
}

int add_scalar(builder *b, dtype type, kernel_uniform number) {
  return add_value(b, (value){VALUE_SCALAR, .type.dtype = type, .scalar = number});
}

int add_cast(builder *b, int operand, dtype to) {
  array_type from = type_at(b, operand);
  if (from.dtype == to) return operand;
  return add_unary(b, (value){VALUE_MAP, OP_CAST, {to, from.shape}}, operand);
}

int add_view(builder *b, int operand, const view *v) {
  array_type type = {type_at(b, operand).dtype, v->shape};
  return add_unary(b, (value){VALUE_VIEW, .type = type, .view = ARENA_COPY(b->arena, v, 1)},
                   operand);
}

int add_reshape(builder *b, int operand, const shape *to) {
  array_type from = type_at(b, operand);
  if (shape_equal(&from.shape, to)) return operand;
  return add_unary(b, (value){VALUE_RESHAPE, .type = {from.dtype, *to}}, operand);
}

int add_broadcast(builder *b, int operand, const shape *to) {
  shape from = type_at(b, operand).shape;
  if (shape_count(&from) == shape_count(to)) return add_reshape(b, operand, to);
  view v = {.shape = *to};
  for (int i = 0; i < from.rank; i++)
    v.of[i] = (view_axis){from.sizes[i] == 1 ? -1 : i + to->rank - from.rank, -1, 1};
  return add_view(b, operand, &v);
}

int add_local(builder *b, int operand) {
  const value *base = &b->graph.values.items[operand];
  while (value_is_view(base)) base = graph_operand(&b->graph, base, 0);
  if (!base->location.is_pinned || b->program->items[b->current].location.device == DEVICE_HOST)
    return operand;
  return add_unary(b, (value){VALUE_MAP, OP_COPY, type_at(b, operand)}, operand);
}

int add_filled(builder *b, const array_type *type, int number) {
  kernel_uniform fixed = {-1, scalar_from_integer(type->dtype, number)};
  return add_broadcast(b, add_scalar(b, type->dtype, fixed), &type->shape);
}

static int add_transpose(builder *b, const instruction *in, int operand) {
  view v = {.shape = in->value.type.shape};
  for (int i = 0; i < v.shape.rank; i++) v.of[in->attributes[i]] = (view_axis){i, -1, 1};
  return add_view(b, operand, &v);
}

static int add_window(builder *b, const instruction *in, int operand) {
  view v = {.shape = in->value.type.shape};
  for (int i = 0; i < v.shape.rank - 1; i++) v.of[i] = (view_axis){i, -1, 1};
  int axis = (int)in->attributes[0];
  v.of[axis] = (view_axis){axis, -1, v.shape.sizes[axis] > 1 ? in->attributes[2] : 1, true};
  return add_view(b, operand, &v);
}

// The region of operand 0 whose bounds start at operand `next`.
static view region_of(builder *b, const instruction *in, int next) {
  const instruction *code = b->program->items;
  const shape *whole = &code[in->operands[0]].value.type.shape;
  view v = {0};
  for (int axis = 0, pair = 0; axis < whole->rank; axis++) {
    int64_t size = whole->sizes[axis];
    v.of[axis] = (view_axis){v.shape.rank, -1, 1};
    if (pair == in->attribute_count || in->attributes[pair] != axis) {
      v.shape.sizes[v.shape.rank++] = size;
      continue;
    }
    int64_t step = in->attributes[pair + 1];
    pair += 2;
    const instruction *start = &code[in->operands[next++]];
    v.of[axis].start =
        ARENA_PUSH(b->arena, b->graph.starts, (slice_start){start->argument, size, step});
    if (!step) {
      v.of[axis].axis = -1;
      continue;
    }
    int64_t stop = (int64_t)code[in->operands[next++]].value.value;
    int64_t length = slice_length(size, (int64_t)start->value.value, stop, step);
    // A step that is never taken may be too large to multiply by a stride.
    if (length > 1) v.of[axis].step = step;
    v.shape.sizes[v.shape.rank++] = length;
  }
  return v;
}

int add_reduce(builder *b, opcode op, int operand, int axis, int64_t inner) {
  array_type type = type_at(b, operand);
  int64_t block = order_block(type.shape.sizes[axis], inner);
  type.shape.sizes[axis] = 1;
  return add_unary(b, (value){VALUE_REDUCE, op, type, .axis = axis, .block = block}, operand);
}

static int add_reductions(builder *b, const instruction *in, int operand) {
  shape from = type_at(b, operand).shape;
  if (shape_count(&from) == 0) return add_filled(b, &in->value.type, in->op == OP_PROD);
  int64_t inner = 1;
  for (int axis = MAX_RANK - 1; axis >= 0; axis--) {
    if (axis >= from.rank || !(in->attributes[0] >> axis & 1)) continue;
    operand = add_reduce(b, in->op, operand, axis, inner);
    inner *= from.sizes[axis];
  }
  return add_reshape(b, operand, &in->value.type.shape);
}

// Checks the index arrays from operand `first` on, in place. Gives the shape that they make.
static shape add_positions(builder *b, const instruction *in, int *operands, int first) {
  shape source = type_at(b, operands[0]).shape, picked = {0};
  for (int i = first; i < in->operand_count; i++) {
    array_type type = type_at(b, operands[i]);
    kernel_check check = {b->current, type.dtype, (int)in->attributes[0], source.sizes[i - first]};
    type.dtype = check.limit <= INT32_MAX ? DTYPE_INT32 : DTYPE_INT64;
    operands[i] = add_unary(b, (value){VALUE_CHECKED, .type = type, .check = check}, operands[i]);
    shape_broadcast(&picked, &type.shape);
  }
  return picked;
}

bool line_up(builder *b, const instruction *in, int *operands) {
  for (int i = 1; i < in->operand_count; i++)
    if (value_count(&b->graph.values.items[operands[i]]) == 0) return false;
  const shape *whole = &in->value.type.shape;
  shape picked = add_positions(b, in, operands, 2), flat = {1, {shape_count(&picked)}};
  for (int i = 2; i < in->operand_count; i++)
    operands[i] = add_reshape(b, add_broadcast(b, operands[i], &picked), &flat);
  for (int axis = in->operand_count - 2; axis < whole->rank; axis++)
    picked.sizes[picked.rank++] = flat.sizes[flat.rank++] = whole->sizes[axis];
  operands[1] = add_reshape(b, add_broadcast(b, operands[1], &picked), &flat);
  operands[0] = add_local(b, operands[0]);
  return true;
}

static int add_segment(builder *b, const instruction *in, const int *operands, value v) {
  static const opcode reductions[] = {
      [COMBINE_SUM] = OP_SUM, [COMBINE_MIN] = OP_MIN, [COMBINE_MAX] = OP_MAX};
  shape rows = type_at(b, operands[0]).shape;
  if (shape_count(&rows) == 0) return add_filled(b, &v.type, 0);
  v.kind = VALUE_SEGMENT;
  v.op = reductions[in->attributes[0]];
  return add_value(b, v);
}

static int add_update(builder *b, const instruction *in, int *operands, value v) {
  view region = region_of(b, in, 2);
  if (shape_count(&region.shape) == 0) return operands[0];
  operands[1] = add_broadcast(b, operands[1], &region.shape);
  operands[0] = add_local(b, operands[0]);
  v.kind = VALUE_UPDATE;
  v.operand_count = 2;
  v.view = ARENA_COPY(b->arena, &region, 1);
  return add_value(b, v);
}

static int add_concatenate(builder *b, const instruction *in, int *operands, value v) {
  v.kind = VALUE_CONCATENATE;
  v.axis = (int)in->attributes[0];
  v.operand_count = 0;
  for (int i = 0; i < in->operand_count; i++)
    if (value_count(&b->graph.values.items[operands[i]])) operands[v.operand_count++] = operands[i];
  return add_value(b, v);
}

static int add_count(builder *b, const instruction *in, int operand) {
  shape whole = type_at(b, operand).shape, of = shape_along(&whole, (unsigned)in->attributes[0]);
  return add_scalar(b, DTYPE_INT64, (kernel_uniform){-1, (scalar)shape_count(&of)});
}

static int add_instruction(builder *b, const instruction *in) {
  int *operands = ARENA_NEW(b->arena, int, in->operand_count);
  for (int i = 0; i < in->operand_count; i++) operands[i] = b->graph.value_of[in->operands[i]];
  value v = {VALUE_MAP, in->op, in->value.type, in->operand_count, operands, .input = in->argument};
  if (in->op == OP_OUTPUT) {
    ARENA_PUSH(b->arena, b->graph.outputs, operands[0]);
    return operands[0];
  }
  if (in->op != OP_INPUT && value_count(&v) == 0)
    return add_value(b, (value){VALUE_EMPTY, .type = v.type});
  if (ops[in->op].class == CLASS_REDUCE) return add_reductions(b, in, operands[0]);
  if (op_is_linalg(in->op)) return add_linalg(b, in, operands, v);
  switch (in->op) {
  case OP_INPUT: v.kind = VALUE_INPUT; break;
  case OP_IOTA: v.kind = VALUE_IOTA; break;
  case OP_TRANSFER: v.kind = VALUE_TRANSFER; break;
  case OP_PARAMETER: return add_scalar(b, v.type.dtype, (kernel_uniform){in->argument, 0});
  case OP_COUNT: return add_count(b, in, operands[0]);
  case OP_RESHAPE:
  case OP_EXPAND: return add_reshape(b, operands[0], &v.type.shape);
  case OP_TRANSPOSE: return add_transpose(b, in, operands[0]);
  case OP_BROADCAST: return add_broadcast(b, operands[0], &v.type.shape);
  case OP_SLICE: {
    view region = region_of(b, in, 1);
    return add_view(b, operands[0], &region);
  }
  case OP_GATHER: add_positions(b, in, operands, 1); return add_gather(b, v);
  case OP_SCATTER:
    if (!line_up(b, in, operands)) return operands[0];
    v.kind = VALUE_SCATTER;
    break;
  case OP_REQUIRE:
    v.kind = VALUE_CHECKED;
    v.check = (kernel_check){b->current, v.type.dtype, 1, in->attributes[1],
                             (check_rule)in->attributes[0]};
    break;
  case OP_SEGMENT: return add_segment(b, in, operands, v);
  case OP_WINDOW: return add_window(b, in, operands[0]);
  case OP_ACCUMULATE: return add_accumulate(b, in, operands, v);
  case OP_NONZERO: return add_nonzero(b, operands, v);
  case OP_SCAN:
  case OP_SORT:
  case OP_ARGSORT: return add_along_axis(b, in, operands, v);
  case OP_UPDATE: return add_update(b, in, operands, v);
  case OP_CONCATENATE: return add_concatenate(b, in, operands, v);
  case OP_MATMUL: return add_matmul(b, operands, v);
  case OP_CONVOLVE:
  case OP_CONVOLVE_DATA:
  case OP_CONVOLVE_WEIGHTS: return add_convolution(b, in, operands, v);
  default: break;
  }
  return add_value(b, v);
}

graph graph_build(arena *arena, const program *program, const int *same) {
  builder b = {arena, program, .graph.value_of = ARENA_NEW(arena, int, program->count),
               .folds = same};
  ARENA_RESERVE(arena, b.graph.values, program->count + program->count / 2);
  for (int i = 0; i < program->count; i++) {
    b.current = i;
    b.graph.value_of[i] =
        same && same[i] != i ? b.graph.value_of[same[i]] : add_instruction(&b, &program->items[i]);
  }
  return b.graph;
}
