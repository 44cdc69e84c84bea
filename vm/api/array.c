// The host's arrays: making them, lending them to calls, and reading them.
#include "vm/api/api.h"

#include "vm/residency.h"

#include <inttypes.h>
#include <string.h>

#define X(id, name, bytes, kind) _Static_assert((int)NEAP_##id == (int)DTYPE_##id, name);
DTYPES(X)
#undef X
_Static_assert(NEAP_MAX_RANK == MAX_RANK, "the ranks differ");

// Below this, copying a loan costs less than finding out whether only dead handles hold it. A full
// collection costs as much as copying several times the heap.
enum { SMALLEST_COLLECTED = 32 << 10, COLLECTION_COST = 8 };

void api_array_release(neap_array *a) {
  if (--a->references) return;
  neap_vm *host = a->host;
  if (a->node) node_release(host->vm, a->node);
  buffer_release(host->vm, a->pinned);
  if (a->lender.release) a->lender.release(a->lender.context);
  memory_free(a);
  host->holders--;
}

static void destroy_array(holder *self) { api_array_release((neap_array *)self); }
static void end_loan(void *array) { api_array_release(array); }

void neap_array_free(neap_array *a) {
  if (a) api_destroy(a->host, &a->holder);
}

neap_array *neap_array_retain(neap_array *a) {
  if (a) a->references++;
  return a;
}

static neap_array *new_array(neap_vm *host, const array_type *type) {
  neap_array *a = memory_allocate(sizeof *a);
  if (!a) {
    error_no_memory(&host->vm->error);
    return NULL;
  }
  *a = (neap_array){{destroy_array}, host, 1, *type};
  api_hold(host);
  return a;
}

neap_array *api_array_of(neap_vm *host, node *n) {
  neap_array *a = n ? new_array(host, &n->value.type) : NULL;
  if (!a) return NULL;
  a->is_lua_value = node_is_number(n) && n->weak && !n->handles;
  a->node = n;
  n->references++;
  return a;
}

// Kernels and routines take a stored bool to be 0 or 1, so the host's come in as bytes.
static array_type stored_type(const array_type *type) {
  return (array_type){type->dtype == DTYPE_BOOL ? DTYPE_UINT8 : type->dtype, type->shape};
}

static node *entered(vm *vm, node *stored, dtype type) {
  if (stored) residency_settle(stored, vm->default_device);
  return record_cast(vm, stored, type);
}

node *api_new_node(vm *vm, const array_type *type, void **data) {
  array_type stored = stored_type(type);
  node *n = record_array(vm, &stored);
  if (n) *data = n->buffer->copies[DEVICE_HOST];
  return entered(vm, n, type->dtype);
}

static node *copied_node(vm *vm, const array_type *type, const void *data) {
  void *copy = NULL;
  node *n = api_new_node(vm, type, &copy);
  if (n && copy && node_bytes(n)) memcpy(copy, data, node_bytes(n));
  return n;
}

// The caller sets the lender, once nothing more can fail.
static node *borrowed_node(vm *vm, const array_type *type, const void *data,
                           borrowed_buffer **borrowed) {
  array_type stored = stored_type(type);
  *borrowed = buffer_borrow(vm, data, array_type_bytes(type));
  if (!*borrowed) return NULL;
  node *n = node_new(vm, OP_INPUT, &stored, 0, 0);
  if (n) {
    n->hash = hash_mix(OP_INPUT, ++vm->recorded);
    n->boundary = (boundary){REASON_ENTER, vm->site};
    node_store(vm, n, &(*borrowed)->buffer);
  }
  buffer_release(vm, &(*borrowed)->buffer);
  return entered(vm, n, type->dtype);
}

node *api_lend(neap_array *a) {
  neap_vm *host = a->host;
  if (a->node || !shape_count(&a->type.shape)) return api_detach(a);
  if (!VEC_RESERVE(host->loans, 1)) {
    error_no_memory(&host->vm->error);
    return NULL;
  }
  borrowed_buffer *b;
  node *n = borrowed_node(host->vm, &a->type, a->wrapped, &b);
  if (!n) return NULL;
  b->lender = (lender){end_loan, neap_array_retain(a)};
  b->buffer.references++;
  host->loans.items[host->loans.count++] = &b->buffer;
  return n;
}

node *api_detach(neap_array *a) {
  vm *vm = a->host->vm;
  return a->node ? node_keep(vm, a->node) : copied_node(vm, &a->type, a->wrapped);
}

