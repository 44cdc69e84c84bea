// Loads, stores, rows and checks as LLVM IR.
#include "backends/cpu/modules/llvm/emit.h"

LLVMValueRef emit_stride(const emitter *e, int access, int axis) {
  int64_t stride = e->kernel->accesses.items[access].strides[axis];
  if (stride_is_known(e->schedule, axis, stride)) return ir_index(e, stride);
  size_t offset = sizeof(kernel_access) * (size_t)access + offsetof(kernel_access, strides) +
                  sizeof stride * (size_t)axis;
  return ir_read_once(e, e->i64, IR_ARGUMENT(e, pointer, accesses), offset);
}

static LLVMValueRef lane_offsets(const emitter *e, int access, int axis) {
  LLVMValueRef stride = ir_splat(e, emit_stride(e, access, axis), e->width);
  return LLVMBuildMul(e->builder, ir_ramp(e->i64, e->width, 0, 1), stride, "");
}

// The gather of the element beside this one, in an unrolled row; or -1.
static kernel_value partner_of(const emitter *e, const kernel_instruction *in) {
  if (dtype_size(in->dtype) > 4) return -1;
  VEC_EACH (other, e->kernel->code)
    if (other->op == K_GATHER && other->target == in->target &&
        other->operands[0] == in->operands[0] && other->bits == (in->bits ^ 1))
      return (kernel_value)(other - e->kernel->code.items);
  return -1;
}

// LLVM would use AVX-512's gather, which on AMD's processors is up to ten times as slow, or else
// pick each address out of a vector. Reading the offsets back from the stack takes half the
// instructions, and a lane that is not in use reads the first element in place of branching.
static LLVMValueRef gather_by_lane(const emitter *e, dtype type, dtype read, LLVMValueRef base,
                                   LLVMValueRef offsets) {
  LLVMTypeRef vector = LLVMTypeOf(offsets), each = LLVMGetElementType(vector);
  if (e->mask) offsets = LLVMBuildSelect(e->builder, e->mask, offsets, LLVMConstNull(vector), "");
  LLVMValueRef spilled = ir_variable(e, vector, 1);
  LLVMValueRef result = LLVMGetPoison(ir_type(e, read, e->width));
  ir_store(e, offsets, spilled);
  for (int lane = 0; lane < e->width; lane++) {
    LLVMValueRef offset = ir_load(e, each, ir_element(e, each, spilled, ir_index(e, lane)));
    LLVMSetVolatile(offset, true); // or LLVM would see through the stack
    LLVMValueRef address = ir_element(e, ir_type(e, type, 0), base, offset);
    result = LLVMBuildInsertElement(e->builder, result, ir_load(e, ir_type(e, read, 0), address),
                                    ir_index(e, lane), "");
  }
  return result;
}

// Reads elements of the type `read`, which may be longer than the array's own.
static LLVMValueRef gather(const emitter *e, const kernel_instruction *in, dtype read,
                           LLVMValueRef base) {
  int axis = schedule_lanes(e->schedule, in->axes);
  LLVMTypeRef element = ir_type(e, in->dtype, 0);
  LLVMValueRef offsets = emit_operand(e, in, 0, 0);
  bool has_stride = e->kernel->accesses.items[in->target].strides[axis];
  if (!has_stride) return gather_by_lane(e, in->dtype, read, base, offsets);
  base = ir_element(e, element, base, offsets);
  base = ir_element(e, element, base, lane_offsets(e, in->target, axis));
  return emit_masked(e, read, base, emit_mask(e), NULL);
}

// A gather costs the same for each lane whatever its size, so the first of two partners to run
// fetches both.
static LLVMValueRef gather_pair(const emitter *e, const kernel_instruction *in,
                                kernel_value partner) {
  LLVMValueRef *pairs = &e->pairs[MIN(partner, in - e->kernel->code.items)], both = *pairs;
  *pairs = NULL;
  if (!both) {
    LLVMValueRef base = ir_element(e, ir_type(e, in->dtype, 0), e->positions[in->target],
                                   ir_index(e, (int64_t)in->bits & ~1));
    both = gather(e, in,
                  dtype_size(in->dtype) == 4 ? DTYPE_FLOAT64
                                             : dtype_integer(false, 2 * dtype_size(in->dtype)),
                  base);
    both = *pairs = LLVMBuildBitCast(e->builder, both, ir_type(e, in->dtype, 2 * e->width), "");
  }
  return ir_shuffle(e, both, e->width, (int)(in->bits & 1), 2);
}

