// Control flow: np.cond, np.while_loop and np.scan.
#include "lua/programs/recording.h"

#include "vm/programs/replay.h"

static node *argument_predicate(call *c, int index, const char *what) {
  if (lua_isnoneornil(c->L, index)) fail(c, "%s is missing", what);
  node *n = argument_array(c, index);
  if (node_count(n) != 1)
    fail(c, "%s must have one element, but has shape %s: reduce it with any or all", what,
         shape_text(node_shape(n)).text);
  return checked(c, record_cast(c->vm, record_reshape(c->vm, n, &(shape){0}), DTYPE_BOOL));
}

// Adds the innermost scope's captures to the temporaries.
static const body *write_body(call *c, node_run inputs, node_run outputs) {
  const body *b = scope_write(c->vm, inputs, outputs);
  if (!b) fail_from_vm(c);
  return b;
}

static void replace(call *c, node_run run, int i, node *n) {
  node *old = run_node(c->vm, run, i);
  (c->vm->temporaries.items[run.first + i] = checked(c, n))->references++;
  node_release(c->vm, old);
}

// Gives a weak array the dtype of the other, if Lua's numbers would take it.
static node *give_way(call *c, node *n, const node *other) {
  dtype type = node_dtype(other);
  if (!n->weak || dtype_promote_weak(type, node_dtype(n)) != type) return n;
  if (other->weak && type == node_dtype(n)) return n;
  n = checked(c, record_weakness(c->vm, record_coerce(c->vm, n, type), other->weak));
  if (n->residence.device == DEVICE_NONE && !n->weak) n->residence.device = other->residence.device;
  return n;
}

// `format` takes the array's name, and then what the two have.
static void check_alike(call *c, const tree *t, int i, const node *a, const node *b,
                        const char *format) {
  int one = a->residence.device, other = b->residence.device;
  bool is_same_type =
      node_dtype(a) == node_dtype(b) && shapes_may_match(node_shape(a), node_shape(b));
  if (is_same_type && (one == other || one == DEVICE_NONE || other == DEVICE_NONE)) return;
  fail(c, "%s",
       lua_pushfstring(c->L, format, tree_name(c, tree_structure(t), i),
                       is_same_type ? devices_name(c->vm, one) : type_text(c, a),
                       is_same_type ? devices_name(c->vm, other) : type_text(c, b)));
}

// Gives its results. Those that `like` has, and that are weak there, are weak.
static node_run apply(call *c, statement s, int first, node_run like, node_run like_too) {
  vm *vm = c->vm;
  s.device = DEVICE_NONE;
  if (!record_control(vm, &s, run_since(vm, first))) fail_from_vm(c);
  node_run results = run_since(vm, vm->temporaries.count - statement_results(&s));
  for (int i = 0; i < like.count; i++) {
    node *n = run_node(vm, results, i);
    n->weak = run_node(vm, like, i)->weak && run_node(vm, like_too, i)->weak && !node_rank(n);
    if (n->weak && (n->residence.host_known || n->scope)) n->residence.device = DEVICE_NONE;
  }
  return results;
}

