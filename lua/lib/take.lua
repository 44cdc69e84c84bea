-- Gathers with a choice of what a bad index does, and conversions of indices.

---@type table, neap.Core
local np, core = ...

local OPTIONS = { "axis", "mode", "fill_value" }
local MODES = { "raise", "clip", "wrap", "fill" }

---The same values, in a dtype that also holds `size`.
---@param indices neap.Array
---@param size integer
---@return neap.Array
local function widened(indices, size)
  local dtype = indices.dtype
  if dtype == "uint64" or dtype == "int64" then return core.view(indices) end
  return np.astype(indices, dtype == "uint32" and "int64" or core.index_dtype(size))
end

---True where an index, from either end, lies in an axis of this size.
---@param indices neap.Array
---@param size integer
---@return neap.Array
local function in_range(indices, size)
  return np.ne(indices, 0) & np.ge(indices, -size) & np.le(indices, size)
end

---The `fill_value` option as a number of `dtype`. Only floats have a default.
---@param value any
---@param dtype neap.Dtype
---@return neap.Array
local function fill_value(value, dtype)
  if value == nil and not core.is_float(dtype) then
    core.fail('mode "fill" needs a fill_value, as %s has no NaN', dtype)
  end
  return core.one_number(value == nil and np.nan or value, "fill_value", dtype)
end

---Reads the `mode` option and applies it.
---@param a neap.Array
---@param axis integer
---@param indices neap.Array
---@param options {mode: any, fill_value: any}
---@return neap.Array a to gather from
---@return neap.Array indices to gather
---@return neap.Array? found false where the result is to be filled instead
local function apply_mode(a, axis, indices, options)
  local mode, size = core.one_of(options.mode, "mode", MODES), a.shape[axis]
  if options.fill_value ~= nil and mode ~= "fill" then
    core.fail('fill_value is for mode "fill", not "%s"', mode)
  end
  if mode == "raise" then return a, indices end
  indices = widened(indices, size)
  if mode == "fill" then
    local found = in_range(indices, size)
    -- An empty axis gets one place, for the indices that stand in for the bad ones.
    if size == 0 then a = np.any(a, axis, { keepdims = true }):astype(a.dtype) end
    return a, np.where(found, indices, 1), found
  end
  if size == 0 then return a, indices end -- nothing can be chosen, so every index is an error
  if mode == "clip" then return a, np.clip(indices, 1, size) end
  local remainder = indices % size
  return a, np.where(np.eq(remainder, 0), size, remainder)
end

---The places along an axis that `indices` name. With no axis, the array is flattened first.
---@param a neap.Value
---@param indices neap.Value
---@param ... integer|table `[axis][, {mode=, fill_value=}]`
---@return neap.Array
local function take(a, indices, ...)
  local options = core.keywords(OPTIONS, 1, ...)
  local x, axis = core.axis_or_flat(a, options.axis)
  local source, chosen, found = apply_mode(x, axis, core.integers(indices, "indices"), options)
  local result = source[core.index_along(axis, chosen)]
  if not found then return core.view(result) end
  for _ = axis + 1, x.ndim do
    found = np.expand_dims(found, -1)
  end
  return np.where(found, result, fill_value(options.fill_value, x.dtype))
end
core.method("take", 4, take)

---Fails unless the two have one rank, and broadcast along every axis but one.
---@param a neap.Array
---@param indices neap.Array
---@param axis integer
local function check_alongside(a, indices, axis)
  local shape, other = a.shape, indices.shape
  local fits = #shape == #other
  for i, size in ipairs(shape) do
    local may_differ = i == axis or size == 1 or other[i] == 1
    fits = fits and (may_differ or not core.sizes_differ(size, other[i]))
  end
  if not fits then
    core.fail("indices of shape %s must match shape %s on every axis but %d", core.list_text(other),
      core.list_text(shape), axis)
  end
end

---From each line along an axis, by default the last, the places that its own indices name.
---@param a neap.Value
---@param indices neap.Value of the same rank
---@param ... integer|table `[axis][, {mode=, fill_value=}]`
---@return neap.Array
local function take_along_axis(a, indices, ...)
  a, indices = core.array(a), core.integers(indices, "indices")
  local options = core.keywords(OPTIONS, 1, ...)
  local axis = core.axis(options.axis == nil and -1 or options.axis, a.ndim)
  check_alongside(a, indices, axis)
  local source, chosen, found = apply_mode(a, axis, indices, options)
  local index = {}
  for i, size in ipairs(a.shape) do
    index[i] = i == axis and chosen or core.lay_along(core.positions(size), i, a.ndim)
  end
  if not found then return core.view(source[index]) end
  return np.where(found, source[index], fill_value(options.fill_value, a.dtype))
end
core.method("take_along_axis", 4, take_along_axis)

---How far each index is from the start of an axis. Reading that is an error for a bad index.
---@param value neap.Value
---@param size integer
---@return neap.Array
local function offsets(value, size)
  local indices = core.integers(value, "indices")
  indices = core.require(indices, in_range(indices, size), "index", size)
  indices = core.view(np.astype(indices, core.index_dtype(size)))
  return np.where(np.lt(indices, 0), indices + size, indices - 1)
end

---A new last axis of size `n`, with a one at each index and zeros elsewhere.
---@param indices neap.Value
---@param n integer
---@param options? {dtype: neap.Dtype?}
---@return neap.Array
local function one_hot(indices, n, options)
  n = core.size(n, "the number of classes")
  local dtype = core.dtype(core.options(options, { "dtype" }).dtype, "float64")
  return np.astype(np.eq(np.expand_dims(offsets(indices, n) + 1, -1), core.positions(n)), dtype)
end
core.method("one_hot", 3, one_hot)

---For indices into a flattened array of this shape, the indices along each of its axes.
---@param indices neap.Value
---@param shape neap.Shape
---@param options? {order: "C"|"F"|nil}
---@return neap.Array ...
local function unravel_index(indices, shape, options)
  shape = core.shape(shape)
  local order = core.one_of(core.options(options, { "order" }).order, "order", { "C", "F" })
  local rest, results = offsets(indices, np.broadcast_to(0, shape).size), {}
  for step = 1, #shape do
    local axis = order == "F" and step or #shape + 1 - step
    local quotient = step < #shape and rest // shape[axis] or core.array(0)
    results[axis], rest = np.astype(rest - quotient * shape[axis], "int64") + 1, quotient
  end
  return table.unpack(results)
end
core.method("unravel_index", 3, unravel_index)
