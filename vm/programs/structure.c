// Structures. The recursion is at most DEEPEST_STRUCTURE deep.
#include "vm/programs/structure.h"

#include <inttypes.h>
#include <string.h>

static bool has_count(item_tag tag) { return tag == ITEM_TABLE || tag == ITEM_STRING; }

bool structure_put(byte_vec *out, item it) {
  if (!VEC_PUSH(*out, (uint8_t)it.tag)) return false;
  if (!has_count(it.tag)) return it.tag == ITEM_ARRAY || bytecode_put_signed(out, it.number);
  return it.tag == ITEM_TABLE ? bytecode_put_number(out, (uint64_t)it.number)
                              : bytecode_put_string(out, it.text, (size_t)it.number);
}

bool structure_take(byte_reader *r, item *it) {
  *it = (item){ITEM_NIL};
  if (r->at == r->end || *r->at > ITEM_METATABLE) return false;
  it->tag = (item_tag)*r->at++;
  if (!has_count(it->tag)) return it->tag == ITEM_ARRAY || bytecode_take_signed(r, &it->number);
  int count;
  if (!bytecode_take_count(r, &count)) return false;
  it->number = count;
  it->text = (const char *)r->at;
  if (it->tag == ITEM_STRING) r->at += count;
  return true;
}

int structure_open(structure s, byte_reader *r) {
  *r = (byte_reader){s.bytes, s.bytes + s.size};
  int count;
  return bytecode_take_count(r, &count) ? count : -1;
}

bool structure_precedes(const item *a, const item *b) {
  if (a->tag != b->tag) return a->tag < b->tag;
  int order =
      a->tag == ITEM_STRING ? memcmp(a->text, b->text, (size_t)MIN(a->number, b->number)) : 0;
  return order ? order < 0 : a->number < b->number;
}

static bool check_value(byte_reader *r, int depth, int *arrays) {
  item it, last = {ITEM_ARRAY}, key;
  if (!structure_take(r, &it) || it.tag > ITEM_TABLE || depth > DEEPEST_STRUCTURE) return false;
  *arrays += it.tag == ITEM_ARRAY;
  for (int64_t i = 0; i < it.number; i++, last = key)
    if (!structure_take(r, &key) || (key.tag != ITEM_INTEGER && key.tag != ITEM_STRING) ||
        !structure_precedes(&last, &key) || !check_value(r, depth + 1, arrays))
      return false;
  return true;
}

int structure_check(structure s) {
  byte_reader r;
  int count = structure_open(s, &r), arrays = 0;
  for (int i = 0; i < count; i++)
    if (!check_value(&r, 0, &arrays)) return -1;
  return count >= 0 && r.at == r.end ? arrays : -1;
}

// A key comes from a script or a file, so only its plain characters are shown.
static void print_word(text *out, const item *key) {
  for (int64_t i = 0; i < key->number; i++) {
    char letter = key->text[i];
    text_append(out, letter >= ' ' && letter <= '~' ? &letter : "?", 1);
  }
}

static item take_value(byte_reader *r) {
  item it;
  while (structure_take(r, &it) && it.tag == ITEM_METATABLE) continue;
  return it;
}

// Leaves the rest of the name in `out` if the array is under this value.
static bool find_array(text *out, byte_reader *r, int *left) {
  item it = take_value(r), key;
  if (it.tag == ITEM_ARRAY) return (*left)-- == 0;
  size_t length = out->length;
  for (int64_t i = 0; it.tag == ITEM_TABLE && i < it.number && structure_take(r, &key); i++) {
    text_printf(out, key.tag == ITEM_STRING ? "." : "[%" PRId64 "]", key.number);
    if (key.tag == ITEM_STRING) print_word(out, &key);
    if (find_array(out, r, left)) return true;
    if (!out->failed) out->data[out->length = length] = '\0';
  }
  return false;
}

void structure_name(text *out, structure s, int array) {
  byte_reader r;
  size_t length = out->length;
  for (int i = 1, count = structure_open(s, &r); i <= count && !out->failed; i++) {
    out->length = length;
    text_printf(out, "%d", i);
    if (find_array(out, &r, &array)) return;
  }
}

static void print_value(text *out, byte_reader *r) {
  item it = take_value(r), key;
  if (it.tag == ITEM_STRING) {
    text_printf(out, "\"");
    print_word(out, &it);
    text_printf(out, "\"");
    return;
  }
  text_printf(out, it.tag == ITEM_TABLE   ? "{"
                   : it.tag == ITEM_ARRAY ? "array"
                   : it.tag == ITEM_NIL   ? "nil"
                                          : "another value");
  for (int64_t i = 0; it.tag == ITEM_TABLE && i < it.number && structure_take(r, &key); i++) {
    text_printf(out, "%s", i ? ", " : "");
    if (key.tag == ITEM_STRING) {
      print_word(out, &key);
      text_printf(out, " = ");
    } else if (key.number != i + 1) {
      text_printf(out, "[%" PRId64 "] = ", key.number);
    }
    print_value(out, r);
  }
  if (it.tag == ITEM_TABLE) text_printf(out, "}");
}

void structure_print(text *out, structure s) {
  byte_reader r;
  int count = structure_open(s, &r);
  text_printf(out, "%s", count ? "" : "nothing");
  for (int i = 0; i < count; i++) {
    text_printf(out, "%s", i ? ", " : "");
    print_value(out, &r);
  }
}