// The branches share a scope, so that each can be given the other's dtypes before it is written.
static int record_cond(call *c) {
  enum { PREDICATE = 1, BRANCHES, ARGUMENTS = BRANCHES + 2 };
  vm *vm = c->vm;
  check_function(c, BRANCHES);
  check_function(c, BRANCHES + 1);
  tree given = {0}, results[2] = {{0}};
  tree_read(c, &given, ARGUMENTS, lua_gettop(c->L) - ARGUMENTS + 1, KEEP_NUMBERS);
  node *predicate = argument_predicate(c, PREDICATE, "the predicate");
  open_scope(c, SCOPE_BODY);
  node_run inputs = placeholders_like(c, given.arrays);
  for (int side = 0; side < 2; side++) {
    int count = tree_push(c, tree_structure(&given), given.objects, inputs, true);
    count = call_recorded(c, BRANCHES + side, count, LUA_MULTRET);
    tree_read(c, &results[side], lua_gettop(c->L) - count + 1, count, LIFT_NUMBERS);
  }
  if (!tree_equal(&results[0], &results[1]))
    fail(c, "the branches must return the same structure, but return %s and %s",
         tree_text(c, tree_structure(&results[0])), tree_text(c, tree_structure(&results[1])));
  node_run one = results[0].arrays, other = results[1].arrays;
  for (int i = 0; i < one.count; i++) {
    replace(c, one, i, give_way(c, run_node(vm, one, i), run_node(vm, other, i)));
    replace(c, other, i, give_way(c, run_node(vm, other, i), run_node(vm, one, i)));
    check_alike(c, &results[0], i, run_node(vm, one, i), run_node(vm, other, i),
                "the branches must agree, but result %s is %s in one and %s in the other");
  }
  statement s = {OP_COND};
  int first = vm->temporaries.count;
  checked(c, node_keep(vm, predicate));
  for (int side = 0; side < 2; side++) {
    keep_run(c, given.arrays);
    s.bodies[side] = write_body(c, inputs, results[side].arrays);
  }
  scope_close(vm);
  return tree_push(c, tree_structure(&results[0]), results[0].objects,
                   apply(c, s, first, one, other), false);
}

// Opens the scope of a loop's function. Gives its placeholders: the step, and then the carries.
static node_run open_loop(call *c, const tree *carries) {
  vm *vm = c->vm;
  open_scope(c, SCOPE_BODY);
  int first = vm->temporaries.count;
  vm->scopes.open[vm->scopes.depth - 1].step =
      checked(c, scope_placeholder(vm, vm->scopes.depth, &(array_type){DTYPE_INT64},
                                   (residence){DEVICE_NONE}, false));
  placeholders_like(c, carries->arrays);
  return run_since(vm, first);
}

// Checks what the body made of the carries. False if a Lua number among the first ones has had to
// take another dtype, so that the body must be recorded again.
static bool settle_carries(call *c, const tree *carries, const tree *next) {
  vm *vm = c->vm;
  if (!tree_equal(carries, next))
    fail(c, "the body must return carries of the structure that it is given, %s, but returns %s",
         tree_text(c, tree_structure(carries)), tree_text(c, tree_structure(next)));
  bool is_settled = true;
  for (int i = 0; i < carries->arrays.count; i++) {
    node *before = run_node(vm, carries->arrays, i);
    node *after = give_way(c, run_node(vm, next->arrays, i), before);
    replace(c, next->arrays, i, after);
    node *widened = give_way(c, before, after);
    is_settled &= widened == before;
    replace(c, carries->arrays, i, widened);
  }
  for (int i = 0; i < carries->arrays.count && is_settled; i++)
    check_alike(c, carries, i, run_node(vm, carries->arrays, i), run_node(vm, next->arrays, i),
                "the body must not change a carry's shape, dtype or device, but carry %s is %s "
                "and becomes %s");
  return is_settled;
}

static int push_carries(call *c, const tree *carries, node_run inputs) {
  return tree_push(c, tree_structure(carries), carries->objects, run_after(inputs, 1), true);
}

static int record_while_loop(call *c) {
  enum { TEST = 1, BODY, CARRIES };
  vm *vm = c->vm;
  check_function(c, TEST);
  check_function(c, BODY);
  tree carries = {0}, next = {0};
  tree_read(c, &carries, CARRIES, lua_gettop(c->L) - BODY, LIFT_NUMBERS);
  node_run inputs;
  for (int top = lua_gettop(c->L);; scope_close(vm), lua_settop(c->L, top)) {
    inputs = open_loop(c, &carries);
    int count = call_recorded(c, BODY, push_carries(c, &carries, inputs), LUA_MULTRET);
    tree_read(c, &next, top + 1, count, LIFT_NUMBERS);
    if (settle_carries(c, &carries, &next)) break;
  }
  statement s = {OP_WHILE_LOOP, .attribute_count = 1,
                 .attributes = (int64_t[]){carries.arrays.count}};
  int first = vm->temporaries.count;
  s.bodies[1] = write_body(c, inputs, next.arrays);
  node_run captures = run_since(vm, first);
  scope_close(vm);

  inputs = open_loop(c, &carries);
  call_recorded(c, TEST, push_carries(c, &carries, inputs), 1);
  checked(c, node_keep(vm, argument_predicate(c, lua_gettop(c->L), "the test's result")));
  first = vm->temporaries.count;
  keep_run(c, carries.arrays);
  s.bodies[0] = write_body(c, inputs, (node_run){first - 1, 1});
  scope_close(vm);
  keep_run(c, captures);
  return tree_push(c, tree_structure(&carries), carries.objects,
                   apply(c, s, first, carries.arrays, carries.arrays), false);
}

