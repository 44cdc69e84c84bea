// Printing a profile.
#include "vm/profile.h"

#include "vm/advice.h"
#include "vm/describe.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ROWS = 20, SMALLEST_SHARE = 1000 }; // as a fraction of the whole

// A line that only launches work takes little of the thread's time, but may keep a GPU busy.
static int64_t weight_of(const trace_line *line) {
  return MAX(trace_line_time(line), line->device_time);
}

static int by_weight(const void *a, const void *b) {
  int64_t first = weight_of(a), second = weight_of(b);
  return (first < second) - (first > second);
}

static void add_line(trace_line *sum, const trace_line *line) {
  for (int i = 0; i < TRACE_CATEGORIES; i++) sum->time[i] += line->time[i];
  sum->device_time += line->device_time;
  sum->moving_time += line->moving_time;
  sum->kernels += line->kernels;
  sum->bytes += line->bytes;
}

static void print_time(text *out, int64_t time, const trace_line *whole) {
  double share = 100 * (double)time / (double)MAX(trace_line_time(whole), 1);
  text_printf(out, "%10s %5s%%", describe_time(time).text, describe_decimal(share, 1).text);
}

static void print_figures(text *out, const trace_line *line, const trace_line *whole) {
  print_time(out, trace_line_time(line), whole);
  if (whole->device_time)
    text_printf(out, " %10s", line->device_time ? describe_time(line->device_time).text : "-");
  double speed = (double)line->bytes / (double)MAX(line->moving_time, 1);
  text_printf(out, " %8" PRIu64 " %9s %7s", line->kernels,
              line->bytes ? describe_size(line->bytes).text : "-",
              line->bytes && line->moving_time ? describe_decimal(speed, 1).text : "-");
  int most = 0;
  for (int i = 0; i < TRACE_CATEGORIES; i++) most = line->time[i] > line->time[most] ? i : most;
  text_printf(out, "  %-8s  ", trace_category_names[most]);
}

static void print_lines(text *out, const trace_lines *totals, const trace_line *whole) {
  text_printf(out, "%10s %6s%s %8s %9s %7s  %-8s  line\n", "time", "share",
              whole->device_time ? "     on GPU" : "", "kernels", "moved", "GB/s", "mostly");
  trace_line rest = {0};
  int rows = 0, others = 0;
  VEC_EACH (line, totals->lines) {
    if (rows == MOST_ROWS || weight_of(line) * SMALLEST_SHARE < trace_line_time(whole)) {
      add_line(&rest, line);
      others++;
      continue;
    }
    print_figures(out, line, whole);
    describe_place(out, line->where);
    text_printf(out, "\n");
    rows++;
  }
  if (!others) return;
  print_figures(out, &rest, whole);
  text_printf(out, "(%d other line%s)\n", others, others == 1 ? "" : "s");
}

static void print_categories(text *out, const trace_line *whole) {
  text_printf(out, "\n%10s %6s  category\n", "time", "share");
  for (int i = 0; i < TRACE_CATEGORIES; i++) {
    print_time(out, whole->time[i], whole);
    text_printf(out, "  %s\n", trace_category_names[i]);
  }
  print_time(out, trace_line_time(whole), whole);
  text_printf(out, "  total\n");
}

void profile_print(text *out, trace_lines *totals, int threads) {
  trace_line whole = {0};
  VEC_EACH (line, totals->lines) add_line(&whole, line);
  qsort(totals->lines.items, (size_t)totals->lines.count, sizeof whole, by_weight);
  print_lines(out, totals, &whole);
  print_categories(out, &whole);
  advice_print(out, totals, trace_line_time(&whole), threads);
}
