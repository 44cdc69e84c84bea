// From a scope's graph to a body.
#include "vm/scope.h"

#include "base/map.h"
#include "vm/vm.h"

typedef struct {
  vm *vm;
  arena *arena, scratch;
  node_run inputs, outputs;
  const scope *scope; // NULL to write all that is in any
  VEC(node *) order;  // of those that it computes, operands first
  map numbers;
  body *body;
} writer;

// An older view or range is recorded again, since storing it to capture it would cost more.
static bool is_captured(const writer *w, const node *n) {
  if (!node_is_pending(n)) return true;
  if (!w->scope) return !n->scope || !n->serial;
  if (w->scope->kind == SCOPE_GRADIENT) return n->scope != w->scope->id;
  return n->serial <= w->scope->serial && (n->scope || !(node_is_view(n) || n->op == OP_IOTA));
}

// Its operands, and then the sizes among its attributes. NULL for another attribute.
static node *part_of(const writer *w, const node *n, int i) {
  if (i < n->operand_count) return n->operands[i];
  int64_t attribute = n->attributes[i - n->operand_count];
  return op_takes_sizes(n->op) && size_is_free(attribute) ? scope_size(&w->vm->scopes, attribute)
                                                          : NULL;
}

static bool add(writer *w, const node *n, statement s) {
  s.site = n->site;
  s.device = n->residence.device;
  return body_add(w->arena, w->body, &s, &w->vm->error);
}

static bool add_input(writer *w, node *n) {
  n->visit = w->vm->visit;
  n->mark = w->body->statements.count;
  int64_t type[] = {node_dtype(n), node_rank(n)};
  return add(w, n, (statement){OP_INPUT, 0, 2, .attributes = ARENA_COPY(w->arena, type, 2)});
}

// Depth first, with the nodes' own links as the stack.
static bool walk_from(writer *w, node *root) {
  node *n = NULL;
  for (node *part = root;;) {
    if (part && part->visit != w->vm->visit && !node_is_number(part)) {
      if (is_captured(w, part)) {
        if (!node_keep(w->vm, part) || !add_input(w, part)) return false;
      } else {
        part->visit = w->vm->visit;
        part->mark = 0;
        part->next = n;
        n = part;
      }
    }
    for (; n && n->mark == n->operand_count + n->attribute_count; n = n->next)
      ARENA_PUSH(&w->scratch, w->order, n);
    if (!n) return true;
    part = part_of(w, n, n->mark++);
  }
}

// The statement that has the node's value. Equal numbers share one. -1 on failure.
static int statement_of(writer *w, const node *n, const node *user) {
  if (!node_is_number(n)) return n->mark;
  int64_t type = node_dtype(n);
  uint64_t hash = hash_mix((uint64_t)type, n->value.value);
  uint32_t cursor = 0;
  for (int other; (other = map_next(&w->numbers, hash, &cursor)) >= 0;) {
    const statement *s = &w->body->statements.items[other];
    if (s->attributes[0] == type && s->number == n->value.value) return other;
  }
  int index = w->body->statements.count;
  map_add(&w->scratch, &w->numbers, hash, index);
  statement s = {OP_PARAMETER, 0, 1, NULL, ARENA_COPY(w->arena, &type, 1), n->value.value};
  return add(w, user, s) ? index : -1;
}

static bool add_operation(writer *w, node *n) {
  statement s = {n->op, .attribute_count = n->attribute_count, .attributes = n->attributes};
  if (op_bodies(n->op)) s = w->vm->scopes.controls.items[n->attributes[0]];
  s.attributes = ARENA_COPY(w->arena, s.attributes, s.attribute_count);
  s.operands = ARENA_NEW(w->arena, int, s.operand_count = n->operand_count);
  for (int i = 0; i < s.operand_count; i++)
    if ((s.operands[i] = statement_of(w, n->operands[i], n)) < 0) return false;
  n->mark = w->body->statements.count;
  for (int i = 0; i < n->attribute_count; i++) {
    const node *size = part_of(w, n, n->operand_count + i);
    if (size) s.attributes[i] = size_reference(n->mark - size->mark);
  }
  return add(w, n, s);
}

static bool write_body(void *context) {
  writer *w = context;
  w->body = ARENA_NEW(w->arena, body, 1);
  w->vm->visit++;
  for (int i = 0; i < w->inputs.count; i++)
    if (!add_input(w, run_node(w->vm, w->inputs, i))) return false;
  for (int i = 0; i < w->outputs.count; i++)
    if (!scope_allows_use(w->vm, run_node(w->vm, w->outputs, i)) ||
        !walk_from(w, run_node(w->vm, w->outputs, i)))
      return false;
  VEC_EACH (n, w->order)
    if (!add_operation(w, *n)) return false;
  for (int i = 0; i < w->outputs.count; i++) {
    const node *n = run_node(w->vm, w->outputs, i);
    int operand = statement_of(w, n, n);
    if (operand < 0 || !add(w, n, (statement){OP_OUTPUT, 1, 0, ARENA_COPY(w->arena, &operand, 1)}))
      return false;
  }
  return true;
}

static const body *write_from(vm *vm, const scope *from, node_run inputs, node_run outputs) {
  writer w = {vm, &vm->scopes.arena, {0}, inputs, outputs, from};
  bool done = arena_guard(w.arena, &w.scratch, write_body, &w, &vm->error);
  arena_free(&w.scratch);
  return done ? w.body : NULL;
}

const body *scope_write(vm *vm, node_run inputs, node_run outputs) {
  return write_from(vm, &vm->scopes.open[vm->scopes.depth - 1], inputs, outputs);
}

const body *scope_write_all(vm *vm, node_run output) {
  return write_from(vm, NULL, (node_run){0}, output);
}
