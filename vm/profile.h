// A trace's totals as text: a table by line, the time in each category, and advice.
#pragma once

#include "base/text.h"
#include "base/trace_lines.h"

// It reorders the lines, after which none can be looked up.
void profile_print(text *out, trace_lines *totals, int threads);
