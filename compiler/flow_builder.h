// What the files that make a flow share.
#pragma once

#include "compiler/flow.h"

// What is known of one term.
typedef struct {
  int source;     // the term whose register it shares: itself, unless it is a handover with no work
  int gap;        // of its block, where it is computed; -1 if nothing needs it
  int64_t widest; // elements of the largest array that it starts from
  int repeats;    // if each segment that uses it computes it again: how deep that goes; or 0
  int reg;        // or -1
  bool is_live;
  int segment, instruction; // where it was last written, with segments counted from 1
} term_notes;

typedef struct {
  arena *kept, *scratch;
  unfolding *unfolding;
  int home;
  pass_set disabled;
  flow flow;
  term_notes *notes;

  // The backward walk.
  int loops;                             // that it is inside
  term_list trail;                       // the terms that it has found live
  term_list outliving[MOST_NESTING + 1]; // for each of those loops: outer terms that end with it
} flow_builder;

static inline term *flow_term(const flow_builder *f, int index) {
  return &f->unfolding->terms.items[index];
}
static inline const block *flow_block(const flow_builder *f, int index) {
  return &f->unfolding->blocks.items[index];
}

// flow_terms.c: fills the notes, and settles each term's residence.
void flow_study_terms(flow_builder *f);

// flow.c: gives the register of a term that a stage reads. If no later stage does, it is dropped.
int flow_read(flow_builder *f, int term, register_list *drops);

// flow_segment.c: the stage that computes these terms, which are in order.
stage flow_segment(flow_builder *f, const int *terms, int count);
