// Fusion: which values are stored, and which loop nest computes each of the others.
//
// One pass visits the graph from its outputs back to its inputs. On reaching a value it knows every
// *use* of it: a group (a kernel to be), and the element that the group's loop counters ask for.
// It then either computes the value inside each use, which asks the same of its operands, or stores
// it, which turns the uses into loads. A view only rewrites the element asked for, and a reduction
// opens a loop under the deepest axis that its element depends on. So softmax's row maximum, which
// depends on the row alone, is computed once a row with no rule of its own.
//
// Groups run in the reverse of the order in which they are made. A value is stored by a group made
// after all its readers, or by the last-made reader itself, so the order is always valid.
#pragma once

#include "compiler/index.h"
#include "compiler/place.h"

// X(NAME, why a value is stored)
#define STORE_REASONS(X)                                                                \
  X(NONE, "")                                                                           \
  X(OUTPUT, "it was asked for, or is being computed a second time")                     \
  X(UNFUSED, "fusion is disabled")                                                      \
  X(OWN_STEP, "its operation makes a whole array")                                      \
  X(MATMUL, "a matrix product reads it")                                                \
  X(ROUTINE, "a routine, such as a sort or a convolution, reads it")                    \
  X(MOVED, "it is moved to another device")                                             \
  X(PINNED, "the host computes it, for a kernel on another device")                     \
  X(INDEXED, "it is indexed by an array, or is the index or value of an assignment")    \
  X(ASSIGNED, "it is assigned into")                                                    \
  X(CHECKED, "its indices are checked whole, though a slice uses only some")            \
  X(RESHAPED, "a reshape merges axes that it broadcasts or reorders")                   \
  X(SHARED, "computing it for each use would cost more")                                \
  X(LONG_ROW, "its reduction is too long to share a kernel and still use every thread") \
  X(CROSSED, "its reduction runs across the kernel's others")                           \
  X(FULL, "the kernel reached its size limit")

typedef enum {
#define X(id, text) STORE_##id,
  STORE_REASONS(X)
#undef X
} store_reason;

typedef struct use use;
struct use {
  use *next; // of the same value
  int group;
  element element;
  enum { USE_COMPUTE, USE_LOAD, USE_RECALL } how;
  use **operands;      // of a computed use; NULL for one that is read from its buffer
  int axis;            // the loop of a reduction
  int row;             // that it is kept in or recalled from, or -1
  kernel_value result; // set by the lowering
};

// A group writes `source` to `position` in the buffer of `value`.
typedef struct {
  int value;
  use *source;
  affine position;
  int64_t offset;
  use **positions; // of a scatter: one for each of the value's first axes
} group_store;

typedef struct {
  int owner;   // the value that it was made for
  shape shape; // of its map axes, none of size 1
  int axis_count, row_count;
  kernel_axis axes[KERNEL_MAX_AXES];
  bool along_last[KERNEL_MAX_AXES]; // whether a reduction runs along its operand's last axis
  double work[KERNEL_MAX_AXES];     // innermost iterations in one run of the loop
  int operations, streams;          // its size: computed uses, and uses not yet computed or loaded
  VEC(group_store) stores;
} group;

typedef struct {
  use *uses;
  store_reason reason; // why it is in a buffer
  int reader;          // the last-made group that needs that buffer before it starts, or -1
  int sliced_in; // the last-made group that may use only part of it, if an index feeds it; or -1
  int holder;    // the value whose buffer it is: itself, or what it is a reshape of
  int group;     // the last-made group that writes it
} placement;

typedef struct {
  VEC(group) groups; // that of a step with no kernel has no loops and no stores
  placement *placements;
} fusion;

// `traits` has an entry for each device.
fusion fuse(arena *arena, const graph *g, const device_traits *traits, bool enabled);
