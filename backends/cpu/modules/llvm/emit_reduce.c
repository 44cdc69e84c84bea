// Reductions as LLVM IR, in the order of compiler/order.h.
//
// When the loop is the vector, a float's 16 lanes are one vector variable. When it is not, they are
// an array, whose entries are vectors if an outer loop is the vector.
#include "backends/cpu/modules/llvm/emit.h"

#include "compiler/order.h"

// Declares `in` and `r` for each reduction of the loop.
#define EACH_REDUCTION(e, loop)                                         \
  VEC_EACH (in, (e)->kernel->code)                                      \
    for (reduction *r = &(e)->reductions[in - (e)->kernel->code.items]; \
         r && in->op == K_REDUCE && in->target == (loop); r = NULL)

static bool is_along(const emitter *e, const kernel_instruction *in) {
  return axis_in(e->schedule->vectors, in->target);
}
// How many totals a reduction along its own vector keeps.
static int lanes_along(const emitter *e, const kernel_instruction *in) {
  return reduce_is_ordered(in) ? ORDER_LANES : e->schedule->loops[in->target].narrow;
}
static LLVMTypeRef total_type(const emitter *e, const kernel_instruction *in) {
  return ir_type(e, in->dtype, emit_lanes(e, in->axes));
}

static LLVMValueRef identity(const emitter *e, const kernel_instruction *in, int lanes) {
  return ir_constant(e, in->dtype, reduce_identity(in), lanes);
}

static LLVMValueRef combine(const emitter *e, const kernel_instruction *in, LLVMValueRef a,
                            LLVMValueRef b) {
  return emit_binary(e, (kernel_op)in->bits, in->dtype, a, b);
}

static void combine_into(const emitter *e, const kernel_instruction *in, LLVMValueRef address,
                         LLVMValueRef value) {
  ir_store(e, combine(e, in, ir_load(e, LLVMTypeOf(value), address), value), address);
}

static LLVMValueRef entry(const emitter *e, const kernel_instruction *in, LLVMValueRef array,
                          LLVMValueRef index) {
  return ir_element(e, total_type(e, in), array, index);
}

static LLVMValueRef is_in_sequence(const emitter *e, int loop) {
  return LLVMBuildICmp(e->entry, LLVMIntSLE, IR_AXIS(e, loop, extent), ir_index(e, ORDER_LANES),
                       "");
}

// Of a loop that is no vector. In sequence, all go to the first lane.
static LLVMValueRef lanes_in_use(const emitter *e, int loop) {
  LLVMValueRef block = IR_AXIS(e, loop, block), most = ir_index(e, ORDER_LANES);
  LLVMValueRef is_short = LLVMBuildICmp(e->entry, LLVMIntSLT, block, most, "");
  return LLVMBuildSelect(e->entry, is_in_sequence(e, loop), ir_index(e, 1),
                         LLVMBuildSelect(e->entry, is_short, block, most, ""), "");
}

static LLVMValueRef fold_once(const emitter *e, const kernel_instruction *in, LLVMValueRef vector) {
  int half = (int)LLVMGetVectorSize(LLVMTypeOf(vector)) / 2;
  LLVMValueRef low = ir_shuffle(e, vector, half, 0, 1);
  return combine(e, in, low, ir_shuffle(e, vector, half, half, 1));
}

static LLVMValueRef fold_halves(const emitter *e, const kernel_instruction *in,
                                LLVMValueRef vector) {
  while (LLVMGetVectorSize(LLVMTypeOf(vector)) > 1) vector = fold_once(e, in, vector);
  return LLVMBuildExtractElement(e->builder, vector, ir_index(e, 0), "");
}

bool reductions_are_ordered(const emitter *e, int loop) {
  EACH_REDUCTION (e, loop)
    if (reduce_is_ordered(in)) return true;
  return false;
}

void reductions_start(const emitter *e, int loop) {
  EACH_REDUCTION (e, loop) {
    bool ordered = reduce_is_ordered(in);
    r->total = ir_variable(e, total_type(e, in), 1);
    ir_store(e, identity(e, in, emit_lanes(e, in->axes)), r->total);
    if (is_along(e, in))
      r->lanes = ir_variable(e, ir_type(e, in->dtype, lanes_along(e, in)), 1);
    else if (ordered)
      r->lanes = ir_variable(e, total_type(e, in), ORDER_LANES);
    if (ordered)
      r->stack = ir_variable(e, total_type(e, in), ORDER_DEPTH);
    else if (is_along(e, in))
      ir_store(e, identity(e, in, lanes_along(e, in)), r->lanes);
  }
}

