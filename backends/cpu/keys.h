// The loops that sorting is made of, compiled for each key width and instruction set from isa/.
//
// They work on keys: signed integers of an element's size that ascend in the order wanted. Both
// zeros have one key and so have all NaNs. Any other element comes back from its key exactly.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
  LONGEST_NETWORK = 512,
  KEY_BATCH = 512, // elements that are encoded at once on their way through a loop
};

// How elements become keys. All zero is for elements that are keys already.
typedef struct {
  bool is_float, is_unsigned, descends;
} coding;

// What some elements' keys are like.
typedef struct {
  int64_t lowest, highest;
  uint64_t ones, zeros; // the bits that are so in any key
  bool is_unsorted;
  bool needs_mending; // an element does not come back from its key
} survey;

// A key's bin is its distance from `lowest`, less the last `shift` bits.
typedef struct {
  int64_t lowest;
  int shift;
} binning;

typedef struct {
  int size; // of a key
  // `to` may be `from`.
  void (*encode)(coding c, const void *from, void *to, int64_t count);
  void (*decode)(coding c, const void *from, void *to, int64_t count);
  void (*encode_wide)(coding c, const void *from, int64_t *to, int64_t count); // a batch at most
  survey (*survey)(coding c, const void *elements, int64_t count);
  // Gives sorted floats the zeros and NaNs of the original, in its order.
  void (*mend)(coding c, const void *original, void *sorted, int64_t count);

  void (*count_bins)(coding c, const void *elements, int64_t count, binning bins, uint32_t *counts);
  // Puts each element's key at keys[cursors[its bin's bucket]++].
  void (*distribute)(coding c, const void *elements, int64_t count, binning bins,
                     const uint16_t *buckets, int64_t *cursors, void *keys);

  // In place, and fastest in cache. `spare` is as long as `keys`. `idle_bits` is how many of the
  // top bits of the keys' range may be expected to tell few of them apart.
  void (*sort)(void *keys, void *spare, int64_t count, int idle_bits);
  // In place, for rows of at most LONGEST_NETWORK keys, and at least as many as a cache line has
  // keys.
  void (*sort_rows)(void *keys, int64_t rows, int64_t length);
} key_routines;

static inline int bit_length(uint64_t n) { return n ? 64 - __builtin_clzll(n) : 0; }

static inline int survey_range_bits(const survey *s) {
  return bit_length((uint64_t)s->highest - (uint64_t)s->lowest);
}

// How many of the last bits are the same in all keys. Some must differ.
static inline int survey_fixed_bits(const survey *s) { return __builtin_ctzll(s->ones & s->zeros); }
