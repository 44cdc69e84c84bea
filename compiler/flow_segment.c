// Writing a run of terms as ordinary bytecode.
#include "compiler/flow_builder.h"

typedef struct {
  flow_builder *f;
  stage *stage;
  segment *segment;
  VEC(const array_type *) types;
  VEC(scalar) parameters;
  VEC(residence) residences;
  byte_vec shapes; // all that the plan depends on but the code does not say
  bool leaves_host;
} writer;

// The encoder's own growth would be on the heap.
static void make_room(arena *arena, byte_vec *bytes, int numbers) {
  size_t needed = (size_t)bytes->count + LONGEST_VARINT * (size_t)numbers;
  if (needed > (size_t)bytes->capacity) vec_grow(arena, &bytes->items, &bytes->capacity, needed, 1);
}

static void put_number(arena *arena, byte_vec *bytes, uint64_t number) {
  make_room(arena, bytes, 1);
  bytecode_put_number(bytes, number);
}

static int put(writer *w, const term *t, opcode op, int *operands, int count,
               const int64_t *attributes, int attribute_count) {
  arena *kept = w->f->kept;
  segment *s = w->segment;
  for (int i = 0; i < count; i++) operands[i] = s->sites.count - operands[i];
  make_room(kept, &s->key, 3 + count + attribute_count);
  bytecode_put(&s->key, op, operands, count, attributes, attribute_count);
  w->leaves_host |= t->residence.device > DEVICE_HOST;
  ARENA_PUSH(kept, w->residences, t->residence);
  ARENA_PUSH(kept, s->targets, -1);
  return ARENA_PUSH(kept, s->sites, t->site);
}

static void put_shape(writer *w, const term *t) {
  for (int i = 0; i < t->value.type.shape.rank; i++)
    put_number(w->f->scratch, &w->shapes, (uint64_t)t->value.type.shape.sizes[i]);
}

static int put_input(writer *w, int index) {
  const term *t = flow_term(w->f, index);
  const array_type *type = &t->value.type;
  ARENA_PUSH(w->f->kept, w->segment->inputs, flow_read(w->f, index, &w->stage->drops));
  ARENA_PUSH(w->f->kept, w->types, ARENA_COPY(w->f->kept, type, 1));
  put_shape(w, t);
  return put(w, t, OP_INPUT, NULL, 0, (int64_t[]){type->dtype, type->shape.rank}, 2);
}

static int put_parameter(writer *w, const term *t) {
  int parameter = ARENA_PUSH(w->f->kept, w->parameters, t->value.value);
  if (t->kind == TERM_STEP)
    ARENA_PUSH(w->f->kept, w->segment->steps,
               (step_parameter){parameter, flow_block(w->f, t->block)->loops - 1});
  return put(w, t, OP_PARAMETER, NULL, 0, (int64_t[]){t->value.type.dtype}, 1);
}

// The recursion is bounded, since only so deep a chain of terms is ever repeated.
static int put_term(writer *w, int index, bool computes) {
  const term *t = flow_term(w->f, index);
  term_notes *own = &w->f->notes[index];
  if (own->segment == w->segment->number + 1) return own->instruction;
  own->segment = w->segment->number + 1;
  if (t->op == OP_PARAMETER) return own->instruction = put_parameter(w, t);
  if (!computes && !own->repeats) return own->instruction = put_input(w, index);
  int *operands = ARENA_NEW(w->f->scratch, int, t->operand_count);
  for (int i = 0; i < t->operand_count; i++) operands[i] = put_term(w, t->operands[i], false);
  if (t->kind == TERM_HANDOVER)
    return own->instruction = put(w, t, OP_CAST, operands, 1, (int64_t[]){t->value.type.dtype}, 1);
  if (t->op == OP_SLICE) put_shape(w, t);
  for (int i = 2; i < t->operand_count && t->op == OP_UPDATE; i++)
    put_number(w->f->scratch, &w->shapes, flow_term(w->f, t->operands[i])->value.value);
  if (t->op == OP_TRANSFER && !t->attributes[0])
    w->f->flow.crossing = ARENA_COPY(w->f->kept, &t->site, 1);
  return own->instruction =
             put(w, t, t->op, operands, t->operand_count, t->attributes, t->attribute_count);
}

// A key starts with 0, which no snapshot's does.
static void finish_key(writer *w) {
  arena *kept = w->f->kept;
  segment *s = w->segment;
  size_t size = (size_t)s->key.count - 1;
  put_number(kept, &s->key, 0);
  VEC_EACH (byte, w->shapes) ARENA_PUSH(kept, s->key, *byte);
  if (w->leaves_host)
    VEC_EACH (at, w->residences)
      put_number(kept, &s->key, (uint64_t)(at->device + 1) << 1 | at->host_known);
  s->parameters = w->parameters.items;
  s->call = (bytecode_call){s->key.items + 1,
                            size,
                            w->types.items,
                            w->types.count,
                            s->parameters,
                            w->parameters.count,
                            w->leaves_host ? w->residences.items : NULL};
}

stage flow_segment(flow_builder *f, const int *terms, int count) {
  stage result = {STAGE_SEGMENT, .segment = ARENA_NEW(f->kept, segment, 1)};
  writer w = {f, &result, result.segment};
  w.segment->number = f->flow.segment_count++;
  put_number(f->kept, &w.segment->key, 0);
  for (int i = 0; i < count; i++) {
    term *t = flow_term(f, terms[i]);
    int reg = f->notes[terms[i]].reg;
    if (reg >= 0 && t->residence.device == DEVICE_NONE) t->residence.device = (int16_t)f->home;
    int instruction = put_term(&w, terms[i], true);
    if (reg < 0) continue;
    w.segment->targets.items[instruction] = reg;
    put(&w, t, OP_OUTPUT, &instruction, 1, NULL, 0);
  }
  finish_key(&w);
  return result;
}