void reductions_start_block(const emitter *e, int loop) {
  if (axis_in(e->schedule->vectors, loop)) {
    EACH_REDUCTION (e, loop)
      if (reduce_is_ordered(in)) ir_store(e, identity(e, in, ORDER_LANES), r->lanes);
    return;
  }
  ir_loop lane = ir_begin_loop(e, ir_index(e, 0));
  EACH_REDUCTION (e, loop)
    if (reduce_is_ordered(in))
      ir_store(e, identity(e, in, emit_lanes(e, in->axes)), entry(e, in, r->lanes, lane.counter));
  ir_end_loop(e, lane, ir_index(e, 1), lanes_in_use(e, loop));
}

void reductions_accumulate(const emitter *e, kernel_value reduce) {
  const kernel_instruction *in = &e->kernel->code.items[reduce];
  const reduction *r = &e->reductions[reduce];
  int width = e->width, loop = in->target;
  LLVMValueRef value = emit_operand(e, in, 0, emit_lanes(e, in->axes | 1U << loop));
  if (is_along(e, in) && e->mask)
    value = LLVMBuildSelect(e->builder, e->mask, value, identity(e, in, width), "");
  if (is_along(e, in)) {
    int lanes = lanes_along(e, in);
    // Where any order will do, a wide vector is folded first, so that the loop carries one step.
    for (; !reduce_is_ordered(in) && width > lanes; width /= 2) value = fold_once(e, in, value);
    for (int first = 0; first < width; first += lanes)
      combine_into(e, in, r->lanes, ir_shuffle(e, value, lanes, first, 1));
  } else if (reduce_is_ordered(in)) {
    LLVMValueRef begin = ir_read_once(
        e, e->i64, e->arguments, offsetof(run_arguments, begin) + sizeof(int64_t) * (size_t)loop);
    LLVMValueRef done = LLVMBuildSub(e->builder, e->counters[loop], begin, "");
    LLVMValueRef last = LLVMBuildSub(e->entry, lanes_in_use(e, loop), ir_index(e, 1), "");
    combine_into(e, in, entry(e, in, r->lanes, LLVMBuildAnd(e->builder, done, last, "")), value);
  } else {
    combine_into(e, in, r->total, value);
  }
}

// Each of these two leaves the block's value in r->total.
static void fold_vector(const emitter *e, const kernel_instruction *in, const reduction *r) {
  LLVMTypeRef type = ir_type(e, in->dtype, ORDER_LANES);
  LLVMValueRef operands[] = {identity(e, in, 0), ir_load(e, type, r->lanes)};
  ir_store(e, fold_halves(e, in, operands[1]), r->total);
  LLVMBasicBlockRef after = ir_if(e, is_in_sequence(e, in->target));
  const char *in_sequence =
      in->bits == K_ADD ? "llvm.vector.reduce.fadd" : "llvm.vector.reduce.fmul";
  ir_store(e, ir_intrinsic(e, in_sequence, &type, 1, operands, 2), r->total);
  ir_end_if(e, after);
}

static void fold_arrays(const emitter *e, int loop) {
  LLVMValueRef one = ir_index(e, 1), used = lanes_in_use(e, loop);
  LLVMBasicBlockRef after = ir_if(e, LLVMBuildICmp(e->builder, LLVMIntSGT, used, one, ""));
  ir_loop halves = ir_begin_loop(e, used);
  LLVMValueRef half = LLVMBuildLShr(e->builder, halves.counter, one, "");
  ir_loop lane = ir_begin_loop(e, ir_index(e, 0));
  LLVMValueRef other = LLVMBuildAdd(e->builder, lane.counter, half, "");
  EACH_REDUCTION (e, loop)
    if (reduce_is_ordered(in))
      combine_into(e, in, entry(e, in, r->lanes, lane.counter),
                   ir_load(e, total_type(e, in), entry(e, in, r->lanes, other)));
  ir_end_loop(e, lane, one, half);
  ir_end_loop_while(e, halves, half, LLVMBuildICmp(e->builder, LLVMIntSGT, half, one, ""));
  ir_end_if(e, after);
  EACH_REDUCTION (e, loop)
    if (reduce_is_ordered(in)) ir_store(e, ir_load(e, total_type(e, in), r->lanes), r->total);
}

