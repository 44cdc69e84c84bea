// float32 convolutions by oneDNN.
//
// It chooses a layout for each array, and is up to hundreds of times slower in any other. So an
// array that it wants differently is reordered into scratch memory, or out of it.
#include "backends/cpu/modules/dnnl/context.h"

#include <omp.h>
#include <string.h>

enum { CACHED_CONVOLUTIONS = 192 }; // all three kinds, for each distinct layer of a large network

// One of the three arrays.
typedef struct {
  dnnl_memory_t plain, preferred; // `plain` and `reorder` are NULL if the two are alike
  dnnl_primitive_t reorder;
  dnnl_memory_t reorder_scratch;
  size_t offset, reorder_offset; // of `preferred` and `reorder_scratch`, in the scratch memory
} part;

struct prepared_convolution {
  convolution key;
  int threads;
  uint64_t last_use; // 0 while it is empty
  dnnl_primitive_t code;
  part parts[PART_COUNT];
  dnnl_memory_t own_scratch; // comes first
  size_t scratch_bytes;
};

struct convolution_cache {
  uint64_t uses;
  prepared_convolution items[CACHED_CONVOLUTIONS];
};

// By what is made, and then by part.
static const int roles[PART_COUNT][PART_COUNT] = {
    [PART_IMAGES] = {DNNL_ARG_DIFF_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_DST},
    [PART_FILTERS] = {DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_DST},
    [PART_MAPS] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST}};

static void clear(prepared_convolution *p) {
  for (part *each = p->parts; each < p->parts + PART_COUNT; each++) {
    if (each->plain) dnnl_memory_destroy(each->plain);
    if (each->preferred) dnnl_memory_destroy(each->preferred);
    if (each->reorder_scratch) dnnl_memory_destroy(each->reorder_scratch);
    if (each->reorder) dnnl_primitive_destroy(each->reorder);
  }
  if (p->own_scratch) dnnl_memory_destroy(p->own_scratch);
  if (p->code) dnnl_primitive_destroy(p->code);
  *p = (prepared_convolution){0};
}

void convolutions_free(convolution_cache *cache) {
  for (int i = 0; cache && i < CACHED_CONVOLUTIONS; i++) clear(&cache->items[i]);
  memory_free(cache);
}

// In oneDNN only filters have an axis of groups, and only if there are several.
static layout layout_of_part(const convolution *c, convolution_part which, bool is_plain) {
  shape of = convolution_shape(c, which);
  dnnl_dims_t sizes = {0};
  if (which == PART_FILTERS && c->groups > 1) {
    memcpy(sizes, of.sizes, CONVOLUTION_RANK * sizeof *sizes);
    return layout_tagged(CONVOLUTION_RANK, sizes, is_plain ? dnnl_abcde : dnnl_format_tag_any);
  }
  if (which != PART_FILTERS) {
    of.sizes[2] *= c->groups;
    of.sizes[1] = c->batch;
  }
  memcpy(sizes, of.sizes + 1, (CONVOLUTION_RANK - 1) * sizeof *sizes);
  return layout_tagged(CONVOLUTION_RANK - 1, sizes, is_plain ? dnnl_abcd : dnnl_format_tag_any);
}

// NULL on failure. The other two kinds need the forward one as a hint.
static dnnl_primitive_desc_t describe(const context *context, const convolution *c) {
  convolution_request r = {context->engine, context->attributes};
  bool is_whole = true;
  for (convolution_part i = 0; i < PART_COUNT; i++)
    is_whole &= (r.layouts[i] = layout_of_part(c, i, false)) != NULL;
  for (int i = 0; i < 2; i++) {
    r.strides[i] = c->axes[i].stride;
    r.gaps[i] = c->axes[i].dilation - 1;
    r.padding[i] = c->axes[i].padding;
  }
  dnnl_primitive_desc_t description = NULL;
  if (is_whole) describe_convolution(&description, PART_MAPS, &r, NULL);
  if (description && c->made != PART_MAPS) {
    dnnl_primitive_desc_t forward = description;
    description = NULL;
    describe_convolution(&description, (convolution_part)c->made, &r, forward);
    dnnl_primitive_desc_destroy(forward);
  }
  for (int i = 0; i < PART_COUNT; i++) layout_destroy(r.layouts[i]);
  return description;
}

static size_t reserve(prepared_convolution *p, const_layout of) {
  size_t offset = p->scratch_bytes;
  p->scratch_bytes += round_up(dnnl_memory_desc_get_size(of) + 1, CACHE_LINE);
  return offset;
}

static bool create_reorder(prepared_convolution *p, part *of, const context *context,
                           const_layout from, const_layout to) {
  dnnl_engine_t engine = context->engine;
  dnnl_primitive_desc_t description;
  if (dnnl_reorder_primitive_desc_create(&description, from, engine, to, engine,
                                         context->attributes))
    return false;
  const_layout scratch = dnnl_primitive_desc_query_md(description, dnnl_query_scratchpad_md, 0);
  of->reorder_offset = reserve(p, scratch);
  bool made = !dnnl_memory_create(&of->reorder_scratch, scratch, engine, DNNL_MEMORY_NONE) &&
              !dnnl_primitive_create(&of->reorder, description);
  dnnl_primitive_desc_destroy(description);
  return made;
}

