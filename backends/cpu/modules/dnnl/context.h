// What one device keeps of oneDNN, and the module's functions.
#pragma once

#include "backends/cpu/library_module.h"
#include "backends/cpu/modules/dnnl/versions.h"

typedef struct product_cache product_cache;
typedef struct convolution_cache convolution_cache;

typedef struct {
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_primitive_attr_t attributes;
  product_cache *products; // each is NULL until it is needed
  convolution_cache *convolutions;
} context;

// matmul.c

bool multiply(const void *state, const matrix_product *p);
bool multiply_dense(void *state, const matrix_product *p, int64_t count);
void products_free(product_cache *cache);

// convolution.c

prepared_convolution *prepare_convolution(void *state, const convolution *c, size_t *scratch_bytes);
bool convolve(void *state, const prepared_convolution *p, void *const *parts, void *scratch,
              trace *t);
void convolutions_free(convolution_cache *cache);