static bool is_kept(const buffer *b) { return buffer_is_borrowed(b) && buffer_holders(b) > 1; }

static bool copy_if_kept(vm *vm, buffer *b) {
  if (is_kept(b) && b->bytes >= SMALLEST_COLLECTED) vm_collect(vm, false);
  if (is_kept(b) &&
      b->bytes >= MAX(SMALLEST_COLLECTED, COLLECTION_COST * vm->heap_after_collection))
    vm_collect(vm, true);
  if (!is_kept(b) || buffer_take_over(vm, b)) return true;
  vm_collect(vm, true);
  if (!is_kept(b) || buffer_take_over(vm, b)) return true;
  buffer_drop_copy(vm, b, DEVICE_HOST);
  error_info cause = vm->error;
  return error_set(&vm->error, ERROR_MEMORY,
                   "%s, for a copy of the %zu wrapped bytes that were kept", cause.message,
                   b->bytes);
}

bool api_end_loans(neap_vm *host, int count) {
  bool done = true;
  while (host->loans.count > count) {
    buffer *b = host->loans.items[--host->loans.count];
    done &= copy_if_kept(host->vm, b);
    buffer_release(host->vm, b);
  }
  return done;
}

static neap_status check_making(neap_vm *host, const char *function, neap_array **out) {
  if (out) *out = NULL;
  neap_status status = api_check(host, function);
  if (status != NEAP_OK || out) return status;
  return api_refuse(host, "%s: the place for the array is NULL", function);
}

// What the host says of its memory.
typedef struct {
  const char *function;
  const void *data;
  neap_dtype dtype;
  int rank;
  const int64_t *sizes;
  bool is_shared;
} description;

static neap_status read_type(neap_vm *host, description d, array_type *type, neap_array **out) {
  neap_status status = check_making(host, d.function, out);
  if (status != NEAP_OK) return status;
  if (d.dtype < 0 || (int)d.dtype >= DTYPE_COUNT)
    return api_refuse(host, "%s: %d is not a dtype", d.function, (int)d.dtype);
  if (d.rank < 0 || d.rank > MAX_RANK)
    return api_refuse(host, "%s: the rank must be from 0 to %d, got %d", d.function, MAX_RANK,
                      d.rank);
  if (d.rank && !d.sizes) return api_refuse(host, "%s: the shape is NULL", d.function);
  *type = (array_type){(dtype)d.dtype, {d.rank}};
  for (int i = 0; i < d.rank; i++) type->shape.sizes[i] = d.sizes[i];
  error_info error;
  if (!shape_check(&type->shape, &error))
    return api_refuse(host, "%s: %s", d.function, error.message);
  if (!d.data && shape_count(&type->shape))
    return api_refuse(host, "%s: the data is NULL", d.function);
  if (d.is_shared && (uintptr_t)d.data % (size_t)dtype_size(type->dtype))
    return api_refuse(host, "%s: %s data must be aligned to %d bytes", d.function,
                      dtype_name(type->dtype), dtype_size(type->dtype));
  return NEAP_OK;
}

neap_status neap_array_wrap(neap_vm *host, const void *data, neap_dtype dtype, int rank,
                            const int64_t *shape, neap_release release, void *argument,
                            neap_array **out) {
  array_type type;
  neap_status status =
      read_type(host, (description){__func__, data, dtype, rank, shape, true}, &type, out);
  if (status != NEAP_OK) return status;
  *out = new_array(host, &type);
  if (!*out) return api_outcome(host, false);
  (*out)->wrapped = data;
  (*out)->lender = (lender){release, argument};
  return NEAP_OK;
}

neap_status neap_array_adopt(neap_vm *host, const void *data, neap_dtype dtype, int rank,
                             const int64_t *shape, neap_release release, void *argument,
                             neap_array **out) {
  array_type type;
  api_call call;
  neap_status status =
      read_type(host, (description){__func__, data, dtype, rank, shape, true}, &type, out);
  if (status != NEAP_OK || (status = api_begin(&call, host, __func__)) != NEAP_OK) return status;
  borrowed_buffer *b;
  *out = api_array_of(host, borrowed_node(host->vm, &type, data ? data : "", &b));
  if (*out) b->lender = (lender){release, argument};
  return api_end(&call, api_outcome(host, *out));
}

