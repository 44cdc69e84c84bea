// One way to say what oneDNN 2 and 3 spell differently.
#pragma once

#include "base/memory.h"
#include "compiler/convolution.h"

#include <oneapi/dnnl/dnnl.h>

#if DNNL_VERSION_MAJOR >= 3
typedef dnnl_memory_desc_t layout;
typedef const_dnnl_memory_desc_t const_layout;
#else
typedef dnnl_memory_desc_t *layout;
typedef const dnnl_memory_desc_t *const_layout;
#endif

typedef struct {
  dnnl_engine_t engine;
  const_dnnl_primitive_attr_t attributes;
  layout layouts[PART_COUNT];
  dnnl_dims_t strides, gaps, padding;
} convolution_request;

#define CONVOLUTION_GEOMETRY(r) \
  (r)->layouts[PART_MAPS], (r)->strides, (r)->gaps, (r)->padding, (r)->padding

#if DNNL_VERSION_MAJOR >= 3

// NULL on failure.
static inline layout layout_create(int rank, const dnnl_dims_t sizes, const dnnl_dims_t strides) {
  layout made = NULL;
  dnnl_status_t status =
      dnnl_memory_desc_create_with_strides(&made, rank, sizes, dnnl_f32, strides);
  return status == dnnl_success ? made : NULL;
}

static inline void layout_destroy(layout layout) {
  if (layout) dnnl_memory_desc_destroy(layout);
}

static inline dnnl_status_t describe_matmul(dnnl_primitive_desc_t *description,
                                            dnnl_engine_t engine, layout a, layout b, layout out,
                                            const_dnnl_primitive_attr_t attributes) {
  return dnnl_matmul_primitive_desc_create(description, engine, a, b, NULL, out, attributes);
}

static inline layout layout_tagged(int rank, const dnnl_dims_t sizes, dnnl_format_tag_t tag) {
  layout made = NULL;
  return dnnl_memory_desc_create_with_tag(&made, rank, sizes, dnnl_f32, tag) ? NULL : made;
}

static inline dnnl_status_t describe_convolution(dnnl_primitive_desc_t *description,
                                                 convolution_part made,
                                                 const convolution_request *r,
                                                 const_dnnl_primitive_desc_t forward) {
  layout images = r->layouts[PART_IMAGES], filters = r->layouts[PART_FILTERS];
  if (made == PART_IMAGES)
    return dnnl_convolution_backward_data_primitive_desc_create(
        description, r->engine, dnnl_convolution_direct, images, filters, CONVOLUTION_GEOMETRY(r),
        forward, r->attributes);
  if (made == PART_FILTERS)
    return dnnl_convolution_backward_weights_primitive_desc_create(
        description, r->engine, dnnl_convolution_direct, images, filters, NULL,
        CONVOLUTION_GEOMETRY(r), forward, r->attributes);
  return dnnl_convolution_forward_primitive_desc_create(
      description, r->engine, dnnl_forward_training, dnnl_convolution_direct, images, filters, NULL,
      CONVOLUTION_GEOMETRY(r), r->attributes);
}

#else

static inline layout layout_create(int rank, const dnnl_dims_t sizes, const dnnl_dims_t strides) {
  layout made = memory_allocate(sizeof *made);
  if (made &&
      dnnl_memory_desc_init_by_strides(made, rank, sizes, dnnl_f32, strides) == dnnl_success)
    return made;
  memory_free(made);
  return NULL;
}

static inline void layout_destroy(layout layout) { memory_free(layout); }

static inline dnnl_status_t describe_matmul(dnnl_primitive_desc_t *description,
                                            dnnl_engine_t engine, layout a, layout b, layout out,
                                            const_dnnl_primitive_attr_t attributes) {
  dnnl_matmul_desc_t matmul;
  dnnl_status_t status = dnnl_matmul_desc_init(&matmul, a, b, NULL, out);
  if (status != dnnl_success) return status;
  return dnnl_primitive_desc_create(description, &matmul, attributes, engine, NULL);
}

static inline layout layout_tagged(int rank, const dnnl_dims_t sizes, dnnl_format_tag_t tag) {
  layout made = memory_allocate(sizeof *made);
  if (made && dnnl_memory_desc_init_by_tag(made, rank, sizes, dnnl_f32, tag) == dnnl_success)
    return made;
  memory_free(made);
  return NULL;
}

static inline dnnl_status_t describe_convolution(dnnl_primitive_desc_t *description,
                                                 convolution_part made,
                                                 const convolution_request *r,
                                                 const_dnnl_primitive_desc_t forward) {
  layout images = r->layouts[PART_IMAGES], filters = r->layouts[PART_FILTERS];
  dnnl_convolution_desc_t op;
  dnnl_status_t status;
  if (made == PART_IMAGES)
    status = dnnl_dilated_convolution_backward_data_desc_init(&op, dnnl_convolution_direct, images,
                                                              filters, CONVOLUTION_GEOMETRY(r));
  else if (made == PART_FILTERS)
    status = dnnl_dilated_convolution_backward_weights_desc_init(
        &op, dnnl_convolution_direct, images, filters, NULL, CONVOLUTION_GEOMETRY(r));
  else
    status = dnnl_dilated_convolution_forward_desc_init(&op, dnnl_forward_training,
                                                        dnnl_convolution_direct, images, filters,
                                                        NULL, CONVOLUTION_GEOMETRY(r));
  if (status != dnnl_success) return status;
  return dnnl_primitive_desc_create(description, &op, r->attributes, r->engine, forward);
}

#endif
