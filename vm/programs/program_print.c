// A program as text.
#include "vm/programs/nbc.h"

#include "vm/format.h"

#include <inttypes.h>

enum { SITE_COLUMN = 60 };

typedef struct {
  vm *vm;
  const vm_program *program;
  text *out;
  arena scratch;
  array_type *types; // for each statement, in the file's order
  int next;          // of those
} printer;

static void print_attributes(const printer *p, const statement *s, int index) {
  if (s->op == OP_PARAMETER) {
    text_printf(p->out, " ");
    format_array(p->out, &(array_type){(dtype)s->attributes[0]}, &s->number);
  }
  // The type that follows says all that these attributes do.
  if (ops[s->op].class == CLASS_LEAF || ops[s->op].class == CLASS_MAP) return;
  for (int i = 0; i < s->attribute_count; i++) {
    int64_t attribute = s->attributes[i];
    bool is_size = op_takes_sizes(s->op) && attribute < -1;
    text_printf(p->out, "%s%s%" PRId64 "%s", i ? ", " : " [", is_size ? "%" : "",
                is_size ? index - size_distance(attribute) : attribute,
                i + 1 == s->attribute_count ? "]" : "");
  }
}

static const char *role_of(opcode op, int side) {
  if (op == OP_COND) return side ? "if false" : "if true";
  return op == OP_WHILE_LOOP && !side ? "test" : "body";
}

// Each body numbers its statements from 0. The recursion is at most MOST_NESTING deep.
static void print_body(printer *p, const body *b, int indent) {
  for (int i = 0; i < b->statements.count; i++) {
    const statement *s = &b->statements.items[i];
    const array_type *type = &p->types[p->next++];
    size_t start = p->out->length;
    text_printf(p->out, "%*s", indent, "");
    if (s->op != OP_OUTPUT) text_printf(p->out, "%%%d = ", i);
    text_printf(p->out, "%s", ops[s->op].name);
    for (int o = 0; o < s->operand_count; o++)
      text_printf(p->out, "%s %%%d", o ? "," : "", s->operands[o]);
    print_attributes(p, s, i);
    if (s->op != OP_OUTPUT && !op_bodies(s->op)) {
      text_printf(p->out, " : ");
      program_print_type(p->out, p->program, type);
    }
    text_printf(p->out, "%*s%s:%d\n", MAX(2, SITE_COLUMN - (int)(p->out->length - start)), "",
                vm_file_name(p->vm, s->site), s->site.line);
    for (int side = 0; side < op_bodies(s->op); side++) {
      text_printf(p->out, "%*s%s:\n", indent + 2, "", role_of(s->op, side));
      print_body(p, s->bodies[side], indent + 4);
    }
  }
}

static void print_arrays(const printer *p, const char *role, structure s, int index,
                         const array_type *type) {
  text_printf(p->out, "%s ", role);
  structure_name(p->out, s, index);
  text_printf(p->out, ": ");
  program_print_type(p->out, p->program, type);
  text_printf(p->out, "\n");
}

static bool print_program(void *context) {
  printer *p = context;
  const vm_program *own = p->program;
  p->types = ARENA_NEW(&p->scratch, array_type, own->body->total);
  unfolding u;
  unfold_request request = {
      .types = own->argument_types, .free_sizes = own->size_count, .listing = p->types};
  if (!program_unfold(p->vm, &p->scratch, own, request, &u)) return false;
  for (int i = 0; i < own->argument_count; i++)
    print_arrays(p, "argument", own->arguments, i, &own->argument_types[i]);
  for (int i = 0; i < own->seed_count; i++)
    text_printf(p->out, "seed %d: %" PRIu64 " draw%s\n", i + 1, own->draws[i],
                own->draws[i] == 1 ? "" : "s");
  for (int i = 0; i < own->constants.count; i++) {
    text_printf(p->out, "constant %d: ", i + 1);
    program_print_type(p->out, own, &own->constants.items[i]->value.type);
    text_printf(p->out, "\n");
  }
  for (int i = 0; i < own->result_count; i++)
    print_arrays(p, "result", own->results, i,
                 &u.terms.items[u.blocks.items[0].yields.items[i]].value.type);
  nbc_code code;
  bool done = nbc_encode(p->vm, own->body, &code);
  text_printf(p->out, "bytecode: %d instructions in %d bytes\n", own->body->total, code.code.count);
  nbc_code_free(&code);
  print_body(p, own->body, 2);
  return done && (!p->out->failed || error_no_memory(&p->vm->error));
}

bool program_print(vm *vm, const vm_program *program, text *out) {
  printer p = {vm, program, out};
  bool done = arena_guard(&p.scratch, &p.scratch, print_program, &p, &vm->error);
  arena_free(&p.scratch);
  return done;
}
