// The primitives of linear algebra, for lua/lib/linalg.lua.
#include "compiler/linalg.h"
#include "lua/call.h"

static void read_operands(call *c, node **operands, int count) {
  int device = DEVICE_NONE;
  for (int i = 0; i < count; i++) {
    operands[i] = argument_array(c, i + 1);
    device = MAX(device, operands[i]->residence.device);
  }
  if (device <= DEVICE_HOST) return;
  linalg_refuse_device(&c->vm->error);
  fail_from_vm(c);
}

static int primitive(call *c) {
  opcode op = (opcode)c->function->variant;
  node *operands[2];
  read_operands(c, operands, ops[op].operands);
  return return_array(c, record(c->vm, op, operands, ops[op].operands, NULL, 0));
}

static int factorise(call *c) {
#define X(id, name) name,
  static const char *const names[] = { FACTORISATIONS(X) NULL };
#undef X
  node *operands[2];
  read_operands(c, operands, 1);
  int64_t attributes[] = {luaL_checkoption(c->L, 2, NULL, names), 0};
  operands[1] = checked(c, record(c->vm, OP_FACTORISE, operands, 1, attributes, 1));
  int count = linalg_factors((factorisation)attributes[0], 1, 1, (shape[MOST_FACTORS]){0});
  for (; attributes[1] < count; attributes[1]++) {
    call one = *c;
    one.temporaries = c->vm->temporaries.count;
    return_array(&one, record(c->vm, OP_FACTOR, operands, 2, attributes, 2));
  }
  return count;
}

const function linalg_functions[] = {
    {"solve", primitive, 2, IN_CORE, OP_SOLVE},
    {"inverse", primitive, 1, IN_CORE, OP_INVERSE},
    {"determinant", primitive, 1, IN_CORE, OP_DETERMINANT},
    {"cholesky", primitive, 1, IN_CORE, OP_CHOLESKY},
    {"factorise", factorise, 2, IN_CORE},
    {0},
};
