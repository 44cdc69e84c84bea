// Two-dimensional convolution, as one relation between three arrays of rank 5:
//
//   images[batch, groups, inputs, height, width]
//   filters[groups, outputs, inputs, height, width]
//   maps[batch, groups, outputs, height, width]
//
// Along each of the last two axes, place p of a map and tap t of a filter meet place
// p * stride + t * dilation - padding of an image, if there is one. Each of the three ops takes two
// of the arrays, in the order above, and sums their products into the third. So the derivatives of
// any one are the other two.
//
// The attributes are two strides, two paddings and two dilations. An op that makes images or
// filters then has their height and width, which a stride leaves open.
#pragma once

#include "compiler/ops.h"
#include "compiler/shape.h"

typedef enum { PART_IMAGES, PART_FILTERS, PART_MAPS, PART_COUNT } convolution_part;

enum { CONVOLUTION_RANK = 5, CONVOLUTION_SETTINGS = 6 };

typedef struct {
  int64_t sizes[PART_COUNT];
  int64_t stride, padding, dilation;
} convolution_axis;

// Compared as bytes, so it has no padding.
typedef struct {
  int64_t made; // a convolution_part
  int64_t batch, groups, inputs, outputs;
  convolution_axis axes[2];
} convolution;

// Reads one instruction, and checks all of it. Sizes may be free.
bool convolution_read(opcode op, const shape *a, const shape *b, const int64_t *attributes,
                      convolution *result, error_info *error);

shape convolution_shape(const convolution *c, convolution_part part);

static inline opcode convolution_op(convolution_part made) {
  return made == PART_MAPS     ? OP_CONVOLVE
         : made == PART_IMAGES ? OP_CONVOLVE_DATA
                               : OP_CONVOLVE_WEIGHTS;
}

// The part that operand 0 or 1 is.
static inline convolution_part convolution_operand(convolution_part made, int operand) {
  return (convolution_part)(operand + (operand >= (int)made));
}
