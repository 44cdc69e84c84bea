// Laying out a flow's stages. Blocks are walked backwards, so a term's first read is its last use.
// The recursion is at most twice MOST_NESTING deep.
#include "compiler/flow_builder.h"

enum { LONGEST_SEGMENT = 2048 }; // terms: it bounds the time to plan one

typedef struct {
  flow_builder *f;
  term_list **gaps; // for each block and each gap between its controls: the terms computed there
} walker;

static stage_list walk_block(const walker *w, int index);

static int register_of(flow_builder *f, int index) {
  const term *t = flow_term(f, index);
  if (t->kind == TERM_EXIT) return register_of(f, t->target);
  if (f->notes[index].reg < 0)
    f->notes[index].reg =
        ARENA_PUSH(f->kept, f->flow.registers, (register_info){t->value.type, t->residence});
  return f->notes[index].reg;
}

int flow_read(flow_builder *f, int index, register_list *drops) {
  index = f->notes[index].source;
  int reg = register_of(f, index), loops = flow_block(f, flow_term(f, index)->block)->loops;
  if (f->notes[index].is_live) return reg;
  f->notes[index].is_live = true;
  if (loops < f->loops) {
    ARENA_PUSH(f->scratch, f->outliving[loops], index);
  } else {
    ARENA_PUSH(f->scratch, f->trail, index);
    ARENA_PUSH(f->kept, *drops, reg);
  }
  return reg;
}

// A row or a predicate has a register of its own, which the loop empties.
static int place_of(flow_builder *f, int handover, const control *loop) {
  int target = flow_term(f, handover)->target;
  bool is_carry = target >= 0 && (!loop || flow_term(f, target)->block == loop->blocks[0]);
  if (is_carry) return register_of(f, target);
  const term *t = flow_term(f, handover);
  return ARENA_PUSH(f->kept, f->flow.registers, (register_info){t->value.type, t->residence});
}

static stage hand_over(flow_builder *f, term_list handovers, const control *loop) {
  stage s = {STAGE_MOVES};
  VEC_EACH (handover, handovers) {
    if (f->notes[*handover].gap < 0) continue;
    int to = place_of(f, *handover, loop);
    ARENA_PUSH(f->kept, s.moves, (move){flow_read(f, *handover, &s.drops), to});
  }
  f->flow.most_moves = MAX(f->flow.most_moves, s.moves.count);
  return s;
}

static void note_predicate(flow_builder *f, const term *t) {
  if (!flow_term(f, t->control->predicate)->residence.host_known)
    f->flow.crossing = ARENA_COPY(f->kept, &t->site, 1);
}

// The outer terms that a block has found live since the trail was this long. They become dead.
static term_list take_trail(flow_builder *f, int mark, int inner) {
  term_list found = {0};
  for (; f->trail.count > mark; f->trail.count--) {
    int index = f->trail.items[f->trail.count - 1];
    f->notes[index].is_live = false;
    if (flow_block(f, flow_term(f, index)->block)->depth < flow_block(f, inner)->depth)
      ARENA_PUSH(f->scratch, found, index);
  }
  return found;
}

static void set_live(const flow_builder *f, term_list terms, bool is_live) {
  VEC_EACH (index, terms) f->notes[*index].is_live = is_live;
}

// Each side starts by dropping what only the other one reads.
static stage walk_branch(const walker *w, const term *t) {
  flow_builder *f = w->f;
  stage s = {STAGE_BRANCH, .site = t->site};
  int mark = f->trail.count;
  term_list ends[2];
  for (int side = 0; side < 2; side++) {
    s.blocks[side] = walk_block(w, t->control->blocks[side]);
    ends[side] = take_trail(f, mark, t->control->blocks[side]);
  }
  for (int side = 0; side < 2; side++) {
    set_live(f, ends[side], true);
    VEC_EACH (index, ends[!side])
      if (!f->notes[*index].is_live)
        ARENA_PUSH(f->kept, s.blocks[side].items[0].drops, register_of(f, *index));
    set_live(f, ends[side], false);
  }
  for (int side = 0; side < 2; side++) {
    VEC_EACH (index, ends[side])
      if (!f->notes[*index].is_live) ARENA_PUSH(f->scratch, f->trail, *index);
    set_live(f, ends[side], true);
  }
  note_predicate(f, t);
  s.predicate = flow_read(f, t->control->predicate, &s.drops);
  return s;
}

