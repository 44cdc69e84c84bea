// Decoding bytecode, and checking every instruction of it.
#include "compiler/bytecode.h"

typedef struct {
  arena *arena;
  const bytecode_call *call;
  size_t at;
  int inputs, parameters; // seen so far
  program *program;
  error_info *error;
} reader;

static bool invalid(const reader *r, const char *why) {
  return error_set(r->error, ERROR_INVALID, "invalid bytecode at instruction %d: %s",
                   r->program->count, why);
}

static bool read_number(reader *r, uint64_t *number) {
  *number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    if (r->at == r->call->size) return invalid(r, "it is cut short");
    uint8_t byte = r->call->code[r->at++];
    *number |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return true;
  }
  return invalid(r, "a number is too long");
}

static bool read_count(reader *r, int fixed, int *count) {
  uint64_t number = (uint64_t)fixed;
  if (fixed == VARIES && !read_number(r, &number)) return false;
  if (number > r->call->size - r->at || number > INT32_MAX) return invalid(r, "it is cut short");
  *count = (int)number;
  return true;
}

static bool decode(reader *r, instruction *in) {
  uint8_t code = r->call->code[r->at++];
  if (code >= OP_LIMIT || !ops[code].name) return invalid(r, "unknown op code");
  in->op = (opcode)code;
  uint64_t number;
  if (!read_count(r, ops[code].operands, &in->operand_count)) return false;
  in->operands = ARENA_NEW(r->arena, int, in->operand_count);
  for (int i = 0; i < in->operand_count; i++) {
    if (!read_number(r, &number)) return false;
    if (number == 0 || number > (uint64_t)r->program->count)
      return invalid(r, "an operand is not defined");
    in->operands[i] = r->program->count - (int)number;
  }
  if (!read_count(r, ops[code].attributes, &in->attribute_count)) return false;
  in->attributes = ARENA_NEW(r->arena, int64_t, in->attribute_count);
  for (int i = 0; i < in->attribute_count; i++) {
    if (!read_number(r, &number)) return false;
    in->attributes[i] = (int64_t)(number >> 1 ^ -(number & 1));
  }
  return true;
}

static bool check_input(reader *r, instruction *in) {
  if (r->inputs == r->call->input_count) return invalid(r, "too few arrays were given");
  in->argument = r->inputs++;
  const array_type *given = r->call->inputs[in->argument];
  if (in->attributes[0] != given->dtype || in->attributes[1] != given->shape.rank)
    return invalid(r, "an array has the wrong dtype or rank");
  in->value.type = *given;
  return true;
}

static bool check_parameter(reader *r, instruction *in) {
  if (r->parameters == r->call->parameter_count) return invalid(r, "too few numbers were given");
  if ((uint64_t)in->attributes[0] >= DTYPE_COUNT) return invalid(r, "unknown dtype");
  in->argument = r->parameters++;
  in->value =
      (value_info){{.dtype = (dtype)in->attributes[0]}, true, r->call->parameters[in->argument]};
  return true;
}

static bool check(reader *r, instruction *in) {
  if (in->op == OP_INPUT) return check_input(r, in);
  if (in->op == OP_PARAMETER) return check_parameter(r, in);
  const value_info **operands = ARENA_NEW(r->arena, const value_info *, in->operand_count);
  for (int i = 0; i < in->operand_count; i++)
    operands[i] = &r->program->items[in->operands[i]].value;
  error_info cause;
  return (infer(in->op, operands, in->operand_count, in->attributes, in->attribute_count,
                &in->value.type, &cause) &&
          shape_check(&in->value.type.shape, &cause)) ||
         invalid(r, cause.message);
}

bool bytecode_verify(arena *arena, const bytecode_call *call, program *result, error_info *error) {
  *result = (program){0};
  reader r = {.arena = arena, .call = call, .program = result, .error = error};
  while (r.at < call->size) {
    instruction in = {0};
    if (!decode(&r, &in) || !check(&r, &in)) return false;
    ARENA_PUSH(arena, *result, in);
  }
  return (r.inputs == call->input_count && r.parameters == call->parameter_count) ||
         invalid(&r, "too many arguments were given");
}
