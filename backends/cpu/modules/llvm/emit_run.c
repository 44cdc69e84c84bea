// Vectors to and from runs of memory: lanes that are neighbours, or a short, known stride apart.
#include "backends/cpu/modules/llvm/emit.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

enum { LONGEST_RUN = WIDEST * LONGEST_KNOWN_STRIDE };

LLVMValueRef emit_mask(const emitter *e) {
  return e->mask ? e->mask : ir_constant(e, DTYPE_BOOL, 1, e->width);
}

LLVMValueRef emit_masked(const emitter *e, dtype element, LLVMValueRef where, LLVMValueRef mask,
                         LLVMValueRef stored) {
  static const char *const names[2][2] = {{"llvm.masked.load", "llvm.masked.store"},
                                          {"llvm.masked.gather", "llvm.masked.scatter"}};
  LLVMTypeRef types[] = {ir_type(e, element, (int)LLVMGetVectorSize(LLVMTypeOf(mask))),
                         LLVMTypeOf(where)};
  const char *name = names[types[1] != e->pointer][stored != NULL];
  LLVMValueRef zeros = LLVMConstNull(types[0]);
  if (LLVM_VERSION_MAJOR < 22) { // when the alignment became an attribute
    LLVMValueRef arguments[] = {stored, where, LLVMConstInt(e->i32, 1, false), mask, zeros};
    return ir_intrinsic(e, name, types, 2, arguments + !stored, 4);
  }
  LLVMValueRef arguments[] = {stored, where, mask, zeros};
  LLVMValueRef call = ir_intrinsic(e, name, types, 2, arguments + !stored, 3);
  LLVMSetInstrParamAlignment(call, stored ? 2 : 1, 1);
  return call;
}

// Lane i of part j becomes lane i * count + j. A part that is NULL gives zeros.
static LLVMValueRef interleave(const emitter *e, const LLVMValueRef *parts, int count) {
  int width = e->width;
  LLVMValueRef zeros = LLVMConstNull(LLVMTypeOf(parts[0])), pairs[2], picks[LONGEST_RUN];
  for (int i = 0; i < 2; i++) {
    LLVMValueRef two[2];
    for (int j = 0; j < 2; j++)
      two[j] = 2 * i + j < count && parts[2 * i + j] ? parts[2 * i + j] : zeros;
    pairs[i] =
        LLVMBuildShuffleVector(e->builder, two[0], two[1], ir_ramp(e->i32, 2 * width, 0, 1), "");
  }
  for (int i = 0; i < width * count; i++)
    picks[i] = LLVMConstInt(e->i32, (unsigned)(i % count * width + i / count), false);
  return LLVMBuildShuffleVector(e->builder, pairs[0], pairs[1],
                                LLVMConstVector(picks, (unsigned)(width * count)), "");
}

static LLVMValueRef spread(const emitter *e, LLVMValueRef vector, int stride) {
  return interleave(e, (LLVMValueRef[LONGEST_KNOWN_STRIDE]){vector}, stride);
}

static LLVMValueRef reverse(const emitter *e, LLVMValueRef vector) {
  return vector ? ir_shuffle(e, vector, e->width, e->width - 1, -1) : NULL;
}

