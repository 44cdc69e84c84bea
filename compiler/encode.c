// Writing bytecode.
#include "compiler/bytecode.h"

#include <string.h>

static uint64_t zigzag(int64_t number) { return (uint64_t)number << 1 ^ (uint64_t)(number >> 63); }

static uint8_t *write_varint(uint8_t *at, uint64_t number) {
  for (; number >= 0x80; number >>= 7) *at++ = (uint8_t)(number | 0x80);
  *at++ = (uint8_t)number;
  return at;
}

static void put(byte_vec *code, uint64_t number) {
  code->count = (int)(write_varint(code->items + code->count, number) - code->items);
}

bool bytecode_put_number(byte_vec *code, uint64_t number) {
  if (!VEC_RESERVE(*code, LONGEST_VARINT)) return false;
  put(code, number);
  return true;
}

bool bytecode_put_signed(byte_vec *code, int64_t number) {
  return bytecode_put_number(code, zigzag(number));
}

bool bytecode_put_string(byte_vec *code, const void *bytes, size_t length) {
  if (!VEC_RESERVE(*code, LONGEST_VARINT + length)) return false;
  put(code, length);
  if (length) memcpy(code->items + code->count, bytes, length);
  code->count += (int)length;
  return true;
}

bool bytecode_put(byte_vec *code, opcode op, const int *distances, int operand_count,
                  const int64_t *attributes, int attribute_count) {
  if (!VEC_RESERVE(*code, LONGEST_VARINT * (size_t)(3 + operand_count + attribute_count)))
    return false;
  uint8_t *at = code->items + code->count;
  *at++ = (uint8_t)op;
  if (ops[op].operands == VARIES) at = write_varint(at, (uint64_t)operand_count);
  for (int i = 0; i < operand_count; i++) at = write_varint(at, (uint64_t)distances[i]);
  if (ops[op].attributes == VARIES) at = write_varint(at, (uint64_t)attribute_count);
  for (int i = 0; i < attribute_count; i++) at = write_varint(at, zigzag(attributes[i]));
  code->count = (int)(at - code->items);
  return true;
}
