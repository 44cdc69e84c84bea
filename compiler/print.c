// Bytecode as text.
#include "compiler/bytecode.h"

#include <inttypes.h>

// Counted from 1, as in a script.
static void print_axes(text *out, unsigned mask) {
  if (mask) text_printf(out, " along ax%cs", mask & (mask - 1) ? 'e' : 'i');
  for (unsigned left = mask; left; left &= left - 1)
    text_printf(out, "%s %d", left == mask ? "" : ",", __builtin_ctz(left) + 1);
}

void bytecode_print(text *out, const program *program, int index) {
  const instruction *in = &program->items[index];
  if (in->op != OP_OUTPUT) text_printf(out, "%%%d = ", index);
  text_printf(out, "%s", ops[in->op].name);
  for (int i = 0; i < in->operand_count; i++)
    text_printf(out, "%s %%%d", i ? "," : "", in->operands[i]);
  if (in->op == OP_OUTPUT) return;
  // The type that follows says all that these attributes do.
  bool plain = ops[in->op].class == CLASS_LEAF || ops[in->op].class == CLASS_MAP;
  if (ops[in->op].class == CLASS_REDUCE || in->op == OP_COUNT) {
    print_axes(out, (unsigned)in->attributes[0]);
    plain = true;
  }
  for (int i = 0; i < in->attribute_count && !plain; i++)
    text_printf(out, "%s%" PRId64 "%s", i ? ", " : " [", in->attributes[i],
                i + 1 == in->attribute_count ? "]" : "");
  const array_type *type = &in->value.type;
  text_printf(out, " : %s%s", dtype_name(type->dtype),
              type->shape.rank ? shape_text(&type->shape).text : "");
}
