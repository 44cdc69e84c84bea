// Building bodies, and the rules of form that need no types.
#include "compiler/body.h"

static const body *last_body(const statement *s) { return s->bodies[op_bodies(s->op) - 1]; }

int statement_results(const statement *s) { return last_body(s)->outputs; }

static const char *check_control(const statement *s) {
  const body *first = s->bodies[0], *last = last_body(s);
  int64_t carries = s->attribute_count ? s->attributes[0] : 0;
  if (carries < 0 || carries > last->outputs) return "its count of carries is wrong";
  bool fits;
  if (s->op == OP_COND)
    fits = s->operand_count == 1 + first->inputs + last->inputs && first->outputs == last->outputs;
  else if (s->op == OP_WHILE_LOOP)
    fits = MIN(first->inputs, last->inputs) > carries && first->outputs == 1 &&
           last->outputs == carries &&
           s->operand_count == first->inputs + last->inputs - 2 - carries;
  else
    fits = s->operand_count == first->inputs - 1 && s->attributes[1] >= 1 &&
           s->attributes[1] <= s->operand_count - carries;
  return fits ? NULL : "its operands and results do not match its bodies";
}

static bool is_value(const statement *s) {
  return s->op != OP_OUTPUT && ops[s->op].class != CLASS_CONTROL;
}

static const char *check(const body *b, const statement *s) {
  const statement *earlier = b->statements.items;
  if (s->op == OP_RESULT) {
    const statement *control = &earlier[s->operands[0]];
    bool exists = op_bodies(control->op) && s->attributes[0] >= 0 &&
                  s->attributes[0] < statement_results(control);
    return exists ? NULL : "there is no such result";
  }
  if (!op_bodies(s->op) && MAX(s->operand_count, s->attribute_count) > MOST_PARTS)
    return "it has too many operands or attributes: the limit is 128";
  for (int i = 0; i < s->operand_count; i++)
    if (!is_value(&earlier[s->operands[i]])) return "an operand is not an array";
  for (int i = 0; i < s->attribute_count && op_takes_sizes(s->op); i++) {
    if (s->attributes[i] >= -1) continue;
    int64_t distance = size_distance(s->attributes[i]);
    if (distance > b->statements.count || !is_value(&earlier[b->statements.count - distance]))
      return "a size is not defined";
  }
  if (ops[s->op].class == CLASS_LEAF && (uint64_t)s->attributes[0] >= DTYPE_COUNT)
    return "unknown dtype";
  return op_bodies(s->op) ? check_control(s) : NULL;
}

bool body_add(arena *arena, body *b, const statement *s, error_info *error) {
  const char *fault = check(b, s);
  if (fault) return error_set(error, ERROR_INVALID, "%s: %s", ops[s->op].name, fault);
  b->total++;
  b->cost++;
  for (int i = 0; i < op_bodies(s->op); i++) {
    b->total += s->bodies[i]->total;
    b->cost += s->bodies[i]->cost * (s->op == OP_WHILE_LOOP && i == 0 ? 2 : 1);
    b->depth = MAX(b->depth, s->bodies[i]->depth + 1);
  }
  if (b->cost > MOST_STATEMENTS)
    return error_set(error, ERROR_INVALID, "the program is too long: the limit is %d instructions",
                     MOST_STATEMENTS);
  if (b->depth > MOST_NESTING)
    return error_set(error, ERROR_INVALID, "control flow is nested too deeply: the limit is %d",
                     MOST_NESTING);
  b->inputs += s->op == OP_INPUT;
  b->outputs += s->op == OP_OUTPUT;
  ARENA_PUSH(arena, b->statements, *s);
  return true;
}

// The recursion is at most MOST_NESTING deep.
const body *body_copy(arena *arena, const body *from) {
  body *b = ARENA_COPY(arena, from, 1);
  b->statements.items = ARENA_COPY(arena, b->statements.items, b->statements.count);
  b->statements.capacity = b->statements.count;
  VEC_EACH (s, b->statements) {
    s->operands = ARENA_COPY(arena, s->operands, s->operand_count);
    s->attributes = ARENA_COPY(arena, s->attributes, s->attribute_count);
    for (int i = 0; i < op_bodies(s->op); i++) s->bodies[i] = body_copy(arena, s->bodies[i]);
  }
  return b;
}