// Whether every row is gathered at the same places. Those are most often runs, as in a roll.
static bool picks_columns(const emitter *e, const kernel_instruction *in) {
  axis_set places = e->kernel->code.items[in->operands[0]].axes;
  int axis = schedule_lanes(e->schedule, places);
  return places == 1U << axis && in->axes != places &&
         !e->kernel->accesses.items[in->target].strides[axis];
}

// One load, if the lanes turn out to be neighbours.
static LLVMValueRef gather_run(const emitter *e, const kernel_instruction *in, LLVMValueRef base) {
  LLVMValueRef offsets = emit_operand(e, in, 0, 0);
  LLVMValueRef first = LLVMBuildExtractElement(e->builder, offsets, ir_index(e, 0), "");
  LLVMValueRef run = LLVMBuildAdd(e->builder, ir_splat(e, first, e->width),
                                  ir_ramp(LLVMTypeOf(first), e->width, 0, 1), "");
  LLVMValueRef strays = LLVMBuildICmp(e->builder, LLVMIntNE, offsets, run, "");
  LLVMTypeRef flags = LLVMTypeOf(strays), type = ir_type(e, in->dtype, e->width);
  LLVMValueRef is_broken = ir_intrinsic(e, "llvm.vector.reduce.or", &flags, 1, &strays, 1);
  LLVMValueRef result = ir_variable(e, type, 1);
  LLVMBasicBlockRef otherwise = ir_if_rarely(e, is_broken);
  ir_store(e, gather(e, in, in->dtype, base), result);
  LLVMBasicBlockRef after = ir_else(e, otherwise);
  ir_store(e, ir_load(e, type, ir_element(e, ir_type(e, in->dtype, 0), base, first)), result);
  ir_end_if(e, after);
  return ir_load(e, type, result);
}

static LLVMValueRef move(const emitter *e, const kernel_instruction *in) {
  int axis = schedule_lanes(e->schedule, in->axes), lanes = emit_lanes(e, in->axes);
  LLVMTypeRef element = ir_type(e, in->dtype, 0);
  LLVMValueRef stored = kernel_op_writes(in->op) ? emit_operand(e, in, 0, lanes) : NULL;
  LLVMValueRef address =
      ir_element(e, element, e->positions[in->target], ir_index(e, (int64_t)in->bits));
  if (in->op == K_GATHER && emit_lanes(e, e->kernel->code.items[in->operands[0]].axes)) {
    kernel_value partner = partner_of(e, in);
    if (partner >= 0) return gather_pair(e, in, partner);
    return picks_columns(e, in) ? gather_run(e, in, address) : gather(e, in, in->dtype, address);
  }
  if (in->op == K_GATHER || in->op == K_SCATTER)
    address = ir_element(e, element, address, emit_operand(e, in, in->op == K_SCATTER, 0));
  if (!lanes && !stored) return ir_load(e, element, address);
  if (!lanes) {
    ir_store(e, stored, address);
    return NULL;
  }
  int64_t stride = e->kernel->accesses.items[in->target].strides[axis];
  if (LLVMTypeOf(address) == e->pointer && stride && stride_is_known(e->schedule, axis, stride))
    return emit_run(e, in, address, (int)stride, stored);
  if (!stored)
    return gather_by_lane(e, in->dtype, in->dtype, address, lane_offsets(e, in->target, axis));
  if (stride || LLVMTypeOf(address) == e->pointer)
    address = ir_element(e, element, address, lane_offsets(e, in->target, axis));
  return emit_masked(e, in->dtype, address, emit_mask(e), stored);
}

