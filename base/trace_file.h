// Writing Chrome's trace format, as a stream. A regular file is whole JSON after each flush, so
// even a process that is killed leaves one that loads.
#pragma once

#include "base/trace.h"

typedef struct trace_file trace_file;

// Times are nanoseconds on the clock that `origin` is from.
trace_file *trace_file_open(const char *path, int64_t origin, error_info *error);
bool trace_file_close(trace_file *file, error_info *error); // reports any earlier failure too
void trace_file_flush(trace_file *file);

typedef struct {
  int track;
  const char *category;
  trace_activity activity;
  int64_t start, end;
  int count;             // of the spans that it stands for, if there are several
  const text *arguments; // further ones, or NULL
} trace_span;

void trace_file_span(trace_file *file, const trace_span *span);
void trace_file_track(trace_file *file, int track, const char *name);
void trace_file_memory(trace_file *file, int64_t time, size_t bytes);
void trace_file_instant(trace_file *file, int track, int64_t time, const char *name, int64_t count);
// An arrow between the spans that hold these two moments.
void trace_file_flow(trace_file *file, int from_track, int64_t from, int to_track, int64_t to);

// For making a span's `arguments`.
void trace_file_add_text(text *arguments, const char *key, const char *value);
void trace_file_add_number(text *arguments, const char *key, int64_t value);
