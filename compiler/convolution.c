// The shapes of a convolution.
#include "compiler/convolution.h"

#include "base/memory.h"

#include <inttypes.h>

#define FAIL(error, ...) error_set(error, ERROR_INVALID, __VA_ARGS__)

shape convolution_shape(const convolution *c, convolution_part part) {
  int64_t height = c->axes[0].sizes[part], width = c->axes[1].sizes[part];
  if (part == PART_FILTERS)
    return (shape){CONVOLUTION_RANK, {c->groups, c->outputs, c->inputs, height, width}};
  int64_t channels = part == PART_IMAGES ? c->inputs : c->outputs;
  return (shape){CONVOLUTION_RANK, {c->batch, c->groups, channels, height, width}};
}

static void take_sizes(convolution *c, convolution_part part, const shape *of) {
  int64_t *places[PART_COUNT][3] = {{&c->batch, &c->groups, &c->inputs},
                                    {&c->groups, &c->outputs, &c->inputs},
                                    {&c->batch, &c->groups, &c->outputs}};
  for (int i = 0; i < 3; i++) *places[part][i] = of->sizes[i];
  for (int i = 0; i < 2; i++) c->axes[i].sizes[part] = of->sizes[3 + i];
}

static bool check_setting(const char *name, int64_t value, int least, error_info *error) {
  return (value >= least && value <= INT32_MAX) ||
         FAIL(error, "%s must be from %d to 2^31 - 1, got %" PRId64, name, least, value);
}

// Works out the size of the maps from those of the images and the filters.
static bool fit_axis(convolution_axis *a, const char *name, error_info *error) {
  int64_t image = a->sizes[PART_IMAGES], taps = a->sizes[PART_FILTERS];
  if (!check_setting("stride", a->stride, 1, error) ||
      !check_setting("padding", a->padding, 0, error) ||
      !check_setting("dilation", a->dilation, 1, error) ||
      !shape_check_free(&(shape){1, {image}}, error) ||
      !shape_check_free(&(shape){1, {taps}}, error))
    return false;
  a->sizes[PART_MAPS] = FREE_UNNUMBERED;
  if (taps == 0) return FAIL(error, "a filter's %s must not be 0", name);
  if (size_is_free(image) || size_is_free(taps)) return true;
  int64_t padded = image + 2 * a->padding;
  if (padded == 0 || taps - 1 > (padded - 1) / a->dilation)
    return FAIL(error,
                "a filter of %s %" PRId64 " and dilation %" PRId64
                " does not fit an image of %s %" PRId64 " with padding %" PRId64,
                name, taps, a->dilation, name, image, a->padding);
  a->sizes[PART_MAPS] = (padded - 1 - (taps - 1) * a->dilation) / a->stride + 1;
  return true;
}

// This bounds every array that a way of computing it may make.
static bool check_work(const convolution *c, error_info *error) {
  shape work = {MAX_RANK, {c->batch, c->groups, c->inputs, c->outputs}};
  for (int i = 0; i < 2; i++) {
    const int64_t *sizes = c->axes[i].sizes;
    work.sizes[4 + i] = sizes[PART_FILTERS];
    work.sizes[6 + i] = MAX(sizes[PART_IMAGES], sizes[PART_MAPS]);
  }
  return shape_check_free(&work, error) ||
         FAIL(error, "the convolution is too large: the limit is 2^56 products");
}

bool convolution_read(opcode op, const shape *a, const shape *b, const int64_t *attributes,
                      convolution *result, error_info *error) {
  convolution_part made = PART_IMAGES;
  while (convolution_op(made) != op) made++;
  if (a->rank != CONVOLUTION_RANK || b->rank != CONVOLUTION_RANK)
    return FAIL(error, "malformed %s instruction", ops[op].name);
  *result = (convolution){made};
  const shape *given[] = {a, b};
  for (int i = 0; i < 2; i++) take_sizes(result, convolution_operand(made, i), given[i]);
  for (int i = 0; i < 2; i++) {
    convolution_axis *axis = &result->axes[i];
    axis->stride = attributes[i];
    axis->padding = attributes[2 + i];
    axis->dilation = attributes[4 + i];
    if (made != PART_MAPS) axis->sizes[made] = attributes[CONVOLUTION_SETTINGS + i];
    if (!fit_axis(axis, i ? "width" : "height", error)) return false;
  }
  for (int i = 0; i < 2; i++) {
    shape wanted = convolution_shape(result, convolution_operand(made, i));
    if (!shapes_may_match(given[i], &wanted))
      return FAIL(error, "shapes %s and %s do not belong to one convolution", shape_text(a).text,
                  shape_text(b).text);
  }
  return check_work(result, error);
}