static bool create_part(prepared_convolution *p, convolution_part which, const context *context,
                        const_layout preferred) {
  dnnl_engine_t engine = context->engine;
  part *made = &p->parts[which];
  layout plain = layout_of_part(&p->key, which, true);
  bool done = plain && !dnnl_memory_create(&made->preferred, preferred, engine, DNNL_MEMORY_NONE);
  if (done && !dnnl_memory_desc_equal(plain, preferred)) {
    bool is_result = which == p->key.made;
    made->offset = reserve(p, preferred);
    done = !dnnl_memory_create(&made->plain, plain, engine, DNNL_MEMORY_NONE) &&
           create_reorder(p, made, context, is_result ? preferred : plain,
                          is_result ? plain : preferred);
  }
  layout_destroy(plain);
  return done;
}

static bool create(prepared_convolution *p, const context *context,
                   const_dnnl_primitive_desc_t description) {
  const_layout scratch = dnnl_primitive_desc_query_md(description, dnnl_query_scratchpad_md, 0);
  reserve(p, scratch);
  if (dnnl_memory_create(&p->own_scratch, scratch, context->engine, DNNL_MEMORY_NONE)) return false;
  for (convolution_part i = 0; i < PART_COUNT; i++)
    if (!create_part(p, i, context,
                     dnnl_primitive_desc_query_md(description, dnnl_query_exec_arg_md,
                                                  roles[p->key.made][i])))
      return false;
  return dnnl_primitive_create(&p->code, description) == dnnl_success;
}

static prepared_convolution *find(const context *context, const convolution *c) {
  int threads = omp_get_max_threads();
  prepared_convolution *items = context->convolutions->items, *oldest = items;
  for (prepared_convolution *p = items; p < items + CACHED_CONVOLUTIONS; p++) {
    if (p->threads == threads && memcmp(&p->key, c, sizeof *c) == 0) return p;
    if (p->last_use < oldest->last_use) oldest = p;
  }
  clear(oldest);
  *oldest = (prepared_convolution){*c, threads};
  dnnl_primitive_desc_t description = describe(context, c);
  bool made = description && create(oldest, context, description);
  if (description) dnnl_primitive_desc_destroy(description);
  if (!made) clear(oldest);
  return made ? oldest : NULL;
}

prepared_convolution *prepare_convolution(void *state, const convolution *c,
                                          size_t *scratch_bytes) {
  context *context = state;
  if (!context->convolutions) context->convolutions = memory_zeroed(sizeof(convolution_cache));
  prepared_convolution *p = context->convolutions ? find(context, c) : NULL;
  if (!p) return NULL;
  p->last_use = ++context->convolutions->uses;
  *scratch_bytes = p->scratch_bytes;
  return p;
}

static bool reorder(const context *context, const part *p, bool is_result, trace *t) {
  if (!p->reorder) return true;
  dnnl_exec_arg_t arguments[] = {{is_result ? DNNL_ARG_TO : DNNL_ARG_FROM, p->plain},
                                 {is_result ? DNNL_ARG_FROM : DNNL_ARG_TO, p->preferred},
                                 {DNNL_ARG_SCRATCHPAD, p->reorder_scratch}};
  int64_t began = trace_now(t);
  bool done = !dnnl_primitive_execute(p->reorder, context->stream, COUNT_OF(arguments), arguments);
  trace_part(t, "library", "oneDNN reorder", began, 0);
  return done;
}

static bool bind(const part *p, void *data, char *scratch) {
  if (!p->reorder) return !dnnl_memory_set_data_handle(p->preferred, data);
  return !dnnl_memory_set_data_handle(p->plain, data) &&
         !dnnl_memory_set_data_handle(p->preferred, scratch + p->offset) &&
         !dnnl_memory_set_data_handle(p->reorder_scratch, scratch + p->reorder_offset);
}

bool convolve(void *state, const prepared_convolution *p, void *const *parts, void *scratch,
              trace *t) {
  const context *context = state;
  dnnl_exec_arg_t arguments[PART_COUNT + 1] = {
      [PART_COUNT] = {DNNL_ARG_SCRATCHPAD, p->own_scratch}};
  if (dnnl_memory_set_data_handle(p->own_scratch, scratch)) return false;
  for (int i = 0; i < PART_COUNT; i++) {
    arguments[i] = (dnnl_exec_arg_t){roles[p->key.made][i], p->parts[i].preferred};
    if (!bind(&p->parts[i], parts[i], scratch)) return false;
    if (i != p->key.made && !reorder(context, &p->parts[i], false, t)) return false;
  }
  return !dnnl_primitive_execute(p->code, context->stream, PART_COUNT + 1, arguments) &&
         reorder(context, &p->parts[p->key.made], true, t) && !dnnl_stream_wait(context->stream);
}