neap_status neap_array_copy(neap_vm *host, const void *data, neap_dtype dtype, int rank,
                            const int64_t *shape, neap_array **out) {
  array_type type;
  api_call call;
  neap_status status =
      read_type(host, (description){__func__, data, dtype, rank, shape}, &type, out);
  if (status != NEAP_OK || (status = api_begin(&call, host, __func__)) != NEAP_OK) return status;
  *out = api_array_of(host, copied_node(host->vm, &type, data));
  return api_end(&call, api_outcome(host, *out));
}

static neap_status make_value(neap_vm *host, const char *function, dtype type, scalar value,
                              neap_array **out) {
  neap_status status = check_making(host, function, out);
  if (status != NEAP_OK) return status;
  int before = host->vm->temporaries.count;
  *out = api_array_of(host, record_number(host->vm, type, value, true));
  node_drop_temporaries(host->vm, before);
  return api_outcome(host, *out);
}

neap_status neap_array_number(neap_vm *host, double value, neap_array **out) {
  return make_value(host, __func__, DTYPE_FLOAT64, scalar_load(DTYPE_FLOAT64, &value, 0), out);
}
neap_status neap_array_integer(neap_vm *host, int64_t value, neap_array **out) {
  return make_value(host, __func__, DTYPE_INT64, (scalar)value, out);
}
neap_status neap_array_boolean(neap_vm *host, bool value, neap_array **out) {
  return make_value(host, __func__, DTYPE_BOOL, value, out);
}

neap_dtype neap_array_dtype(const neap_array *a) {
  return a ? (neap_dtype)a->type.dtype : NEAP_NO_DTYPE;
}
int neap_array_rank(const neap_array *a) { return a ? a->type.shape.rank : -1; }
const int64_t *neap_array_shape(const neap_array *a) { return a ? a->type.shape.sizes : NULL; }
int64_t neap_array_size(const neap_array *a) { return a ? shape_count(&a->type.shape) : 0; }
size_t neap_array_bytes(const neap_array *a) { return a ? array_type_bytes(&a->type) : 0; }

const char *neap_array_device(const neap_array *a) {
  return a ? devices_name(a->host->vm, a->node ? a->node->residence.device : DEVICE_NONE) : NULL;
}

static bool find_data(neap_array *a, const void **data) {
  if (a->node && !residency_read(a->host->vm, a->node)) return false;
  *data = a->node ? node_data(a->node) : a->wrapped;
  return true;
}

// A second holder of the buffer rules out an update in place.
bool api_pin(neap_array *a, const void **data) {
  if (!a->pinned && !find_data(a, data)) return false;
  if (!a->pinned && a->node && a->node->buffer) {
    a->pinned = a->node->buffer;
    a->pinned->references++;
  }
  if (!a->pinned) return true;
  *data = a->pinned->copies[DEVICE_HOST];
  return transfer_buffer(a->host->vm, a->pinned, DEVICE_HOST, (boundary){REASON_READ});
}

neap_status neap_array_read(neap_array *a, void *out, size_t bytes) {
  if (a && bytes != neap_array_bytes(a))
    return api_refuse(
        a->host, "%s: an array of %s and shape %s has %zu bytes, but the buffer has %zu", __func__,
        dtype_name(a->type.dtype), shape_text(&a->type.shape).text, neap_array_bytes(a), bytes);
  api_call call;
  neap_status status = api_begin_read(&call, a, out || !bytes, __func__);
  if (status != NEAP_OK) return status;
  const void *data;
  bool done = find_data(a, &data);
  if (done && bytes) memmove(out, data, bytes);
  return api_end(&call, api_outcome(a->host, done));
}

neap_status neap_array_data(neap_array *a, const void **out) {
  if (out) *out = NULL;
  api_call call;
  neap_status status = api_begin_read(&call, a, out, __func__);
  if (status != NEAP_OK) return status;
  const void *data;
  bool done = api_pin(a, &data);
  if (done) *out = data;
  return api_end(&call, api_outcome(a->host, done));
}

neap_status neap_array_item(neap_array *a, double *out) {
  if (out) *out = 0;
  if (a && neap_array_size(a) != 1)
    return api_refuse(a->host, "%s: needs one element, but shape %s has %" PRId64, __func__,
                      shape_text(&a->type.shape).text, neap_array_size(a));
  api_call call;
  neap_status status = api_begin_read(&call, a, out, __func__);
  if (status != NEAP_OK) return status;
  const void *data;
  bool done = find_data(a, &data);
  if (done) *out = scalar_to_double(a->type.dtype, scalar_load(a->type.dtype, data, 0));
  return api_end(&call, api_outcome(a->host, done));
}
