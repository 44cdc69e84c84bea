// A profile's advice: patterns in a line's totals that have a known cure.
#pragma once

#include "base/text.h"
#include "base/trace_lines.h"

// Goes through the lines in order. `time` is the whole run's.
void advice_print(text *out, const trace_lines *totals, int64_t time, int threads);