static stage walk_loop(const walker *w, const term *t) {
  flow_builder *f = w->f;
  const control *c = t->control;
  stage s = {STAGE_LOOP, .site = t->site, .predicate = -1, .length = c->length};
  term_list *outliving = &f->outliving[f->loops++];
  *outliving = (term_list){0};
  s.blocks[0] = walk_block(w, c->blocks[0]);
  f->loops--;
  VEC_EACH (index, *outliving) {
    ARENA_PUSH(f->scratch, f->trail, *index);
    ARENA_PUSH(f->kept, s.drops, register_of(f, *index));
  }
  const move *moves = s.blocks[0].items[s.blocks[0].count - 1].moves.items;
  term_list yields = flow_block(f, c->blocks[0])->yields;
  for (int i = 0; i < yields.count; i++) {
    int target = flow_term(f, yields.items[i])->target;
    if (target < 0)
      s.predicate = moves[i].to;
    else if (flow_term(f, target)->block != c->blocks[0])
      ARENA_PUSH(f->kept, s.moves, (move){moves[i].to, register_of(f, target)});
  }
  if (c->predicate >= 0) note_predicate(f, t);
  return s;
}

static void add_segments(flow_builder *f, term_list terms, stage_list *stages) {
  for (int end = terms.count; end > 0; end -= LONGEST_SEGMENT) {
    int count = MIN(end, LONGEST_SEGMENT);
    ARENA_PUSH(f->kept, *stages, flow_segment(f, terms.items + end - count, count));
  }
}

// The loop that a block is the body of, or NULL.
static const control *loop_of(const flow_builder *f, int index) {
  const block *b = flow_block(f, index);
  if (b->kind != BLOCK_LOOP) return NULL;
  return flow_term(f, flow_block(f, b->parent)->controls.items[b->gap])->control;
}

static stage_list walk_block(const walker *w, int index) {
  flow_builder *f = w->f;
  const block *b = flow_block(f, index);
  stage_list stages = {0};
  ARENA_PUSH(f->kept, stages, hand_over(f, b->yields, loop_of(f, index)));
  for (int gap = b->controls.count; gap > 0; gap--) {
    add_segments(f, w->gaps[index][gap], &stages);
    if (f->notes[b->controls.items[gap - 1]].gap < 0) continue;
    const term *t = flow_term(f, b->controls.items[gap - 1]);
    bool is_loop = t->control->blocks[1] < 0;
    ARENA_PUSH(f->kept, stages, is_loop ? walk_loop(w, t) : walk_branch(w, t));
    if (is_loop) ARENA_PUSH(f->kept, stages, hand_over(f, t->control->entries, NULL));
  }
  add_segments(f, w->gaps[index][0], &stages);
  if (index && b->kind != BLOCK_LOOP) ARENA_PUSH(f->kept, stages, (stage){STAGE_MOVES});
  for (int i = 0, j = stages.count - 1; i < j; i++, j--) {
    stage first = stages.items[i];
    stages.items[i] = stages.items[j];
    stages.items[j] = first;
  }
  return stages;
}

static term_list **sort_into_gaps(const flow_builder *f) {
  term_list **gaps = ARENA_NEW(f->scratch, term_list *, f->unfolding->blocks.count);
  for (int i = 0; i < f->unfolding->blocks.count; i++)
    gaps[i] = ARENA_NEW(f->scratch, term_list, flow_block(f, i)->controls.count + 1);
  for (int i = 0; i < f->unfolding->terms.count; i++) {
    const term *t = flow_term(f, i);
    const term_notes *own = &f->notes[i];
    bool is_work = t->kind == TERM_WORK || t->kind == TERM_HANDOVER;
    if (is_work && own->gap >= 0 && !own->repeats && own->source == i)
      ARENA_PUSH(f->scratch, gaps[t->block][own->gap], i);
  }
  return gaps;
}

flow flow_make(arena *kept, arena *scratch, unfolding *u, int home, pass_set disabled) {
  flow_builder f = {kept, scratch, u, home, disabled};
  flow_study_terms(&f);
  int arguments = 0;
  while (arguments < u->terms.count && flow_term(&f, arguments)->kind == TERM_ARGUMENT)
    register_of(&f, arguments++);
  f.flow.stages = walk_block(&(walker){&f, sort_into_gaps(&f)}, 0);
  VEC_EACH (result, f.flow.stages.items[f.flow.stages.count - 1].moves)
    ARENA_PUSH(kept, f.flow.results, result->to);
  return f.flow;
}
