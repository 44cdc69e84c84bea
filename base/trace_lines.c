// The table of totals by line.
#include "base/trace_lines.h"

#include "base/hash.h"

const char *const trace_category_names[TRACE_CATEGORIES] = {
    "script", "record", "plan", "compile", "load", "kernel", "transfer", "wait"};

// The slot that holds this place, or else an empty one, which holds 0.
static int *slot_of(const trace_lines *table, trace_place where) {
  for (uint64_t at = hash_mix((uintptr_t)where.file, (uint64_t)where.line);; at++) {
    int *slot = &table->slots[at & (table->slot_count - 1)];
    if (!*slot || trace_same_place(table->lines.items[*slot].where, where)) return slot;
  }
}

static bool resize(trace_lines *table, size_t slot_count) {
  int *slots = memory_zeroed(slot_count * sizeof *slots);
  if (!slots) return false;
  memory_free(table->slots);
  table->slots = slots;
  table->slot_count = slot_count;
  for (int i = 1; i < table->lines.count; i++) *slot_of(table, table->lines.items[i].where) = i;
  return true;
}

bool trace_lines_open(trace_lines *table) {
  return VEC_PUSH(table->lines, (trace_line){0}) && resize(table, 64);
}

void trace_lines_free(trace_lines *table) {
  VEC_FREE(table->lines);
  memory_free(table->slots);
}

trace_line *trace_lines_find(trace_lines *table, trace_place where) {
  int found = where.file ? *slot_of(table, where) : 0;
  if (found || !where.file) return &table->lines.items[found];
  bool is_crowded = 2 * (size_t)table->lines.count >= table->slot_count;
  if ((is_crowded && !resize(table, 2 * table->slot_count)) ||
      !VEC_PUSH(table->lines, (trace_line){where}))
    return table->lines.items;
  *slot_of(table, where) = table->lines.count - 1;
  return &table->lines.items[table->lines.count - 1];
}