static LLVMValueRef index_value(const emitter *e, const kernel_instruction *in) {
  int axis = schedule_lanes(e->schedule, in->axes);
  LLVMValueRef first =
      LLVMBuildAdd(e->builder, e->positions[in->target], ir_index(e, (int64_t)in->bits), "");
  if (axis < 0) return first;
  first = ir_splat(e, first, e->width);
  return LLVMBuildAdd(e->builder, first, lane_offsets(e, in->target, axis), "");
}

// Rows are padded to whole vectors, so they need no mask.
static LLVMValueRef row_address(const emitter *e, const kernel_instruction *in) {
  int loop = (int)in->bits;
  LLVMValueRef skipped =
      LLVMBuildMul(e->entry, IR_ARGUMENT(e, i64, row_size), ir_index(e, in->target), "");
  LLVMValueRef row = LLVMBuildGEP2(e->entry, ir_type(e, DTYPE_UINT8, 0),
                                   IR_ARGUMENT(e, pointer, scratch), &skipped, 1, "");
  return ir_element(e, ir_type(e, in->dtype, emit_lanes(e, in->axes & ~(1U << loop))), row,
                    e->counters[loop]);
}

// Compiled code only notes that some check failed; the interpreter then finds which.
static void check(const emitter *e, const kernel_instruction *in) {
  int lanes = emit_lanes(e, in->axes);
  LLVMValueRef bad = LLVMBuildNot(e->builder, emit_operand(e, in, 0, lanes), "");
  if (lanes) bad = LLVMBuildAnd(e->builder, bad, emit_mask(e), "");
  bad = LLVMBuildSExt(e->builder, bad, ir_type(e, DTYPE_INT32, lanes), "");
  if (!lanes) bad = ir_splat(e, bad, CHECK_LANES);
  LLVMValueRef failed = ir_load(e, ir_type(e, DTYPE_INT32, CHECK_LANES), e->failed);
  for (int first = 0; first < MAX(lanes, 1); first += CHECK_LANES)
    failed = LLVMBuildOr(e->builder, failed, ir_shuffle(e, bad, CHECK_LANES, first, 1), "");
  ir_store(e, failed, e->failed);
}

LLVMValueRef emit_memory(const emitter *e, const kernel_instruction *in) {
  int lanes = emit_lanes(e, in->axes);
  LLVMTypeRef type = ir_type(e, in->dtype, lanes);
  switch (in->op) {
  case K_UNIFORM:
    return ir_read_once(e, type, IR_ARGUMENT(e, pointer, uniforms),
                        sizeof(scalar) * (size_t)in->target);
  case K_INDEX: return index_value(e, in);
  case K_RECALL: return ir_load(e, type, row_address(e, in));
  case K_KEEP:
    emit_store_over(e, row_address(e, in), lanes && !e->lanes_used ? e->mask : NULL,
                    emit_operand(e, in, 0, lanes));
    return NULL;
  case K_CHECK: check(e, in); return NULL;
  default: return move(e, in);
  }
}

void emit_prefetches(const emitter *e, int loop) {
  const schedule *s = e->schedule;
  for (const prefetch *p = s->prefetches; p < s->prefetches + s->prefetch_count; p++) {
    if (p->loop != loop) continue;
    const kernel_access *access = &e->kernel->accesses.items[p->access];
    LLVMValueRef ahead =
        LLVMBuildMul(e->builder, emit_stride(e, p->access, p->along), ir_index(e, p->distance), "");
    // In another pass over its row, the access still stands at the row's start.
    if (!access->strides[loop]) ahead = LLVMBuildAdd(e->builder, ahead, e->counters[loop], "");
    LLVMTypeRef element = ir_type(e, access->dtype, 0), pointer = e->pointer;
    LLVMValueRef first = ir_element(e, element, e->positions[p->access], ahead);
    for (int lane = 0; lane < e->width; lane += CACHE_LINE / dtype_size(access->dtype)) {
      // To be read, into the second-level cache, as data.
      LLVMValueRef arguments[] = {ir_element(e, element, first, ir_index(e, lane)),
                                  LLVMConstInt(e->i32, 0, false), LLVMConstInt(e->i32, 2, false),
                                  LLVMConstInt(e->i32, 1, false)};
      ir_intrinsic(e, "llvm.prefetch", &pointer, 1, arguments, 4);
    }
  }
}
