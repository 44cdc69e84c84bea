// What the routines' drivers and kernels agree on. Both the C compiler and NVRTC read this file, so
// it includes nothing.
#pragma once

enum {
  LANES = 32,
  WARPS = 8, // of a full block
  ITEMS = 8, // that a thread holds at once
  STRIP = LANES * ITEMS,
  TILE = WARPS * STRIP,
  BANK_BYTES = 128, // after which an array in shared memory skips an element

  MOST_SCAN_CHUNKS = 512,
  NONZERO_ITEMS = 16,
  DIGIT_BITS = 8,
  DIGITS = 1 << DIGIT_BITS,
  MOST_SHARED_PLACES = 4096,
  MOST_COPIED_PARTS = 16,
};

// Each line is cut into `count` chunks, of which the last may be shorter.
typedef struct {
  long long count, length;
} chunking;

typedef struct {
  const void *from;
  void *to;     // null in the launch that finds the totals
  void *totals; // [outer, chunks, inner]
  long long outer, length, inner;
  chunking chunks;
} scan_arguments;

typedef struct {
  const unsigned char *from;
  long long *to, *counts; // of each chunk
  long long length, wanted;
  chunking chunks;
} nonzero_arguments;

typedef struct {
  const void *from, *from_positions; // the second is null until the elements have moved
  void *to, *to_positions;           // either may be null
  int is_last;                       // so positions become int64, where they may have had 32 bits
  long long rows, length;
  int descends;
  int row_bits; // of short rows, each of which takes 2^row_bits places of a tile
  int shift;    // of the digit that this pass sorts long rows by
  chunking chunks;
  long long *counts; // [rows, DIGITS, chunks]: the elements of each, or their running totals
} sort_arguments;

typedef struct {
  const void *from;
  void *to;
  const void *places;
  const long long *sources; // where each place was, if they have been sorted
  long long outer, length, inner;
  int has_one_value, has_wide_places;
} accumulate_arguments;

// Evenly spaced rows, in bytes.
typedef struct {
  long long count, width, pitch, start;
} copy_rows;

typedef struct {
  const char *from;
  char *to;
  int count;
  copy_rows parts[MOST_COPIED_PARTS]; // each of under 2^31 bytes
} copy_arguments;
