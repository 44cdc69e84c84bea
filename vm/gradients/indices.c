// The derivatives of ops whose places depend on data.
#include "vm/gradients/rules.h"

// For a SCATTER or an ACCUMULATE: another op at the same places.
static node *same_places(const backward *s, opcode op, node *a, node *values) {
  node *operands[MAX_RANK + 2] = {a, values};
  int count = op == OP_GATHER ? 1 : 2;
  for (int i = 2; i < s->operand_count; i++) operands[count++] = s->operands[i];
  return record(s->vm, op, operands, count, (int64_t[]){s->attributes[0], COMBINE_SUM},
                ops[op].attributes);
}

static node *picked(const backward *s, node *a) { return same_places(s, OP_GATHER, a, NULL); }

node *gather_rule(backward *s, int operand) {
  return add_at(s->vm, take_total(s, s->operands[operand]), s->adjoint, s->operands + 1,
                s->operand_count - 1, s->attributes[0]);
}

// Whether each write is the last to its place. Each writes its number, and looks to see what stays.
static node *last_writers(const backward *s) {
  vm *vm = s->vm;
  shape indexed = *node_shape(s->value);
  indexed.rank = s->operand_count - 2;
  node *places = filled(vm, s->value, DTYPE_INT64, indexed, 0), *writes = picked(s, places);
  int64_t count = writes ? scope_measure(vm, writes, (1U << node_rank(writes)) - 1) : -1;
  if (count == -1) return NULL;
  node *numbers = record_reshape(vm, range_along(vm, count, 0, 1), node_shape(writes));
  node *is_last = MAP(EQ, picked(s, same_places(s, OP_SCATTER, places, numbers)), numbers);
  for (int axis = indexed.rank; is_last && axis < node_rank(s->value); axis++)
    is_last = record_unary(vm, OP_EXPAND, is_last, node_rank(is_last));
  return is_last;
}

node *scatter_rule(backward *s, int operand) {
  vm *vm = s->vm;
  if (operand) return ONLY_WHERE(last_writers(s), picked(s, s->adjoint));
  return same_places(s, OP_SCATTER, s->adjoint,
                     filled(vm, s->value, node_dtype(s->value), (shape){0}, 0));
}

node *accumulate_rule(backward *s, int operand) {
  vm *vm = s->vm;
  if (s->attributes[1] == COMBINE_SUM) return operand ? picked(s, s->adjoint) : s->adjoint;
  dtype type = node_dtype(s->value);
  node *kept = MAP(EQ, s->operands[0], s->value);
  node *won = MAP(EQ, s->operands[1], picked(s, s->value));
  node *ties =
      same_places(s, OP_ACCUMULATE, record_cast(vm, kept, type), record_cast(vm, won, type));
  node *share = DIV(s->adjoint, ties);
  return operand ? ONLY_WHERE(won, picked(s, share)) : ONLY_WHERE(kept, share);
}

node *sort_rule(backward *s, int operand) {
  vm *vm = s->vm;
  node *a = s->operands[operand], *operands[MAX_RANK + 2] = {zeros_like(vm, a), s->adjoint};
  int rank = node_rank(a);
  for (int axis = 0; axis < rank - 1; axis++)
    operands[2 + axis] = range_along(vm, node_shape(a)->sizes[axis], axis, rank);
  operands[1 + rank] = record_unary(vm, OP_ARGSORT, a, s->attributes[0]);
  return record(vm, OP_SCATTER, operands, 2 + rank, (int64_t[]){0}, 1);
}

// How many offsets each row is at or past: 0 before the first segment, and then its own number.
static node *owners(vm *vm, const node *rows, node *offsets) {
  int64_t count = node_shape(rows)->sizes[0];
  node *starts = join_along(vm, filled(vm, rows, DTYPE_INT64, (shape){1, {count}}, 0),
                            filled(vm, rows, DTYPE_INT64, (shape){1, {1}}, 0), 0);
  offsets = MAP(MINIMUM, MAP(MAXIMUM, offsets, record_size(vm, 0)), record_size(vm, count));
  starts = add_at(vm, starts, record_size(vm, 1), &offsets, 1, 0);
  node *numbers = record_scan(vm, COMBINE_SUM, starts, 0, DTYPE_INT64);
  return record_reshape(vm, slice_along(vm, numbers, 0, 0, -1, 1), &(shape){1, {count}});
}

// Each row gets its segment's value, or 0 if it is in none.
static node *spread(vm *vm, node *values, node *owner) {
  if (!values) return NULL;
  shape row = *node_shape(values);
  row.sizes[0] = 1;
  node *zeros = filled(vm, values, node_dtype(values), row, 0);
  node *padded = record(vm, OP_CONCATENATE, (node *[]){zeros, values, zeros}, 3, (int64_t[]){0}, 1);
  return record(vm, OP_GATHER, (node *[]){padded, owner}, 2, (int64_t[]){0}, 1);
}

node *segment_rule(backward *s, int operand) {
  vm *vm = s->vm;
  node *rows = s->operands[operand], *offsets = s->operands[1], *owner = owners(vm, rows, offsets);
  if (s->attributes[0] == COMBINE_SUM) return spread(vm, s->adjoint, owner);
  node *won = MAP(EQ, rows, spread(vm, s->value, owner));
  node *ties = record(vm, OP_SEGMENT, (node *[]){record_cast(vm, won, node_dtype(rows)), offsets},
                      2, (int64_t[]){COMBINE_SUM}, 1);
  return ONLY_WHERE(won, spread(vm, DIV(s->adjoint, MAP(MAXIMUM, ties, NUMBER(1))), owner));
}