static LLVMValueRef trailing_zeros(const emitter *e, LLVMValueRef number) {
  LLVMTypeRef type = e->i64;
  return ir_intrinsic(e, "llvm.cttz", &type, 1,
                      (LLVMValueRef[]){number, ir_constant(e, DTYPE_BOOL, 1, 0)}, 2);
}

static LLVMValueRef without_lowest_bit(const emitter *e, LLVMValueRef number) {
  return LLVMBuildAnd(e->builder, number, LLVMBuildSub(e->builder, number, ir_index(e, 1), ""), "");
}

// Combines into each total the entries of its stack that `levels` has a bit for, lowest first.
static void absorb(const emitter *e, int loop, LLVMValueRef levels) {
  LLVMBasicBlockRef after = ir_if(e, LLVMBuildIsNotNull(e->builder, levels, ""));
  ir_loop left = ir_begin_loop(e, levels);
  LLVMValueRef level = trailing_zeros(e, left.counter);
  EACH_REDUCTION (e, loop)
    if (reduce_is_ordered(in))
      combine_into(e, in, r->total, ir_load(e, total_type(e, in), entry(e, in, r->stack, level)));
  LLVMValueRef rest = without_lowest_bit(e, left.counter);
  ir_end_loop_while(e, left, rest, LLVMBuildIsNotNull(e->builder, rest, ""));
  ir_end_if(e, after);
}

// A block carries through the trailing ones of its number, and rests at the first zero.
void reductions_end_block(const emitter *e, int loop, LLVMValueRef block_number) {
  if (!axis_in(e->schedule->vectors, loop)) fold_arrays(e, loop);
  EACH_REDUCTION (e, loop)
    if (reduce_is_ordered(in) && is_along(e, in)) fold_vector(e, in, r);
  LLVMValueRef count = LLVMBuildAdd(e->builder, block_number, ir_index(e, 1), "");
  absorb(e, loop, LLVMBuildAnd(e->builder, block_number, LLVMBuildNot(e->builder, count, ""), ""));
  LLVMValueRef level = trailing_zeros(e, count);
  EACH_REDUCTION (e, loop)
    if (reduce_is_ordered(in))
      ir_store(e, ir_load(e, total_type(e, in), r->total), entry(e, in, r->stack, level));
}

// Each total still holds the stack's lowest entry.
void reductions_finish(const emitter *e, int loop, LLVMValueRef block_count) {
  if (block_count) absorb(e, loop, without_lowest_bit(e, block_count));
  EACH_REDUCTION (e, loop) {
    if (!is_along(e, in) || reduce_is_ordered(in)) continue;
    LLVMValueRef lanes = ir_load(e, ir_type(e, in->dtype, lanes_along(e, in)), r->lanes);
    ir_store(e, fold_halves(e, in, lanes), r->total);
  }
}

void reductions_exchange(const emitter *e, int loop, phase phase) {
  LLVMValueRef used = ir_load(e, e->i64, e->partials_used);
  EACH_REDUCTION (e, loop) {
    int number = schedule_partial(e->schedule, (kernel_value)(in - e->kernel->code.items));
    LLVMValueRef skipped =
        LLVMBuildMul(e->builder, IR_ARGUMENT(e, i64, partials_size), ir_index(e, number), "");
    LLVMValueRef partial = ir_element(
        e, ir_type(e, in->dtype, 0),
        ir_element(e, ir_type(e, DTYPE_UINT8, 0), IR_ARGUMENT(e, pointer, partials), skipped),
        used);
    bool gives = phase == PHASE_PARTIAL;
    ir_store(e, ir_load(e, total_type(e, in), gives ? r->total : partial),
             gives ? partial : r->total);
  }
  int lanes = emit_lanes(e, kernel_nest(e->kernel->axes, e->kernel->axes[loop].parent));
  ir_store(e, LLVMBuildAdd(e->builder, used, ir_index(e, MAX(lanes, 1)), ""), e->partials_used);
}

LLVMValueRef reduction_total(const emitter *e, kernel_value reduce) {
  return ir_load(e, total_type(e, &e->kernel->code.items[reduce]), e->reductions[reduce].total);
}
