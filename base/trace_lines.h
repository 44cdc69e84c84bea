// A trace's totals for each line of the script.
#pragma once

#include "base/vec.h"

#include <stdint.h>

typedef enum {
  TRACE_SCRIPT,
  TRACE_RECORD,
  TRACE_PLAN,
  TRACE_COMPILE,
  TRACE_LOAD,
  TRACE_KERNEL,
  TRACE_TRANSFER,
  TRACE_WAIT,
  TRACE_CATEGORIES
} trace_category;

extern const char *const trace_category_names[TRACE_CATEGORIES];

enum { TRACE_NAME = 64 }; // bytes of a span's name that are kept

// Files are compared by address. With no file, it is outside any script.
typedef struct {
  const char *file;
  int line;
} trace_place;

static inline bool trace_same_place(trace_place a, trace_place b) {
  return a.file == b.file && a.line == b.line;
}

// Times are in nanoseconds.
typedef struct {
  trace_place where;
  int64_t time[TRACE_CATEGORIES];
  int64_t device_time;     // that its work took on devices that queue
  int64_t moving_time;     // in which its bytes were moved, wherever that was
  uint64_t kernels, bytes; // bytes: that its kernels and transfers read and wrote
  uint64_t compiles;       // calls from the script that had to compile
  uint64_t compiled_in;    // the last of them
  uint64_t lone_kernels;   // that ran on one of several threads
  uint64_t lone_bytes;     // of those
  uint64_t reads, stalls;  // stalls: reads that waited for a device
  uint64_t read_bytes;     // of the kernels that ran before those reads
  uint64_t returns;        // uploads of what had come from a device
  uint64_t returned_bytes;
  trace_place departure;  // where that had left the device
  size_t temporary_bytes; // of the largest value that was stored but not asked for
  const char *temporary_reason;
} trace_line;

static inline int64_t trace_line_time(const trace_line *line) {
  int64_t time = 0;
  for (int i = 0; i < TRACE_CATEGORIES; i++) time += line->time[i];
  return time;
}

typedef struct {
  VEC(trace_line) lines; // the first is for no line, and for any that memory could not be had for
  int *slots;            // a hash table of positions in `lines`
  size_t slot_count;
} trace_lines;

bool trace_lines_open(trace_lines *table);
void trace_lines_free(trace_lines *table);
// Never NULL. It lasts until the next call.
trace_line *trace_lines_find(trace_lines *table, trace_place where);
