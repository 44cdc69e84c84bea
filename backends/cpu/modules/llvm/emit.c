// A kernel's function and its loops as LLVM IR.
#include "backends/cpu/modules/llvm/emit.h"

#include <string.h>

// Where masks are nearly free, a loop body longer than this is written once, always masked. That
// halves the time to compile it.
enum { LONGEST_DOUBLED_BODY = 96 };

// The recursion here is bounded: loops nest at most KERNEL_MAX_AXES deep.
static void emit_lines(emitter *e, int first, int last);

static const kernel_line *line_at(const emitter *e, int at) {
  return &e->schedule->listing.lines.items[at];
}
static LLVMValueRef least(const emitter *e, LLVMValueRef a, LLVMValueRef b) {
  return emit_binary(e, K_MIN, DTYPE_INT64, a, b);
}

// A scalar is spread over the lanes where it is made, not in the loop that reads it. LLVM drops the
// vectors that nothing reads.
static void define(const emitter *e, kernel_value index, LLVMValueRef value) {
  const kernel_instruction *in = &e->kernel->code.items[index];
  e->values[index] = value;
  if (!kernel_op_writes(in->op) && !emit_lanes(e, in->axes))
    e->splats[index] = ir_splat(e, value, NARROWEST);
}

static void emit_return(const emitter *e, LLVMValueRef failed) {
  ir_store(e, failed,
           ir_element(e, ir_type(e, DTYPE_UINT8, 0), e->arguments,
                      ir_index(e, offsetof(run_arguments, failed))));
  // Stores that go round the cache are not ordered by the barrier that ends a launch.
  if (e->schedule->streams)
    LLVMBuildFence(e->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
  LLVMBuildRetVoid(e->builder);
}

static void emit_poll(const emitter *e) {
  LLVMValueRef reason = LLVMBuildLoad2(e->builder, e->i32, IR_ARGUMENT(e, pointer, stop), "");
  LLVMSetVolatile(reason, true);
  LLVMBasicBlockRef after = ir_if(e, LLVMBuildIsNotNull(e->builder, reason, ""));
  emit_return(e, ir_index(e, 1));
  LLVMPositionBuilderAtEnd(e->builder, after);
}

// For an innermost loop that has blocks, once in each is enough.
static bool polls_by_block(const emitter *e, int axis) {
  return reductions_are_ordered(e, axis) &&
         !kernel_children(e->kernel->axes, e->kernel->axis_count, axis);
}

static void emit_iteration(emitter *e, int open, LLVMValueRef counter) {
  int axis = line_at(e, open)->index, count = e->kernel->accesses.count;
  if (axis_in(e->schedule->polled, axis) && !polls_by_block(e, axis)) emit_poll(e);
  LLVMValueRef *outer = e->positions;
  e->positions = ARENA_COPY(e->arena, outer, count);
  e->counters[axis] = counter;
  for (int i = 0; i < count; i++) {
    const kernel_access *access = &e->kernel->accesses.items[i];
    if (!access->strides[axis]) continue;
    LLVMValueRef moved = LLVMBuildNSWMul(e->builder, counter, emit_stride(e, i, axis), "");
    e->positions[i] = access->slot < 0
                          ? LLVMBuildAdd(e->builder, outer[i], moved, "")
                          : ir_element(e, ir_type(e, access->dtype, 0), outer[i], moved);
  }
  emit_prefetches(e, axis);
  emit_lines(e, open + 1, line_at(e, open)->match);
  e->positions = outer;
}

// Of the lanes whose numbers compare so with `bound`.
static LLVMValueRef lanes_where(const emitter *e, LLVMIntPredicate test, LLVMValueRef bound) {
  // As wide as the values, if those are what makes the vector this long.
  LLVMTypeRef type = ir_type(e, e->width > NARROWEST ? DTYPE_INT8 : DTYPE_INT32, 0);
  bound = ir_splat(e, LLVMBuildTrunc(e->builder, bound, type, ""), e->width);
  return LLVMBuildICmp(e->builder, test, ir_ramp(type, e->width, 0, 1), bound, "");
}

// For a vector that may pass `end`.
static void emit_last_iteration(emitter *e, int open, LLVMValueRef counter, LLVMValueRef end) {
  if (e->schedule->loops[line_at(e, open)->index].ending == END_OVERLAPPED) {
    LLVMValueRef first =
        least(e, counter, LLVMBuildSub(e->builder, end, ir_index(e, e->width), ""));
    e->mask = lanes_where(e, LLVMIntSGE, LLVMBuildSub(e->builder, counter, first, ""));
    counter = first;
  } else {
    e->lanes_used = least(e, LLVMBuildSub(e->builder, end, counter, ""), ir_index(e, e->width));
    e->mask = lanes_where(e, LLVMIntSLT, e->lanes_used);
  }
  emit_iteration(e, open, counter);
  e->mask = e->lanes_used = NULL;
}

static void emit_vectors(emitter *e, int open, int width, bool may_pass_end, LLVMValueRef begin,
                         LLVMValueRef end) {
  LLVMBasicBlockRef after = ir_if(e, LLVMBuildICmp(e->builder, LLVMIntSLT, begin, end, ""));
  ir_loop loop = ir_begin_loop(e, begin);
  e->width = width;
  if (may_pass_end)
    emit_last_iteration(e, open, loop.counter, end);
  else
    emit_iteration(e, open, loop.counter);
  ir_end_loop(e, loop, ir_index(e, width), end);
  ir_end_if(e, after);
}

static void emit_vector_range(emitter *e, int open, LLVMValueRef begin, LLVMValueRef end) {
  vector_loop v = e->schedule->loops[line_at(e, open)->index];
  bool is_long = line_at(e, open)->match - open > LONGEST_DOUBLED_BODY;
  if (v.fixed) {
    e->width = v.wide;
    if (v.fixed < v.wide)
      emit_last_iteration(e, open, ir_index(e, 0), ir_index(e, v.fixed));
    else
      emit_iteration(e, open, ir_index(e, 0));
  } else if (v.ending == END_EVENLY) {
    emit_vectors(e, open, v.wide, false, begin, end);
  } else if (is_long && (e->isa->has_masks || v.wide == v.narrow) &&
             (e->isa->has_masks || v.ending == END_OVERLAPPED) && !e->schedule->streams) {
    emit_vectors(e, open, v.wide, true, begin, end);
  } else {
    LLVMValueRef rest = LLVMBuildURem(e->builder, LLVMBuildSub(e->builder, end, begin, ""),
                                      ir_index(e, v.wide), "");
    LLVMValueRef tail = LLVMBuildSub(e->builder, end, rest, "");
    emit_vectors(e, open, v.wide, false, begin, tail);
    emit_vectors(e, open, v.narrow, true, tail, end);
  }
}

static void emit_range(emitter *e, int open, LLVMValueRef begin, LLVMValueRef end) {
  if (axis_in(e->schedule->vectors, line_at(e, open)->index)) {
    emit_vector_range(e, open, begin, end);
    return;
  }
  ir_loop loop = ir_begin_loop(e, begin);
  emit_iteration(e, open, loop.counter);
  ir_end_loop(e, loop, ir_index(e, 1), end);
}

// Gives the number of blocks.
static LLVMValueRef emit_blocks(emitter *e, int open, LLVMValueRef begin, LLVMValueRef end) {
  int axis = line_at(e, open)->index;
  LLVMValueRef block = IR_AXIS(e, axis, block);
  ir_loop blocks = ir_begin_loop(e, ir_index(e, 0));
  LLVMValueRef first =
      LLVMBuildAdd(e->builder, begin, LLVMBuildMul(e->builder, blocks.counter, block, ""), "");
  LLVMValueRef last = least(e, LLVMBuildAdd(e->builder, first, block, ""), end);
  if (axis_in(e->schedule->polled, axis) && polls_by_block(e, axis)) emit_poll(e);
  reductions_start_block(e, axis);
  emit_range(e, open, first, last);
  reductions_end_block(e, axis, blocks.counter);
  LLVMValueRef count = LLVMBuildAdd(e->builder, blocks.counter, ir_index(e, 1), "");
  ir_end_loop_while(e, blocks, count, LLVMBuildICmp(e->builder, LLVMIntSLT, last, end, ""));
  return count;
}

static void emit_loop(emitter *e, int open) {
  int axis = line_at(e, open)->index;
  size_t offset = sizeof(int64_t) * (size_t)axis;
  LLVMValueRef begin =
      ir_read_once(e, e->i64, e->arguments, offsetof(run_arguments, begin) + offset);
  LLVMValueRef end = ir_read_once(e, e->i64, e->arguments, offsetof(run_arguments, end) + offset);
  LLVMValueRef block_count = NULL;
  if (reductions_are_ordered(e, axis))
    block_count = emit_blocks(e, open, begin, end);
  else
    emit_range(e, open, begin, end);
  reductions_finish(e, axis, block_count);
}

static LLVMBasicBlockRef if_phase(const emitter *e, LLVMIntPredicate test, phase phase) {
  return ir_if(e,
               LLVMBuildICmp(e->builder, test, IR_ARGUMENT(e, i64, phase), ir_index(e, phase), ""));
}

// Gives the block that ends the condition on what follows the loop.
static LLVMBasicBlockRef emit_divisible_loop(emitter *e, int open) {
  LLVMBasicBlockRef after = if_phase(e, LLVMIntNE, PHASE_FINISH);
  emit_loop(e, open);
  ir_end_if(e, after);
  for (phase phase = PHASE_PARTIAL; phase <= PHASE_FINISH; phase++) {
    after = if_phase(e, LLVMIntEQ, phase);
    reductions_exchange(e, e->schedule->divisible, phase);
    ir_end_if(e, after);
  }
  return if_phase(e, LLVMIntNE, PHASE_PARTIAL);
}

static void emit_lines(emitter *e, int first, int last) {
  const kernel_instruction *code = e->kernel->code.items;
  LLVMBasicBlockRef after = NULL;
  for (int at = first; at < last; at++) {
    int index = line_at(e, at)->index;
    if (line_at(e, at)->kind == LINE_INSTRUCTION) {
      const kernel_instruction *in = &code[index];
      if (in->op == K_REDUCE)
        reductions_accumulate(e, index);
      else
        define(e, index,
               in->op == K_CONST || in->op > K_REDUCE ? emit_arithmetic(e, in)
                                                      : emit_memory(e, in));
      continue;
    }
    reductions_start(e, index);
    if (index == e->schedule->divisible)
      after = emit_divisible_loop(e, at);
    else
      emit_loop(e, at);
    for (int i = 0; i < e->kernel->code.count; i++)
      if (code[i].op == K_REDUCE && code[i].target == index) define(e, i, reduction_total(e, i));
    at = line_at(e, at)->match;
  }
  if (after) ir_end_if(e, after);
}

static void add_attribute(const emitter *e, LLVMAttributeRef attribute) {
  LLVMAddAttributeAtIndex(e->function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, attribute);
}

static void begin_function(emitter *e) {
  static const char *const widths[] = {"prefer-vector-width", "min-legal-vector-width"};
  e->function =
      LLVMAddFunction(e->module, e->name,
                      LLVMFunctionType(LLVMVoidTypeInContext(e->context), &e->pointer, 1, false));
  e->arguments = LLVMGetParam(e->function, 0);
  for (size_t i = 0; i < COUNT_OF(widths); i++)
    add_attribute(
        e, LLVMCreateStringAttribute(e->context, widths[i], (unsigned)strlen(widths[i]), "512", 3));
  add_attribute(
      e, LLVMCreateEnumAttribute(
             e->context, LLVMGetEnumAttributeKindForName("nounwind", strlen("nounwind")), 0));
  LLVMPositionBuilderAtEnd(e->entry,
                           LLVMAppendBasicBlockInContext(e->context, e->function, "entry"));
  LLVMBasicBlockRef body = LLVMAppendBasicBlockInContext(e->context, e->function, "body");
  LLVMPositionBuilderBefore(e->entry, LLVMBuildBr(e->entry, body));
  LLVMPositionBuilderAtEnd(e->builder, body);
}

static bool emit_function(void *context) {
  emitter *e = context;
  const kernel *k = e->kernel;
  e->values = ARENA_NEW(e->arena, LLVMValueRef, k->code.count);
  e->splats = ARENA_NEW(e->arena, LLVMValueRef, k->code.count);
  e->pairs = ARENA_NEW(e->arena, LLVMValueRef, k->code.count);
  e->reductions = ARENA_NEW(e->arena, reduction, k->code.count);
  e->positions = ARENA_NEW(e->arena, LLVMValueRef, k->accesses.count);
  begin_function(e);
  LLVMValueRef origins = IR_ARGUMENT(e, pointer, origins);
  for (int i = 0; i < k->accesses.count; i++)
    e->positions[i] = ir_read_once(e, k->accesses.items[i].slot < 0 ? e->i64 : e->pointer, origins,
                                   sizeof(int64_t) * (size_t)i);
  LLVMTypeRef flags = ir_type(e, DTYPE_INT32, CHECK_LANES);
  e->failed = ir_variable(e, flags, 1);
  e->partials_used = ir_variable(e, e->i64, 1);
  ir_store(e, LLVMConstNull(flags), e->failed);
  ir_store(e, ir_index(e, 0), e->partials_used);
  emit_lines(e, 0, e->schedule->listing.lines.count);
  LLVMValueRef failed = ir_load(e, flags, e->failed);
  failed = ir_intrinsic(e, "llvm.vector.reduce.or", &flags, 1, &failed, 1);
  emit_return(e, LLVMBuildZExt(e->builder, failed, e->i64, ""));
  return true;
}

bool emit_kernel(LLVMModuleRef module, const schedule *s, const instruction_set *isa,
                 const char *name, error_info *error) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  arena scratch = {0};
  emitter e = {s,
               s->kernel,
               isa,
               name,
               &scratch,
               context,
               module,
               LLVMCreateBuilderInContext(context),
               LLVMCreateBuilderInContext(context),
               .i32 = LLVMInt32TypeInContext(context),
               .i64 = LLVMInt64TypeInContext(context),
               .pointer = LLVMPointerTypeInContext(context, 0)};
  bool done = arena_guard(&scratch, &scratch, emit_function, &e, error);
  arena_free(&scratch);
  LLVMDisposeBuilder(e.builder);
  LLVMDisposeBuilder(e.entry);
  return done;
}
