// Structures: how a function's arrays are arranged in its arguments, its results and their tables.
//
// A structure is a count and then that many values. A value is a tag and perhaps more, and a table
// lists its integer keys in order and then its strings by their bytes.
#pragma once

#include "compiler/bytecode.h"

enum { DEEPEST_STRUCTURE = 100 };

typedef enum {
  ITEM_ARRAY,
  ITEM_TABLE,   // a count, and that many keys, each followed by its value
  ITEM_INTEGER, // zigzag-encoded
  ITEM_STRING,  // a length, and the bytes
  // A file has only the tags above, and the last two of them only as keys. These each take a
  // number, as ITEM_INTEGER does.
  ITEM_FLOAT, // its bits
  ITEM_BOOLEAN,
  ITEM_NIL,
  ITEM_OBJECT,    // which of the front-end's
  ITEM_METATABLE, // likewise, before the table that has it
} item_tag;

typedef struct {
  const uint8_t *bytes;
  size_t size;
} structure;

typedef struct {
  item_tag tag;
  int64_t number; // or the count, or the length
  const char *text;
} item;

bool structure_put(byte_vec *out, item item); // false if memory ran out
bool structure_take(byte_reader *r, item *item);

bool structure_precedes(const item *key, const item *other);

// Gives the count of values at the top, and a reader at the first.
int structure_open(structure s, byte_reader *r);
// How many arrays a file's structure has; -1 if it is malformed.
int structure_check(structure s);

// Where an array is, as a script would write it: "2", or "1.layers[3].weight".
void structure_name(text *out, structure s, int array);
// Such as "array, {b = array, w = array}".
void structure_print(text *out, structure s);