// A result too large for the cache goes round it, which saves reading each line before writing it.
// That needs whole lines, which short rows fill between them, in aligned pieces.
static void store_whole(const emitter *e, int access, dtype element, LLVMValueRef address,
                        LLVMValueRef vector) {
  unsigned bytes = LLVMGetVectorSize(LLVMTypeOf(vector)) * (unsigned)dtype_size(element);
  unsigned piece = bytes % CACHE_LINE && e->lanes_used ? CACHE_LINE / 4 : CACHE_LINE;
  if (!e->schedule->streams || bytes % piece) {
    ir_store(e, vector, address);
    return;
  }
  LLVMValueRef bits =
      ir_read_once(e, e->i64, IR_ARGUMENT(e, pointer, cached), sizeof(int64_t) * (size_t)access);
  bits = LLVMBuildOr(e->builder, bits, LLVMBuildPtrToInt(e->builder, address, e->i64, ""), "");
  bits = LLVMBuildAnd(e->builder, bits, ir_index(e, piece - 1), "");
  LLVMBasicBlockRef blocks[3];
  for (int i = 0; i < 3; i++)
    blocks[i] = LLVMAppendBasicBlockInContext(e->context, e->function, "");
  LLVMBuildCondBr(e->builder, LLVMBuildIsNull(e->builder, bits, ""), blocks[0], blocks[1]);
  LLVMPositionBuilderAtEnd(e->builder, blocks[0]);
  LLVMValueRef store = LLVMBuildStore(e->builder, vector, address);
  LLVMMetadataRef one = LLVMValueAsMetadata(LLVMConstInt(e->i32, 1, false));
  LLVMSetAlignment(store, piece);
  LLVMSetMetadata(store, LLVMGetMDKindIDInContext(e->context, "nontemporal", strlen("nontemporal")),
                  LLVMMetadataAsValue(e->context, LLVMMDNodeInContext2(e->context, &one, 1)));
  LLVMBuildBr(e->builder, blocks[2]);
  LLVMPositionBuilderAtEnd(e->builder, blocks[1]);
  ir_store(e, vector, address);
  ir_end_if(e, blocks[2]);
}

// Without mask registers, a masked store takes as long as a dozen plain ones. So the registers that
// are full go plainly, and the lanes after them one by one.
static void store_first_lanes(const emitter *e, dtype element, LLVMValueRef address,
                              LLVMValueRef vector) {
  int width = e->width, each = MIN(e->isa->vector_bytes / dtype_size(element), width);
  LLVMValueRef parts = ir_variable(e, LLVMTypeOf(vector), 1), used = e->lanes_used;
  LLVMTypeRef type = ir_type(e, element, 0);
  for (int first = 0; first < width; first += each) {
    LLVMBasicBlockRef after =
        ir_if(e, LLVMBuildICmp(e->builder, LLVMIntSGE, used, ir_index(e, first + each), ""));
    ir_store(e, ir_shuffle(e, vector, each, first, 1),
             ir_element(e, type, address, ir_index(e, first)));
    ir_end_if(e, after);
  }
  LLVMValueRef rest = LLVMBuildAnd(e->builder, used, ir_index(e, each - 1), "");
  LLVMBasicBlockRef after = ir_if(e, LLVMBuildIsNotNull(e->builder, rest, ""));
  ir_store(e, vector, parts);
  ir_loop lane = ir_begin_loop(e, LLVMBuildSub(e->builder, used, rest, ""));
  ir_store(e, ir_load(e, type, ir_element(e, type, parts, lane.counter)),
           ir_element(e, type, address, lane.counter));
  ir_end_loop(e, lane, ir_index(e, 1), used);
  ir_end_if(e, after);
}

// With a mask, a load of 64 bytes from each short row takes three times as long.
static LLVMValueRef load_first_lanes(const emitter *e, dtype element, LLVMValueRef address,
                                     int used) {
  LLVMTypeRef type = ir_type(e, element, used);
  LLVMValueRef picks[WIDEST];
  for (int i = 0; i < e->width; i++) picks[i] = LLVMConstInt(e->i32, (unsigned)MIN(i, used), false);
  return LLVMBuildShuffleVector(e->builder, ir_load(e, type, address), LLVMConstNull(type),
                                LLVMConstVector(picks, (unsigned)e->width), "");
}

void emit_store_over(const emitter *e, LLVMValueRef address, LLVMValueRef mask,
                     LLVMValueRef vector) {
  if (mask)
    vector = LLVMBuildSelect(e->builder, mask, vector, ir_load(e, LLVMTypeOf(vector), address), "");
  ir_store(e, vector, address);
}

