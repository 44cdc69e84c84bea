// Checking a call's arguments against what a program declares.
#include "vm/programs/program.h"

#include "vm/record.h"

#include <inttypes.h>

void program_print_type(text *out, const vm_program *p, const array_type *type) {
  text_printf(out, "%s", dtype_name(type->dtype));
  for (int i = 0; i < type->shape.rank; i++) {
    int64_t size = type->shape.sizes[i];
    text_printf(out, i ? ", " : "{");
    if (!size_is_free(size))
      text_printf(out, "%" PRId64, size);
    else
      text_printf(out, "%s",
                  p && free_number(size) < p->size_count ? p->size_names[free_number(size)] : "?");
  }
  if (type->shape.rank) text_printf(out, "}");
}

typedef struct {
  vm *vm;
  const vm_program *program;
  int first;
  text message;
} checker;

static node *argument_at(const checker *c, int i) { return c->vm->temporaries.items[c->first + i]; }

static bool refuse(checker *c, int i, const char *what) {
  text_printf(&c->message, "argument ");
  structure_name(&c->message, c->program->arguments, i);
  text_printf(&c->message, " has the wrong %s: it must be ", what);
  program_print_type(&c->message, c->program, &c->program->argument_types[i]);
  text_printf(&c->message, ", but is ");
  program_print_type(&c->message, NULL, &argument_at(c, i)->value.type);
  return false;
}

// A free size is whatever the first axis with its name has.
static bool check_free_size(checker *c, int i, int axis, int64_t *bound, int *binder) {
  int64_t given = node_shape(argument_at(c, i))->sizes[axis];
  if (!*binder || size_is_free(*bound)) {
    *bound = given;
    *binder = i + 1;
  }
  if (sizes_may_match(*bound, given)) return true;
  refuse(c, i, "size");
  int name = free_number(c->program->argument_types[i].shape.sizes[axis]);
  text_printf(&c->message, ", and %s is %" PRId64 " in argument ", c->program->size_names[name],
              *bound);
  structure_name(&c->message, c->program->arguments, *binder - 1);
  return false;
}

static bool check_types(checker *c) {
  int64_t bound[MOST_SIZE_NAMES];
  int binders[MOST_SIZE_NAMES] = {0};
  for (int i = 0; i < c->program->argument_count; i++) {
    const array_type *wanted = &c->program->argument_types[i];
    const node *given = argument_at(c, i);
    if ((given->weak ? dtype_promote_weak(wanted->dtype, node_dtype(given)) : node_dtype(given)) !=
        wanted->dtype)
      return refuse(c, i, "dtype");
    if (node_rank(given) != wanted->shape.rank) return refuse(c, i, "rank");
    for (int axis = 0; axis < wanted->shape.rank; axis++) {
      int64_t size = wanted->shape.sizes[axis];
      if (!sizes_may_match(size, node_shape(given)->sizes[axis])) return refuse(c, i, "size");
      if (size_is_free(size) &&
          !check_free_size(c, i, axis, &bound[free_number(size)], &binders[free_number(size)]))
        return false;
    }
  }
  return true;
}

bool program_check_arguments(vm *vm, const vm_program *p, int first) {
  int count = vm->temporaries.count - first;
  if (count != p->argument_count)
    return error_set(&vm->error, ERROR_INVALID, "the program takes %d array%s, but was given %d",
                     p->argument_count, p->argument_count == 1 ? "" : "s", count);
  checker c = {vm, p, first};
  if (!check_types(&c)) {
    error_set(&vm->error, ERROR_INVALID, "%s",
              c.message.failed ? "an argument does not fit" : c.message.data);
    text_free(&c.message);
    return false;
  }
  residence at = {DEVICE_NONE};
  for (int i = 0; i < count; i++) {
    node *n = record_coerce(vm, argument_at(&c, i), p->argument_types[i].dtype);
    if (!n || !join_residence(vm, &at, n)) return false;
    run_replace(vm, (node_run){first, count}, i, n);
  }
  return true;
}
