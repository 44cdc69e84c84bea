// Lua's numbers, booleans and nested tables as arrays.
#include "lua/call.h"

#include <inttypes.h>
#include <math.h>

// A table can hold itself many times over, so its shape alone does not bound the time to read it.
#define MOST_TABLE_ELEMENTS ((int64_t)1 << 31)

typedef struct {
  call *call;
  shape shape;
  dtype dtype;     // that holds every element seen so far
  bool has_arrays; // among the elements
  void *data;
  int64_t filled;
} table_reader;

static bool read_number(lua_State *L, int index, dtype *type, scalar *value) {
  if (lua_isboolean(L, index)) {
    *type = DTYPE_BOOL;
    *value = (scalar)lua_toboolean(L, index);
  } else if (lua_isinteger(L, index)) {
    *type = DTYPE_INT64;
    *value = (scalar)lua_tointeger(L, index);
  } else if (lua_type(L, index) == LUA_TNUMBER) {
    *type = DTYPE_FLOAT64;
    *value = scalar_from_double(DTYPE_FLOAT64, lua_tonumber(L, index));
  } else {
    return false;
  }
  return true;
}

// The shape that the first element of each level implies.
static shape first_shape(call *c, int index) {
  lua_State *L = c->L;
  shape result = {0};
  lua_pushvalue(L, index);
  for (; lua_istable(L, -1); lua_rawgeti(L, -1, 1), lua_remove(L, -2)) {
    if (result.rank == MAX_RANK)
      fail(c, "the table is nested too deeply: the limit is %d axes", MAX_RANK);
    result.sizes[result.rank++] = (int64_t)lua_rawlen(L, -1);
  }
  lua_pop(L, 1);
  if (!shape_check(&result, &c->vm->error)) fail_from_vm(c);
  int64_t cells = 1;
  for (int i = 0; i < result.rank; i++) cells *= MAX(result.sizes[i], 1);
  if (cells > MOST_TABLE_ELEMENTS)
    fail(c, "a table of shape %s is too large: the limit is 2^31 elements",
         shape_text(&result).text);
  return result;
}

static void read_element(table_reader *r) {
  call *c = r->call;
  dtype type;
  scalar value;
  if (!read_number(c->L, -1, &type, &value)) {
    if (lua_istable(c->L, -1))
      fail(c, "the table is ragged: it has a table where a number belongs in shape %s",
           shape_text(&r->shape).text);
    fail(c, "an array's elements must be numbers or booleans, got %s", describe(c, -1));
  }
  if (!r->data) {
    if (type != r->dtype) r->dtype = dtype_promote(r->dtype, type);
    return;
  }
  if (type == DTYPE_INT64 && !check_integer_fits(c->vm, (int64_t)value, r->dtype)) fail_from_vm(c);
  scalar_store(r->dtype, r->data, r->filled++, scalar_cast(r->dtype, type, value));
}

// The recursion here is bounded: tables nest at most MAX_RANK deep.

// Reads the value on top of the stack: to find its dtype if r->data is NULL, else to fill that.
static void read_level(table_reader *r, int depth) {
  call *c = r->call;
  if (!r->data && to_handle(c, -1)) {
    r->has_arrays = true;
    return;
  }
  if (depth == r->shape.rank) {
    read_element(r);
    return;
  }
  int64_t wanted = r->shape.sizes[depth];
  if (!lua_istable(c->L, -1))
    fail(c, "the table is ragged: it has %s where a row of %" PRId64 " belongs", describe(c, -1),
         wanted);
  int64_t length = r->data ? wanted : argument_length(c, -1, "an array's table");
  if (length != wanted)
    fail(c, "the table is ragged: axis %d has rows of %" PRId64 " and of %" PRId64, depth + 1,
         wanted, length);
  for (int64_t i = 1; i <= length && !r->has_arrays; i++) {
    lua_rawgeti(c->L, -1, i);
    read_level(r, depth + 1);
    lua_pop(c->L, 1);
  }
}