static void add_rows(call *c, const tree *xs) {
  vm *vm = c->vm;
  for (int i = 0; i < xs->arrays.count; i++) {
    const node *x = run_node(vm, xs->arrays, i);
    if (!scope_allows_use(vm, x)) fail_from_vm(c);
    if (!node_rank(x)) fail(c, "an array of rank 0 has no axis to scan along");
    array_type row = {node_dtype(x), shape_of_row(node_shape(x))};
    checked(c, scope_placeholder(vm, vm->scopes.depth, &row, (residence){x->residence.device},
                                 x->weak && !row.shape.rank));
  }
}

static int record_scan_loop(call *c) {
  enum { BODY = 1, CARRY, XS };
  vm *vm = c->vm;
  check_function(c, BODY);
  tree carry = {0}, xs = {0}, next = {0}, y = {0};
  tree_read(c, &carry, CARRY, 1, LIFT_NUMBERS);
  tree_read(c, &xs, XS, 1, LIFT_LISTS);
  if (!xs.arrays.count) fail(c, "there is no array to scan along, got %s", describe(c, XS));
  node_run inputs;
  int count;
  for (int top = lua_gettop(c->L);; scope_close(vm), lua_settop(c->L, top)) {
    inputs = open_loop(c, &carry);
    add_rows(c, &xs);
    inputs = run_since(vm, inputs.first);
    push_carries(c, &carry, inputs);
    tree_push(c, tree_structure(&xs), xs.objects, run_after(inputs, 1 + carry.arrays.count), true);
    count = call_recorded(c, BODY, 2, LUA_MULTRET);
    if (count > 2)
      fail(c, "the body must return a carry and a y, but returns %d values: put several in a table",
           count);
    lua_settop(c->L, top + 2);
    tree_read(c, &next, top + 1, 1, LIFT_NUMBERS);
    tree_read(c, &y, top + 2, 1, LIFT_NUMBERS);
    if (settle_carries(c, &carry, &next)) break;
  }
  statement s = {OP_SCAN_LOOP, .attribute_count = 2,
                 .attributes = (int64_t[]){carry.arrays.count, xs.arrays.count}};
  int first = vm->temporaries.count;
  keep_run(c, carry.arrays);
  keep_run(c, xs.arrays);
  s.bodies[0] =
      write_body(c, inputs, (node_run){next.arrays.first, next.arrays.count + y.arrays.count});
  scope_close(vm);
  node_run results = apply(c, s, first, carry.arrays, carry.arrays);
  int pushed = tree_push(c, tree_structure(&carry), carry.objects, results, false);
  if (count < 2) return pushed; // a nil for the ys could not be a file's result
  return pushed +
         tree_push(c, tree_structure(&y), y.objects, run_after(results, carry.arrays.count), false);
}

static int cond(call *c) { return with_scopes(c, record_cond); }
static int while_loop(call *c) { return with_scopes(c, record_while_loop); }
static int scan(call *c) { return with_scopes(c, record_scan_loop); }

const function flow_functions[] = {
    {"cond", cond, ANY_NUMBER, AS_METHOD},
    {"while_loop", while_loop, ANY_NUMBER, IN_NP},
    {"scan", scan, 3, IN_NP},
    {0},
};
