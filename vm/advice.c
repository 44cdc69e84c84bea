// Advice. Counts say whether a line has a pattern, and its share of the time whether that matters.
#include "vm/advice.h"

#include "vm/describe.h"

#include <inttypes.h>

enum {
  MOST_OF_A_KIND = 3,
  MANY_READS = 500,
  MANY_KERNELS = 1000,
  LITTLE_WORK = 64 << 10,     // bytes that a core moves in about the time of a read
  LITTLE_GPU_WORK = 16 << 20, // and that a GPU does
  MANY_RETURNS = 10,
  LARGE_RETURN = 1 << 20,
  MANY_COMPILES = 10,
  LARGE_TEMPORARY = 64000000,
  LITTLE_FOR_THREADS = 256 << 10,
};

typedef struct {
  const trace_line *line;
  int64_t whole_time;
  int threads;
} subject;

static bool has_share(subject s, int64_t time, int percent) {
  return time * 100 >= s.whole_time * percent;
}

static bool hot_read(text *out, subject s) {
  const trace_line *line = s.line;
  bool stalls = line->stalls >= MANY_READS;
  if (line->reads < MANY_READS || !has_share(s, trace_line_time(line), 2) ||
      line->read_bytes / line->reads >= (stalls ? LITTLE_GPU_WORK : LITTLE_WORK))
    return false;
  text_printf(out,
              "a read inside a hot loop: %" PRIu64 " reads, with %s of work between them.\n"
              "  Each one %s. Keep the value as an array, and read it after the loop.\n",
              line->reads, describe_size(line->read_bytes / line->reads).text,
              stalls ? "waits for the GPU" : "ends fusion");
  return true;
}

static bool round_trip(text *out, subject s) {
  const trace_line *line = s.line;
  if (line->returns < MANY_RETURNS && line->returned_bytes < LARGE_RETURN) return false;
  text_printf(
      out, "a round trip: %s went to a GPU in %" PRIu64 " transfer%s, from data that left one at ",
      describe_size(line->returned_bytes).text, line->returns, line->returns == 1 ? "" : "s");
  describe_place(out, line->departure);
  text_printf(out, ".\n  Do the work between them on the GPU.\n");
  return true;
}

static bool repeated_compiles(text *out, subject s) {
  const trace_line *line = s.line;
  if (line->compiles < MANY_COMPILES || !has_share(s, line->time[TRACE_COMPILE], 10)) return false;
  text_printf(out,
              "repeated compiles: it needed new code %" PRIu64 " times, for %s.\n"
              "  Keep its operations, dtypes, ranks and short axes the same from run to run.\n",
              line->compiles, describe_time(line->time[TRACE_COMPILE]).text);
  return true;
}

static bool large_temporary(text *out, subject s) {
  if (s.line->temporary_bytes < LARGE_TEMPORARY) return false;
  text_printf(out,
              "a large temporary: %s was stored, because %s.\n"
              "  np.explain shows what reads it. Shrink it first, or work through it in slices.\n",
              describe_size(s.line->temporary_bytes).text, s.line->temporary_reason);
  return true;
}

static bool small_work(text *out, subject s) {
  const trace_line *line = s.line;
  if (s.threads == 1 || line->lone_kernels < MANY_KERNELS ||
      line->lone_bytes / line->lone_kernels >= LITTLE_FOR_THREADS ||
      !has_share(s, trace_line_time(line), 25))
    return false;
  text_printf(out,
              "work too small for the threads: %" PRIu64 " kernels of %s each ran on 1 of %d.\n"
              "  If the loop's steps are independent, make them an axis of one array.\n",
              line->lone_kernels, describe_size(line->lone_bytes / line->lone_kernels).text,
              s.threads);
  return true;
}

void advice_print(text *out, const trace_lines *totals, int64_t time, int threads) {
  static bool (*const kinds[])(text *, subject) = {hot_read, round_trip, repeated_compiles,
                                                   large_temporary, small_work};
  int given[COUNT_OF(kinds)] = {0}, count = 0;
  VEC_EACH (line, totals->lines) {
    for (size_t i = 0; i < COUNT_OF(kinds) && line->where.file; i++) {
      text words = {0};
      if (given[i] < MOST_OF_A_KIND && kinds[i](&words, (subject){line, time, threads})) {
        given[i]++;
        text_printf(out, "%s", count++ ? "" : "\nadvice\n");
        describe_place(out, line->where);
        text_printf(out, ": %s", words.data ? words.data : "\n");
      }
      text_free(&words);
    }
  }
  if (!count) text_printf(out, "\nno advice\n");
}
