// Sorting many short rows at once, for the `key` that the including file defines.
//
// Each row has a lane of the vectors, and all pass through one sorting network: Batcher's merge
// exchange (Knuth, algorithm 5.2.2M), which takes any length and has no branch on the data.
#pragma once

#include "backends/cpu/keys.h"
#include "base/memory.h"

enum { LANES = CACHE_LINE / sizeof(key) };

typedef struct {
  _Alignas(CACHE_LINE) key lanes[LANES];
} column;

static inline void put_in_order(column *restrict low, column *restrict high) {
#pragma omp simd simdlen(LANES)
  for (int lane = 0; lane < LANES; lane++) {
    key x = low->lanes[lane], y = high->lanes[lane];
    low->lanes[lane] = MIN(x, y);
    high->lanes[lane] = MAX(x, y);
  }
}

// Orders columns i and i + distance, for each i whose `bit` is as it is in `first`.
static inline void exchange(column *columns, int length, int bit, int first, int distance) {
  for (int i = first; i + distance < length; i = (((i | bit) + 1) & ~bit) | first)
    put_in_order(&columns[i], &columns[i + distance]);
}

static void sort_columns(column *columns, int length) {
  int top = (1 << bit_length((uint64_t)length - 1)) / 2;
  for (int bit = top; bit; bit /= 2) {
    exchange(columns, length, bit, 0, bit);
    for (int reach = top; reach > bit; reach /= 2) exchange(columns, length, bit, bit, reach - bit);
  }
}

static void sort_lanes(key *restrict keys, int64_t length) {
  column columns[LONGEST_NETWORK];
  for (int64_t i = 0; i < length; i++)
    for (int lane = 0; lane < LANES; lane++) columns[i].lanes[lane] = keys[lane * length + i];
  sort_columns(columns, (int)length);
  for (int64_t i = 0; i < length; i++)
    for (int lane = 0; lane < LANES; lane++) keys[lane * length + i] = columns[i].lanes[lane];
}

// The last group overlaps the one before, so that each is full.
static void sort_rows(void *keys, int64_t rows, int64_t length) {
  for (int64_t row = 0; row < rows; row += LANES)
    sort_lanes((key *)keys + MIN(row, rows - LANES) * length, length);
}
