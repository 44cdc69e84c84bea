// A convolution as values of the graph: the host's routine, or else a gather and a matrix product.
//
// The gather lays out the *patch* that each place of the result depends on. It reads zeros for the
// padding and for the gaps that a stride leaves, so no padded array is ever made.
#include "compiler/graph_builder.h"

// Below this many multiply-adds, a few small kernels cost less than loading a library.
enum { SMALL_CONVOLUTION = 32768 };

// The axes of the patches.
enum { TAP_ROW, TAP_COLUMN, ROW, COLUMN, BATCH, GROUP, CHANNEL, PATCH_RANK };

// Where one axis of the patches reads its source.
typedef struct {
  int position, is_inside;
} taps;

static int add_map(builder *b, opcode op, const int *operands, int count) {
  array_type type = type_at(b, operands[count - 1]);
  for (int i = 0; i < count - 1; i++) {
    shape other = type_at(b, operands[i]).shape;
    shape_broadcast(&type.shape, &other);
  }
  if (ops[op].rule == RULE_COMPARE) type.dtype = DTYPE_BOOL;
  return add_value(b, (value){VALUE_MAP, op, type, count, operands});
}

static int add_pair(builder *b, opcode op, int left, int right) {
  return add_map(b, op, (int[]){left, right}, 2);
}

static int add_integer_like(builder *b, int like, int64_t number) {
  dtype type = type_at(b, like).dtype;
  return add_scalar(b, type, (kernel_uniform){-1, scalar_from_integer(type, number)});
}

static int add_with_integer(builder *b, opcode op, int left, int64_t right) {
  return add_pair(b, op, left, add_integer_like(b, left, right));
}

static int add_masked(builder *b, int mask, int operand) {
  return add_map(b, OP_WHERE, (int[]){mask, operand, add_integer_like(b, operand, 0)}, 3);
}

// 0, step, 2 * step... along one of the patches' first four axes.
static int add_steps(builder *b, dtype type, int axis, int64_t count, int64_t step) {
  shape line = {1, {count}}, laid = {BATCH, {1, 1, 1, 1}};
  laid.sizes[axis] = count;
  int steps = add_cast(b, add_value(b, (value){VALUE_IOTA, OP_IOTA, {DTYPE_INT64, line}}), type);
  return add_reshape(b, add_with_integer(b, OP_MULTIPLY, steps, step), &laid);
}

static bool fits_int32(const convolution_axis *a) {
  return a->sizes[PART_IMAGES] + 2 * a->padding + a->stride + a->dilation <= INT32_MAX;
}

// Images are read for each place of a map, and maps for each place of an image.
static taps add_taps(builder *b, const convolution_axis *a, int axis, convolution_part source) {
  dtype type = fits_int32(a) ? DTYPE_INT32 : DTYPE_INT64;
  bool reads_images = source == PART_IMAGES;
  int place = reads_images ? add_steps(b, type, ROW + axis, a->sizes[PART_MAPS], a->stride)
                           : add_steps(b, type, ROW + axis, a->sizes[PART_IMAGES], 1);
  int reach = add_steps(b, type, TAP_ROW + axis, a->sizes[PART_FILTERS], a->dilation);
  int at = add_pair(b, reads_images ? OP_ADD : OP_SUBTRACT, place,
                    add_with_integer(b, OP_SUBTRACT, reach, a->padding));
  int inside = add_with_integer(b, OP_GE, at, 0);
  if (!reads_images && a->stride > 1) {
    int rest = add_with_integer(b, OP_REMAINDER, at, a->stride);
    inside = add_pair(b, OP_AND, inside, add_with_integer(b, OP_EQ, rest, 0));
    at = add_with_integer(b, OP_FLOOR_DIVIDE, at, a->stride);
  }
  inside = add_pair(b, OP_AND, inside, add_with_integer(b, OP_LT, at, a->sizes[source]));
  return (taps){add_masked(b, inside, at), inside};
}

static int add_reordered(builder *b, int operand, const int *order) {
  shape from = type_at(b, operand).shape;
  view v = {.shape.rank = from.rank};
  for (int i = 0; i < from.rank; i++) {
    v.shape.sizes[i] = from.sizes[order[i]];
    v.of[order[i]] = (view_axis){i, -1, 1};
  }
  return add_view(b, operand, &v);
}