static node *read_value(call *c, int index, dtype type, int depth);

// A table with arrays in it is stacked, so that they are not read.
static node *stack_elements(call *c, int index, dtype type, int depth) {
  if (depth == MAX_RANK) fail(c, "the table is nested too deeply: the limit is %d axes", MAX_RANK);
  int first = c->vm->temporaries.count, count = (int)argument_length(c, index, "an array's table");
  for (int i = 0; i < count; i++) {
    lua_rawgeti(c->L, index, i + 1);
    node *element = read_value(c, lua_gettop(c->L), type, depth + 1);
    lua_pop(c->L, 1);
    if (i &&
        !shape_equal(node_shape(element), node_shape(c->vm->temporaries.items[first]->operands[0])))
      fail(c, "the table is ragged: it has elements of shapes %s and %s",
           shape_text(node_shape(c->vm->temporaries.items[first]->operands[0])).text,
           shape_text(node_shape(element)).text);
    node *row = checked(c, record_unary(c->vm, OP_EXPAND, element, 0));
    row->weak = element->weak;
    node_keep_only(c->vm, first + i, row);
  }
  return checked(c, record_concatenate(c->vm, count, 0));
}

static node *read_table(call *c, int index, dtype type, int depth) {
  luaL_checkstack(c->L, 2 * MAX_RANK + LUA_MINSTACK, NULL);
  table_reader r = {c, first_shape(c, index), DTYPE_BOOL};
  lua_pushvalue(c->L, index);
  read_level(&r, 0);
  lua_pop(c->L, 1);
  if (r.has_arrays) return stack_elements(c, index, type, depth);
  if (shape_count(&r.shape) == 0) r.dtype = DTYPE_FLOAT64;
  if (type != DTYPE_COUNT) r.dtype = type;
  node *n = checked(c, record_array(c->vm, &(array_type){r.dtype, r.shape}));
  r.data = n->buffer->copies[DEVICE_HOST];
  lua_pushvalue(c->L, index);
  read_level(&r, 0);
  lua_pop(c->L, 1);
  n->weak = type == DTYPE_COUNT;
  return n;
}

// In `type`, or for DTYPE_COUNT as it is.
static node *read_value(call *c, int index, dtype type, int depth) {
  const handle *h = to_handle(c, index);
  dtype own;
  scalar value;
  node *n;
  if (h && c->binding->recording) note_capture(c, index);
  if (h)
    n = node_keep(c->vm, h->node);
  else if (read_number(c->L, index, &own, &value))
    n = record_number(c->vm, own, value, true);
  else if (lua_istable(c->L, index))
    n = read_table(c, lua_absindex(c->L, index), type, depth);
  else if (to_free_size(c, index) && is_called_by_library(c->L))
    n = record_size(c->vm, to_free_size(c, index));
  else
    fail(c, "expected an array, a number or a table, got %s", describe(c, index));
  return checked(c, type == DTYPE_COUNT ? n : record_coerce(c->vm, n, type));
}

node *argument_array(call *c, int index) {
  if (!c->has_site) note_site(c);
  const handle *h = to_handle(c, index);
  if (h && !c->binding->recording) return checked(c, node_keep(c->vm, h->node));
  return read_value(c, index, DTYPE_COUNT, 0);
}

node *argument_indices(call *c, int index) {
  node *n = argument_array(c, index);
  if (to_handle(c, index) || node_is_pending(n) || node_dtype(n) != DTYPE_FLOAT64) return n;
  const double *values = node_data(n);
  for (int64_t i = 0, count = node_count(n); i < count; i++)
    if (!lua_numbertointeger(values[i], &(lua_Integer){0}) || values[i] != floor(values[i]))
      return n;
  node *whole = argument_as(c, index, DTYPE_INT64);
  whole->weak = true;
  return whole;
}

node *argument_as(call *c, int index, dtype type) {
  note_site(c);
  return checked(c, record_weakness(c->vm, read_value(c, index, type, 0), false));
}