static LLVMValueRef move_neighbours(const emitter *e, const kernel_instruction *in,
                                    LLVMValueRef address, LLVMValueRef mask, LLVMValueRef stored) {
  if (e->lanes_used) return emit_masked(e, in->dtype, address, mask, stored);
  if (!stored) return ir_load(e, ir_type(e, in->dtype, e->width), address);
  if (mask)
    emit_store_over(e, address, mask, stored);
  else
    store_whole(e, in->target, in->dtype, address, stored);
  return NULL;
}

// An unrolled short axis has an instruction for each element between one lane and the next, which
// together cover a run. False if `in` is not one of those; `family` is then unfinished.
static bool find_family(const emitter *e, const kernel_instruction *in, int stride,
                        const kernel_instruction **family) {
  if (in->bits >= (uint64_t)stride || (in->op != K_LOAD && in->op != K_STORE)) return false;
  int found = 0;
  VEC_EACH (other, e->kernel->code) {
    if (other->op != in->op || other->target != in->target || other->bits >= (uint64_t)stride)
      continue;
    if (other->axes != in->axes || family[other->bits]) return false;
    family[other->bits] = other;
    found++;
  }
  return found == stride;
}

// Each member reads the same run, and LLVM keeps one of those loads. The last member writes for
// all.
static LLVMValueRef move_family(const emitter *e, const kernel_instruction *in,
                                const kernel_instruction *const *family, int stride) {
  int width = e->width;
  LLVMValueRef start = e->positions[in->target];
  if (in->op == K_LOAD)
    return ir_shuffle(e, ir_load(e, ir_type(e, in->dtype, width * stride), start), width,
                      (int)in->bits, stride);
  LLVMValueRef parts[LONGEST_KNOWN_STRIDE];
  for (int i = 0; i < stride; i++) {
    if (family[i] > in) return NULL;
    parts[i] = emit_operand(e, family[i], 0, width);
  }
  LLVMValueRef run = interleave(e, parts, stride), mask = e->mask;
  if (mask)
    emit_store_over(e, start, interleave(e, (LLVMValueRef[]){mask, mask, mask, mask}, stride), run);
  else
    store_whole(e, in->target, in->dtype, start, run);
  return NULL;
}

LLVMValueRef emit_run(const emitter *e, const kernel_instruction *in, LLVMValueRef address,
                      int stride, LLVMValueRef stored) {
  int width = e->width;
  if (stride == 1 && e->lanes_used && LLVMIsConstant(e->lanes_used)) {
    int used = (int)LLVMConstIntGetZExtValue(e->lanes_used);
    if (!stored) return load_first_lanes(e, in->dtype, address, used);
    store_whole(e, in->target, in->dtype, address, ir_shuffle(e, stored, used, 0, 1));
    return NULL;
  }
  if (stride == 1 && stored && e->lanes_used && !e->isa->has_masks) {
    store_first_lanes(e, in->dtype, address, stored);
    return NULL;
  }
  if (stride == 1) return move_neighbours(e, in, address, e->mask, stored);
  if (stride == -1) {
    address = ir_element(e, ir_type(e, in->dtype, 0), address, ir_index(e, 1 - width));
    LLVMValueRef mask = reverse(e, e->mask),
                 loaded = move_neighbours(e, in, address, mask, reverse(e, stored));
    return stored ? NULL : reverse(e, loaded);
  }
  const kernel_instruction *family[LONGEST_KNOWN_STRIDE] = {0};
  if (!e->lanes_used && find_family(e, in, stride, family))
    return move_family(e, in, family, stride);
  LLVMValueRef mask = spread(e, emit_mask(e), stride);
  LLVMValueRef loaded =
      emit_masked(e, in->dtype, address, mask, stored ? spread(e, stored, stride) : NULL);
  return stored ? NULL : ir_shuffle(e, loaded, width, 0, stride);
}
