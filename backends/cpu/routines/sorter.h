// Sorting rows of elements by their keys, which is the heart of both sort and argsort.
#pragma once

#include "backends/cpu/keys.h"
#include "backends/cpu/routine.h"

enum { SORT_WORK = 30, PASS_WORK = 4 }; // instructions for one element, in all and in a simple pass

// What it takes to sort rows of one length. A sorter has either one thread or the whole team.
typedef struct {
  const key_routines *keys;
  coding coding;
  int64_t length;
  team team;
  char *spare;  // as long as a row
  char *tables; // for partitions and tallies
} sorter;

// Sorts `rows` rows, from row `first` of the routine on. They are few, or small enough for the
// cache.
typedef void (*rows_job)(const routine *r, const sorter *s, int64_t first, int64_t rows);

// Shares out the routine's rows, with sorters that use these keys. False if memory is lacking.
bool sorter_run(const routine *r, const key_routines *keys, coding c, rows_job job);

// `from` may be `to`. Zeros and NaNs need mending afterwards, if `found` says so.
void sorter_sort(const sorter *s, const void *from, void *to, int64_t rows, const survey *found);

static inline coding coding_of(const routine_call *call) {
  return (coding){dtype_is_float(call->dtype), dtype_is_unsigned(call->dtype), call->descends};
}

static inline const key_routines *keys_for(const instruction_set *isa, dtype type) {
  return dtype_size(type) == 4 ? isa->keys32 : isa->keys64;
}
