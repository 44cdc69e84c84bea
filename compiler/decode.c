// Reading bytecode. Nothing here knows of types.
#include "compiler/bytecode.h"

bool bytecode_take_number(byte_reader *r, uint64_t *number) {
  *number = 0;
  for (int shift = 0; shift < 64 && r->at < r->end; shift += 7) {
    uint8_t byte = *r->at++;
    *number |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

bool bytecode_take_signed(byte_reader *r, int64_t *number) {
  uint64_t bits;
  if (!bytecode_take_number(r, &bits)) return false;
  *number = (int64_t)(bits >> 1 ^ -(bits & 1));
  return true;
}

bool bytecode_take_count(byte_reader *r, int *count) {
  uint64_t number;
  if (!bytecode_take_number(r, &number) || number > (uint64_t)(r->end - r->at) ||
      number > INT32_MAX)
    return false;
  *count = (int)number;
  return true;
}

static const char *unreadable(const byte_reader *r) {
  return r->at == r->end ? "it is cut short" : "a number is too long";
}

const char *bytecode_take(arena *arena, byte_reader *r, int defined, instruction *in) {
  if (r->at == r->end) return unreadable(r);
  uint8_t code = *r->at++;
  if (code >= OP_LIMIT || !ops[code].name) return "unknown op code";
  *in = (instruction){(opcode)code, ops[code].operands, ops[code].attributes};
  if (in->operand_count == VARIES && !bytecode_take_count(r, &in->operand_count))
    return "it is cut short";
  in->operands = ARENA_NEW(arena, int, in->operand_count);
  for (int i = 0; i < in->operand_count; i++) {
    uint64_t distance;
    if (!bytecode_take_number(r, &distance)) return unreadable(r);
    if (distance == 0 || distance > (uint64_t)defined) return "an operand is not defined";
    in->operands[i] = defined - (int)distance;
  }
  if (in->attribute_count == VARIES && !bytecode_take_count(r, &in->attribute_count))
    return "it is cut short";
  in->attributes = ARENA_NEW(arena, int64_t, in->attribute_count);
  for (int i = 0; i < in->attribute_count; i++)
    if (!bytecode_take_signed(r, &in->attributes[i])) return unreadable(r);
  return NULL;
}
