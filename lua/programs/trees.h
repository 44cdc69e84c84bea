// Lua's values as a structure (vm/programs/structure.h) and a run of arrays, and back again.
#pragma once

#include "lua/call.h"
#include "vm/programs/structure.h"

typedef enum {
  KEEP_NUMBERS,    // in the structure, as strings and all else are
  LIFT_NUMBERS,    // Lua's numbers and booleans become weak arrays
  LIFT_LISTS,      // and so does a list of them, as one array
  LIFT_EVERYTHING, // as LIFT_NUMBERS, and any other value is an error, since a file cannot hold it
} tree_rule;

// It must not be copied.
typedef struct tree {
  // Optional: gives the array that a value of no other kind stands for, or NULL.
  node *(*read_other)(call *c, struct tree *self, int index);
  node_run arrays;
  int objects; // on the stack: nil, or a table from the numbers in the structure to their values
  byte_vec bytes;
  uint8_t room[512];
} tree;

static inline structure tree_structure(const tree *t) {
  return (structure){t->bytes.items, (size_t)t->bytes.count};
}

// Reads `count` values from `first` on, and pushes two that the tree needs. Set `read_other` first.
void tree_read(call *c, tree *t, int first, int count, tree_rule rule);
// Adds a number to the bytes, which are then no structure.
void tree_extend(call *c, tree *t, uint64_t number);
bool tree_equal(const tree *a, const tree *b);

// Adds the arrays among these values to the temporaries, where a file's structure has them.
void tree_match(call *c, structure wanted, int first, int count);

// Pushes the values, and gives their count. Arguments cannot be assigned into.
int tree_push(call *c, structure s, int objects, node_run arrays, bool as_arguments);

// For messages; each pushes its string.
const char *tree_text(call *c, structure s);
const char *tree_name(call *c, structure s, int array);
const char *type_text(call *c, const node *n);