static int add_patches(builder *b, const convolution *c, int operand, convolution_part part) {
  taps rows = add_taps(b, &c->axes[0], 0, part), columns = add_taps(b, &c->axes[1], 1, part);
  int inside = add_pair(b, OP_AND, rows.is_inside, columns.is_inside);
  array_type type = type_at(b, operand);
  shape mask = type_at(b, inside).shape, patches = mask;
  for (int axis = 0; axis < PATCH_RANK - BATCH; axis++) {
    mask.sizes[mask.rank++] = 1;
    patches.sizes[patches.rank++] = type.shape.sizes[axis];
  }
  int picked[] = {add_reordered(b, operand, (int[]){3, 4, 0, 1, 2}), rows.position,
                  columns.position};
  int gathered = add_value(b, (value){VALUE_GATHER, OP_GATHER, {type.dtype, patches}, 3, picked});
  return add_masked(b, add_reshape(b, inside, &mask), gathered);
}

// The axes in this order, as matrices: the last `columns` of them merged, and the `rows` before.
static int add_matrices(builder *b, int operand, const int *order, int rows, int columns) {
  if (order) operand = add_reordered(b, operand, order);
  shape from = type_at(b, operand).shape, to = from;
  int first = from.rank - rows - columns;
  to.rank = first + 2;
  to.sizes[first] = to.sizes[first + 1] = 1;
  for (int i = first; i < from.rank; i++) to.sizes[first + (i >= first + rows)] *= from.sizes[i];
  return add_reshape(b, operand, &to);
}

// `right` has all of the batch axes.
static int add_product(builder *b, int left, int right, const shape *result) {
  array_type type = type_at(b, right);
  shape rows = type_at(b, left).shape;
  type.shape.sizes[type.shape.rank - 2] = rows.sizes[rows.rank - 2];
  int factors[] = {left, right};
  return add_reshape(b, add_matmul(b, factors, (value){VALUE_MAP, OP_MATMUL, type, 2, factors}),
                     result);
}

static int add_by_patches(builder *b, const convolution *c, const int *parts, const shape *result) {
  convolution_part source = c->made == PART_IMAGES ? PART_MAPS : PART_IMAGES;
  int patches = add_patches(b, c, parts[source], source), left, right;
  if (c->made == PART_FILTERS) {
    left = add_matrices(b, parts[PART_MAPS], (int[]){1, 2, 0, 3, 4}, 1, 3);
    right = add_matrices(b, patches,
                         (int[]){GROUP, CHANNEL, TAP_ROW, TAP_COLUMN, BATCH, ROW, COLUMN}, 3, 3);
    right = add_reordered(b, right, (int[]){0, 2, 1});
  } else {
    const int *order = c->made == PART_IMAGES ? (int[]){0, 2, 1, 3, 4} : NULL;
    left = add_matrices(b, parts[PART_FILTERS], order, 1, 3);
    right = add_matrices(b, patches,
                         (int[]){BATCH, GROUP, CHANNEL, TAP_ROW, TAP_COLUMN, ROW, COLUMN}, 3, 2);
  }
  return add_product(b, left, right, result);
}

// The library counts within an image in 32 bits, and wants each window to touch the image.
static bool suits_routine(const builder *b, const convolution *c, dtype type) {
  shape filters = convolution_shape(c, PART_FILTERS);
  int64_t work = c->batch * shape_count(&filters);
  for (int i = 0; i < 2; i++) {
    const convolution_axis *a = &c->axes[i];
    if (!fits_int32(a) || a->padding > (a->sizes[PART_FILTERS] - 1) * a->dilation) return false;
    work *= a->sizes[PART_MAPS];
  }
  for (convolution_part part = 0; part < PART_COUNT; part++) {
    shape of = convolution_shape(c, part);
    int64_t each = shape_count(&of) / (part == PART_FILTERS ? 1 : c->batch);
    if (MAX(each, c->batch) > INT32_MAX / 16) return false;
  }
  return work > SMALL_CONVOLUTION && type == DTYPE_FLOAT32 &&
         b->program->items[b->current].location.device == DEVICE_HOST;
}

int add_convolution(builder *b, const instruction *in, int *operands, value v) {
  shape first = type_at(b, operands[0]).shape, second = type_at(b, operands[1]).shape;
  if (!shape_count(&first) || !shape_count(&second)) return add_filled(b, &v.type, 0);
  routine_call call = {ROUTINE_CONVOLVE, v.type.dtype};
  convolution *c = &call.convolution;
  error_info verified;
  convolution_read(in->op, &first, &second, in->attributes, c, &verified);
  if (suits_routine(b, c, v.type.dtype)) return add_routine(b, &call, operands, 2, v);
  int parts[PART_COUNT] = {0};
  for (int i = 0; i < 2; i++)
    parts[convolution_operand((convolution_part)c->made, i)] = operands[i];
  return add_by_patches(b, c, parts, &v.type.shape);
}
