// Small blocks, kept for reuse. A collector frees them in bursts, which the C library's allocator
// handles slowly.
#pragma once

#include "base/memory.h"

#include <stdbool.h>

#ifdef __SANITIZE_ADDRESS__
enum { MOST_SPARES = 0 }; // they would hide a use after free
#else
enum { MOST_SPARES = 4096 };
#endif

// Of one size, and at least a pointer's. Zeroed means empty.
typedef struct {
  void *first;
  int count;
} spares;

static inline void *spares_take(spares *list) { // or NULL
  void *block = list->first;
  if (!block) return NULL;
  list->first = *(void **)block;
  list->count--;
  return block;
}

// False if there are enough, and then the block is still the caller's.
static inline bool spares_keep(spares *list, void *block) {
  if (list->count == MOST_SPARES) return false;
  *(void **)block = list->first;
  list->first = block;
  list->count++;
  return true;
}

static inline void spares_free(spares *list) {
  while (list->count) memory_free(spares_take(list));
}
