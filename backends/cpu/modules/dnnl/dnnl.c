// The oneDNN module: its table, and opening it.
#include "backends/cpu/modules/dnnl/context.h"
#include "backends/module.h"

#include <limits.h>

static void close_context(void *state) {
  context *context = state;
  products_free(context->products);
  convolutions_free(context->convolutions);
  if (context->attributes) dnnl_primitive_attr_destroy(context->attributes);
  if (context->stream) dnnl_stream_destroy(context->stream);
  if (context->engine) dnnl_engine_destroy(context->engine);
  memory_free(context);
}

// Each call gives 0 for success. Strict maths, lest the environment allow bfloat16 inside; and our
// own scratch memory, since oneDNN's belongs to a thread, and a VM may move between threads.
static bool start(context *c) {
  return !dnnl_engine_create(&c->engine, dnnl_cpu, 0) &&
         !dnnl_stream_create(&c->stream, c->engine, dnnl_stream_default_flags) &&
         !dnnl_primitive_attr_create(&c->attributes) &&
         !dnnl_primitive_attr_set_fpmath_mode(c->attributes, dnnl_fpmath_mode_strict) &&
         !dnnl_primitive_attr_set_scratchpad_mode(c->attributes, dnnl_scratchpad_mode_user);
}

static void *open_context(error_info *error) {
  context *context = memory_zeroed(sizeof *context);
  if (context && start(context)) return context;
  if (context) close_context(context);
  error_set(error, ERROR_MEMORY, "out of memory while starting oneDNN");
  return NULL;
}

MODULE_EXPORT const library_module neap_module = {.most_threads = INT_MAX,
                                                  .open = open_context,
                                                  .close = close_context,
                                                  .multiply = multiply,
                                                  .multiply_dense = multiply_dense,
                                                  .prepare_convolution = prepare_convolution,
                                                  .convolve = convolve};
